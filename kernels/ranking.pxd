from synth.kernels.memory cimport Pool
from synth.kernels.sorting cimport Keyed


cdef struct Group:
    # The cells of one value. Group 0 is of the missing cells, and may be empty.
    int size
    int code
    int place  # of its next entry


cdef struct Ranking:
    int* group_of  # by cell
    Group* groups  # with room for the cells and one more
    Keyed* distinct  # the known values, rising, each with its group; with room for twice the groups
    int n_distinct


cdef int rank_cells(const Keyed* cells, int count, Ranking* ranking, Pool pool) except -1 nogil
