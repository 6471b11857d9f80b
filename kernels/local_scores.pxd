cimport cython
from libc.stdint cimport uint64_t

from synth.kernels.cells cimport WIDTH
from synth.kernels.grid cimport Grid
from synth.kernels.network_scores cimport NetworkScore
from synth.kernels.tallies cimport Tallies
from synth.kernels.terms cimport Terms


cpdef enum LocalKind:
    BAYES
    BDEU
    ENTROPY
    AIC
    MDL


cdef struct Remembered:
    uint64_t key
    double score


@cython.final
cdef class LocalScore(NetworkScore):
    cdef LocalKind kind
    cdef double prior
    cdef double price  # of a parameter
    cdef Terms terms
    cdef Grid grid
    cdef Tallies tallies
    cdef uint64_t in_grid, in_tallies  # the keys of the families that they hold
    cdef Remembered* memory
    cdef uint64_t mask
    # The entered family:
    cdef int[WIDTH + 1] nodes  # the parents, then the child
    cdef int n_nodes, arity
    cdef double possible  # configurations, seen or not
    cdef uint64_t key

    cdef void enter(self, int node, const int* parents, int count) noexcept nogil
    cdef int fill_tallies(self) except -1 nogil
    cdef double counted(self, int extra, double possible) except? -1 nogil
    cdef double with_parent(self, int extra) except? -1 nogil
    cdef double pearson(self, int extra) except? -1 nogil

    cdef inline double alone(self) except? -1 nogil:
        return self.with_parent(-1)
