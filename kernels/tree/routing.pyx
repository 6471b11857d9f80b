"""Send training rows through a test, under a strategy for missing values."""

cimport cython
from libc.string cimport memset

from synth.kernels.core.memory cimport Pool
from synth.kernels.core.numerics cimport heaviest, total_of
from synth.kernels.data.sample cimport Rows, allocate_rows, append_row
from synth.kernels.data.table cimport Column, Table
from synth.kernels.splits.imputation cimport Filler
from synth.kernels.splits.partition cimport spread_values
from synth.kernels.tree.structure cimport UNKNOWN, Test, Tree

# Copying rows at full weight multiplies them at every level. Past this factor they are spread instead.
cdef int MOST_COPIES = 16


@cython.final
cdef class Router:
    def __init__(self, Table table, MissingRoute strategy):
        table.check_sorted()
        cdef size_t most = max(table.most_categories, 2) + 1
        self.pool, self.table, self.strategy = Pool(), table, strategy
        if strategy in (FOLLOW_NODE_FILL, FOLLOW_CLASS_FILL):
            self.filler = Filler(table)
        self.by_row = <double*>self.pool.take(table.n_rows, sizeof(double))
        self.branches = <int*>self.pool.take(table.n_rows, sizeof(int))
        self.sizes = <int*>self.pool.take(most, sizeof(int))
        self.shares = <double*>self.pool.take(most, sizeof(double))
        self.class_weights = <double*>self.pool.take(most * table.n_classes, sizeof(double))
        self.targets = <int*>self.pool.take(table.n_classes, sizeof(int))

    cdef void look_up(self, int column, const Rows* rows) noexcept nogil:
        """Provide `by_row` from the table. A cell of a sparse matrix takes a search, and costs many entries."""
        cdef const Column* listed = self.table.columns + column
        cdef int i
        if listed.count // (2 if self.table.matrix.starts == NULL else 16) < rows.count:
            spread_values(listed, rows, self.by_row)
            return
        for i in range(rows.count):
            self.by_row[rows.rows[i]] = self.table.matrix.value(rows.rows[i], column)

    cdef int divide(
        self, Tree tree, const Test* test, const Rows* rows, int copies, Rows* children, Pool pool
    ) except -1 nogil:
        """Allocate and fill the children's rows.

        `copies` is the factor by which the nodes above have multiplied rows; the children's is returned.
        """
        cdef int i, branch, unknown = 0, taken = 0, n_branches = test.n_branches
        cdef int* branches = self.branches
        if n_branches == 2 and self.halve(tree, test, rows, children, pool):
            return copies
        memset(self.sizes, 0, n_branches * sizeof(int))
        for i in range(rows.count):
            branch = branches[i] = tree.branch_of(test, self.by_row[rows.rows[i]])
            if branch == UNKNOWN:
                unknown += 1
            else:
                self.sizes[branch] += 1

        cdef bint shared = False, whole = False
        if unknown and self.strategy != DROP:
            self.weigh_branches(test, rows)
            self.choose_targets(tree, test, rows)
            for i in range(rows.count):
                if branches[i] == UNKNOWN:
                    branch = branches[i] = self.targets[self.table.labels[rows.rows[i]]]
                    if branch != UNKNOWN:
                        self.sizes[branch] += 1
                        unknown -= 1
            shared = unknown > 0
        if shared and self.strategy == COPY:
            for branch in range(n_branches):
                taken += self.shares[branch] > 0
            whole = copies * taken <= MOST_COPIES

        for branch in range(n_branches):
            allocate_rows(
                children + branch, self.sizes[branch] + unknown * (shared and self.shares[branch] > 0), pool
            )
            children[branch].unit = rows.unit and (whole or not shared)
        for i in range(rows.count):
            if branches[i] != UNKNOWN:
                append_row(children + branches[i], rows.rows[i], rows.weights[i])
            elif shared:
                for branch in range(n_branches):
                    if self.shares[branch] > 0:
                        append_row(
                            children + branch,
                            rows.rows[i],
                            rows.weights[i] * (1 if whole else self.shares[branch]),
                        )
        return copies * taken if whole else copies

    cdef bint halve(self, Tree tree, const Test* test, const Rows* rows, Rows* children, Pool pool) except -1 nogil:
        """The common case, two branches and no unknown one, with its counts in registers. False if it is not."""
        cdef Test own = test[0]
        cdef const double* by_row = self.by_row
        cdef const int* listed = rows.rows
        cdef const double* weights = rows.weights
        cdef int* branches = self.branches
        cdef int i, row, branch, seconds = 0, count = rows.count
        for i in range(count):
            branch = branches[i] = tree.branch_of(&own, by_row[listed[i]])
            if branch == UNKNOWN:
                return False
            seconds += branch
        # Each has a spare place, since a row is written to both and kept by one.
        allocate_rows(children, count - seconds + 1, pool)
        allocate_rows(children + 1, seconds + 1, pool)
        cdef Rows first = children[0], second = children[1]
        for i in range(count):
            row, branch = listed[i], branches[i]
            first.rows[first.count] = second.rows[second.count] = row
            first.weights[first.count] = second.weights[second.count] = weights[i]
            first.count += 1 - branch
            second.count += branch
        first.unit = second.unit = rows.unit
        children[0], children[1] = first, second
        return True

    cdef void weigh_branches(self, const Test* test, const Rows* rows) noexcept nogil:
        """Each branch's share of the known weight; equal shares if none is known."""
        cdef int i
        memset(self.shares, 0, test.n_branches * sizeof(double))
        for i in range(rows.count):
            if self.branches[i] != UNKNOWN:
                self.shares[self.branches[i]] += rows.weights[i]
        cdef double total = total_of(self.shares, test.n_branches)
        for i in range(test.n_branches):
            self.shares[i] = self.shares[i] / total if total > 0 else 1.0 / test.n_branches

    cdef void choose_targets(self, Tree tree, const Test* test, const Rows* rows) noexcept nogil:
        """The one branch for each class's missing rows, or UNKNOWN where they go to all."""
        cdef int i, label, classes = self.table.n_classes
        cdef size_t n_branches = test.n_branches
        cdef double* weights
        cdef bint any_known = False
        for i in range(test.n_branches):
            any_known |= self.sizes[i] > 0
        for label in range(classes):
            self.targets[label] = UNKNOWN
        if not any_known:
            return
        if self.filler is not None:
            self.filler.choose(
                self.table.columns + test.column, rows, self.by_row, self.strategy == FOLLOW_CLASS_FILL
            )
            for label in range(classes):
                self.targets[label] = tree.branch_of(test, self.filler.fills[label])
        elif self.strategy == FOLLOW_HEAVIEST or self.strategy == FOLLOW_LIKELIEST:
            i = heaviest(self.shares, test.n_branches)
            for label in range(classes):
                self.targets[label] = i
        if self.strategy == FOLLOW_LIKELIEST:
            memset(self.class_weights, 0, classes * n_branches * sizeof(double))
            for i in range(rows.count):
                if self.branches[i] != UNKNOWN:
                    weights = self.class_weights + self.table.labels[rows.rows[i]] * n_branches
                    weights[self.branches[i]] += rows.weights[i] / self.shares[self.branches[i]]
            for label in range(classes):
                weights = self.class_weights + label * n_branches
                if total_of(weights, test.n_branches) > 0:
                    self.targets[label] = heaviest(weights, test.n_branches)
