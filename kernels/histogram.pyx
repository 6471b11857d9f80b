"""Add up a set of rows by cell in one pass over their entries, and read the sums a column at a time."""

cimport cython
from libc.stdint cimport int64_t
from libc.string cimport memmove, memset

from synth.kernels.cell_index cimport Cell, CellIndex
from synth.kernels.coverage cimport MAJORITY, Coverage, Mass
from synth.kernels.memory cimport Pool
from synth.kernels.prefetch cimport LARGE_ARRAY, STEPS_AHEAD, prefetch
from synth.kernels.row_sets cimport Word, add_row, clear_set, copy_set, list_rows, size_of, subtract
from synth.kernels.table cimport MISSING
from synth.kernels.vectors cimport overlap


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
