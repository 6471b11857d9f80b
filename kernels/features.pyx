"""Rows as sparse vectors of numbers, for linear models.

A numeric column is one feature, and so is a column of two categories. Any other has an indicator for each
category. Zeros stay zeros, so sparse rows stay sparse.
"""

cimport cython
from libc.math cimport copysign, fabs, isnan, log1p, sqrt
from libc.stdint cimport int64_t

from synth.kernels.budget cimport Budget
from synth.kernels.matrix cimport Cells, Matrix

import numpy as np

cdef double LARGEST = 1e100  # a new row may lie anywhere, and its square and its score must stay finite


@cython.final
cdef class Features:
    def __init__(self, firsts, categories, scales, fills, bint logarithmic, bint unit_rows):
        """By column: its first feature or -1, and its number of categories or -1.

        By feature: its factor, and the unscaled value that stands in for a missing one.
        """
        self.firsts, self.categories, self.scales, self.fills = firsts, categories, scales, fills
        self.indicated = np.flatnonzero((firsts >= 0) & (categories > 2)).astype(np.intc)
        self.count, self.logarithmic, self.unit_rows = len(scales), logarithmic, unit_rows

    cdef int encode(self, Matrix matrix, int row, int* places, double* values) noexcept nogil:
        """Write a row's non-zero features, and return how many. The buffers need room for one more."""
        cdef Cells cells = matrix.cells(row)
        cdef double value, length = 0
        cdef int i, column, place, count = 0
        for i in range(cells.count):
            column, value = cells.columns[i], cells.values[i]
            place = self.firsts[column]
            if place < 0 or self.categories[column] > 2:
                continue
            if isnan(value):
                value = self.fills[place]
            elif self.logarithmic and self.categories[column] < 0:
                value = copysign(log1p(fabs(value)), value)
            places[count], values[count] = place, value * self.scales[place]
            count += values[count] != 0
        for i in range(self.indicated.shape[0]):
            value = matrix.value(row, self.indicated[i])
            if not isnan(value):
                place = self.firsts[self.indicated[i]] + <int>value
                places[count], values[count] = place, self.scales[place]
                count += values[count] != 0
        for i in range(count):
            if fabs(values[i]) > LARGEST:
                values[i] = copysign(LARGEST, values[i])
            length += values[i] * values[i]
        if self.unit_rows and length > 0:
            length = 1 / sqrt(length)
            for i in range(count):
                values[i] *= length
        return count

    def design(self, Matrix matrix, const int[::1] rows, Budget budget):
        """The rows' features in compressed form: values, places, and where each row starts."""
        cdef int64_t i, room = 1, used = np.count_nonzero(np.asarray(self.firsts) >= 0)
        for i in range(rows.shape[0]):
            room += min(matrix.cells(rows[i]).count + self.indicated.shape[0], used)
        arrays = np.empty(room), np.empty(room, dtype=np.intc), np.zeros(rows.shape[0] + 1, dtype=np.int64)
        cdef double[::1] values = arrays[0]
        cdef int[::1] places = arrays[1]
        cdef int64_t[::1] starts = arrays[2]
        with nogil:
            for i in range(rows.shape[0]):
                starts[i + 1] = starts[i] + self.encode(matrix, rows[i], &places[starts[i]], &values[starts[i]])
                budget.spend(10 + 6 * (starts[i + 1] - starts[i]))
        room = starts[rows.shape[0]]
        return arrays[0][:room], arrays[1][:room], arrays[2]


def summarise(design, const double[::1] weights, int n_features, Budget budget):
    """For each feature, over the rows where it is not NaN: its mean, deviation, largest size and non-zero share."""
    cdef const double[::1] values = design[0]
    cdef const int[::1] places = design[1]
    cdef const int64_t[::1] starts = design[2]
    table = np.zeros((5, n_features))
    cdef double[::1] means = table[0], spreads = table[1], largest = table[2], present = table[3], known = table[4]
    cdef double value, total = np.sum(weights)
    cdef int64_t at
    cdef int row, place
    known[:] = total
    with nogil:
        for row in range(weights.shape[0]):
            for at in range(starts[row], starts[row + 1]):
                place, value = places[at], values[at]
                if isnan(value):
                    known[place] -= weights[row]
                else:
                    present[place] += weights[row]
                    means[place] += weights[row] * value
                    largest[place] = max(largest[place], fabs(value))
            budget.spend(4 * (starts[row + 1] - starts[row]))
        for place in range(n_features):
            known[place] = max(known[place], present[place]) if present[place] > 0 else 1
            means[place] /= known[place]
            spreads[place] = (known[place] - present[place]) * means[place] * means[place]
        for row in range(weights.shape[0]):
            for at in range(starts[row], starts[row + 1]):
                if not isnan(values[at]):
                    value = values[at] - means[places[at]]
                    spreads[places[at]] += weights[row] * value * value
    return table[0], np.sqrt(table[1] / table[4]), table[2], table[3] / table[4]
