cimport cython

from synth.kernels.matrix cimport Cells
from synth.kernels.memory cimport Pool


cpdef enum Transform:
    IDENTITY
    LOGARITHM
    PRESENCE
    TF_IDF
    RANKS
    ROUNDED


@cython.final
cdef class FeatureReader:
    cdef Pool pool
    cdef object source
    cdef Transform transform
    cdef double lowest
    cdef int n_features
    cdef const int* categories  # by column; -1 if it is numeric
    cdef const int* starts  # by column, its first feature
    cdef const int* cut_starts
    cdef const double* cuts
    cdef const double* scales  # by feature
    # The last row read: its features that are not zero. A missing one is NaN.
    cdef int* features
    cdef double* values

    cdef int read(self, Cells cells) noexcept nogil
    cdef double transformed(self, int column, int feature, double value) noexcept nogil
    cdef void scale_to_unit_length(self, int count) noexcept nogil
