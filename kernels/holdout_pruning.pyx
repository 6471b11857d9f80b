"""Pruning by the error on rows that the tree was not grown on. They descend as they would in prediction."""

cimport cython
from libc.math cimport INFINITY, sqrt

from synth.kernels.budget cimport Budget
from synth.kernels.descent cimport MissingPredict, Visit, Walker
from synth.kernels.memory cimport Pool
from synth.kernels.numerics cimport MERIT_SLACK, WEIGHT_SLACK, heaviest, total_of
from synth.kernels.sample cimport Rows, Sample
from synth.kernels.tree cimport LEAF, Tree


cdef struct Errors:
    # Held-out weight outside a node's majority class.
    double arrived
    double ended  # of the rows that go no further


cdef Errors* held_out_errors(Walker walker, Sample held, Budget budget, Pool pool) except NULL nogil:
    cdef int n_nodes = walker.tree.n_nodes, i, at, count
    cdef Errors* errors = <Errors*>pool.take_zeros(n_nodes, sizeof(Errors))
    cdef int* majority = <int*>pool.take(n_nodes, sizeof(int))
    cdef const Rows* rows = &held.members
    cdef const Visit* visit
    for i in range(n_nodes):
        majority[i] = heaviest(walker.tree.counts_of(i), walker.tree.n_classes)
    for i in range(rows.count):
        count = walker.walk(rows.rows[i])
        for at in range(count):
            visit = walker.visits + at
            if majority[visit.node] != held.table.labels[rows.rows[i]]:
                errors[visit.node].arrived += visit.share * rows.weights[i]
                errors[visit.node].ended += visit.share * rows.weights[i] * visit.ends
        budget.spend(10 * count)
    return errors


def reduced_error(Tree grown, Sample held, MissingPredict strategy, Budget budget):
    cdef Tree tree = grown.copy()
    cdef Walker walker = Walker(tree, held.table.matrix, strategy)
    cdef Pool pool = Pool()
    cdef Errors* errors
    cdef int node, child
    with nogil:
        errors = held_out_errors(walker, held, budget, pool)
        for node in range(tree.n_nodes - 1, -1, -1):
            for child in range(tree.nodes[node].first_child, tree.children_end(node)):
                errors[node].ended += errors[child].ended
            if errors[node].arrived <= errors[node].ended + WEIGHT_SLACK:
                errors[node].ended = errors[node].arrived
                tree.make_leaf(node)
    return tree.copy()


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
    double own_error
    double training_error
    double held_out_error


@cython.final
cdef class WeakestLinks:
    """A tree that is cut back one node at a time, each cut updating only the path above it."""

    cdef Tree tree
    cdef const Errors* errors
    cdef Subtree* subtrees

    cdef void update(self, int node) noexcept nogil:
        cdef Subtree* own = self.subtrees + node
        cdef const Subtree* below
        cdef int child
        own.link, own.weakest = INFINITY, LEAF
        if own.is_cut:
            own.leaves = self.tree.nodes[node].weight > 0
            own.training_error, own.held_out_error = own.own_error, self.errors[node].arrived
            return
        own.leaves, own.training_error, own.held_out_error = 0, 0, self.errors[node].ended
        for child in range(self.tree.nodes[node].first_child, self.tree.children_end(node)):
            below = self.subtrees + child
            self.subtrees[child].parent = node
            own.leaves += below.leaves
            own.training_error += below.training_error
            own.held_out_error += below.held_out_error
            if below.link < own.link - MERIT_SLACK:
                own.link, own.weakest = below.link, below.weakest
        cdef double link = (own.own_error - own.training_error) / max(own.leaves - 1, 1)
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


def cost_complexity(Tree grown, double standard_errors, Sample held, MissingPredict strategy, Budget budget):
    cdef Tree tree = grown.copy()
    cdef Walker walker = Walker(tree, held.table.matrix, strategy)
    cdef WeakestLinks links = WeakestLinks()
    cdef Pool pool = Pool()
    cdef int* cuts = <int*>pool.take(tree.n_nodes, sizeof(int))
    cdef double* errors = <double*>pool.take(tree.n_nodes + 1, sizeof(double))  # after so many cuts
    cdef double best, weight = total_of(held.members.weights, held.members.count)
    cdef int node, n_cuts = 0
    links.tree, links.subtrees = tree, <Subtree*>pool.take(tree.n_nodes, sizeof(Subtree))
    with nogil:
        links.errors = held_out_errors(walker, held, budget, pool)
        for node in range(tree.n_nodes - 1, -1, -1):
            links.subtrees[node].is_cut = tree.nodes[node].test.column == LEAF
            links.subtrees[node].own_error = tree.error_of(node)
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
            tree.make_leaf(cuts[node])
    return tree.copy()
