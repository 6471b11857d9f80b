"""Each class's log joint probability under a network, up to a constant.

The constant is the same for all networks whose attributes are all children of the class, so those can be averaged.
The sum over all factors is taken once, for a row of zeros. A row then corrects only the factors that its other
values reach, so a sparse row costs its entries.
"""

cimport cython
from libc.math cimport isnan, log
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from synth.kernels.budget cimport Budget
from synth.kernels.cells cimport WIDTH
from synth.kernels.discretisation cimport bin_of
from synth.kernels.factors cimport factor_nodes
from synth.kernels.matrix cimport Cells, Matrix
from synth.kernels.memory cimport Pool
from synth.kernels.sorting cimport Keyed, sort_keyed

import numpy as np


cdef struct Lookup:
    # Sorted keys, each with a logarithm for each class. One that is absent adds nothing.
    int count
    Keyed* keys
    double* logs


cdef struct Factor:
    int n_nodes, n_given
    int[WIDTH + 1] nodes
    Lookup cells, configurations
    int seen_by  # the last row that corrected it


cdef inline const double* find(const Lookup* lookup, double key, size_t classes) noexcept nogil:
    cdef int low = 0, half, length = lookup.count
    if length == 0:
        return NULL
    while length > 1:
        half = length >> 1
        low += half if lookup.keys[low + half].key <= key else 0
        length -= half
    return lookup.logs + low * classes if lookup.keys[low].key == key else NULL


@cython.final
cdef class Inference:
    cdef Pool pool
    cdef Budget budget
    cdef size_t classes
    cdef int n_nodes
    cdef const int[::1] columns, arities, fills, cut_starts, categories
    cdef const double[::1] cuts
    cdef Factor* factors
    cdef int* reach_starts  # by node, its range in `reached`
    cdef int* reached  # the factors that a node is in

    cdef double key_of(self, const Factor* factor, const int* codes, int count) noexcept nogil:
        """The codes as one number. It is exact below 2^53 combinations, and a hash beyond."""
        cdef uint64_t key = 0
        cdef int i
        for i in range(count):
            key = key * (self.arities[factor.nodes[i] - 1] | 1) + codes[i]
        return key & 0x1FFFFFFFFFFFFFULL

    cdef int index(
        self, Lookup* out, const Factor* factor, int length, const int* codes, size_t width, const double* counts,
        int n_cells, double smoothing, double power,
    ) except -1 nogil:
        """Sum the cells by their first codes. Logarithms are relative to that of a count of 0."""
        cdef Keyed* keys = <Keyed*>self.pool.take(n_cells, 2 * sizeof(Keyed) + self.classes * sizeof(double))
        cdef size_t j, classes = self.classes
        cdef int i
        out.logs, out.count = <double*>(keys + 2 * n_cells), 0
        for i in range(n_cells):
            keys[i].key, keys[i].item = self.key_of(factor, codes + i * width, length), i
        keys = out.keys = sort_keyed(keys, keys + n_cells, n_cells)
        memset(out.logs, 0, n_cells * classes * sizeof(double))
        for i in range(n_cells):
            out.count += i == 0 or keys[i].key != keys[out.count - 1].key
            keys[out.count - 1].key = keys[i].key
            for j in range(classes):
                out.logs[(out.count - 1) * classes + j] += counts[keys[i].item * classes + j]
        for j in range(out.count * classes):
            if out.logs[j]:
                out.logs[j] = power * log(1 + out.logs[j] / smoothing)
        return self.budget.spend(40 + n_cells * (20 + 4 * classes))

    cdef int link(self) except -1 nogil:
        cdef int i, node, total = 0
        cdef int* starts = <int*>self.pool.take_zeros(self.n_nodes + 2, sizeof(int))
        for node in range(self.n_nodes):
            for i in range(self.factors[node].n_nodes):
                starts[self.factors[node].nodes[i] + 2] += 1
                total += 1
        for node in range(self.n_nodes):
            starts[node + 2] += starts[node + 1]
        self.reach_starts, self.reached = starts, <int*>self.pool.take(total, sizeof(int))
        for node in range(self.n_nodes):
            for i in range(self.factors[node].n_nodes):
                self.reached[starts[self.factors[node].nodes[i] + 1]] = node
                starts[self.factors[node].nodes[i] + 1] += 1
        return 0

    cdef inline int code_of(self, int node, double value) noexcept nogil:
        cdef int column = self.columns[node - 1], start = self.cut_starts[column]
        if isnan(value):
            return self.fills[node - 1]
        if self.categories[column] >= 0:
            return <int>value
        cdef int count = self.cut_starts[column + 1] - start
        return bin_of(&self.cuts[start], count, value) if count else 0

    cdef void add(self, const Factor* factor, const int* by_node, double* out) noexcept nogil:
        """A factor with a skipped value adds nothing."""
        cdef int[WIDTH + 1] codes
        cdef const double* logs
        cdef size_t j
        cdef int i
        for i in range(factor.n_nodes):
            codes[i] = by_node[factor.nodes[i]]
            if codes[i] < 0:
                return
        logs = find(&factor.cells, self.key_of(factor, codes, factor.n_nodes), self.classes)
        for j in range(self.classes if logs else 0):
            out[j] += logs[j]
        logs = find(&factor.configurations, self.key_of(factor, codes, factor.n_given), self.classes)
        for j in range(self.classes if logs else 0):
            out[j] -= logs[j]

    cdef int run(self, Matrix matrix, const int[::1] rows, double[:, ::1] out) except -1 nogil:
        cdef int* node_of = <int*>self.pool.take_zeros(matrix.n_columns, sizeof(int))
        cdef int* zeros = <int*>self.pool.take(self.n_nodes, 3 * sizeof(int))
        cdef int* codes = zeros + self.n_nodes
        cdef int* changed = codes + self.n_nodes
        cdef size_t j, classes = self.classes
        cdef double* shares = <double*>self.pool.take_zeros(self.n_nodes + 1, classes * sizeof(double))
        cdef double* base = shares + self.n_nodes * classes
        cdef Factor* factor
        cdef Cells cells
        cdef int i, at, row, node, n_changed, n_factors
        for node in range(1, self.n_nodes):
            node_of[self.columns[node - 1]] = node
            zeros[node] = codes[node] = self.code_of(node, 0)
        for node in range(self.n_nodes):
            self.add(self.factors + node, zeros, shares + node * classes)
            for j in range(classes):
                base[j] += shares[node * classes + j]
        for row in range(rows.shape[0]):
            cells, n_changed, n_factors = matrix.cells(rows[row]), 0, 0
            for i in range(cells.count):
                node = node_of[cells.columns[i]]
                if node:
                    codes[node], changed[n_changed] = self.code_of(node, cells.values[i]), node
                    n_changed += codes[node] != zeros[node]
            memcpy(&out[row, 0], base, classes * sizeof(double))
            for i in range(n_changed):
                for at in range(self.reach_starts[changed[i]], self.reach_starts[changed[i] + 1]):
                    node = self.reached[at]
                    factor = self.factors + node
                    if factor.seen_by != row:
                        factor.seen_by, n_factors = row, n_factors + 1
                        self.add(factor, codes, &out[row, 0])
                        for j in range(classes):
                            out[row, j] -= shares[node * classes + j]
            for i in range(n_changed):
                codes[changed[i]] = zeros[changed[i]]
            self.budget.spend(20 + 3 * cells.count + n_factors * (20 + classes))
        return 0


