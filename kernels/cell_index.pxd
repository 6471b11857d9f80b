cimport cython
from libc.stdint cimport int64_t

from synth.kernels.memory cimport Pool
from synth.kernels.sample cimport Sample


cdef struct Cell:
    int column
    int code
    int label


@cython.final
cdef class CellIndex:
    cdef Pool pool
    cdef Cell* cells  # by column, then code; one more, of no column, ends them
    cdef int n_cells
    cdef int widest  # the most cells of one column
    cdef int64_t* starts  # of each table row's list
    cdef int* lists  # each row's cells
    cdef double row_length  # of the mean list
    cdef readonly double n_conditions  # that a rule could have, as RIPPER counts them
    cdef readonly int64_t nbytes

    cdef int build(self, Sample sample, Pool scratch) except -1 nogil
