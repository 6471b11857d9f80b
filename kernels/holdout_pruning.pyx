"""Pruning by the error on rows that the tree was not grown on. They descend as they would in prediction.

The methods take their errors as a table, with a row for each node and the two columns of `Errors`, so they do not
care what predicts at a node.
"""

cimport cython
from libc.math cimport INFINITY, sqrt

from synth.kernels.budget cimport Budget
from synth.kernels.descent cimport MissingPredict, Visit, Walker
from synth.kernels.memory cimport Pool
from synth.kernels.numerics cimport MERIT_SLACK, WEIGHT_SLACK, heaviest, total_of
from synth.kernels.sample cimport Rows, Sample
from synth.kernels.tree cimport LEAF, Tree

import numpy as np


cdef struct Errors:
    double as_leaf  # the weight that the node would misclassify, of all that reaches it
    double as_test  # the weight that it misclassifies while it is a test, of the rows that go no further


cdef Errors* errors_in(const double[:, ::1] table, Tree tree) except NULL:
    if table.shape[0] != tree.n_nodes or table.shape[1] != 2:
        raise ValueError("the errors need two columns, and a row for each node")
    return <Errors*>&table[0, 0]


def counted_errors(Tree tree):
    """The majority class's errors in training, from the nodes' own counts."""
    table = np.zeros((tree.n_nodes, 2))
    cdef Errors* errors = errors_in(table, tree)
    cdef int node
    for node in range(tree.n_nodes):
        errors[node].as_leaf = tree.error_of(node)
    return table


def majority_errors(Tree tree, Sample sample, MissingPredict strategy, Budget budget):
    """The majority class's errors on a sample."""
    table = np.zeros((tree.n_nodes, 2))
    cdef Errors* errors = errors_in(table, tree)
    cdef Walker walker = Walker(tree, sample.table.matrix, strategy)
    cdef int* majority = <int*>walker.pool.take(tree.n_nodes, sizeof(int))
    cdef const Rows* rows = &sample.members
    cdef const Visit* visit
    cdef int i, at, count
    with nogil:
        for i in range(tree.n_nodes):
            majority[i] = heaviest(tree.counts_of(i), tree.n_classes)
        for i in range(rows.count):
            count = walker.walk(rows.rows[i])
            for at in range(count):
                visit = walker.visits + at
                if majority[visit.node] != sample.table.labels[rows.rows[i]]:
                    errors[visit.node].as_leaf += visit.share * rows.weights[i]
                    errors[visit.node].as_test += visit.share * rows.weights[i] * visit.ends
            budget.spend(10 * count)
    return table


cdef Tree cut_back(Tree grown, const bint* is_cut, Pool pool):
    """A copy in which the marked nodes are leaves. Copying renumbers the nodes, and the marks are by `grown`'s."""
    cdef Tree tree = grown.copy()
    cdef int* origins = <int*>pool.take_zeros(tree.n_nodes, sizeof(int))
    cdef int node, branch
    for node in range(tree.n_nodes):
        for branch in range(tree.nodes[node].test.n_branches):
            origins[tree.nodes[node].first_child + branch] = grown.nodes[origins[node]].first_child + branch
        if is_cut[origins[node]]:
            tree.make_leaf(node)
    return tree.copy()


def reduced_error(Tree grown, const double[:, ::1] held_out):
    cdef const Errors* errors = errors_in(held_out, grown)
    cdef Pool pool = Pool()
    cdef double* least = <double*>pool.take(grown.n_nodes, sizeof(double))  # the error of each pruned subtree
    cdef bint* is_cut = <bint*>pool.take(grown.n_nodes, sizeof(bint))
    cdef int node, child
    with nogil:
        for node in range(grown.n_nodes - 1, -1, -1):
            least[node] = errors[node].as_test
            for child in range(grown.nodes[node].first_child, grown.children_end(node)):
                least[node] += least[child]
            is_cut[node] = grown.nodes[node].test.column == LEAF or errors[node].as_leaf <= least[node] + WEIGHT_SLACK
            if is_cut[node]:
                least[node] = errors[node].as_leaf
    return cut_back(grown, is_cut, pool)


