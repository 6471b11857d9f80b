"""Pruning from a tree's own training counts. Each function leaves its tree alone and returns a new one.

A child comes after its parent, so walking the nodes backwards is walking bottom-up. Empty leaves count for
nothing.
"""

from libc.math cimport INFINITY, sqrt

from synth.kernels.memory cimport Pool
from synth.kernels.numerics cimport MERIT_SLACK, WEIGHT_SLACK
from synth.kernels.tree cimport LEAF, Tree


cdef double* leaf_errors(Tree tree, double correction, Pool pool) except NULL nogil:
    """For each node, the training error of the leaves under it, with a correction for each."""
    cdef double* errors = <double*>pool.take_zeros(tree.n_nodes, sizeof(double))
    cdef int node, child
    for node in range(tree.n_nodes - 1, -1, -1):
        if tree.nodes[node].test.column == LEAF and tree.nodes[node].weight > 0:
            errors[node] = tree.error_of(node) + correction
        for child in range(tree.nodes[node].first_child, tree.children_end(node)):
            errors[node] += errors[child]
    return errors


def collapse(Tree grown):
    """Undo the splits that save no training error."""
    cdef Tree tree = grown.copy()
    cdef Pool pool = Pool()
    cdef double* errors
    cdef int node
    with nogil:
        errors = leaf_errors(tree, 0, pool)
        for node in range(tree.n_nodes):
            if errors[node] >= tree.error_of(node) - 1e-3:
                tree.make_leaf(node)
    return tree.copy()


def pessimistic(Tree grown, double standard_errors):
    cdef Tree tree = grown.copy()
    cdef Pool pool = Pool()
    cdef double* errors
    cdef double weight, spread
    cdef int node
    with nogil:
        errors = leaf_errors(tree, 0.5, pool)
        for node in range(tree.n_nodes):
            if tree.nodes[node].test.column != LEAF:
                weight = tree.nodes[node].weight
                spread = sqrt(max(0.0, errors[node] * (weight - errors[node]) / weight))
                if tree.error_of(node) + 0.5 <= errors[node] + standard_errors * spread + WEIGHT_SLACK:
                    tree.make_leaf(node)
    return tree.copy()


def minimum_error(Tree grown, double m):
    cdef Tree tree = grown.copy()
    cdef Pool pool = Pool()
    cdef double* rates = <double*>pool.take_zeros(tree.n_nodes, sizeof(double))
    cdef double weight, prior, below, below_weight
    cdef int node, child, j
    with nogil:
        for node in range(tree.n_nodes - 1, -1, -1):
            weight = tree.nodes[node].weight
            if weight <= 0:
                continue
            rates[node] = INFINITY
            for j in range(tree.n_classes):
                prior = tree.counts_of(0)[j] / tree.nodes[0].weight
                rates[node] = min(rates[node], (weight - tree.counts_of(node)[j] + (1 - prior) * m) / (weight + m))
            below = below_weight = 0
            for child in range(tree.nodes[node].first_child, tree.children_end(node)):
                below += tree.nodes[child].weight * rates[child]
                below_weight += tree.nodes[child].weight
            if below_weight > 0 and rates[node] > below / below_weight + MERIT_SLACK:
                rates[node] = below / below_weight
            else:
                tree.make_leaf(node)
    return tree.copy()
