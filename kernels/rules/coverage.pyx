"""Which rows of a sample a condition covers, and what they weigh.

Weights are rounded to 2^-52 of their total. Sums are then exact in any order, so counts can be got by
subtraction, and equal rules tie.
"""

cimport cython
from libc.math cimport frexp, ldexp, llround
from libc.stdint cimport uint64_t
from libc.string cimport memset

from synth.kernels.core.budget cimport Budget
from synth.kernels.core.memory cimport Pool
from synth.kernels.core.numerics cimport draw_below, total_of
from synth.kernels.core.simd cimport overlap
from synth.kernels.data.sample cimport Sample, mark_held_out
from synth.kernels.data.table cimport Column, first_above
from synth.kernels.rules.row_sets cimport Word, add_row, clear_set, drop_row, intersect, list_rows, size_of
from synth.kernels.rules.structure cimport ABOVE, AT_MOST, BELOW, EQUALS, Condition, holds


cdef int values_below(const Column* column, double value, bint or_equal) noexcept nogil:
    cdef int low = 0, high = column.n_values, middle
    while low < high:
        middle = (low + high) // 2
        if column.values[middle] < value or (or_equal and column.values[middle] == value):
            low = middle + 1
        else:
            high = middle
    return low


@cython.final
cdef class Coverage:
    """Its methods add their work to the budget, and leave the polling to the loops that call them."""

    def __init__(self, Sample sample, Budget budget):
        sample.table.check_sorted()
        cdef int i, row, exponent
        self.pool, self.table, self.budget = Pool(), sample.table, budget
        self.words, self.n_classes = (self.table.n_rows + 63) // 64, self.table.n_classes
        with nogil:
            self.masses = <Mass*>self.pool.take_zeros(self.table.n_rows, sizeof(Mass))
            self.listed = <int*>self.pool.take(self.table.n_rows, sizeof(int))
            self.counts = <Mass*>self.pool.take(2 * self.n_classes, sizeof(Mass))
            self.everything, self.spare = self.new_sets(1), self.new_sets(1)
            self.by_class = self.new_sets(self.n_classes)
            frexp(total_of(sample.members.weights, sample.members.count), &exponent)
            self.quantum = ldexp(1, max(exponent - 52, -1000))
            self.unit = llround(1 / self.quantum) if sample.members.unit else 0
            for i in range(sample.members.count):
                row = sample.members.rows[i]
                self.masses[row] = self.unit or max(1, llround(sample.members.weights[i] / self.quantum))
                add_row(self.everything, row)
                add_row(self.of_class(self.table.labels[row]), row)
            budget.spend(1000 + 5 * sample.members.count)

    cdef Word* new_sets(self, size_t count) except NULL nogil:
        return <Word*>self.pool.take_zeros(count, self.words * sizeof(Word))

    cdef void restrict(self, Word* rows, const Condition* condition) noexcept nogil:
        """Keep the rows that pass a comparison. A missing value fails."""
        cdef const Column* column = self.table.columns + condition.column
        cdef int i, low = 0, high = column.n_values
        if condition.operator == EQUALS:
            low, high = <int>condition.value, <int>condition.value + 1
        elif condition.operator == AT_MOST or condition.operator == BELOW:
            high = values_below(column, condition.value, condition.operator == AT_MOST)
        else:
            low = values_below(column, condition.value, condition.operator == ABOVE)
        cdef int start = first_above(column.entries, column.known, low - 1)
        cdef int end = first_above(column.entries, column.known, high - 1)
        cdef bint common_passes = low <= column.common < high
        cdef int visited = column.count - (end - start) if common_passes else end - start
        if visited > 4 * self.words and 4 * size_of(rows, self.words) < visited:
            visited = list_rows(rows, self.words, self.listed)
            for i in range(visited):
                if not holds(condition, self.table.matrix.value(self.listed[i], condition.column)):
                    drop_row(rows, self.listed[i])
            visited *= 4
        elif common_passes:
            for i in range(start):
                drop_row(rows, column.entries[i].row)
            for i in range(end, column.count):
                drop_row(rows, column.entries[i].row)
        else:
            clear_set(self.spare, self.words)
            for i in range(start, end):
                add_row(self.spare, column.entries[i].row)
            intersect(rows, rows, self.spare, self.words)
        self.budget.work += 50 + visited + 2 * self.words

    cdef void count(self, const Word* rows, Mass* counts) noexcept nogil:
        cdef int i, size
        if self.unit and size_of(rows, self.words) > self.n_classes * <Mass>self.words:
            for i in range(self.n_classes):
                counts[i] = self.unit * overlap(rows, self.of_class(i), self.words)
            self.budget.work += (self.n_classes + 1) * self.words
            return
        size = list_rows(rows, self.words, self.listed)
        memset(counts, 0, self.n_classes * sizeof(Mass))
        for i in range(size):
            counts[self.table.labels[self.listed[i]]] += self.masses[self.listed[i]]
        self.budget.work += 10 + 2 * (size + self.words) + self.n_classes

    cdef Covered weigh(self, const Word* rows, int label) noexcept nogil:
        if self.unit and label != MAJORITY:
            self.budget.work += 10 + 2 * self.words
            return Covered(
                label,
                self.unit * overlap(rows, self.of_class(label), self.words),
                self.unit * size_of(rows, self.words),
            )
        self.count(rows, self.counts)
        return covered_of(self.counts, self.n_classes, label)

    cdef void to_weights(self, const Mass* counts, double* weights) noexcept nogil:
        cdef int j
        for j in range(self.n_classes):
            weights[j] = counts[j] * self.quantum

    cdef int hold_out(self, const Word* rows, double share, uint64_t* random, Word* held) except -1 nogil:
        """Draw a share of each class, as `mark_held_out` does. Without groups one pass does (Knuth's algorithm S)."""
        if self.table.group_of != NULL:
            return self.hold_out_groups(rows, share, random, held)
        cdef Mass* left = self.counts
        cdef Mass* wanted = self.counts + self.n_classes
        cdef int i, row, label, size = list_rows(rows, self.words, self.listed)
        cdef uint64_t state = random[0]
        cdef double owed = 0
        cdef Word taken
        for label in range(self.n_classes):
            left[label] = overlap(rows, self.of_class(label), self.words)
            owed += share * left[label]
            wanted[label] = max(0, min(<Mass>(owed + 0.5), left[label] - 1))
            owed -= wanted[label]
        clear_set(held, self.words)
        for i in range(size):
            row = self.listed[i]
            label = self.table.labels[row]
            taken = draw_below(&state, <int>left[label]) < wanted[label]
            held[row >> 6] |= taken << (row & 63)
            wanted[label] -= taken
            left[label] -= 1
        random[0] = state
        self.budget.work += 4 * size + self.n_classes * self.words
        return 0

    cdef int hold_out_groups(self, const Word* rows, double share, uint64_t* random, Word* held) except -1 nogil:
        cdef int i, size = list_rows(rows, self.words, self.listed)
        cdef unsigned char* marks = <unsigned char*>self.pool.take(size, 1)
        mark_held_out(self.listed, size, self.table, share, random, marks, self.pool)
        clear_set(held, self.words)
        for i in range(size):
            held[self.listed[i] >> 6] |= <Word>marks[i] << (self.listed[i] & 63)
        self.pool.give_back(marks)
        self.budget.work += 10 * size + self.table.n_groups // 8
        return 0
