"""A sample as the discrete variables of a network. Node 0 is the class.

Each lists its rows by code, leaving out one code, so counting costs entries and not cells. A column with a single
bin says nothing, and gets no node.
"""

cimport cython
from libc.string cimport memset

from synth.kernels.budget cimport Budget
from synth.kernels.discretisation cimport bin_of
from synth.kernels.memory cimport Pool
from synth.kernels.numerics cimport heaviest, total_of
from synth.kernels.sample cimport Sample
from synth.kernels.table cimport Column

import numpy as np


@cython.final
cdef class Variables:
    def __init__(
        self, Sample sample, const int[::1] starts, const double[::1] cuts, MissingValues missing, Budget budget
    ):
        cdef Pool scratch = Pool()
        cdef int i, j, n = sample.members.count
        cdef int most = max(sample.table.most_categories, np.diff(starts).max() + 1) + 2
        cdef int* positions = <int*>scratch.take(sample.table.n_rows, sizeof(int))
        self.pool, self.sample, self.n_rows, self.missing = Pool(), sample, n, missing
        self.nodes = <Variable*>self.pool.take(sample.n_columns + 1, sizeof(Variable))
        self.labels = <int*>self.pool.take(n, sizeof(int))
        self.codes, self.listed = <int*>scratch.take(n, sizeof(int)), <int*>scratch.take(n, sizeof(int))
        self.spare = <int*>scratch.take(n, sizeof(int))
        self.weights_by_code = <double*>scratch.take(most, sizeof(double))
        self.nbytes = 16 * n + sample.n_columns * sizeof(Variable)
        self.total_weight = total_of(sample.members.weights, n)
        with nogil:
            memset(positions, -1, sample.table.n_rows * sizeof(int))
            for i in range(n):
                positions[sample.members.rows[i]] = self.listed[i] = i
                self.labels[i] = self.codes[i] = sample.table.labels[sample.members.rows[i]]
            self.add(-1, sample.table.n_classes, 0, -1, n)
            for i in range(sample.n_columns):
                j = sample.column_list[i]
                if sample.table.columns[j].nominal or starts[j + 1] > starts[j] or missing == OWN_VALUE:
                    self.add_column(
                        j, &cuts[starts[j]] if starts[j + 1] > starts[j] else NULL, starts[j + 1] - starts[j], positions
                    )
                    budget.spend(80 + 5 * sample.table.columns[j].count)
            budget.spend(5 * n + sample.n_columns)

    cdef int add_column(self, int j, const double* cuts, int n_cuts, const int* positions) except -1 nogil:
        cdef const Column* column = self.sample.table.columns + j
        cdef const double* weights = self.sample.members.weights
        cdef int size = column.n_values if column.nominal else n_cuts + 1
        cdef int common = column.common if column.nominal else bin_of(cuts, n_cuts, column.values[column.common])
        cdef int i, position, code = 0, count = 0
        memset(self.weights_by_code, 0, (size + 1) * sizeof(double))
        for i in range(column.count):
            position = positions[column.entries[i].row]
            if position < 0:
                continue
            if i >= column.known:
                code = size
            elif column.nominal:
                code = column.entries[i].code
            else:
                while code < n_cuts and cuts[code] < column.values[column.entries[i].code]:
                    code += 1
            self.listed[count], self.codes[count] = position, code
            self.weights_by_code[code] += weights[position]
            count += 1
        cdef bint has_missing = code == size
        cdef int arity = size + (has_missing and self.missing != TAKE_MODE)
        if arity < 2:
            return 0
        self.weights_by_code[common] += self.total_weight - total_of(self.weights_by_code, size + 1)
        cdef int mode = heaviest(self.weights_by_code, size), fill = size if has_missing else -1
        if self.missing == TAKE_MODE:
            fill = mode
            for i in range(count if has_missing else 0):
                self.codes[i] = mode if self.codes[i] == size else self.codes[i]
        # Leave out the heaviest code instead of the table's, unless that would list many more rows.
        if mode != common and 2 * count > self.n_rows:
            count, common = self.list_the_rest(count, common), mode
        return self.add(j, arity, common, fill, count)

    cdef int list_the_rest(self, int count, int code) noexcept nogil:
        """Give this code to the rows that are not listed, and list all rows, in order."""
        cdef int i
        for i in range(self.n_rows):
            self.spare[i] = code
        for i in range(count):
            self.spare[self.listed[i]] = self.codes[i]
        for i in range(self.n_rows):
            self.listed[i] = i
        self.codes, self.spare = self.spare, self.codes
        return self.n_rows

    cdef int add(self, int column, int arity, int common, int fill, int n_listed) except -1 nogil:
        """Make a node of the rows in `listed`, with their `codes`."""
        cdef Variable* node = self.nodes + self.count
        cdef int i, code
        self.count += 1
        node.column, node.arity, node.common, node.fill = column, arity, common, fill
        node.starts = <int*>self.pool.take(arity + 2 + n_listed, sizeof(int))
        node.rows = node.starts + arity + 2
        self.nbytes += 4 * (arity + 10 + n_listed)
        memset(node.starts, 0, (arity + 2) * sizeof(int))
        for i in range(n_listed):
            node.starts[self.codes[i] + 2] += self.codes[i] != common
        for code in range(arity):
            node.starts[code + 2] += node.starts[code + 1]
        for i in range(n_listed):
            code = self.codes[i]
            if code != common:
                node.rows[node.starts[code + 1]] = self.listed[i]
                node.starts[code + 1] += 1
        return 0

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
