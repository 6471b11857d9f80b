"""Grow a tree: depth first, or best first under a cap on leaves."""

cimport cython
from libc.stdint cimport int64_t, uint64_t

from synth.kernels.budget cimport Budget
from synth.kernels.judge cimport Judge
from synth.kernels.ledger cimport Ledger, is_stopped
from synth.kernels.memory cimport Pool
from synth.kernels.numerics cimport MERIT_SLACK, WEIGHT_SLACK, total_of
from synth.kernels.partition cimport Partitioner, Portion, spread_values, view_of
from synth.kernels.routing cimport OWN_BRANCH, MissingRoute, Router
from synth.kernels.sample cimport Rows, Sample, count_classes
from synth.kernels.splitter cimport Split, SplitOptions, Splitter, new_splitter
from synth.kernels.table cimport Column
from synth.kernels.tree cimport LEAF, Tree

# Subtree raising recurses once per level, in frames of a few hundred bytes.
cdef int DEEPEST = 10_000


cdef struct GrowthOptions:
    SplitOptions split
    MissingRoute missing
    double least_share  # of the training weight
    double enough_majority
    int most_depth  # 0 for no limit
    int most_leaves  # 0 for no limit


cdef struct Bud:
    # A leaf that may still be split.
    Portion portion
    Split split
    int node
    int depth
    int copies


