cimport cython
from libc.stdint cimport int64_t

from synth.kernels.memory cimport Pool
from synth.kernels.numerics cimport NO_WEIGHT
from synth.kernels.tree cimport Tree


cdef struct Costs:
    int64_t opening  # all that is spent because the node is not stopped
    int64_t dividing  # what is spent once if any of its children is not


@cython.final
cdef class Ledger:
    cdef Pool pool
    cdef readonly Tree tree
    cdef int64_t work  # of the whole growth
    cdef Costs* costs
    cdef int capacity

    cdef int book(self, int node, int64_t opening, int64_t dividing) except -1 nogil


cdef inline bint is_stopped(
    Tree tree, int node, int depth, double least_share, double enough_majority, int most_depth
) noexcept nogil:
    """The stops that only end growth, and do not change the tests above."""
    cdef double weight = tree.nodes[node].weight
    return (
        weight <= least_share * tree.nodes[0].weight + NO_WEIGHT
        or weight - tree.error_of(node) >= enough_majority * weight - NO_WEIGHT
        or depth >= most_depth
    )
