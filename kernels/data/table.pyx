"""Labelled data, encoded once: each column's values ranked, and its rows sorted by rank.

A column keeps only the entries that differ from its commonest value. Kernels get that value's counts by
subtraction, so their cost follows the entries and not the cells.
"""

cimport cython
from libc.math cimport INFINITY, log
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

from synth.kernels.core.memory cimport Pool, ints
from synth.kernels.core.numerics cimport n_log_n
from synth.kernels.core.sorting cimport Group, Keyed, Ranking, rank_cells
from synth.kernels.data.dense_columns cimport SortedCells, is_tall_and_varied, key_of, read_dense, sort_cells
from synth.kernels.data.matrix cimport Matrix, RowCells

import numpy as np


cdef enum:
    MOST_READ = 32  # columns of a dense matrix in one pass


cdef struct Transposed:
    int64_t* starts
    int* rows
    double* values


cdef int transpose(Matrix matrix, Transposed* out, Pool pool) except -1 nogil:
    """A sparse matrix's cells, by column."""
    cdef int64_t i, stored = matrix.starts[matrix.n_rows]
    cdef int row, column
    cdef RowCells cells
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


cdef int read_sparse(const Transposed* sparse, int column, int n_rows, Keyed* cells) noexcept nogil:
    """A column's non-zero cells, or all its cells if those are over half. Returns how many."""
    cdef int64_t i, start = sparse.starts[column], end = sparse.starts[column + 1]
    cdef int row, count = 0
    for i in range(start, end):
        cells[count].key, cells[count].item = key_of(sparse.values[i]), sparse.rows[i]
        count += sparse.values[i] != 0
    if count <= n_rows // 2:
        return count
    for row in range(n_rows):
        cells[row].key, cells[row].item = 0, row
    for i in range(start, end):
        cells[sparse.rows[i]].key = key_of(sparse.values[i])
    return n_rows


@cython.final
cdef class Table:
    def __init__(
        self, Matrix matrix, const int[::1] categories, const int[::1] labels, int n_classes, groups=None,
        bint sort=True,
    ):
        """`categories` has each nominal column's number of categories, and -1 for a numeric column.

        `groups` has for each row a number, which it shares with the rows that no split may part from it. Without
        `sort`, the table has no columns or entries yet, and serves only the kernels that read its matrix and labels.
        """
        if categories.shape[0] != matrix.n_columns or labels.shape[0] != matrix.n_rows:
            raise ValueError("the matrix, its columns and its labels differ in size")
        self.pool = Pool()
        self.matrix, self.categories = matrix, np.array(categories)
        self.n_rows, self.n_columns, self.n_classes = matrix.n_rows, matrix.n_columns, n_classes
        if groups is not None:
            self.groups = np.array(groups, dtype=np.intc)
            if self.groups.shape != (self.n_rows,) or self.groups.min() < 0:
                raise ValueError("each row needs the number of its group")
            self.group_of, self.n_groups = ints(self.groups), self.groups.max() + 1
        self.labels = <int*>memcpy(self.pool.take(self.n_rows, sizeof(int)), &labels[0], self.n_rows * sizeof(int))
        if sort:
            self.sort()

    cdef int encode(self, const int* categories, Pool scratch) except -1 nogil:
        cdef bint is_dense = self.matrix.starts == NULL
        cdef int64_t n_rows = self.n_rows
        cdef int64_t stored = n_rows * self.n_columns if is_dense else self.matrix.starts[n_rows]
        cdef int j, row
        cdef Keyed* cells = <Keyed*>scratch.take(n_rows + 1, 3 * sizeof(Keyed) + sizeof(Group) + sizeof(int))
        cdef Keyed* spare = cells + n_rows + 1
        cdef double* keys = NULL
        # One block for all columns gets large pages. What they do not fill is never touched.
        cdef Entry* entries = <Entry*>self.pool.take(stored + self.n_columns, sizeof(Entry))
        cdef Transposed sparse = Transposed(NULL, NULL, NULL)
        cdef Column* column
        if not is_dense:
            transpose(self.matrix, &sparse, scratch)
        self.columns = <Column*>self.pool.take_zeros(self.n_columns, sizeof(Column))
        self.row_entries = <int*>self.pool.take_zeros(n_rows, sizeof(int))
        for j in range(self.n_columns):
            column = self.columns + j
            column.entries = entries + self.n_entries + j
            column.nominal = categories[j] >= 0
            column.n_values = max(categories[j], 1)
            self.most_categories = max(self.most_categories, categories[j])
            if is_dense and j % MOST_READ == 0:
                # The keys wait in the entries' block. A column's entries never reach the next column's keys.
                keys = <double*>column.entries
                read_dense(self.matrix, j, MOST_READ, keys)
            elif is_dense:
                keys += n_rows + 1
            if not is_dense:
                self.encode_column(column, cells, read_sparse(&sparse, j, self.n_rows, cells), spare)
            elif not column.nominal and is_tall_and_varied(keys, self.n_rows, scratch):
                encode_by_sorting(column, keys, self.n_rows, cells, self.row_entries, self.pool)
            else:
                for row in range(n_rows):
                    cells[row] = Keyed(keys[row], row)
                self.encode_column(column, cells, self.n_rows, spare)
            self.n_entries += column.count
            self.has_missing |= column.known < column.count
        return 0

    cdef int encode_column(self, Column* column, Keyed* cells, int count, Keyed* spare) except -1 nogil:
        """Encode a column from all its cells, or from the non-zero ones if they are at most half.

        `spare` has room for the arrays of a `Ranking`.
        """
        cdef Group* groups = <Group*>(spare + 2 * (<int64_t>count + 1))
        cdef Ranking ranking = Ranking(<int*>(groups + count + 1), groups, spare, 0)
        rank_cells(cells, count, &ranking, self.pool)
        cdef const Keyed* distinct = ranking.distinct

        # The least of the commonest values, but zero if it fills half the rows, or if every value is missing.
        cdef double common = 0
        cdef int i, size, known = ranking.n_distinct, longest = self.n_rows - count
        cdef bint zero_unlisted = longest > 0 or known == 0
        for i in range(known):
            size = groups[distinct[i].item].size
            if size > longest or (distinct[i].key == 0 and size >= self.n_rows - size):
                common, longest = distinct[i].key, size

        if not column.nominal:
            column.n_values = known + zero_unlisted
        column.values = <double*>self.pool.take(column.n_values, sizeof(double))
        if column.nominal:
            for i in range(column.n_values):
                column.values[i] = i
        else:
            list_values(column.values, distinct, known, zero_unlisted)
        cdef double least_gap = INFINITY
        for i in range(1, column.n_values):
            least_gap = min(least_gap, column.values[i] - column.values[i - 1])
            if column.values[i] == common:
                column.common = i
        column.least_gap = least_gap

        # The cells of the commonest value all land on one spare entry at the end.
        cdef Group* group
        cdef int code = 0
        column.count = self.n_rows - longest
        for i in range(known):
            while column.values[code] < distinct[i].key:
                code += 1
            group = groups + distinct[i].item
            group.code, group.place = code, column.count
            if code != column.common:
                group.place = column.known
                column.known += group.size
        groups[0].code, groups[0].place = MISSING, column.known
        place_entries(cells, count, &ranking, column, self.row_entries)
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

    @property
    def is_sorted(self):
        return self.columns != NULL

    def check_sorted(self):
        """A kernel calls this before it first reads the sorted columns."""
        if self.columns == NULL:
            raise ValueError("this kernel reads sorted columns, and the table is not sorted")

    def sort(self):
        """Sort the columns, unless they are sorted. No other thread may be using the table."""
        cdef const int* categories = ints(self.categories)
        cdef Pool scratch = Pool()
        if self.columns == NULL:
            with nogil:
                self.encode(categories, scratch)
                self.tabulate_counts()

    def decode(self, int j):
        """Column `j` as its commonest value and its (row, value) entries, in their stored order."""
        if self.columns == NULL or not 0 <= j < self.n_columns:
            raise IndexError(j)
        cdef Column* column = self.columns + j
        return column.values[column.common], [
            (entry.row, None if entry.code == MISSING else column.values[entry.code])
            for entry in column.entries[:column.count]
        ]


