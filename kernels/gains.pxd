cimport cython
from libc.stdint cimport int64_t, uint64_t

from synth.kernels.criteria cimport Totals
from synth.kernels.cuts cimport Cut
from synth.kernels.memory cimport Pool
from synth.kernels.peeling cimport Peeling, peel
from synth.kernels.table cimport Column, Table


cdef enum:
    LANES = 8  # classes whose counts fit in one word, a byte each


@cython.final
cdef class GainFinder:
    cdef Pool pool
    cdef const int* labels  # by row
    cdef const double* n_log_n
    cdef bint counts_cuts
    cdef int classes, rows
    cdef double unsplit  # the node's entropy times its rows
    cdef int* whole  # by class
    cdef int* near  # by class
    cdef uint64_t[LANES] lanes
    # A cut's gain, in whole units, is its classes' terms less its size's term.
    cdef double unit  # to a bit
    cdef int64_t slack
    cdef bint is_tabled
    cdef int64_t* class_terms  # class after class, by how many of its rows are set apart
    cdef int64_t* size_terms
    cdef int64_t** starts  # of each class's terms
    cdef int64_t** cursors
    cdef int64_t* gains  # by size
    cdef int64_t floor  # only a higher gain can win the node
    cdef double floor_bits
    cdef Peeling peeling
    cdef int64_t work

    cdef void enter(self, const Totals* totals) noexcept nogil
    cdef void tabulate(self) noexcept nogil
    cdef void raise_floor(self, double gain) noexcept nogil
    cdef void find(self, Cut* best, const Column* view, double least) noexcept nogil

    cdef inline bint is_too_few(self, int count) noexcept nogil:
        """Whether no cut that sets at most so many rows apart can win the node."""
        return count < self.peeling.peeled or (count <= self.rows // 2 and peel(&self.peeling, self.floor_bits, count))


cdef GainFinder new_gain_finder(Table table, const int* labels, bint counts_cuts)
