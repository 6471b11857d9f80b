"""A sample as the discrete variables of a Bayesian network. Node 0 is the class.

Each lists its rows by code, leaving out one code, so counting costs entries and not cells. A column with a single
bin says nothing, and gets no node.
"""

cimport cython
from libc.string cimport memcpy, memset

from synth.kernels.core.budget cimport Budget
from synth.kernels.core.memory cimport Pool, doubles
from synth.kernels.core.numerics cimport heaviest, total_of
from synth.kernels.data.sample cimport Sample, count_classes
from synth.kernels.data.table cimport Column, Entry, first_above
from synth.kernels.splits.discretisation cimport bin_of

import numpy as np


@cython.final
cdef class Variables:
    def __init__(
        self, Sample sample, const int[::1] starts, const double[::1] cuts, MissingValues missing, Budget budget
    ):
        sample.table.check_sorted()
        cdef Pool scratch = Pool()
        cdef int i, j, n_cuts, n = sample.members.count
        cdef int most = max(sample.table.most_categories, sample.table.n_classes)
        for j in range(sample.table.n_columns):
            most = max(most, starts[j + 1] - starts[j] + 1)
        cdef int* positions = <int*>scratch.take(sample.table.n_rows, sizeof(int))
        self.pool, self.sample, self.n_rows, self.missing = Pool(), sample, n, missing
        self.nodes = <Variable*>self.pool.take(sample.n_columns + 1, sizeof(Variable))
        self.labels = <int*>self.pool.take(n, sizeof(int))
        self.listed, self.bounds = <int*>scratch.take(n + 1, sizeof(int)), <int*>scratch.take(most + 2, sizeof(int))
        self.weights_by_code = <double*>scratch.take(most + 1, sizeof(double))
        self.nbytes = 16 * n + sample.n_columns * sizeof(Variable)
        self.total_weight = total_of(sample.members.weights, n)
        with nogil:
            memset(positions, -1, sample.table.n_rows * sizeof(int))
            for i in range(n):
                positions[sample.members.rows[i]], self.labels[i] = i, sample.table.labels[sample.members.rows[i]]
            self.add_class()
            for i in range(sample.n_columns):
                j = sample.column_list[i]
                if sample.table.columns[j].nominal or starts[j + 1] > starts[j] or missing == OWN_VALUE:
                    n_cuts = starts[j + 1] - starts[j]
                    self.add_column(j, &cuts[starts[j]] if n_cuts else NULL, n_cuts, positions)
                    budget.spend(80 + 2 * sample.table.columns[j].count)
            budget.spend(5 * n + sample.n_columns)

    cdef int add_class(self) except -1 nogil:
        cdef int i, classes = self.sample.table.n_classes
        cdef int* bounds = self.bounds
        memset(bounds, 0, (classes + 2) * sizeof(int))
        for i in range(self.n_rows):
            bounds[self.labels[i] + 2] += 1
        for i in range(classes):
            bounds[i + 2] += bounds[i + 1]
        for i in range(self.n_rows):
            self.listed[bounds[self.labels[i] + 1]] = i
            bounds[self.labels[i] + 1] += 1
        return self.add(Variable(-1, classes, 0, -1, NULL, NULL, NULL), classes, 0)

    cdef void list_entries(self, int j, const double* cuts, int size, const int* positions) noexcept nogil:
        """Entries are sorted by value, so each code has a run of them."""
        cdef const Column* column = self.sample.table.columns + j
        cdef const Entry* entries = column.entries
        cdef int* listed = self.listed
        cdef int i, code, highest, position, start, end = 0, count = 0
        for code in range(size + 1):
            self.bounds[code], start, end = count, end, column.known if code < size else column.count
            if code < size - 1:
                highest = code
                if not column.nominal:
                    highest = bin_of(column.values, column.n_values - 1, cuts[code])
                    highest -= column.values[highest] > cuts[code]
                end = start + first_above(entries + start, end - start, highest)
            for i in range(start, end):
                position = listed[count] = positions[entries[i].row]
                count += position >= 0
        self.bounds[size + 1] = count

    cdef int add_column(self, int j, const double* cuts, int n_cuts, const int* positions) except -1 nogil:
        cdef const Column* column = self.sample.table.columns + j
        cdef const int* bounds = self.bounds
        cdef int size = column.n_values if column.nominal else n_cuts + 1
        cdef int implied = column.common if column.nominal else bin_of(cuts, n_cuts, column.values[column.common])
        self.list_entries(j, cuts, size, positions)
        cdef bint has_missing = bounds[size + 1] > bounds[size]
        cdef int i, code, arity = size + (has_missing and self.missing != TAKE_MODE)
        if arity < 2:
            return 0
        cdef double weight
        for code in range(size + 1):
            weight = bounds[code + 1] - bounds[code]
            if not self.sample.members.unit:
                weight = 0
                for i in range(bounds[code], bounds[code + 1]):
                    weight += self.sample.members.weights[self.listed[i]]
            self.weights_by_code[code] = weight
        self.weights_by_code[implied] += self.total_weight - total_of(self.weights_by_code, size + 1)
        cdef int mode = heaviest(self.weights_by_code, size)
        cdef int fill = mode if self.missing == TAKE_MODE else size if has_missing else -1
        # Leave out the heaviest code instead of the table's, unless that would list many more rows.
        cdef int common = mode if bounds[size + 1] > self.n_rows // 2 and arity <= 256 else implied
        return self.add(Variable(j, arity, common, fill, NULL, NULL, NULL), size, implied)

    cdef int add(self, Variable node, int size, int implied) except -1 nogil:
        """Give a node the rows in `listed`. The others have the code `implied`."""
        cdef const int* bounds = self.bounds
        cdef const int* listed = self.listed
        cdef unsigned char* codes = NULL
        cdef int i, code, start, end, count = 0, n_rows = self.n_rows, n_listed = bounds[size + 1]
        if n_listed >= n_rows // 8 and node.arity <= 256:
            codes = node.codes = <unsigned char*>memset(self.pool.take(n_rows, 1), implied, n_rows)
            self.nbytes += n_rows
            for code in range(size + 1):
                start, end = bounds[code], bounds[code + 1]
                for i in range(start, end if code != implied else 0):
                    codes[listed[i]] = code if code < size else node.fill
        cdef int room = (n_listed if node.common == implied else n_rows) - bounds[node.common + 1] + bounds[node.common]
        node.starts = <int*>self.pool.take(node.arity + 2 + room, sizeof(int))
        cdef int* rows = node.starts + node.arity + 1
        self.nbytes += 4 * (node.arity + 10 + <long long>room)
        for code in range(node.arity):
            node.starts[code] = count
            if code == node.common:
                continue
            if code == implied:
                for i in range(n_rows):
                    rows[count] = i
                    count += codes[i] == code
                continue
            memcpy(rows + count, listed + bounds[code], (bounds[code + 1] - bounds[code]) * sizeof(int))
            count += bounds[code + 1] - bounds[code]
            if code == node.fill and code < size:
                memcpy(rows + count, listed + bounds[size], (n_listed - bounds[size]) * sizeof(int))
                count += n_listed - bounds[size]
        node.starts[node.arity], node.rows = count, rows
        self.nodes[self.count] = node
        self.count += 1
        return 0

    def class_weights(self):
        cdef const int* starts = self.nodes.starts
        cdef int label
        weights = np.empty(self.nodes.arity)
        cdef double* out = doubles(weights)
        if not self.sample.members.unit:
            count_classes(&self.sample.members, self.sample.table, out)
            return weights
        for label in range(self.nodes.arity):
            out[label] = starts[label + 1] - starts[label]
        out[self.nodes.common] = self.n_rows - starts[self.nodes.arity]
        return weights

    def codes(self):
        """By row and node, the bin or category, as a structure search sees it."""
        table = np.empty((self.n_rows, self.count), dtype=np.intc)
        cdef int[:, ::1] out = table
        cdef const Variable* node
        cdef int i, code, at
        for i in range(self.count):
            node = self.nodes + i
            out[:, i] = node.common
            for code in range(node.arity):
                for at in range(node.starts[code], node.starts[code + 1]):
                    out[node.rows[at], i] = code
        return table

    def describe(self):
        """For the nodes after the class: their columns, their numbers of values, and the codes of missing values.

        A skipped value is no value here, though it is one while the structure is searched.
        """
        table = np.empty((3, self.count - 1), dtype=np.intc)
        cdef int[:, ::1] out = table
        cdef const Variable* node
        cdef int i
        for i in range(self.count - 1):
            node = self.nodes + i + 1
            out[0, i], out[1, i], out[2, i] = node.column, node.arity, node.fill
            if self.missing == SKIP and node.fill >= 0:
                out[1, i], out[2, i] = node.arity - 1, -1
        return table[0], table[1], table[2]
