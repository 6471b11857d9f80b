"""PART (Frank and Witten): each rule is the heaviest leaf of a tree that is grown only as far as it must be."""

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memcpy

from synth.kernels.budget cimport Budget
from synth.kernels.error_pruning cimport Confidence, confidence_at, estimate_errors
from synth.kernels.memory cimport Pool
from synth.kernels.numerics cimport WEIGHT_SLACK, heaviest, n_log_n, total_of
from synth.kernels.partition cimport Partitioner, Portion, Segment, spread_values, view_of
from synth.kernels.routing cimport SPREAD, Router
from synth.kernels.rulebook cimport ABOVE, AT_MOST, EQUALS, Condition, RuleBook, share_passing
from synth.kernels.sample cimport Rows, Sample, allocate_rows, append_row, count_classes
from synth.kernels.splitter cimport Split, SplitOptions, Splitter, new_splitter
from synth.kernels.table cimport Column, Entry, Table
from synth.kernels.tree cimport LEAF, NUMERIC, Node, Tree

cdef int DEEPEST = 1000  # growth recurses once per level
cdef double MARGIN = 0.1 + WEIGHT_SLACK  # a leaf wins unless the subtree saves this many estimated errors


cdef struct Branch:
    Portion portion
    double entropy  # infinite once it has been expanded, or if it is too light to be


