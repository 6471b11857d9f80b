"""C4.5's error-based pruning, with subtree raising."""

cimport cython
from libc.math cimport INFINITY, pow, sqrt

from synth.kernels.budget cimport Budget
from synth.kernels.memory cimport Pool
from synth.kernels.numerics cimport WEIGHT_SLACK, heaviest, total_of
from synth.kernels.routing cimport MissingRoute, Router
from synth.kernels.sample cimport Rows, Sample, allocate_rows, append_row, count_classes, release_rows
from synth.kernels.tree cimport LEAF, UNKNOWN, Test, Tree

from statistics import NormalDist

cdef object quantile = NormalDist().inv_cdf

# A smaller tree wins unless the larger one saves this many estimated errors.
cdef double MARGIN = 0.1 + WEIGHT_SLACK


cdef Confidence confidence_at(double level) except *:
    cdef Confidence confidence
    confidence.level, confidence.z = level, -quantile(level)
    return confidence


cdef double added_errors(const Confidence* confidence, double weight, double errors) noexcept nogil:
    """How far the upper confidence limit on a leaf's errors lies above those seen."""
    cdef double base, rate, z = confidence.z
    if errors < 1:
        base = weight * (1 - pow(confidence.level, 1 / weight))
        return base + errors * (added_errors(confidence, weight, 1) - base) if errors > 0 else base
    if errors + 0.5 >= weight:
        return max(weight - errors, 0.0)
    rate = (errors + 0.5) / weight
    base = rate + z * z / (2 * weight) + z * sqrt(rate * (1 - rate) / weight + z * z / (4 * weight * weight))
    return weight * base / (1 + z * z / weight) - errors


cdef double estimate_errors(const Confidence* confidence, const double* counts, int classes) noexcept nogil:
    cdef double weight = total_of(counts, classes)
    if weight <= WEIGHT_SLACK:
        return 0
    cdef double errors = max(0.0, weight - counts[heaviest(counts, classes)])
    return errors + added_errors(confidence, weight, errors)


@cython.final
cdef class Raiser:
    cdef Pool pool
    cdef Tree tree
    cdef Sample sample
    cdef Router router
    cdef Budget budget
    cdef Confidence confidence
    cdef double* estimates  # of each pruned subtree
    cdef int* pruned_on  # by node: one more than its rows when it was last pruned, or 0
    cdef double* counts
    # If no row can take an unknown branch, rows descend independently. To try a raise, only the siblings'
    # rows then need sending, on top of the counts already there.
    cdef bint independent

    cdef Rows* divide(self, int node, const Rows* rows, int* copies) except NULL nogil:
        cdef const Test* test = &self.tree.nodes[node].test
        cdef Rows* children = <Rows*>self.pool.take(test.n_branches, sizeof(Rows))
        self.budget.spend(15 * rows.count + 50 * test.n_branches)
        self.router.look_up(test.column, rows)
        copies[0] = self.router.divide(self.tree, test, rows, copies[0], children, self.pool)
        return children

    cdef void release(self, Rows* children, int count) noexcept nogil:
        cdef int branch
        for branch in range(count):
            release_rows(children + branch, self.pool)
        self.pool.give_back(children)

    cdef int order_by_branch(self, int node, const Rows* rows) except -1 nogil:
        """Move the first branch's rows to the front, and return their number. Most such sets are too small to copy."""
        cdef Test test = self.tree.nodes[node].test
        cdef int i, row, firsts = 0
        self.budget.spend(10 * rows.count + 20)
        self.router.look_up(test.column, rows)
        for i in range(rows.count):
            row = rows.rows[i]
            rows.rows[i], rows.rows[firsts] = rows.rows[firsts], row
            rows.weights[i], rows.weights[firsts] = rows.weights[firsts], rows.weights[i]
            firsts += self.tree.branch_of(&test, self.router.by_row[row]) == 0
        return firsts

    cdef double estimate_with(self, int node, const Rows* rows, int copies, double bar) except -1 nogil:
        """The subtree's estimated errors if these rows were sent through it; anything above `bar` will do.

        Rows that descend independently are a copy, and may be reordered.
        """
        cdef int j, first = self.tree.nodes[node].first_child, count = self.tree.nodes[node].test.n_branches
        if rows.count == 0:
            return self.estimates[node] if self.independent else 0
        if count == 0:
            count_classes(rows, self.sample.table, self.counts)
            if self.independent:
                for j in range(self.tree.n_classes):
                    self.counts[j] += self.tree.counts_of(node)[j]
            return estimate_errors(&self.confidence, self.counts, self.tree.n_classes)
        cdef Rows low, high
        cdef double total = 0
        if self.independent and count == 2:
            low = high = rows[0]
            low.count = self.order_by_branch(node, rows)
            high.count -= low.count
            high.rows, high.weights = rows.rows + low.count, rows.weights + low.count
            total = self.estimate_with(first, &low, copies, bar)
            return total + self.estimate_with(first + 1, &high, copies, bar - total) if total <= bar else total
        cdef Rows* children = self.divide(node, rows, &copies)
        for j in range(count):
            if total <= bar:
                total += self.estimate_with(first + j, children + j, copies, bar - total)
        self.release(children, count)
        return total

    cdef double estimate_raised(
        self, int node, int raised, const Rows* rows, const Rows* children, int copies, double bar
    ) except -1 nogil:
        cdef int i, branch, first = self.tree.nodes[node].first_child
        if not self.independent:
            return self.estimate_with(first + raised, rows, copies, bar)
        cdef Rows others
        allocate_rows(&others, rows.count - children[raised].count, self.pool)
        others.unit = rows.unit
        for branch in range(self.tree.nodes[node].test.n_branches):
            if branch != raised:
                for i in range(children[branch].count):
                    append_row(&others, children[branch].rows[i], children[branch].weights[i])
        cdef double estimate = self.estimate_with(first + raised, &others, copies, bar)
        release_rows(&others, self.pool)
        return estimate

    cdef int prune(self, int node, const Rows* rows, int copies, bint is_counted) except -1 nogil:
        """Count the rows into the subtree, unless they are those that grew it, and prune it."""
        # A raise only adds rows, and pruning again a subtree that got none would change nothing.
        if self.independent and self.pruned_on[node] == rows.count + 1:
            return 0
        self.pruned_on[node] = rows.count + 1
        cdef double* counts = self.tree.counts_of(node)
        if not is_counted:
            count_classes(rows, self.sample.table, counts)
            self.tree.nodes[node].weight = total_of(counts, self.tree.n_classes)
        cdef double as_leaf = estimate_errors(&self.confidence, counts, self.tree.n_classes), as_is, as_raised
        cdef int branch, first, count, raised, copies_below
        cdef Rows* children
        self.estimates[node] = as_leaf
        while self.tree.nodes[node].test.column != LEAF:
            first, count = self.tree.nodes[node].first_child, self.tree.nodes[node].test.n_branches
            copies_below, as_is, raised = copies, 0, 0
            children = self.divide(node, rows, &copies_below)
            for branch in range(count):
                self.prune(first + branch, children + branch, copies_below, is_counted)
                as_is += self.estimates[first + branch]
                if self.tree.nodes[first + branch].weight >= self.tree.nodes[first + raised].weight - WEIGHT_SLACK:
                    raised = branch
            as_raised = self.estimate_raised(node, raised, rows, children, copies, as_is + MARGIN)
            self.release(children, count)
            if as_leaf <= as_is + MARGIN and as_leaf <= as_raised + MARGIN:
                self.tree.make_leaf(node)
            elif as_raised <= as_is + MARGIN:
                self.tree.nodes[node].test = self.tree.nodes[first + raised].test
                self.tree.nodes[node].first_child = self.tree.nodes[first + raised].first_child
                is_counted = False
            else:
                self.estimates[node] = as_is
                break
        return 0


