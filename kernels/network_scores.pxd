from synth.kernels.budget cimport Budget
from synth.kernels.memory cimport Pool
from synth.kernels.variables cimport Variables


cdef class NetworkScore:
    cdef Pool pool
    cdef readonly Variables variables
    cdef Budget budget
    cdef readonly bint is_decomposable
    cdef bint is_symmetric  # two nodes with the same parents gain equally from each other
    cdef bint skips_losses  # set by a search that only adds what gains: a sure loss may then be minus infinity

    cdef double family(self, int node, const int* parents, int count) except? -1 nogil
    cdef int gains(
        self, int node, const int* parents, int count, const int* candidates, int n_candidates, double* out
    ) except -1 nogil
    cdef int commit(self, int node, const int* parents, int count) except -1 nogil