@cython.final
cdef class PartialGrower:
    cdef Pool pool
    cdef Table table
    cdef Budget budget
    cdef Tree tree
    cdef Splitter splitter
    cdef Partitioner partitioner
    cdef Router router
    cdef Confidence confidence
    cdef double least_weight
    cdef int longest
    cdef Condition* path
    # By branch, for the node being split:
    cdef Rows* child_rows
    cdef Portion** portions

    cdef int learn(self, Sample sample, int most_rules, RuleBook book) except -1 nogil:
        cdef Portion rest, root
        cdef int leaf, length
        self.budget.spend(self.table.n_entries + self.table.n_rows)
        self.partitioner.fill_root(sample, &rest)
        while True:
            self.tree.n_nodes = self.tree.n_routes = 0
            leaf = self.tree.add_nodes(1)
            self.count(leaf, &rest.rows)
            if book.n_rules < most_rules and not self.stops(leaf, 0):
                self.duplicate(&rest, &root)
                leaf = self.expand(&root, leaf, 0)
            length = self.trace(leaf)
            book.add(self.path, length, heaviest(self.tree.counts_of(leaf), book.n_classes), self.tree.counts_of(leaf))
            if length == 0:
                return self.budget.spend(100)
            self.set_aside(&rest, length)

    cdef void count(self, int node, const Rows* rows) noexcept nogil:
        count_classes(rows, self.table, self.tree.counts_of(node))
        self.tree.nodes[node].weight = total_of(self.tree.counts_of(node), self.tree.n_classes)

    cdef bint stops(self, int node, int depth) noexcept nogil:
        return (
            self.tree.error_of(node) <= WEIGHT_SLACK
            or self.tree.nodes[node].weight < 2 * self.least_weight - WEIGHT_SLACK
            or depth >= self.longest
        )

    cdef int duplicate(self, const Portion* source, Portion* copy) except -1 nogil:
        """Growth uses its portion up. The copy has the spare slots that the partitioner expects."""
        cdef int i
        copy[0] = source[0]
        allocate_rows(&copy.rows, source.rows.count, self.partitioner.pool)
        copy.rows.count = source.rows.count
        memcpy(copy.rows.rows, source.rows.rows, source.rows.count * sizeof(int))
        memcpy(copy.rows.weights, source.rows.weights, source.rows.count * sizeof(double))
        copy.segments = <Segment*>self.partitioner.pool.take(
            1, (source.n_segments + 1) * sizeof(Segment) + (source.n_entries + 1) * sizeof(Entry)
        )
        cdef Entry* entries = <Entry*>(copy.segments + source.n_segments + 1)
        for i in range(source.n_segments):
            copy.segments[i] = source.segments[i]
            copy.segments[i].entries = <Entry*>memcpy(
                entries, source.segments[i].entries, source.segments[i].count * sizeof(Entry)
            )
            entries += source.segments[i].count
        return self.budget.spend(source.n_entries // 2 + 5 * source.n_segments + 3 * source.rows.count)

    cdef int expand(self, Portion* portion, int node, int depth) except -1 nogil:
        """Grow below a node, using up its portion, and return the heaviest of the leaves expanded."""
        cdef Split split
        self.splitter.find(portion, self.tree.counts_of(node), self.tree, &split)
        if split.test.column == LEAF:
            self.partitioner.release(portion)
            return node
        cdef Branch* branches = self.branch_out(portion, node, &split, depth + 1)
        cdef int i, chosen, leaf, best = node, best_branch = 0, first = self.tree.nodes[node].first_child
        cdef double lead, errors = 0
        cdef bint all_leaves = True
        while all_leaves:
            chosen = 0
            for i in range(split.test.n_branches):
                if branches[i].entropy < branches[chosen].entropy - WEIGHT_SLACK:
                    chosen = i
            if branches[chosen].entropy == INFINITY:
                break
            branches[chosen].entropy, leaf = INFINITY, first + chosen
            if not self.stops(leaf, depth + 1):
                leaf = self.expand(&branches[chosen].portion, leaf, depth + 1)
            all_leaves = leaf == first + chosen
            lead = self.tree.nodes[leaf].weight - self.tree.nodes[best].weight
            if best == node or lead > WEIGHT_SLACK or (lead >= -WEIGHT_SLACK and chosen < best_branch):
                best, best_branch = leaf, chosen
            self.budget.spend(split.test.n_branches)
        for i in range(split.test.n_branches):
            self.partitioner.release(&branches[i].portion)
            errors += self.estimate(first + i) if all_leaves else 0
        self.pool.give_back(branches)
        if best == node or (all_leaves and self.estimate(node) <= errors + MARGIN):
            self.tree.make_leaf(node)
            return node
        return best

    cdef double estimate(self, int node) noexcept nogil:
        return estimate_errors(&self.confidence, self.tree.counts_of(node), self.tree.n_classes)

    cdef Branch* branch_out(self, Portion* portion, int node, const Split* split, int depth) except NULL nogil:
        cdef int i, j, n_open = 0, count = split.test.n_branches, first = self.tree.add_nodes(count)
        cdef Branch* branches = <Branch*>self.pool.take(count, sizeof(Branch))
        cdef Column view = view_of(self.table, portion.segments + split.segment)
        cdef double weight, terms
        self.tree.nodes[node].test, self.tree.nodes[node].first_child = split.test, first
        spread_values(&view, &portion.rows, self.router.by_row)
        self.router.divide(self.tree, &split.test, &portion.rows, 1, self.child_rows, self.partitioner.pool)
        for i in range(count):
            branches[i].portion.rows, branches[i].portion.segments = self.child_rows[i], NULL
            self.count(first + i, self.child_rows + i)
            weight, terms = self.tree.nodes[first + i].weight, 0
            for j in range(self.tree.n_classes):
                terms += n_log_n(self.tree.counts_of(first + i)[j])
            branches[i].entropy = INFINITY
            if weight >= self.least_weight - WEIGHT_SLACK:
                branches[i].entropy = (n_log_n(weight) - terms) / weight
            if not self.stops(first + i, depth):
                self.portions[n_open] = &branches[i].portion
                n_open += 1
        self.budget.spend(
            8 * portion.rows.count
            + count * (100 + 5 * self.tree.n_classes)
            + (portion.n_entries + 4 * n_open * portion.n_segments if n_open else 0)
        )
        self.partitioner.divide(portion, self.portions, n_open)
        self.partitioner.release(portion)
        return branches

    cdef int trace(self, int leaf) noexcept nogil:
        """Write the conditions from the root to a leaf, and return their number."""
        cdef const Node* node
        cdef int i, branch, length = 0
        for i in range(leaf - 1, -1, -1):
            node = self.tree.nodes + i
            branch = leaf - node.first_child
            if 0 <= branch < node.test.n_branches:
                self.path[length] = Condition(
                    node.test.column, EQUALS, branch, self.tree.nodes[leaf].weight / node.weight
                )
                if node.test.routes == NUMERIC:
                    self.path[length].operator = ABOVE if branch else AT_MOST
                    self.path[length].value = node.test.threshold
                leaf, length = i, length + 1
        for i in range(length // 2):
            self.path[i], self.path[length - 1 - i] = self.path[length - 1 - i], self.path[i]
        return length

    cdef int set_aside(self, Portion* rest, int length) except -1 nogil:
        """A row keeps the part of its weight that the rule does not match."""
        cdef Portion kept
        cdef Portion* only = &kept
        cdef int i, at
        cdef double share
        allocate_rows(&kept.rows, rest.rows.count, self.partitioner.pool)
        kept.rows.unit = rest.rows.unit
        for i in range(rest.rows.count):
            share, at = 1, 0
            while at < length and share > 0:
                share *= share_passing(self.path + at, self.table.matrix, rest.rows.rows[i])
                at += 1
            if share < 1 - WEIGHT_SLACK:
                append_row(&kept.rows, rest.rows.rows[i], rest.rows.weights[i] * (1 - share))
                kept.rows.unit &= share == 0
        self.budget.spend(15 * rest.rows.count + rest.n_entries)
        self.partitioner.divide(rest, &only, 1)
        self.partitioner.release(rest)
        rest[0] = kept
        return 0


def learn(Sample sample, SplitOptions options, double confidence, int most_rules, int longest, Budget budget):
    """`options` must ask for a branch for each category."""
    cdef PartialGrower grower = PartialGrower()
    cdef Table table = sample.table
    cdef RuleBook book = RuleBook(table.n_classes)
    cdef int most_branches = max(table.most_categories, 2)
    grower.pool, grower.table, grower.budget, grower.tree = Pool(), table, budget, Tree(table.n_classes)
    grower.least_weight, grower.longest = options.scoring.least_weight, min(longest, DEEPEST)
    grower.confidence = confidence_at(confidence)
    grower.splitter = new_splitter(sample, options, 0, budget)
    grower.partitioner, grower.router = Partitioner(table, grower.least_weight), Router(table, SPREAD)
    grower.path = <Condition*>grower.pool.take(grower.longest, sizeof(Condition))
    grower.child_rows = <Rows*>grower.pool.take(most_branches, sizeof(Rows))
    grower.portions = <Portion**>grower.pool.take(most_branches, sizeof(Portion*))
    with nogil:
        grower.learn(sample, most_rules, book)
    return book
