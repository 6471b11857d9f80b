"""Naive Bayes on counts and real values: its features, their moments by class, and log likelihoods."""

cimport cython
from libc.math cimport M_PI, M_SQRT1_2, NAN, copysign, erfc, fabs, isinf, isnan, log, log1p, rint, sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from synth.kernels.core.budget cimport Budget
from synth.kernels.core.memory cimport Pool, doubles, ints
from synth.kernels.data.dense_columns cimport ColumnSummary, summarise_dense
from synth.kernels.data.matrix cimport Matrix, RowCells
from synth.kernels.data.sample cimport Sample, count_classes
from synth.kernels.data.table cimport Column, Table
from synth.kernels.splits.discretisation cimport bin_of

import numpy as np


# Rows as naive Bayes sees them, and each feature's moments by class.
#
# A numeric column is one feature. A nominal column is an indicator for each category but its first. Every
# transform keeps zero at zero, so a sparse row stays sparse. Infinity counts as missing, except in the transforms that
# only compare.

cpdef enum Transform:
    IDENTITY
    LOGARITHM
    PRESENCE
    TF_IDF
    RANKS
    ROUNDED


cdef double LARGEST = 1e100  # its square, times any weight, is still finite

cdef enum:
    SMALL_COUNTS = 64

cdef double[SMALL_COUNTS] LOGARITHMS = [log1p(count) for count in range(SMALL_COUNTS)]


cdef inline double damped(double value) noexcept nogil:
    if 0 <= value < SMALL_COUNTS and value == <int>value:
        return LOGARITHMS[<int>value]
    return copysign(log1p(fabs(value)), value)


@cython.final
cdef class FeatureReader:
    cdef Pool pool
    cdef object source
    cdef Transform transform
    cdef double lowest
    cdef int n_features
    cdef const int* categories  # by column; -1 if it is numeric
    cdef const int* starts  # by column, its first feature
    cdef const int* cut_starts
    cdef const double* cuts
    cdef const double* scales  # by feature
    # The last row read: its features that are not zero. A missing one is NaN.
    cdef int* features
    cdef double* values

    def __init__(self, source):
        """`source` is a naive Bayes model's description of its features, as arrays."""
        self.pool, self.source = Pool(), source
        self.transform, self.lowest = source.transform, -LARGEST if source.signed else 0
        self.n_features = len(source.scales)
        self.categories, self.starts = ints(source.categories), ints(source.starts)
        self.cut_starts, self.cuts = ints(source.cuts.starts), doubles(source.cuts.points)
        self.scales = doubles(source.scales)
        self.features = <int*>self.pool.take(self.n_features + 1, sizeof(int))
        self.values = <double*>self.pool.take(self.n_features + 1, sizeof(double))

    cdef int read(self, RowCells cells) noexcept nogil:
        cdef int i, column, feature, count = 0
        cdef double value
        cdef bint is_arithmetic = self.transform != PRESENCE and self.transform != RANKS
        for i in range(cells.count):
            column, value = cells.columns[i], cells.values[i]
            if value == 0 or self.starts[column] == self.starts[column + 1]:
                continue
            if isnan(value) or (is_arithmetic and isinf(value)):
                for feature in range(self.starts[column], self.starts[column + 1]):
                    self.features[count], self.values[count] = feature, NAN
                    count += 1
                continue
            feature = self.starts[column]
            if self.categories[column] >= 0:
                feature += <int>value - 1
                value = self.scales[feature]
            else:
                value = min(max(self.transformed(column, feature, value), self.lowest), LARGEST)
            if value != 0:  # a branch, or the next cell would wait for this one's arithmetic
                self.features[count], self.values[count] = feature, value
                count += 1
        if self.transform == TF_IDF:
            self.scale_to_unit_length(count)
        return count

    cdef inline double transformed(self, int column, int feature, double value) noexcept nogil:
        cdef const double* cuts
        cdef int count
        if self.transform == IDENTITY:
            return value
        if self.transform == PRESENCE:
            return value > 0
        if self.transform == ROUNDED:
            return rint(value / self.scales[feature])
        if self.transform == RANKS:
            cuts, count = self.cuts + self.cut_starts[column], self.cut_starts[column + 1] - self.cut_starts[column]
            return <double>(bin_of(cuts, count, value) - bin_of(cuts, count, 0)) / max(count, 1)
        return damped(value) * self.scales[feature]

    cdef void scale_to_unit_length(self, int count) noexcept nogil:
        cdef double squares = 0
        cdef int i
        for i in range(count):
            if not isnan(self.values[i]):
                squares += self.values[i] * self.values[i]
        cdef double factor = 1 / sqrt(squares) if squares > 0 else 1
        for i in range(count):
            self.values[i] *= factor


