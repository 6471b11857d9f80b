"""Naive Bayes log likelihoods: those of a row of zeros, corrected for each feature that is not zero."""

from libc.math cimport M_SQRT1_2, erfc, fabs, isnan, log
from libc.string cimport memcpy

from synth.kernels.budget cimport Budget
from synth.kernels.buffers cimport doubles, ints
from synth.kernels.matrix cimport Cells, Matrix
from synth.kernels.naive_features cimport ROUNDED, FeatureReader

import numpy as np

# No value may be less likely than this. It keeps one outlier from deciding, and the corrections from cancelling.
cdef double LEAST = 1e-75
cdef double LOG_LEAST = log(LEAST)


cdef struct Normals:
    int classes
    bint rounded
    const double* means
    const double* deviations  # 0 for a feature that is not normal
    const double* weights


cdef inline void add_normal(const Normals* normals, Py_ssize_t feature, double value, double* scores) noexcept nogil:
    """The log mass of the unit interval about a rounded value; else the exponent of the density."""
    cdef const double* means = normals.means + feature * normals.classes
    cdef const double* deviations = normals.deviations + feature * normals.classes
    cdef double distance, scale, weight = normals.weights[feature]
    cdef int j
    if normals.rounded:
        for j in range(normals.classes):
            distance, scale = fabs(value - means[j]), M_SQRT1_2 / deviations[j]
            distance = (erfc((distance - 0.5) * scale) - erfc((distance + 0.5) * scale)) / 2
            scores[j] += weight * log(max(distance, LEAST))
    else:
        for j in range(normals.classes):
            distance = (value - means[j]) / deviations[j]
            scores[j] += weight * max(-0.5 * distance * distance, LOG_LEAST)


cdef inline void add_multiple(double* scores, const double* terms, double factor, int classes) noexcept nogil:
    cdef int j
    for j in range(classes):
        scores[j] += factor * terms[j]


def log_likelihoods(source, terms, weights, Matrix matrix, rows, Budget budget):
    """By row and class. `terms` is a `synth.families.bayes.likelihoods.Terms`, and `weights` are by feature."""
    cdef FeatureReader reader = FeatureReader(source)
    cdef int i, j, count, n_rows = len(rows), classes = terms.means.shape[1]
    cdef Py_ssize_t feature
    cdef Normals normals = Normals(
        classes, reader.transform == ROUNDED, doubles(terms.means), doubles(terms.deviations), doubles(weights)
    )
    cdef bint has_normals = len(terms.deviations) > 0, has_intercepts = len(terms.intercepts) > 0
    cdef int cost = 5 + classes * (1 if not has_normals else 40 if normals.rounded else 2)
    cdef const double* slopes = doubles(terms.slopes)
    cdef const double* intercepts = doubles(terms.intercepts)
    cdef const int* row_list = ints(rows)
    result = np.empty((n_rows, classes))
    cdef double* scores = doubles(result)
    cdef double* base = <double*>reader.pool.take_zeros(classes, sizeof(double))
    cdef double* at_zero = NULL
    cdef double value
    cdef Cells cells
    with nogil:
        if has_normals:
            at_zero = <double*>reader.pool.take_zeros(<size_t>reader.n_features * classes, sizeof(double))
        for feature in range(reader.n_features if has_intercepts or has_normals else 0):
            budget.spend(cost)
            if has_intercepts:
                add_multiple(base, intercepts + feature * classes, normals.weights[feature], classes)
            if has_normals and normals.deviations[feature * classes] > 0:
                add_normal(&normals, feature, 0, at_zero + feature * classes)
                add_multiple(base, at_zero + feature * classes, 1, classes)
        for i in range(n_rows):
            memcpy(scores, base, classes * sizeof(double))
            cells = matrix.cells(row_list[i])
            count = reader.read(cells)
            budget.spend(cells.count + <Py_ssize_t>cost * count + 10)
            for j in range(count):
                feature, value = reader.features[j], reader.values[j]
                if has_normals and normals.deviations[feature * classes] > 0:
                    add_multiple(scores, at_zero + feature * classes, -1, classes)
                    if not isnan(value):
                        add_normal(&normals, feature, value, scores)
                elif not isnan(value):
                    add_multiple(scores, slopes + feature * classes, value * normals.weights[feature], classes)
                if has_intercepts and isnan(value):
                    add_multiple(scores, intercepts + feature * classes, -normals.weights[feature], classes)
            scores += classes
    return result
