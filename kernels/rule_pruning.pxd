from synth.kernels.drafts cimport Draft, Omissions
from synth.kernels.formulas cimport Calculator
from synth.kernels.heuristics cimport Heuristic
from synth.kernels.row_sets cimport Word


cpdef enum Dropping:
    NO_CONDITION
    ANY_ONE
    ANY_TWO
    THE_LAST
    FINAL_RUN
    FINAL_RUN_OR_ALL


cdef struct Pruning:
    Dropping dropping
    Heuristic heuristic


cdef int prune_rule(
    Draft* draft, Pruning pruning, Calculator calculator, const Word* rows, int classes, Omissions omissions
) except -1 nogil
