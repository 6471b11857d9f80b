cimport cython
from libc.stdint cimport uint64_t

from synth.kernels.coverage cimport Coverage
from synth.kernels.drafts cimport Draft
from synth.kernels.memory cimport Pool
from synth.kernels.refinement cimport Refiner
from synth.kernels.row_sets cimport Word
from synth.kernels.sample cimport Sample


cpdef enum Origin:
    EMPTY_RULE
    RANDOM_EXAMPLE
    TYPICAL_EXAMPLE
    FREQUENT_VALUES


@cython.final
cdef class Seeder:
    cdef Pool pool
    cdef Sample sample
    cdef Coverage coverage
    cdef Refiner refiner
    cdef uint64_t random
    cdef double* typicality  # by row; NULL until it is first needed
    cdef Word* trial

    cdef int start(self, Draft* draft, Origin origin, int length, const Word* learning) except -1 nogil
    cdef int choose_row(self, const Word* rows, bint typical) noexcept nogil
    cdef int describe_row(self, Draft* draft, int row, int length) except -1 nogil
    cdef void draw_values(self, Draft* draft, int row, int length) noexcept nogil
