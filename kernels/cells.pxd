cimport cython

from synth.kernels.memory cimport Pool
from synth.kernels.variables cimport Variables


cdef enum:
    WIDTH = 12  # the most parents that a node can have, after the Markov-blanket correction


@cython.final
cdef class Cells:
    cdef Pool pool
    cdef Variables variables
    cdef int count, capacity
    cdef int* of_row
    cdef int* origins  # by cell, the one that it was split from
    cdef int* codes  # by cell, the code that split it off
    cdef int* latest

    cdef void reset(self) noexcept nogil
    cdef int refine(self, int node) noexcept nogil
