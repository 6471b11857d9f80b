cimport cython

from synth.kernels.cell_index cimport CellIndex
from synth.kernels.coverage cimport Coverage, Mass
from synth.kernels.memory cimport Pool
from synth.kernels.row_sets cimport Word


cdef struct Item:
    int code
    int label  # as the histogram numbers the classes
    Mass mass


cdef struct Profile:
    # The gathered rows in one column, by rising code. Items of the commonest value may weigh nothing.
    int column
    const Item* items
    int known  # the items from here on are missing
    int count


@cython.final
cdef class Histogram:
    cdef Pool pool
    cdef CellIndex index
    cdef Coverage coverage
    # The gathered rows. With a target class, that is number 0 and the others are all 1.
    cdef int n_labels
    cdef int* numbers  # by class
    cdef int* classes  # by number
    cdef Mass* totals  # by number
    cdef const Mass* sums  # by cell
    cdef int* touched  # the cells with a sum, and then the index's last
    cdef int n_touched, position
    # Large sets are kept, since the next often differs by few rows.
    cdef Mass* kept_sums
    cdef Word* kept_rows
    cdef Word* changed
    # Small sets mark their cells, so that the others cost nothing.
    cdef Mass* small_sums
    cdef Word* marks
    cdef Item* items
    cdef Mass* common

    cdef int gather(self, const Word* rows, const Mass* counts, int target) except -1 nogil
    cdef void number_classes(self, const Mass* counts, int target) noexcept nogil
    cdef void add_rows(self, const Word* rows, int sign, Mass* sums, Word* marks) noexcept nogil
    cdef void forget(self) noexcept nogil
    cdef bint next_profile(self, Profile* profile) noexcept nogil