def log_joint(nodes, tables, double alpha, const double[::1] powers, Matrix matrix, const int[::1] rows, Budget budget):
    """`nodes` and `tables` are the family's records of arrays. `powers` has, by node, its factor's exponent."""
    cdef const int[:, ::1] parents = tables.parents, codes = tables.codes
    cdef const double[:, ::1] counts = tables.counts
    cdef const int[::1] starts = tables.starts
    cdef Inference inference = Inference()
    inference.pool, inference.budget = Pool(), budget
    inference.n_nodes, inference.classes = parents.shape[0], counts.shape[1]
    inference.columns, inference.arities, inference.fills = nodes.columns, nodes.arities, nodes.fills
    inference.cut_starts, inference.cuts, inference.categories = nodes.cuts.starts, nodes.cuts.points, nodes.categories
    inference.factors = <Factor*>inference.pool.take_zeros(inference.n_nodes, sizeof(Factor))
    scores = np.empty((rows.shape[0], inference.classes))
    cdef double[:, ::1] out = scores
    cdef Factor* factor
    cdef int node, first, count
    with nogil:
        for node in range(inference.n_nodes):
            factor, first, count = inference.factors + node, starts[node], starts[node + 1] - starts[node]
            factor.n_nodes, factor.seen_by = max(factor_nodes(parents, node, factor.nodes), 0), -1
            if count == 0:
                continue
            inference.index(
                &factor.cells, factor, factor.n_nodes, &codes[first, 0], codes.shape[1], &counts[first, 0], count,
                alpha, powers[node],
            )
            if node > 0:  # the class's own divisor is the same for every class
                factor.n_given = factor.n_nodes - 1
                inference.index(
                    &factor.configurations, factor, factor.n_given, &codes[first, 0], codes.shape[1],
                    &counts[first, 0], count, alpha * inference.arities[node - 1], powers[node],
                )
        inference.link()
        inference.run(matrix, rows, out)
    return scores