cdef void place_entries(
    const Keyed* cells, int count, Ranking* ranking, Column* column, int* row_entries
) noexcept nogil:
    cdef Entry* entries = column.entries
    cdef Group* group
    cdef int i, row, code, place, common = column.common
    for i in range(count):
        group = ranking.groups + ranking.group_of[i]
        row, code, place = cells[i].item, group.code, group.place
        group.place = place + (code != common)
        entries[place].row, entries[place].code = row, code
        row_entries[row] += code != common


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


cdef int encode_by_sorting(
    Column* column, const double* keys, int count, void* spare, int* row_entries, Pool pool
) except -1 nogil:
    """Encode a numeric column that has a known value. Its entries may overwrite the keys.

    `spare` has 48 bytes for each cell.
    """
    cdef SortedCells cells = SortedCells(0, <uint64_t*>spare, 0, <double*>spare + count)
    sort_cells(keys, count, &cells, <Keyed*>spare + count)

    # The least of the commonest values, but zero if it fills half the rows.
    cdef const double* rising = cells.keys
    cdef int i = 1, start, common_start = 0, longest = 1, common = 0, n_repeats = 0
    while i < cells.known:
        start = i - 1
        while i < cells.known and rising[i] == rising[start]:
            i += 1
        if i - start > longest or (rising[start] == 0 and i - start >= count - (i - start)):
            common, common_start, longest = start - n_repeats, start, i - start
        n_repeats, i = n_repeats + i - start - 1, i + 1
    column.n_values, column.common = cells.known - n_repeats, common
    column.known, column.count = cells.known - longest, count - longest

    cdef double* values = <double*>pool.take(column.n_values, sizeof(double))
    cdef Entry* entry = column.entries
    cdef double least_gap = INFINITY
    cdef int code = 0
    values[0] = rising[0]
    for i in range(cells.known):
        if i > 0 and rising[i] > rising[i - 1]:
            code += 1
            values[code], least_gap = rising[i], min(least_gap, rising[i] - rising[i - 1])
        if code != common:
            entry[0] = Entry(<int>(cells.words[i] & cells.row_mask), code)
            entry += 1
    for i in range(cells.known, count):
        entry[i - cells.known] = Entry(<int>(cells.words[i] & cells.row_mask), MISSING)
    column.values, column.least_gap = values, least_gap

    for i in range(count):
        row_entries[i] += 1
    for i in range(common_start, common_start + longest):
        row_entries[cells.words[i] & cells.row_mask] -= 1
    return 0