cdef ColumnSummary summarise_entries(const Column* column, const char* is_sampled, int n_sampled) noexcept nogil:
    """Of the values in the sampled rows."""
    cdef int i, code, previous = -1, n_listed = 0, n_values = 0, low = column.n_values - 1, high = 0
    # Only the least and the greatest value can be infinite.
    cdef int first = isinf(column.values[0]) != 0
    cdef int end = column.n_values - (isinf(column.values[column.n_values - 1]) != 0)
    for i in range(column.count):
        if is_sampled[column.entries[i].row]:
            code, n_listed = column.entries[i].code, n_listed + 1
            if first <= code < end:
                n_values += code != previous
                low, high, previous = min(low, code), code, code
    if n_listed < n_sampled and first <= column.common < end:
        low, high, n_values = min(low, column.common), max(high, column.common), n_values + 1
    return ColumnSummary(n_values, column.values[low], column.values[high], column.count)


def mean_gaps(Sample sample, Budget budget):
    """For each column of the table, the mean gap between its distinct finite values, to which ROUNDED rounds.

    It is 0 where there is none. An unsorted table gets sorted, unless it is dense and the sample has all its rows.
    """
    cdef Table table = sample.table
    cdef Pool pool = Pool()
    cdef const ColumnSummary* dense = NULL
    if table.columns == NULL and table.matrix.starts == NULL and sample.members.count == table.n_rows:
        dense = summarise_dense(table.matrix, pool)
    else:
        table.sort()
    cdef char* is_sampled = <char*>pool.take_zeros(table.n_rows, 1)
    gaps = np.zeros(table.n_columns)
    cdef double* out = doubles(gaps)
    cdef ColumnSummary summary
    cdef int i, j
    with nogil:
        for i in range(sample.members.count):
            is_sampled[sample.members.rows[i]] = True
        for j in sample.column_list[:sample.n_columns]:
            summary = dense[j] if dense else summarise_entries(table.columns + j, is_sampled, sample.members.count)
            if summary.n_values > 1:
                out[j] = summary.greatest / (summary.n_values - 1) - summary.least / (summary.n_values - 1)
            budget.spend(5 * (summary.n_entries + table.n_classes))
    return gaps


cdef struct Moments:
    double weight  # of the values that are not zero
    double missing
    double mean
    double squares  # about the mean


cdef inline void absorb(Moments* moments, double value, double weight) noexcept nogil:
    """West's update (1979), which loses nothing to a large mean."""
    cdef double step = value - moments.mean, before = moments.weight
    moments.weight += weight
    weight /= moments.weight
    moments.mean += step * weight
    moments.squares += before * weight * step * step


