from synth.kernels.drafts cimport Drafts, Omissions
from synth.kernels.formulas cimport Calculator
from synth.kernels.heuristics cimport Heuristic
from synth.kernels.row_sets cimport Word
from synth.kernels.rule_pruning cimport Pruning
from synth.kernels.rulebook cimport RuleBook


cpdef enum Layout:
    APPENDED
    PREPENDED
    CLASS_BY_CLASS
    RULE_SET


cdef struct AssemblyOptions:
    Layout layout
    Heuristic strength  # which ranks the rules of a set
    bint votes
    Pruning pruning
    bint drop_rules
    int most_rules


cdef int assemble(
    Drafts rules, const AssemblyOptions* options, Calculator pruning_by, const Word* held, Omissions omissions,
    RuleBook book,
) except -1 nogil