@cython.final
cdef class Grower:
    cdef Pool pool
    cdef Sample sample
    cdef Budget budget
    cdef GrowthOptions options
    cdef Tree tree
    cdef Ledger ledger  # all work but the root's counts must be booked in it
    cdef Splitter splitter
    cdef Partitioner partitioner
    cdef Router router
    cdef Bud* frontier
    cdef int n_buds, n_leaves
    # By branch, for the node being split:
    cdef Rows* child_rows
    cdef Bud* children
    cdef Portion** portions

    cdef int prepare(self, Sample sample, GrowthOptions options, uint64_t seed, Budget budget) except -1:
        cdef int most = max(sample.table.most_categories, 2) + 1
        self.pool, self.sample, self.budget, self.options = Pool(), sample, budget, options
        self.options.most_depth = min(options.most_depth or DEEPEST, DEEPEST)
        self.ledger = Ledger()
        self.tree = self.ledger.tree = Tree(sample.table.n_classes)
        self.splitter = new_splitter(sample, options.split, seed, budget)
        self.partitioner = Partitioner(sample.table, options.split.scoring.least_weight)
        self.router = Router(sample.table, options.missing)
        self.child_rows = <Rows*>self.pool.take(most, sizeof(Rows))
        self.children = <Bud*>self.pool.take(most, sizeof(Bud))
        self.portions = <Portion**>self.pool.take(most, sizeof(Portion*))
        return 0

    cdef int grow(self) except -1 nogil:
        cdef Bud bud
        bud.node, bud.depth, bud.copies = self.tree.add_nodes(1), 0, 1
        self.budget.spend(self.sample.members.count)
        self.n_leaves = 1
        self.count(bud.node, &self.sample.members)
        if self.stops(&bud):
            return 0
        self.partitioner.fill_root(self.sample, &bud.portion)
        self.spend(bud.node, self.sample.table.n_entries, 0)
        self.offer(&bud)
        while self.n_buds > 0 and self.n_leaves != self.options.most_leaves:
            bud = self.take_next()
            self.expand(&bud)
            self.partitioner.release(&bud.portion)
        return 0

    cdef int spend(self, int node, int64_t opening, int64_t dividing) except -1 nogil:
        self.ledger.book(node, opening, dividing)
        return self.budget.spend(opening + dividing)

    cdef void count(self, int node, const Rows* rows) noexcept nogil:
        count_classes(rows, self.sample.table, self.tree.counts_of(node))
        self.tree.nodes[node].weight = total_of(self.tree.counts_of(node), self.tree.n_classes)

    cdef void count_children(self, int node, const Rows* rows) noexcept nogil:
        """Where two children share out whole rows, the larger one's counts are what the other leaves."""
        cdef int j, first = self.tree.nodes[node].first_child, n_branches = self.tree.nodes[node].test.n_branches
        cdef int small = self.child_rows[1].count < self.child_rows[0].count, large = first + 1 - small
        if n_branches > 2 or not rows.unit or self.sample.table.has_missing:
            for j in range(n_branches):
                self.count(first + j, self.child_rows + j)
            return
        self.count(first + small, self.child_rows + small)
        for j in range(self.tree.n_classes):
            self.tree.counts_of(large)[j] = self.tree.counts_of(node)[j] - self.tree.counts_of(first + small)[j]
        self.tree.nodes[large].weight = self.child_rows[1 - small].count

    cdef bint stops(self, const Bud* bud) noexcept nogil:
        cdef const GrowthOptions* options = &self.options
        return (
            self.tree.error_of(bud.node) <= WEIGHT_SLACK
            or self.tree.nodes[bud.node].weight < 2 * options.split.scoring.least_weight - WEIGHT_SLACK
            or is_stopped(
                self.tree, bud.node, bud.depth, options.least_share, options.enough_majority, options.most_depth
            )
        )

    cdef int offer(self, Bud* bud) except -1 nogil:
        """Put a leaf on the frontier if some test splits it."""
        cdef int64_t before = self.budget.work
        self.splitter.find(&bud.portion, self.tree.counts_of(bud.node), self.tree, &bud.split)
        self.budget.spend(self.splitter.scorer.take_work())  # or the next node would be charged for writing this test
        self.ledger.book(bud.node, self.budget.work - before, 0)
        if bud.split.test.column == LEAF:
            self.partitioner.release(&bud.portion)
            return 0
        if self.n_buds % 64 == 0:
            self.frontier = <Bud*>self.pool.resize(self.frontier, self.n_buds + 64, sizeof(Bud))
        self.frontier[self.n_buds] = bud[0]
        self.n_buds += 1
        return 0

    cdef Bud take_next(self) noexcept nogil:
        cdef int i, chosen = self.n_buds - 1
        cdef double promise, best = -1
        if self.options.most_leaves:
            for i in range(self.n_buds):
                promise = self.frontier[i].split.merit * self.tree.nodes[self.frontier[i].node].weight
                if promise > best + MERIT_SLACK:
                    chosen, best = i, promise
        cdef Bud bud = self.frontier[chosen]
        self.n_buds -= 1
        for i in range(chosen, self.n_buds):
            self.frontier[i] = self.frontier[i + 1]
        return bud

    cdef int expand(self, Bud* bud) except -1 nogil:
        cdef Portion* portion = &bud.portion
        cdef Column view = view_of(self.sample.table, portion.segments + bud.split.segment)
        if self.options.missing == OWN_BRANCH and view.known < view.count:
            bud.split.test.has_missing_branch = True
            bud.split.test.n_branches += 1
        cdef int branch, taken = 0, n_open = 0, n_branches = bud.split.test.n_branches
        spread_values(&view, &portion.rows, self.router.by_row)
        cdef int copies = self.router.divide(
            self.tree, &bud.split.test, &portion.rows, bud.copies, self.child_rows, self.partitioner.pool
        )
        for branch in range(n_branches):
            taken += self.child_rows[branch].count > 0
        cdef bint fits = not self.options.most_leaves or self.n_leaves + taken - 1 <= self.options.most_leaves
        cdef bint grows = fits and taken >= 2
        if grows:
            branch = self.tree.add_nodes(n_branches)
            self.tree.nodes[bud.node].test, self.tree.nodes[bud.node].first_child = bud.split.test, branch
            self.n_leaves += taken - 1
            self.count_children(bud.node, &portion.rows)

        cdef Bud* child
        for branch in range(n_branches):
            child = self.children + n_open
            child.portion.rows, child.portion.segments = self.child_rows[branch], NULL
            child.node = self.tree.nodes[bud.node].first_child + branch
            child.depth, child.copies = bud.depth + 1, copies
            if grows and not self.stops(child):
                self.portions[n_open] = &child.portion
                n_open += 1
                self.spend(child.node, 4 * portion.n_segments, 0)
            else:
                self.partitioner.release(&child.portion)
        self.spend(
            bud.node,
            8 * portion.rows.count + n_branches * (50 + self.tree.n_classes),
            portion.n_entries if n_open else 0,
        )
        self.partitioner.divide(portion, self.portions, n_open, False)
        for branch in range(n_open):
            self.offer(self.children + branch)
        return 0


def grow(Sample sample, GrowthOptions options, uint64_t seed, Budget budget, Judge judge=None):
    """The criterion CUSTOM takes a judge. The tree comes in its ledger."""
    cdef int64_t before = budget.work
    cdef Grower grower = Grower()
    grower.prepare(sample, options, seed, budget)
    if judge is not None:
        grower.splitter.scorer.appoint(judge)
    with nogil:
        grower.grow()
    if judge is not None:
        judge.check()
    grower.ledger.work = budget.work - before
    return grower.ledger
