cimport cython
from libc.stdint cimport uint16_t

from synth.kernels.budget cimport Budget
from synth.kernels.memory cimport Pool
from synth.kernels.terms cimport Term
from synth.kernels.variables cimport Variables


@cython.final
cdef class Grid:
    cdef Pool pool
    cdef Variables variables
    cdef Budget budget
    cdef int capacity  # the most combinations that it takes; 0 if rows have weights
    cdef int size, n_configurations
    cdef uint16_t* of_row
    cdef int* counts
    cdef int* part
    cdef int* rest
    cdef int* sums

    cdef int enter(self, const int* nodes, int count) except -1 nogil
    cdef double rate(self, const int* counts, const Term* cell, const Term* configuration) noexcept nogil
    cdef double with_parent(self, int extra, const Term* cell, const Term* configuration) except? -1 nogil
