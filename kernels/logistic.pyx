"""Multinomial logistic regression with an elastic-net penalty.

Coefficients have a row for each feature, then one of intercepts, and a column for each class. Two classes
need only one column: the second's score against the first's.
"""

cimport cython
from libc.math cimport exp, fabs, log
from libc.string cimport memcpy, memset

from synth.kernels.budget cimport Budget
from synth.kernels.buffers cimport doubles
from synth.kernels.design cimport Design
from synth.kernels.features cimport Features
from synth.kernels.matrix cimport Matrix
from synth.kernels.memory cimport Pool
from synth.kernels.minimiser cimport Objective, minimise
from synth.kernels.sample cimport Sample

import numpy as np


cdef struct Vector:
    int count
    const int* places
    const double* values


cdef inline void score(Vector row, const double* weights, size_t width, double* scores) noexcept nogil:
    """Add the row's terms to the scores."""
    cdef const double* a
    cdef const double* b
    cdef double first = 0, second = 0
    cdef size_t j
    cdef int i
    # Two features at a time halve the traffic through the scores.
    for i in range(0, row.count - 1, 2):
        a, b = weights + row.places[i] * width, weights + row.places[i + 1] * width
        if width == 1:
            first += row.values[i] * a[0]
            second += row.values[i + 1] * b[0]
        else:
            first, second = row.values[i], row.values[i + 1]
            for j in range(width):
                scores[j] += first * a[j] + second * b[j]
    if width == 1:
        scores[0] += first + second
    if row.count % 2:
        for j in range(width):
            scores[j] += row.values[row.count - 1] * weights[row.places[row.count - 1] * width + j]


cdef inline double normalise(double* scores, int classes) noexcept nogil:
    """Turn scores into probabilities, and return the logarithm of their divisor."""
    cdef double total = 0, top = scores[0]
    cdef int j
    if classes == 2:  # one of the two powers is 1
        j = scores[1] > scores[0]
        top, scores[1 - j] = scores[j], exp(-fabs(scores[1] - scores[0]))
        total = 1 + scores[1 - j]
        scores[j] = 1 / total
        scores[1 - j] /= total
        return top + log(total)
    for j in range(1, classes):
        top = max(top, scores[j])
    for j in range(classes):
        scores[j] = exp(scores[j] - top)
        total += scores[j]
    for j in range(classes):
        scores[j] /= total
    return top + log(total)


@cython.final
cdef class Loss(Objective):
    """Its intercepts belong to centred features. That decouples them, and the rows can still stay sparse."""

    cdef Sample sample
    cdef Budget budget
    cdef Design design
    cdef double ridge
    cdef size_t width
    cdef double* intercepts
    cdef double* scores

    cdef void uncentre(self, const double* point) noexcept nogil:
        cdef size_t i, j
        memcpy(self.intercepts, point + self.n_penalised, self.width * sizeof(double))
        for i in range(<size_t>self.design.features.count):
            for j in range(self.width):
                self.intercepts[j] -= self.design.means[i] * point[i * self.width + j]

    cdef double evaluate(self, const double* point, double* gradient) except? -1 nogil:
        cdef size_t j, at, width = self.width
        cdef int i, k, label, classes = self.sample.table.n_classes
        cdef double* free = self.scores + classes - width
        cdef double* sums = gradient + self.n_penalised
        cdef double* target
        cdef double weight, value, loss = 0, squares = 0
        cdef Vector row
        # Without indicators, a row with no zero has its features in order, and the compiler can use vectors on it.
        cdef int n_in_order = -1 if self.design.features.n_indicated else self.design.features.count
        self.uncentre(point)
        memset(gradient, 0, self.size * sizeof(double))
        for i in range(self.sample.members.count):
            row.count = <int>(self.design.starts[i + 1] - self.design.starts[i])
            row.places = self.design.places + self.design.starts[i]
            row.values = self.design.values + self.design.starts[i]
            label, weight = self.sample.table.labels[self.sample.members.rows[i]], self.sample.members.weights[i]
            self.scores[0] = 0
            memcpy(free, self.intercepts, width * sizeof(double))
            score(row, point, width, free)
            loss -= weight * self.scores[label]
            loss += weight * normalise(self.scores, classes)
            self.scores[label] -= 1
            for j in range(width):
                free[j] *= weight
                sums[j] += free[j]
            value = free[0]
            if width == 1 and row.count == n_in_order:
                for k in range(row.count):
                    gradient[k] += value * row.values[k]
            elif width == 1:
                for k in range(row.count):
                    gradient[row.places[k]] += value * row.values[k]
            else:
                for k in range(row.count):
                    target, value = gradient + row.places[k] * width, row.values[k]
                    for j in range(width):
                        target[j] += value * free[j]
            self.budget.spend(20 + 6 * classes + row.count * (3 + width) // 3)
        for at in range(<size_t>self.design.features.count):
            value = 0
            for j in range(width):
                gradient[at * width + j] += self.ridge * point[at * width + j] - self.design.means[at] * sums[j]
                value += point[at * width + j] * point[at * width + j]
            squares += value
        return loss + self.ridge / 2 * squares


def fit(Sample sample, Design design, double ridge, double lasso, double tolerance, Budget budget):
    """Minimise the weighted log loss, plus ridge / 2 times the squared weights, plus lasso times their sizes."""
    cdef size_t i, j, count = design.features.count, classes = sample.table.n_classes
    cdef size_t width = 1 if classes == 2 else classes
    coefficients = np.zeros((count + 1, width))
    cdef double* point = doubles(coefficients)
    cdef Pool pool = Pool()
    cdef Loss loss = Loss()
    loss.sample, loss.budget, loss.design, loss.ridge, loss.lasso = sample, budget, design, ridge, lasso
    loss.width, loss.size, loss.n_penalised = width, (count + 1) * width, count * width
    loss.step_scales = <double*>pool.take(loss.size + 2 * classes, sizeof(double))
    loss.intercepts = loss.step_scales + loss.size
    loss.scores = loss.intercepts + classes
    # Rows that are already fitted well add little curvature, so the bound of a quarter is far too high.
    cdef double variance, curvature = 0.02 * sample.total_weight
    for i in range(count + 1):
        variance = design.spreads[i] * design.spreads[i] if i < count else 1
        for j in range(width):
            loss.step_scales[i * width + j] = 1 / (ridge + lasso + curvature * variance)
    minimise(loss, point, tolerance, 200, budget)
    loss.uncentre(point)
    memcpy(point + loss.n_penalised, loss.intercepts, width * sizeof(double))
    return coefficients


def predict(Features features, coefficients, int classes, Matrix matrix, const int[::1] rows, Budget budget):
    probabilities = np.zeros((rows.shape[0], classes))
    cdef double* out = doubles(probabilities)
    cdef const double* weights = doubles(coefficients)
    cdef Pool pool = Pool()
    cdef int* places = <int*>pool.take(features.count + 1, sizeof(int))
    cdef double* values = <double*>pool.take(features.count + 1, sizeof(double))
    cdef int i, width = 1 if classes == 2 else classes
    cdef Vector row
    row.places, row.values = places, values
    with nogil:
        for i in range(rows.shape[0]):
            row.count = features.encode(matrix, rows[i], places, values)
            memcpy(out + classes - width, weights + <size_t>features.count * width, width * sizeof(double))
            score(row, weights, width, out + classes - width)
            normalise(out, classes)
            out += classes
            budget.spend(20 + 6 * classes + row.count * (20 + width) // 4)
    return probabilities