def class_moments(Sample sample, source, Budget budget):
    """By feature and class: the weight of the known values, their mean, and their squares about it."""
    cdef FeatureReader reader = FeatureReader(source)
    cdef int i, j, row, count, classes = sample.table.n_classes
    cdef Py_ssize_t at, size = <Py_ssize_t>reader.n_features * classes
    budget.spend(8 * size + 5000)
    result = np.empty((3, reader.n_features, classes))
    cdef double* out = doubles(result)
    cdef double* totals = <double*>reader.pool.take(classes, sizeof(double))
    cdef double zeros, weight
    cdef Moments* table
    cdef Moments* of_class
    cdef Moments* moments
    cdef RowCells cells
    with nogil:
        table = <Moments*>reader.pool.take_zeros(size, sizeof(Moments))
        count_classes(&sample.members, sample.table, totals)
        for i in range(sample.members.count):
            row = sample.members.rows[i]
            cells = sample.table.matrix.cells(row)
            count = reader.read(cells)
            budget.spend(cells.count + 8 * count + 10)
            of_class, weight = table + sample.table.labels[row], sample.members.weights[i]
            for j in range(count):
                moments = of_class + <Py_ssize_t>reader.features[j] * classes
                if isnan(reader.values[j]):
                    moments.missing += weight
                else:
                    absorb(moments, reader.values[j], weight)
        for i in range(reader.n_features):
            for j in range(classes):
                at = <Py_ssize_t>i * classes + j
                moments = table + at
                zeros = totals[j] - moments.missing - moments.weight
                if zeros > 1e-12 * totals[j]:
                    absorb(moments, 0, zeros)
                out[at], out[size + at], out[2 * size + at] = moments.weight, moments.mean, moments.squares
    return result


# Naive Bayes log likelihoods: those of a row of zeros, corrected for each feature that is not zero.

# No value may be less likely than this. It keeps one outlier from deciding, and the corrections from cancelling.
cdef double LEAST = 1e-75
cdef double LOG_LEAST = log(LEAST)


# From this deviation on, in units of rounding, a series gives the log mass to 1e-13 wherever it is above LOG_LEAST.
cdef double WIDE = 400

cdef enum:
    MOST_REMEMBERED = 1 << 19  # log masses
    MASS_WORK = 40  # of a log mass that is computed, and neither remembered nor given by the series


cdef struct Remembered:
    Py_ssize_t feature  # 1 more, so that 0 marks an empty slot
    double value


cdef struct Normals:
    int classes
    bint rounded
    const double* means
    const double* deviations  # 0 for a feature that is not normal
    const double* weights
    # Only if they are rounded:
    unsigned char* is_wide  # by feature: all its classes' deviations are at least WIDE
    double* series  # by wide feature, power of the squared distance from the mean, and class
    # The other features have few values, so the log masses of recent ones are kept, in a hash table.
    Remembered* keys
    double* masses  # by slot and class
    uint64_t n_slots
    Py_ssize_t n_computed  # log masses whose work is not yet charged


