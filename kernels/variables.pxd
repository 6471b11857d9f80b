cimport cython
from libc.stdint cimport int64_t

from synth.kernels.memory cimport Pool
from synth.kernels.sample cimport Sample


cpdef enum MissingValues:
    TAKE_MODE
    OWN_VALUE
    SKIP


cdef struct Variable:
    int column  # -1 for the class
    int arity
    int common  # the code whose rows are not listed
    int fill  # the code of a missing value, or -1 if there is none
    int* starts  # code c has the rows from starts[c] to starts[c + 1]
    int* rows  # positions in the sample


@cython.final
cdef class Variables:
    cdef Pool pool
    cdef readonly Sample sample
    cdef readonly int count, n_rows
    cdef readonly int64_t nbytes
    cdef MissingValues missing
    cdef double total_weight
    cdef Variable* nodes
    cdef int* labels  # by position
    cdef int* codes
    cdef int* listed
    cdef int* spare
    cdef double* weights_by_code

    cdef int add_column(self, int j, const double* cuts, int n_cuts, const int* positions) except -1 nogil
    cdef int list_the_rest(self, int count, int code) noexcept nogil
    cdef int add(self, int column, int arity, int common, int fill, int n_listed) except -1 nogil
