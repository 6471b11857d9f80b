"""A sample's entries by row. A cell is a combination of column, value and class that some entry has.

Adding up any set of rows by cell then costs only their entries, and leaves each column sorted.
"""

cimport cython
from libc.stdint cimport int64_t

from synth.kernels.budget cimport Budget
from synth.kernels.memory cimport Pool
from synth.kernels.sample cimport Sample
from synth.kernels.table cimport MISSING, Column, Entry


@cython.final
cdef class CellIndex:
    """Never changed once made, and free of weights, so fits can share it."""

    def __init__(self, Sample sample, Budget budget):
        cdef Pool scratch = Pool()
        self.pool = Pool()
        with nogil:
            budget.spend(sample.table.n_rows)
            self.build(sample, scratch)
            budget.spend(8 * self.starts[sample.table.n_rows] + 20 * sample.n_columns)

    cdef int build(self, Sample sample, Pool scratch) except -1 nogil:
        cdef int n_rows = sample.table.n_rows
        cdef unsigned char* sampled = <unsigned char*>scratch.take_zeros(n_rows, 1)
        cdef int* latest = <int*>scratch.take_zeros(sample.table.n_classes, sizeof(int))  # cells so far, by class
        cdef int64_t* starts = <int64_t*>self.pool.take_zeros(n_rows + 2, sizeof(int64_t))
        cdef const Column* column
        cdef Entry entry
        cdef int i, j, label, code, first, run, distinct, listed, count = 0
        for i in range(sample.members.count):
            sampled[sample.members.rows[i]] = True
        for j in range(sample.n_columns):
            column = sample.table.columns + sample.column_list[j]
            for i in range(column.count):
                starts[column.entries[i].row + 2] += sampled[column.entries[i].row]
        for i in range(n_rows):
            starts[i + 2] += starts[i + 1]
        cdef int64_t n_entries = starts[n_rows + 1]
        cdef Cell* cells = <Cell*>self.pool.take(n_entries + 1, sizeof(Cell))
        self.starts, self.lists = starts, <int*>self.pool.take(n_entries, sizeof(int))

        for j in range(sample.n_columns):
            column = sample.table.columns + sample.column_list[j]
            first, run, code, distinct, listed = count, count, -1, 0, 0
            for i in range(column.count):
                entry = column.entries[i]
                if not sampled[entry.row]:
                    continue
                if entry.code != code:
                    run, code = count, entry.code
                    distinct += code != MISSING
                label = sample.table.labels[entry.row]
                if latest[label] <= run:
                    cells[count] = Cell(sample.column_list[j], code, label)
                    count += 1
                    latest[label] = count
                self.lists[starts[entry.row + 1]] = latest[label] - 1
                starts[entry.row + 1] += 1
                listed += 1
            self.widest = max(self.widest, count - first)
            distinct += listed < sample.members.count
            self.n_conditions += column.n_values if column.nominal else 2 * distinct
        cells[count] = Cell(-1, 0, 0)
        self.cells, self.n_cells = <Cell*>self.pool.resize(cells, count + 1, sizeof(Cell)), count
        self.row_length = <double>n_entries / max(sample.members.count, 1)
        self.nbytes = count * sizeof(Cell) + n_entries * sizeof(int) + n_rows * sizeof(int64_t)
        return 0