def backfit(Tree pruned, Sample held, MissingPredict strategy, Budget budget):
    """Add the held-out rows to the counts of the nodes that they reach."""
    cdef Tree tree = pruned.copy()
    cdef Walker walker = Walker(tree.copy(), held.table.matrix, strategy)
    cdef const Rows* rows = &held.members
    cdef const Visit* visit
    cdef int i, at, count
    with nogil:
        for i in range(rows.count):
            count = walker.walk(rows.rows[i])
            for at in range(count):
                visit = walker.visits + at
                tree.counts_of(visit.node)[held.table.labels[rows.rows[i]]] += visit.share * rows.weights[i]
            budget.spend(10 * count)
        for i in range(tree.n_nodes):
            tree.nodes[i].weight = total_of(tree.counts_of(i), tree.n_classes)
    return tree


cdef struct Subtree:
    int parent
    int leaves
    int weakest  # the node under this one that is cut first
    bint is_cut
    double link  # that node's training error saved per extra leaf
    double training_error
    double held_out_error


@cython.final
cdef class WeakestLinks:
    """A tree that is cut back one node at a time, each cut updating only the path above it."""

    cdef Tree tree
    cdef const Errors* training
    cdef const Errors* held_out
    cdef Subtree* subtrees

    cdef void update(self, int node) noexcept nogil:
        cdef Subtree* own = self.subtrees + node
        cdef const Subtree* below
        cdef int child
        own.link, own.weakest = INFINITY, LEAF
        if own.is_cut:
            own.leaves = self.tree.nodes[node].weight > 0
            own.training_error, own.held_out_error = self.training[node].as_leaf, self.held_out[node].as_leaf
            return
        own.leaves = 0
        own.training_error, own.held_out_error = self.training[node].as_test, self.held_out[node].as_test
        for child in range(self.tree.nodes[node].first_child, self.tree.children_end(node)):
            below = self.subtrees + child
            self.subtrees[child].parent = node
            own.leaves += below.leaves
            own.training_error += below.training_error
            own.held_out_error += below.held_out_error
            if below.link < own.link - MERIT_SLACK:
                own.link, own.weakest = below.link, below.weakest
        cdef double link = (self.training[node].as_leaf - own.training_error) / max(own.leaves - 1, 1)
        if link <= own.link + MERIT_SLACK:
            own.link, own.weakest = link, node

    cdef int cut_weakest(self, Budget budget) except -1 nogil:
        cdef int weakest = self.subtrees[0].weakest, node = weakest
        self.subtrees[weakest].is_cut = True
        self.update(node)
        while node != 0:
            node = self.subtrees[node].parent
            self.update(node)
            budget.spend(5 * self.tree.nodes[node].test.n_branches)
        return weakest


def cost_complexity(
    Tree grown, double standard_errors, const double[:, ::1] training, const double[:, ::1] held_out, Sample held,
    Budget budget,
):
    cdef WeakestLinks links = WeakestLinks()
    cdef Pool pool = Pool()
    cdef int* cuts = <int*>pool.take(grown.n_nodes, sizeof(int))
    cdef bint* is_cut = <bint*>pool.take_zeros(grown.n_nodes, sizeof(bint))
    cdef double* errors = <double*>pool.take(grown.n_nodes + 1, sizeof(double))  # after so many cuts
    cdef double best, weight = total_of(held.members.weights, held.members.count)
    cdef int node, n_cuts = 0
    links.tree, links.subtrees = grown, <Subtree*>pool.take(grown.n_nodes, sizeof(Subtree))
    links.training, links.held_out = errors_in(training, grown), errors_in(held_out, grown)
    with nogil:
        for node in range(grown.n_nodes - 1, -1, -1):
            links.subtrees[node].is_cut = grown.nodes[node].test.column == LEAF
            links.update(node)
        best = errors[0] = links.subtrees[0].held_out_error
        while not links.subtrees[0].is_cut:
            cuts[n_cuts] = links.cut_weakest(budget)
            n_cuts += 1
            errors[n_cuts] = links.subtrees[0].held_out_error
            best = min(best, errors[n_cuts])
        if weight > 0:
            best += standard_errors * sqrt(max(0.0, best * (weight - best) / weight))
        while errors[n_cuts] > best + WEIGHT_SLACK:
            n_cuts -= 1
        for node in range(n_cuts):
            is_cut[cuts[node]] = True
    return cut_back(grown, is_cut, pool)
