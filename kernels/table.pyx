"""Labelled data, encoded once: each column's values ranked, and its rows sorted by rank.

A column keeps only the entries that differ from its commonest value. Kernels get that value's counts by
subtraction, so their cost follows the entries and not the cells.
"""

cimport cython
from libc.math cimport INFINITY, isnan, log
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

from synth.kernels.matrix cimport Cells, Matrix
from synth.kernels.memory cimport Pool
from synth.kernels.numerics cimport n_log_n
from synth.kernels.sorting cimport Keyed, sort_keyed

import numpy as np


cdef struct Transposed:
    int64_t* starts
    int* rows
    double* values


cdef int transpose(Matrix matrix, Transposed* out, Pool pool) except -1 nogil:
    """A sparse matrix's cells, by column."""
    cdef int64_t i, stored = matrix.starts[matrix.n_rows]
    cdef int row, column
    cdef Cells cells
    out.starts = <int64_t*>pool.take_zeros(matrix.n_columns + 2, sizeof(int64_t))
    out.rows = <int*>pool.take(stored, sizeof(int))
    out.values = <double*>pool.take(stored, sizeof(double))
    for i in range(stored):
        out.starts[matrix.columns[i] + 2] += 1
    for column in range(matrix.n_columns):
        out.starts[column + 2] += out.starts[column + 1]
    for row in range(matrix.n_rows):
        cells = matrix.cells(row)
        for column in range(cells.count):
            i = out.starts[cells.columns[column] + 1]
            out.starts[cells.columns[column] + 1] += 1
            out.rows[i], out.values[i] = row, cells.values[column]
    return 0


cdef inline int append_cell(Keyed* cells, int count, int row, double value) noexcept nogil:
    """Append unless zero. Data is finite, so infinity can stand for missing, which then sorts last."""
    cells[count].key = INFINITY if isnan(value) else value
    cells[count].item = row
    return count + (value != 0)


cdef int append_zeros(Keyed* cells, int count, int n_rows) noexcept nogil:
    """Append the rows that `cells`, which rise by row, leave out."""
    cdef int row, i = 0, end = count
    for row in range(n_rows):
        if i < count and cells[i].item == row:
            i += 1
        else:
            cells[end].key, cells[end].item = 0, row
            end += 1
    return end


cdef struct Group:
    # The cells of one value.
    int size
    int code
    int place  # of its next entry


cdef int group_cells(
    const Keyed* cells, int count, int* group_of, Group* groups, Keyed* distinct, Pool pool
) except -1 nogil:
    """Number the distinct keys by hashing, so that only they need sorting, and return how many there are."""
    cdef int i, group, n_groups = 0, n_bits = 1
    while <int64_t>1 << n_bits < 2 * <int64_t>count:
        n_bits += 1
    cdef uint64_t slot, mask = (<uint64_t>1 << n_bits) - 1
    cdef int* slots = <int*>pool.take_zeros(mask + 1, sizeof(int))  # a group's number plus 1
    for i in range(count):
        memcpy(&slot, &cells[i].key, sizeof(double))
        slot = ((slot ^ (slot >> 32)) * 0x9E3779B97F4A7C15ULL) >> (64 - n_bits)
        while slots[slot] and distinct[slots[slot] - 1].key != cells[i].key:
            slot = (slot + 1) & mask
        if not slots[slot]:
            distinct[n_groups].key, distinct[n_groups].item, groups[n_groups].size = cells[i].key, n_groups, 0
            n_groups += 1
            slots[slot] = n_groups
        group = group_of[i] = slots[slot] - 1
        groups[group].size += 1
    pool.give_back(slots)
    return n_groups