def error_based(Tree grown, double confidence):
    """Prune without raising, which needs no rows."""
    cdef Tree tree = grown.copy()
    cdef Pool pool = Pool()
    cdef Confidence level = confidence_at(confidence)
    cdef double* estimates = <double*>pool.take(tree.n_nodes, sizeof(double))
    cdef double as_is
    cdef int node
    with nogil:
        for node in range(tree.n_nodes - 1, -1, -1):
            estimates[node] = estimate_errors(&level, tree.counts_of(node), tree.n_classes)
            as_is = INFINITY
            if tree.nodes[node].test.column != LEAF:
                as_is = total_of(estimates + tree.nodes[node].first_child, tree.nodes[node].test.n_branches)
            if estimates[node] <= as_is + MARGIN:
                tree.make_leaf(node)
            else:
                estimates[node] = as_is
    return tree.copy()


def error_based_raising(Tree grown, double confidence, Sample sample, MissingRoute strategy, Budget budget):
    cdef Raiser raiser = Raiser()
    cdef int i
    raiser.pool, raiser.tree, raiser.sample, raiser.budget = Pool(), grown.copy(), sample, budget
    raiser.router = Router(sample.table, strategy)
    raiser.confidence = confidence_at(confidence)
    raiser.estimates = <double*>raiser.pool.take(grown.n_nodes, sizeof(double))
    raiser.pruned_on = <int*>raiser.pool.take_zeros(grown.n_nodes, sizeof(int))
    raiser.counts = <double*>raiser.pool.take(grown.n_classes, sizeof(double))
    raiser.independent = not sample.table.has_missing
    for i in range(raiser.tree.n_routes):
        raiser.independent &= raiser.tree.routes[i] != UNKNOWN
    with nogil:
        raiser.prune(0, &sample.members, 1, raiser.independent)
    return raiser.tree.copy()


def estimated_errors(double confidence, const double[::1] counts):
    """The errors that C4.5 expects of a leaf with these class counts."""
    cdef Confidence level = confidence_at(confidence)
    return estimate_errors(&level, &counts[0], counts.shape[0])
