"""Class histograms of any set of rows, for all columns at once, in one pass over the rows' entries."""

cimport cython
from libc.stdint cimport int64_t
from libc.string cimport memmove, memset

from synth.kernels.core.budget cimport Budget
from synth.kernels.core.memory cimport Pool
from synth.kernels.core.simd cimport LARGE_ARRAY, STEPS_AHEAD, overlap, prefetch
from synth.kernels.data.sample cimport Sample
from synth.kernels.data.table cimport MISSING, Column, Entry
from synth.kernels.rules.coverage cimport MAJORITY, Coverage, Mass
from synth.kernels.rules.row_sets cimport Word, add_row, clear_set, copy_set, list_rows, size_of, subtract


# A sample's entries by row. A cell is a combination of column, value and class that some entry has.
#
# Adding up any set of rows by cell then costs only their entries, and leaves each column sorted.

@cython.final
cdef class CellIndex:
    """Never changed once made, and free of weights, so fits can share it."""

    def __init__(self, Sample sample, Budget budget):
        sample.table.check_sorted()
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


# Add up a set of rows by cell in one pass over their entries, and read the sums a column at a time.

@cython.final
cdef class Histogram:
    def __init__(self, CellIndex index, Coverage coverage):
        cdef int labels = max(coverage.n_classes, 2)
        self.pool, self.index, self.coverage = Pool(), index, coverage
        self.numbers = <int*>self.pool.take(labels, sizeof(int))
        self.classes = <int*>self.pool.take(labels, sizeof(int))
        self.totals = <Mass*>self.pool.take(labels, sizeof(Mass))
        self.common = <Mass*>self.pool.take_zeros(labels, sizeof(Mass))
        self.items = <Item*>self.pool.take(index.widest + labels, sizeof(Item))
        self.touched = <int*>self.pool.take(index.n_cells + 1, sizeof(int))
        self.kept_sums = <Mass*>self.pool.take_zeros(index.n_cells, sizeof(Mass))
        self.small_sums = <Mass*>self.pool.take_zeros(index.n_cells, sizeof(Mass))
        self.marks = <Word*>self.pool.take_zeros(index.n_cells // 64 + 1, sizeof(Word))
        self.kept_rows, self.changed = coverage.new_sets(1), coverage.new_sets(1)

    cdef int gather(self, const Word* rows, const Mass* counts, int target) except -1 nogil:
        """`counts` has the rows' mass by class."""
        cdef int i, count = 0, words = self.coverage.words, n_cells = self.index.n_cells
        cdef int size = size_of(rows, words), mark_words = n_cells // 64 + 1
        cdef int* touched = self.touched
        self.number_classes(counts, target)
        if self.sums == self.small_sums:
            for i in range(self.n_touched):
                self.small_sums[touched[i]] = 0
        if 2 * size * self.index.row_length < n_cells:
            self.add_rows(rows, 1, self.small_sums, self.marks)
            self.sums, count = self.small_sums, list_rows(self.marks, mark_words, touched)
            clear_set(self.marks, mark_words)
        else:
            if 2 * overlap(rows, self.kept_rows, words) < size_of(self.kept_rows, words):
                self.forget()
            subtract(self.changed, self.kept_rows, rows, words)
            self.add_rows(self.changed, -1, self.kept_sums, NULL)
            subtract(self.changed, rows, self.kept_rows, words)
            self.add_rows(self.changed, 1, self.kept_sums, NULL)
            copy_set(self.kept_rows, rows, words)
            self.sums = self.kept_sums
            for i in range(n_cells):
                touched[count] = i
                count += self.sums[i] != 0
            self.coverage.budget.work += n_cells
        touched[count], self.n_touched, self.position = n_cells, count, 0
        return self.coverage.budget.spend(100 + 2 * mark_words + 3 * words + 2 * <int64_t>count)

    cdef void number_classes(self, const Mass* counts, int target) noexcept nogil:
        cdef int label, number
        self.n_labels = 0 if target == MAJORITY else 2
        memset(self.totals, 0, max(self.coverage.n_classes, 2) * sizeof(Mass))
        for label in range(self.coverage.n_classes):
            if counts[label]:
                number = self.n_labels if target == MAJORITY else label != target
                self.n_labels += target == MAJORITY
                self.numbers[label], self.classes[number] = number, label
                self.totals[number] += counts[label]
        if target != MAJORITY:
            self.classes[0] = target

    cdef inline void add_rows(self, const Word* rows, int sign, Mass* sums, Word* marks) noexcept nogil:
        cdef const int* lists = self.index.lists
        cdef int i, row, size = list_rows(rows, self.coverage.words, self.coverage.listed)
        cdef int64_t at, start, end, work = 0
        cdef Mass mass
        cdef int n_fetched = size - STEPS_AHEAD if self.index.n_cells > LARGE_ARRAY else 0
        for i in range(size):
            if i < n_fetched:  # each of these needs what the one before fetched a few rows ago
                prefetch(self.index.starts + self.coverage.listed[i + STEPS_AHEAD])
                prefetch(self.coverage.masses + self.coverage.listed[i + STEPS_AHEAD])
                prefetch(lists + self.index.starts[self.coverage.listed[i + STEPS_AHEAD // 2]])
                row = self.coverage.listed[i + 3]
                for at in range(self.index.starts[row], self.index.starts[row + 1]):
                    prefetch(sums + lists[at])
            row = self.coverage.listed[i]
            mass, start, end = sign * self.coverage.masses[row], self.index.starts[row], self.index.starts[row + 1]
            for at in range(start, end):
                sums[lists[at]] += mass
                if marks != NULL:
                    add_row(marks, lists[at])
            work += 5 + end - start
        self.coverage.budget.work += work

    cdef void forget(self) noexcept nogil:
        """Drop the kept sums, as a change of the rows' masses requires."""
        memset(self.kept_sums, 0, self.index.n_cells * sizeof(Mass))
        clear_set(self.kept_rows, self.coverage.words)

    cdef bint next_profile(self, Profile* profile) noexcept nogil:
        """False after the last. A column is passed over if every row has its commonest value."""
        cdef const Cell* cells = self.index.cells
        cdef const int* touched = self.touched + self.position
        cdef int column = cells[touched[0]].column
        if column < 0:
            return False
        cdef const Mass* sums = self.sums
        cdef const int* numbers = self.numbers
        cdef Item* items = self.items
        cdef Mass* common = self.common
        cdef int j, count = 0, lower = 0, gap = self.n_labels, code = self.coverage.table.columns[column].common
        cdef Mass any_common = 0, listed = 0, seconds = 0
        cdef Cell cell = cells[touched[0]]
        cdef Item item
        for j in range(gap):
            common[j] = self.totals[j]
        # The commonest value's items go in a gap, once subtraction has found them.
        cdef int n_fetched = self.n_touched - self.position - STEPS_AHEAD if self.index.n_cells > LARGE_ARRAY else 0
        while cell.column == column:
            if count < n_fetched:
                prefetch(cells + touched[count + STEPS_AHEAD])
                prefetch(sums + touched[count + STEPS_AHEAD])
            item = Item(cell.code, numbers[cell.label], sums[touched[count]])
            if gap == 2:  # subtracting in memory would wait for the last subtraction
                listed += item.mass
                seconds += item.mass * item.label
            else:
                common[item.label] -= item.mass
            items[count + gap * (cell.code > code)] = item
            lower += cell.code < code
            count += 1
            cell = cells[touched[count]]
        self.position += count
        common[0] -= listed - seconds
        common[1] -= seconds
        for j in range(gap):
            items[lower + j] = Item(code, j, common[j])
            any_common |= common[j]
        if any_common:
            count += gap
        else:
            memmove(items + gap, items, lower * sizeof(Item))
            items += gap
        profile.column, profile.items, profile.count, profile.known = column, items, count, count
        while profile.known > 0 and items[profile.known - 1].code == MISSING:
            profile.known -= 1
        return True
