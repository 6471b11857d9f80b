cimport cython
from libc.stdint cimport int64_t

from synth.kernels.criteria cimport Totals
from synth.kernels.cuts cimport Cut
from synth.kernels.memory cimport Pool
from synth.kernels.table cimport Column, Table


@cython.final
cdef class GainFinder:
    cdef Pool pool
    cdef const int* labels  # by row
    cdef const double* n_log_n
    cdef int classes, rows
    cdef int* whole  # by class
    cdef int* near  # by class
    # A cut's gain, in whole units, is its classes' terms less its size's term.
    cdef double unit
    cdef int64_t slack
    cdef bint is_tabled
    cdef int64_t* class_terms  # class after class, by how many of its rows are set apart
    cdef int64_t* size_terms
    cdef int64_t** starts  # of each class's terms
    cdef int64_t** cursors
    cdef int64_t floor  # a lower gain cannot win the node
    # No cut that sets fewer than `peeled` rows apart reaches the floor.
    cdef int peeled
    cdef int* left  # by class
    cdef int rarest
    cdef double peeled_gain
    cdef int64_t work

    cdef void enter(self, const Totals* totals) noexcept nogil
    cdef void tabulate(self) noexcept nogil
    cdef void raise_floor(self, double gain) noexcept nogil
    cdef bint peel(self, int count) noexcept nogil
    cdef void find(self, Cut* best, const Column* view, double least) noexcept nogil

    cdef inline bint is_too_few(self, int count) noexcept nogil:
        """Whether no cut that sets at most so many rows apart can win the node."""
        return count < self.peeled or (2 * count <= self.rows and self.peeled_gain < self.floor and self.peel(count))


cdef GainFinder new_gain_finder(Table table, const int* labels)