@cython.final
cdef class Table:
    def __init__(self, Matrix matrix, const int[::1] categories, const int[::1] labels, int n_classes):
        """`categories` has each nominal column's number of categories, and -1 for a numeric column."""
        if categories.shape[0] != matrix.n_columns or labels.shape[0] != matrix.n_rows:
            raise ValueError("the matrix, its columns and its labels differ in size")
        cdef Pool scratch = Pool()
        self.pool = Pool()
        self.matrix, self.categories = matrix, np.array(categories)
        categories = self.categories  # the copy is aligned
        self.n_rows, self.n_columns, self.n_classes = matrix.n_rows, matrix.n_columns, n_classes
        with nogil:
            self.labels = <int*>self.pool.take(self.n_rows, sizeof(int))
            memcpy(self.labels, &labels[0], self.n_rows * sizeof(int))
            self.encode(&categories[0], scratch)
            self.tabulate_counts()

    cdef int encode(self, const int* categories, Pool scratch) except -1 nogil:
        cdef Keyed* cells = <Keyed*>scratch.take(self.n_rows + 1, sizeof(Keyed))
        cdef Keyed* spare = <Keyed*>scratch.take(self.n_rows + 1, 2 * sizeof(Keyed))
        cdef Transposed sparse
        cdef Column* column
        cdef int64_t i
        cdef int j, row, count
        sparse.starts = NULL
        if self.matrix.starts != NULL:
            transpose(self.matrix, &sparse, scratch)
        self.columns = <Column*>self.pool.take_zeros(self.n_columns, sizeof(Column))
        self.row_entries = <int*>self.pool.take_zeros(self.n_rows, sizeof(int))
        for j in range(self.n_columns):
            count = 0
            if sparse.starts == NULL:
                for row in range(self.n_rows):
                    count = append_cell(cells, count, row, self.matrix.cells(row).values[j])
            else:
                for i in range(sparse.starts[j], sparse.starts[j + 1]):
                    count = append_cell(cells, count, sparse.rows[i], sparse.values[i])
            column = self.columns + j
            column.nominal = categories[j] >= 0
            column.n_values = max(categories[j], 1)
            self.most_categories = max(self.most_categories, categories[j])
            self.encode_column(column, cells, count, spare)
            self.n_entries += column.count
            self.has_missing |= column.known < column.count
            for i in range(column.count):
                self.row_entries[column.entries[i].row] += 1
        return 0

    cdef int encode_column(self, Column* column, Keyed* cells, int count, Keyed* spare) except -1 nogil:
        """Encode a column from its non-zero cells. `spare` has room for twice the rows."""
        if self.n_rows > count > self.n_rows // 2:
            count = append_zeros(cells, count, self.n_rows)
        cdef Group* groups = <Group*>self.pool.take(count, sizeof(Group) + sizeof(int))
        cdef int* group_of = <int*>(groups + count)
        cdef int n_groups = group_cells(cells, count, group_of, groups, spare, self.pool)
        cdef const Keyed* distinct = sort_keyed(spare, spare + n_groups, n_groups)

        # Zero is the commonest value if it is still left out, and stands in if every value is missing.
        cdef double common = 0
        cdef int i, longest = self.n_rows - count
        cdef int known = n_groups - (n_groups > 0 and distinct[n_groups - 1].key == INFINITY)
        cdef bint zero_unlisted = longest > 0 or known == 0
        for i in range(known):
            if groups[distinct[i].item].size > longest:
                common, longest = distinct[i].key, groups[distinct[i].item].size

        if not column.nominal:
            column.n_values = known + zero_unlisted
        column.values = <double*>self.pool.take(column.n_values, sizeof(double))
        if column.nominal:
            for i in range(column.n_values):
                column.values[i] = i
        else:
            list_values(column.values, distinct, known, zero_unlisted)
        column.least_gap = INFINITY
        for i in range(column.n_values):
            if column.values[i] == common:
                column.common = i
            if i > 0:
                column.least_gap = min(column.least_gap, column.values[i] - column.values[i - 1])

        # The cells of the commonest value all land on one spare entry at the end.
        cdef Group* group
        cdef int code = 0
        column.entries = <Entry*>self.pool.take(self.n_rows - longest + 1, sizeof(Entry))
        for i in range(n_groups):
            while i < known and column.values[code] < distinct[i].key:
                code += 1
            group = groups + distinct[i].item
            group.code, group.place = code if i < known else MISSING, self.n_rows - longest
            if group.code != column.common:
                group.place = column.count
                column.count += group.size
            if i < known:
                column.known = column.count
        cdef Entry* entries = column.entries
        code = column.common
        for i in range(count):
            group = groups + group_of[i]
            entries[group.place].row, entries[group.place].code = cells[i].item, group.code
            group.place += group.code != code
        self.pool.give_back(groups)
        return 0

    cdef int tabulate_counts(self) except -1 nogil:
        cdef int n
        self.n_log_n = <double*>self.pool.take_zeros(self.n_rows + 1, sizeof(double))
        self.log_factorial = <double*>self.pool.take_zeros(self.n_rows + 1, sizeof(double))
        self.square = <double*>self.pool.take_zeros(self.n_rows + 1, sizeof(double))
        for n in range(1, self.n_rows + 1):
            self.n_log_n[n] = n_log_n(n)
            self.log_factorial[n] = self.log_factorial[n - 1] + log(n)
            self.square[n] = <double>n * n
        return 0

    def decode(self, int j):
        """Column `j` as its commonest value and its (row, value) entries, in their stored order."""
        if not 0 <= j < self.n_columns:
            raise IndexError(j)
        cdef Column* column = self.columns + j
        return column.values[column.common], [
            (entry.row, None if entry.code == MISSING else column.values[entry.code])
            for entry in column.entries[:column.count]
        ]


cdef void list_values(double* values, const Keyed* distinct, int count, bint add_zero) noexcept nogil:
    cdef int i, listed = 0
    for i in range(count):
        if add_zero and distinct[i].key > 0:
            values[listed], add_zero = 0, False
            listed += 1
        values[listed] = distinct[i].key
        listed += 1
    if add_zero:
        values[listed] = 0
