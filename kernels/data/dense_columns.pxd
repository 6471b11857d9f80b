from libc.float cimport DBL_MAX
from libc.math cimport fabs
from libc.stdint cimport int64_t, uint64_t

from synth.kernels.core.memory cimport Pool
from synth.kernels.core.sorting cimport Keyed
from synth.kernels.data.matrix cimport Matrix


cdef struct SortedCells:
    int known  # the cells from here on are missing
    uint64_t* words  # the leading bits of a cell's key, and then its row
    uint64_t row_mask
    double* keys


cdef struct ColumnSummary:
    int n_values  # distinct and finite
    double least, greatest  # of those, if there are any
    int n_entries  # that a sorted table has for the column


cdef void read_dense(Matrix matrix, int first, int64_t most, double* keys) noexcept nogil
cdef bint is_tall_and_varied(const double* keys, int count, Pool scratch) except -1 nogil
cdef int sort_cells(const double* keys, int count, SortedCells* cells, Keyed* spare) except -1 nogil
cdef ColumnSummary* summarise_dense(Matrix matrix, Pool pool) except NULL


cdef inline double key_of(double value) noexcept nogil:
    """No finite cut lies beyond the largest double, so that ranks as infinity. Adding 0 turns -0 into 0."""
    return value * 2 if fabs(value) == DBL_MAX else value + 0.0
