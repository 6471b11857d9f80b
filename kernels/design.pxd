cimport cython
from libc.stdint cimport int64_t

from synth.kernels.budget cimport Budget
from synth.kernels.features cimport Features
from synth.kernels.memory cimport Pool
from synth.kernels.sample cimport Sample


@cython.final
cdef class Design:
    cdef Pool pool
    cdef Features features
    cdef readonly int64_t nbytes
    # The non-zero features of the sample's rows:
    cdef double* values
    cdef int* places
    cdef int64_t* starts
    # By feature, over the rows where it is not NaN:
    cdef double* means
    cdef double* spreads  # standard deviations
    cdef double* largest  # sizes
    cdef double* nonzero_shares

    cdef int summarise(self, Sample sample, double total, Budget budget) except -1 nogil
