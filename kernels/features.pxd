cimport cython

from synth.kernels.matrix cimport Matrix
from synth.kernels.memory cimport Pool


@cython.final
cdef class Features:
    cdef Pool pool
    cdef readonly int count
    cdef tuple arrays  # which own what the next three point to
    cdef const int* categories
    cdef const double* scales
    cdef const double* fills
    cdef int* firsts  # by column, its first feature, or -1 if it is not in use
    cdef int* plain  # the columns that are one feature
    cdef int* indicated  # those with an indicator for each category
    cdef int n_plain, n_indicated
    cdef bint logarithmic, unit_rows

    cdef int encode(self, Matrix matrix, int row, int* places, double* values) noexcept nogil
