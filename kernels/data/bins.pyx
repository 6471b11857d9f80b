"""A sample with each column's values grouped into a few bins, which come from the sample's rows alone.

Each row lists its bins, but not the fullest bin of a column, whose sums come by subtraction. So one layout serves
dense and sparse data, and its size follows the entries and not the cells.
"""

cimport cython
from libc.math cimport INFINITY, NAN, ceil, fabs, isfinite, isinf, log10, pow, rint
from libc.stdint cimport INT32_MAX, int64_t
from libc.string cimport memset

from synth.kernels.core.budget cimport Budget
from synth.kernels.core.memory cimport Pool
from synth.kernels.core.simd cimport STEPS_AHEAD, prefetch
from synth.kernels.data.sample cimport Sample
from synth.kernels.data.table cimport MISSING, Column, Entry

import numpy as np


cdef double round_between(double low, double high) noexcept nogil:
    """A number of few digits in the middle half of the interval, or else `low`."""
    cdef double middle = low / 2 + high / 2, digits = ceil(-log10(high / 2 - low / 2))
    cdef double power = pow(10, fabs(digits))
    if fabs(digits) <= 22:  # the power is exact
        middle = rint(middle * power) / power if digits > 0 else rint(middle / power) * power
    return middle + 0.0 if low <= middle < high else low


cdef inline void prefetch_position(const Column* column, int i, const int* position_of) noexcept nogil:
    """For an entry that comes soon after the i-th. Entries are in order of value, so their rows lie far apart."""
    if i + STEPS_AHEAD < column.count:
        prefetch(position_of + column.entries[i + STEPS_AHEAD].row)


cdef int count_values(const Column* column, const int* position_of, int n_rows, int* counts) noexcept nogil:
    """Count the sample's rows by code. Returns how many are missing."""
    cdef int i, listed = 0, missing = 0
    cdef bint is_member
    memset(counts, 0, column.n_values * sizeof(int))
    for i in range(column.known):
        is_member = position_of[column.entries[i].row] >= 0
        counts[column.entries[i].code] += is_member
        listed += is_member
    for i in range(column.known, column.count):
        missing += position_of[column.entries[i].row] >= 0
    counts[column.common] = n_rows - listed - missing
    return missing