cdef int prepare_rounded(Normals* normals, Py_ssize_t n_features, Py_ssize_t n_rows, Pool pool) except -1 nogil:
    """With h = 1 / deviation, the log mass about z deviations from the mean is the log density there, plus
    (z² - 1) h² / 24, plus (2 - 4 z² - z⁴) h⁴ / 2880, and terms of h⁶."""
    cdef Py_ssize_t feature, j, classes = normals.classes
    cdef const double* deviations
    cdef double* series
    cdef double h2
    normals.n_slots = max(1, min(n_features * n_rows // 4, MOST_REMEMBERED // (classes + 2)))
    normals.keys = <Remembered*>pool.take_zeros(normals.n_slots, sizeof(Remembered))
    normals.masses = <double*>pool.take(normals.n_slots * classes, sizeof(double))
    normals.is_wide = <unsigned char*>pool.take(n_features, 1)
    normals.series = <double*>pool.take(3 * n_features * classes, sizeof(double))
    for feature in range(n_features):
        deviations, series = normals.deviations + feature * classes, normals.series + 3 * feature * classes
        normals.is_wide[feature] = True
        for j in range(classes):
            normals.is_wide[feature] &= deviations[j] >= WIDE
        for j in range(classes if normals.is_wide[feature] else 0):
            h2, normals.n_computed = 1 / deviations[j] / deviations[j], normals.n_computed + 1
            series[j] = -log(deviations[j] * sqrt(2 * M_PI)) - h2 / 24 + h2 * h2 / 1440
            series[classes + j] = h2 * (-0.5 + h2 / 24 - h2 * h2 / 720)
            series[2 * classes + j] = -h2 * h2 * h2 * h2 / 2880
    return 0


cdef const double* log_masses(Normals* normals, Py_ssize_t feature, double value) noexcept nogil:
    """By class, the log mass of the unit interval about a rounded value."""
    cdef Py_ssize_t j, at = feature * normals.classes
    cdef double distance, scale
    cdef uint64_t slot
    memcpy(&slot, &value, sizeof(double))
    slot = (((slot ^ (slot >> 32)) + feature * 0xD1B54A32D192ED03ULL) * 0x9E3779B97F4A7C15ULL) >> 32
    slot = (slot * normals.n_slots) >> 32
    cdef double* masses = normals.masses + slot * normals.classes
    if normals.keys[slot].feature != feature + 1 or normals.keys[slot].value != value:
        normals.keys[slot] = Remembered(feature + 1, value)
        normals.n_computed += normals.classes
        for j in range(normals.classes):
            distance, scale = fabs(value - normals.means[at + j]), M_SQRT1_2 / normals.deviations[at + j]
            masses[j] = log(max((erfc((distance - 0.5) * scale) - erfc((distance + 0.5) * scale)) / 2, LEAST))
    return masses


cdef inline void add_normal(Normals* normals, Py_ssize_t feature, double value, double* scores) noexcept nogil:
    """The log mass of the unit interval about a rounded value; else the exponent of the density."""
    cdef Py_ssize_t j, classes = normals.classes
    cdef const double* means = normals.means + feature * classes
    cdef const double* deviations = normals.deviations + feature * classes
    cdef const double* series
    cdef double distance, square, least = LOG_LEAST, weight = normals.weights[feature]
    if not normals.rounded:
        for j in range(classes):
            distance = (value - means[j]) / deviations[j]
            scores[j] += weight * max(-0.5 * distance * distance, least)
    elif normals.is_wide[feature]:
        series = normals.series + 3 * feature * classes
        for j in range(classes):
            square = (value - means[j]) * (value - means[j])
            scores[j] += weight * max(
                series[j] + square * (series[classes + j] + square * series[2 * classes + j]), least
            )
    else:
        add_multiple(scores, log_masses(normals, feature, value), weight, classes)


cdef inline void add_multiple(double* scores, const double* terms, double factor, int classes) noexcept nogil:
    cdef int j
    for j in range(classes):
        scores[j] += factor * terms[j]


cdef inline int charge_masses(Normals* normals, Budget budget) except -1 nogil:
    if normals.n_computed:
        budget.spend(MASS_WORK * normals.n_computed)
        normals.n_computed = 0
    return 0


def log_likelihoods(source, terms, weights, Matrix matrix, rows, Budget budget):
    """Log likelihoods by row and class. `terms` has the parameters by feature and class, and `weights` by feature."""
    cdef FeatureReader reader = FeatureReader(source)
    cdef int i, j, count, n_rows = len(rows), classes = terms.means.shape[1]
    cdef Py_ssize_t feature
    cdef Normals normals
    memset(&normals, 0, sizeof(Normals))
    normals.classes, normals.rounded, normals.weights = classes, reader.transform == ROUNDED, doubles(weights)
    normals.means, normals.deviations = doubles(terms.means), doubles(terms.deviations)
    cdef bint has_normals = len(terms.deviations) > 0, has_intercepts = len(terms.intercepts) > 0
    cdef int cost = 5 + classes * (2 if has_normals else 1)
    cdef const double* slopes = doubles(terms.slopes)
    cdef const double* intercepts = doubles(terms.intercepts)
    cdef const int* row_list = ints(rows)
    result = np.empty((n_rows, classes))
    cdef double* scores = doubles(result)
    cdef double* base = <double*>reader.pool.take_zeros(classes, sizeof(double))
    cdef double* at_zero = NULL
    cdef double value
    cdef RowCells cells
    with nogil:
        if has_normals:
            at_zero = <double*>reader.pool.take_zeros(<size_t>reader.n_features * classes, sizeof(double))
            if normals.rounded:
                prepare_rounded(&normals, reader.n_features, n_rows, reader.pool)
        for feature in range(reader.n_features if has_intercepts or has_normals else 0):
            budget.spend(cost)
            if has_intercepts:
                add_multiple(base, intercepts + feature * classes, normals.weights[feature], classes)
            if has_normals and normals.deviations[feature * classes] > 0:
                add_normal(&normals, feature, 0, at_zero + feature * classes)
                add_multiple(base, at_zero + feature * classes, 1, classes)
                charge_masses(&normals, budget)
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
            charge_masses(&normals, budget)
            scores += classes
    return result


cdef inline int count_unlike(
    const double* by_class, const double* weights, int first, int classes, double tolerance
) noexcept nogil:
    """How many of the classes that have weight differ from the first of them by more than the tolerance."""
    cdef int j, count = 0
    for j in range(first + 1, classes):
        count += (weights[j] > 0) & (fabs(by_class[j] - by_class[first]) > tolerance)
    return count


def count_parameters(scores):
    """The size of a naive Bayes model's `NaiveScores`: that of its terms, without listing them."""
    source, likelihoods = scores.features, scores.likelihoods
    cdef Transform transform = source.transform
    cdef int j, column, n_slopes, n_normals, n_missing, n_seen = 0, first = 0, classes = len(scores.class_weights)
    cdef Py_ssize_t feature, at, n_features = len(scores.powers), size = 0
    cdef const double* weights = doubles(scores.class_weights)
    cdef const double* powers = doubles(scores.powers)
    cdef const double* means = doubles(likelihoods.means)
    cdef const double* slopes = doubles(likelihoods.slopes)
    cdef const double* intercepts = doubles(likelihoods.intercepts)
    cdef const double* deviations = doubles(likelihoods.deviations)
    cdef const int* columns = ints(source.columns)
    cdef const int* categories = ints(source.categories)
    cdef const int* cut_starts = ints(source.cuts.starts)
    cdef bint has_normals = len(likelihoods.deviations) > 0, has_intercepts = len(likelihoods.intercepts) > 0
    cdef bint is_normal, has_terms = False
    cdef double magnitude, noise = scores.log_noise
    for j in range(classes - 1, -1, -1):
        if weights[j] > 0:
            first, n_seen = j, n_seen + 1
    cdef int n_intercepts = count_unlike(doubles(scores.log_prior), weights, first, classes, noise)
    for feature in range(n_features):
        if powers[feature] == 0:
            continue
        column, at = columns[feature], feature * classes
        is_normal = has_normals and deviations[at] > 0
        magnitude = 1
        for j in range(classes):
            magnitude = max(magnitude, fabs(means[at + j]))
        n_slopes, n_normals = count_unlike(slopes + at, weights, first, classes, noise / magnitude), 0
        if is_normal and (
            count_unlike(means + at, weights, first, classes, 0)
            or count_unlike(deviations + at, weights, first, classes, 0)
        ):
            n_normals = n_seen
        if n_slopes or n_normals:
            has_terms = True
            size += n_slopes + 2 * n_normals + cut_starts[column + 1] - cut_starts[column]
            if transform == PRESENCE or categories[column] >= 0:  # each term has a condition
                size += (n_slopes > 0) + n_normals
        if has_intercepts and not is_normal and (feature == 0 or columns[feature - 1] != column):
            n_missing = count_unlike(intercepts + at, weights, first, classes, noise)
            size += n_missing + (n_missing > 0)
            n_intercepts = max(n_intercepts, n_missing)
    return size + n_intercepts + (n_features if has_terms and transform == TF_IDF else 0)
