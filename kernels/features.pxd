cimport cython

from synth.kernels.matrix cimport Matrix


@cython.final
cdef class Features:
    cdef readonly int count
    cdef const int[::1] firsts, categories, indicated
    cdef const double[::1] scales, fills
    cdef bint logarithmic, unit_rows

    cdef int encode(self, Matrix matrix, int row, int* places, double* values) noexcept nogil