cdef int divide_numbers(const Column* column, const int* counts, int known, int max_bins, Bin* bins) noexcept nogil:
    """Make bins of about equal counts, and return how many. A value that would fill a bin gets its own.

    Each infinity has a bin too, beyond the `max_bins`.
    """
    cdef int code, count, n_bins = 0, distinct = 0, heavy = max(1, known // max_bins)
    cdef int light_rows = 0, light_bins = max_bins, room = max_bins
    cdef double value, target = 0
    cdef bint is_open = False, is_alone
    cdef Bin* current = bins
    for code in range(column.n_values):
        distinct += counts[code] > 0
    heavy = 1 if distinct <= max_bins else max(2, heavy)
    for code in range(column.n_values):
        if counts[code] >= heavy:
            light_bins -= 1
        else:
            light_rows += counts[code]
    for code in range(column.n_values):
        count, value = counts[code], column.values[code]
        if count == 0:
            continue
        is_alone = count >= heavy or isinf(value)
        if isinf(value) or (room > 0 and (is_alone or not is_open)):
            current = bins + n_bins
            current[0] = Bin(value, value, value, 0)
            n_bins += 1
            room -= not isinf(value)
            if not is_alone:
                target = light_rows / <double>max(light_bins, 1)
                light_bins -= 1
        current.count += count
        if value != current.low:
            current.high = value
            current.mean += (value / current.count - current.mean / current.count) * count
        light_rows -= count if count < heavy else 0
        is_open = not is_alone and current.count + 0.5 < target
    return n_bins


@cython.final
cdef class Bins:
    def __init__(self, Sample sample, int max_bins, Budget budget):
        """A numeric column gets at most `max_bins` for its finite values, and a nominal one a bin for each category."""
        if max_bins < 2:
            raise ValueError("a column needs at least two bins")
        sample.table.check_sorted()
        cdef Pool scratch = Pool()
        cdef int i
        self.pool, self.sample = Pool(), sample
        self.n_rows, self.n_columns = sample.members.count, sample.n_columns
        with nogil:
            self.position_of = <int*>self.pool.take(sample.table.n_rows, sizeof(int))
            memset(self.position_of, 0xFF, sample.table.n_rows * sizeof(int))
            for i in range(self.n_rows):
                self.position_of[sample.members.rows[i]] = i
            self.divide_columns(max_bins, scratch, budget)
            self.list_rows(scratch, budget)
        self.nbytes = (
            sizeof(int) * (self.starts[self.n_rows] + sample.table.n_rows)
            + sizeof(int64_t) * self.n_rows
            + sizeof(Bin) * self.n_bins
            + sizeof(BinnedColumn) * self.n_columns
            + sample.nbytes
        )

    cdef int divide_columns(self, int max_bins, Pool scratch, Budget budget) except -1 nogil:
        cdef const Column* source
        cdef BinnedColumn* column
        cdef int64_t room = 0
        cdef int index, bin, missing, most_values = 1
        for index in range(self.n_columns):
            source = self.sample.table.columns + self.sample.column_list[index]
            room += 1 + (source.n_values if source.nominal else min(source.n_values, max_bins + 2))
            most_values = max(most_values, source.n_values)
        if room > INT32_MAX:
            raise MemoryError
        cdef int* counts = <int*>scratch.take(most_values, sizeof(int))
        self.columns = <BinnedColumn*>self.pool.take(self.n_columns, sizeof(BinnedColumn))
        self.bins = <Bin*>self.pool.take(room, sizeof(Bin))
        for index in range(self.n_columns):
            source, column = self.sample.table.columns + self.sample.column_list[index], self.columns + index
            missing = count_values(source, self.position_of, self.n_rows, counts)
            column.column, column.nominal = self.sample.column_list[index], source.nominal
            column.first = column.fullest = self.n_bins
            if source.nominal:
                for bin in range(source.n_values):
                    self.bins[column.first + bin] = Bin(bin, bin, bin, counts[bin])
                self.n_bins += source.n_values
            else:
                self.n_bins += divide_numbers(source, counts, self.n_rows - missing, max_bins, self.bins + self.n_bins)
            column.end, column.has_missing = self.n_bins, missing > 0
            if missing:
                self.bins[column.end] = Bin(NAN, NAN, NAN, missing)
                self.n_bins += 1
            for bin in range(column.first, self.n_bins):
                if self.bins[bin].count > self.bins[column.fullest].count:
                    column.fullest = bin
            self.most_bins = max(self.most_bins, self.n_bins - column.first)
            budget.spend(50 + 2 * <int64_t>source.count + 6 * <int64_t>source.n_values)
        return 0

    cdef int list_rows(self, Pool scratch, Budget budget) except -1 nogil:
        cdef int* positions = <int*>scratch.take(self.n_rows + 1, 3 * sizeof(int))
        cdef int* bins = positions + self.n_rows + 1
        cdef int* spare = bins + self.n_rows + 1
        cdef int index, i, count
        # The counts lie two places on, so that after summing and filling each start is in its own place.
        self.starts = <int64_t*>self.pool.take_zeros(self.n_rows + 2, sizeof(int64_t))
        for index in range(self.n_columns):
            count = self.read_bins(index, positions, bins, spare)
            for i in range(count):
                self.starts[positions[i] + 2] += 1
            budget.spend(20 + 3 * <int64_t>count)
        for i in range(self.n_rows):
            self.starts[i + 2] += self.starts[i + 1]
        self.listed = <int*>self.pool.take(self.starts[self.n_rows + 1], sizeof(int))
        for index in range(self.n_columns):
            count = self.read_bins(index, positions, bins, spare)
            for i in range(count):
                if i + 2 * STEPS_AHEAD < count:
                    prefetch(self.starts + positions[i + 2 * STEPS_AHEAD] + 1)
                    prefetch(self.listed + self.starts[positions[i + STEPS_AHEAD] + 1])
                self.listed[self.starts[positions[i] + 1]] = bins[i]
                self.starts[positions[i] + 1] += 1
            budget.spend(20 + 5 * <int64_t>count)
        return 0

    cdef int read_bins(self, int index, int* positions, int* bins, int* spare) noexcept nogil:
        """List the rows outside a column's fullest bin, with their bins, and return how many there are.

        Each array has room for one more than the sample's rows.
        """
        cdef const BinnedColumn* column = self.columns + index
        cdef const Column* source = self.sample.table.columns + column.column
        cdef int i, position, count = 0, bin = column.first, common_bin = column.first, n_entries = 0
        cdef Entry entry
        for i in range(source.count):
            prefetch_position(source, i, self.position_of)
            entry = source.entries[i]
            position = self.position_of[entry.row]
            if entry.code == MISSING:
                bin = column.end
            else:
                while bin + 1 < column.end and self.bins[bin].high < source.values[entry.code]:
                    bin += 1
            positions[count], bins[count] = position, bin
            count += (position >= 0) & (bin != column.fullest)
            n_entries += position >= 0
        while common_bin + 1 < column.end and self.bins[common_bin].high < source.values[source.common]:
            common_bin += 1
        if common_bin == column.fullest or n_entries == self.n_rows:
            return count
        # The rows that the table does not list are outside the fullest bin, so they are at most half.
        memset(spare, 0, (self.n_rows + 1) * sizeof(int))
        for i in range(source.count):
            spare[self.position_of[source.entries[i].row] + 1] = True
        for position in range(self.n_rows):
            positions[count], bins[count] = position, common_bin
            count += not spare[position + 1]
        return count

    cdef void read_codes(self, int index, int* codes) noexcept nogil:
        """The table's code of a column's value in each of the sample's rows."""
        cdef const Column* source = self.sample.table.columns + self.columns[index].column
        cdef int i, position
        for position in range(self.n_rows):
            codes[position] = source.common
        for i in range(source.count):
            prefetch_position(source, i, self.position_of)
            position = self.position_of[source.entries[i].row]
            if position >= 0:
                codes[position] = source.entries[i].code

    cdef double cut_above(self, int bin) noexcept nogil:
        """A finite threshold between a numeric bin and the next. Values up to it are in or below the bin."""
        cdef double below = self.bins[bin].high, above = self.bins[bin + 1].low
        if below == -INFINITY:
            below = 0 if above == INFINITY else above - max(1.0, fabs(above) * 1e-15)
            return below if isfinite(below) else -1.7976931348623157e308
        return below if above == INFINITY else round_between(below, above)

    def cuts(self, int index):
        """The thresholds between the bins of the sample's numeric column at this index."""
        if not 0 <= index < self.n_columns:
            raise IndexError(index)
        return [self.cut_above(bin) for bin in range(self.columns[index].first, self.columns[index].end - 1)]

    def by_row(self):
        """Each row's bin in each column, as a dense array."""
        cdef int position, index
        cdef int64_t at
        found = np.empty((self.n_rows, self.n_columns), dtype=np.intc)
        found[:] = [self.columns[index].fullest for index in range(self.n_columns)]
        firsts = [self.columns[index].first for index in range(self.n_columns)]
        for position in range(self.n_rows):
            listed = [self.listed[at] for at in range(self.starts[position], self.starts[position + 1])]
            found[position, np.searchsorted(firsts, listed, side="right") - 1] = listed
        return found
