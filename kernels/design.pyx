"""A sample as a sparse matrix of features, with a summary of each feature."""

cimport cython
from libc.math cimport fabs, isnan, sqrt
from libc.stdint cimport int64_t

from synth.kernels.budget cimport Budget
from synth.kernels.buffers cimport copy_doubles, doubles
from synth.kernels.features cimport Features
from synth.kernels.matrix cimport Matrix
from synth.kernels.memory cimport Pool
from synth.kernels.sample cimport Rows, Sample

import numpy as np

cdef double LEAST_SPREAD = 1e-12  # of a feature's size; below it, or below TINY, a feature is constant up to rounding
cdef double TINY = 1e-100


@cython.final
cdef class Design:
    def __init__(self, Features features, Sample sample, Budget budget):
        cdef Matrix matrix = sample.table.matrix
        cdef const Rows* rows = &sample.members
        cdef double total = sample.total_weight
        cdef int64_t start, room = 1
        cdef int i
        self.pool, self.features = Pool(), features
        with nogil:
            for i in range(rows.count):
                room += min(matrix.cells(rows.rows[i]).count, features.n_plain) + features.n_indicated
            self.values = <double*>self.pool.take(room, sizeof(double) + sizeof(int))
            self.places = <int*>(self.values + room)
            self.starts = <int64_t*>self.pool.take_zeros(rows.count + 1, sizeof(int64_t))
            for i in range(rows.count):
                start = self.starts[i]
                self.starts[i + 1] = start + features.encode(
                    matrix, rows.rows[i], self.places + start, self.values + start
                )
                budget.spend(10 + 6 * (self.starts[i + 1] - start))
            self.summarise(sample, total, budget)
        self.nbytes = 12 * room + 8 * <int64_t>rows.count + 8 * <int64_t>matrix.n_columns + 64 * <int64_t>features.count

    cdef int summarise(self, Sample sample, double total, Budget budget) except -1 nogil:
        cdef int row, place, count = self.features.count
        cdef double* means = <double*>self.pool.take_zeros(count, 5 * sizeof(double))
        cdef double* spreads = means + count
        cdef double* largest = spreads + count
        cdef double* present = largest + count
        cdef double* known = present + count
        cdef double value, weight
        cdef int64_t at
        for place in range(count):
            known[place] = total
        for row in range(sample.members.count):
            weight = sample.members.weights[row]
            for at in range(self.starts[row], self.starts[row + 1]):
                place, value = self.places[at], self.values[at]
                if isnan(value):
                    known[place] -= weight
                else:
                    present[place] += weight
                    means[place] += weight * value
                    largest[place] = max(largest[place], fabs(value))
            budget.spend(4 * (self.starts[row + 1] - self.starts[row]))
        for place in range(count):
            known[place] = max(known[place], present[place]) if present[place] > 0 else 1
            means[place] /= known[place]
            spreads[place] = (known[place] - present[place]) * means[place] * means[place]
        for row in range(sample.members.count):
            weight = sample.members.weights[row]
            for at in range(self.starts[row], self.starts[row + 1]):
                if not isnan(self.values[at]):
                    value = self.values[at] - means[self.places[at]]
                    spreads[self.places[at]] += weight * value * value
        for place in range(count):
            spreads[place] = sqrt(spreads[place] / known[place])
            present[place] /= known[place]
        self.means, self.spreads, self.largest, self.nonzero_shares = means, spreads, largest, present
        return 0

    @property
    def deviations(self):
        return copy_doubles(self.spreads, self.features.count)

    def survey(self):
        """By feature: its mean, then its deviation, largest size and non-zero share, which are 1 if it is constant,
        then whether it is a numeric column, and whether it varies."""
        cdef int column, place, count = self.features.count
        table = np.zeros((5, count))
        cdef double* out = doubles(table)
        cdef bint varies
        for place in range(count):
            varies = self.spreads[place] > max(LEAST_SPREAD * self.largest[place], TINY)
            out[place] = self.spreads[place] if varies else 1
            out[count + place] = self.largest[place] if varies else 1
            out[2 * count + place] = self.nonzero_shares[place] if varies else 1
            out[4 * count + place] = varies
        for column in self.features.plain[:self.features.n_plain]:
            out[3 * count + self.features.firsts[column]] = self.features.categories[column] < 0
        return copy_doubles(self.means, count), table[0], table[1], table[2], table[3], table[4]
