"""Tests of conditional independence, and the skeleton that they leave of a complete graph."""

cimport cython
from libc.math cimport exp, fabs, lgamma, log
from libc.string cimport memcpy

from synth.kernels.graph cimport GAIN_SLACK
from synth.kernels.local_scores cimport LocalScore
from synth.kernels.network_scores cimport NetworkScore

import numpy as np

cdef enum:
    MOST_GIVEN = 3


cpdef enum TestKind:
    PEARSON
    G_SQUARED
    INFORMATION
    SCORE


cpdef double chi_squared_tail(double statistic, double freedom) noexcept nogil:
    """The regularised upper incomplete gamma function, by its series or by Lentz's continued fraction."""
    cdef double a = freedom / 2, x = statistic / 2, term, total, b, c, d
    cdef int i
    if x <= 0 or a <= 0:
        return 1
    cdef double front = exp(a * log(x) - x - lgamma(a))
    if x < a + 1:
        term = total = 1 / a
        for i in range(1, 100_000):
            term *= x / (a + i)
            total += term
            if term < 1e-12 * total:
                break
        return 1 - front * total
    b, c = x + 1 - a, 1e300
    total = d = 1 / b
    for i in range(1, 100_000):
        term, b = -i * (i - a), b + 2
        d, c = 1 / (term * d + b), b + term / c
        total *= d * c
        if fabs(d * c - 1) < 1e-12:
            break
    return front * total


@cython.final
cdef class Tester:
    cdef NetworkScore score
    cdef LocalScore local  # the same score if it can keep a family's counts between tests, else None
    cdef int node, n_given
    cdef const int* given
    cdef TestKind kind
    cdef double level

    def __init__(self, NetworkScore score, TestKind kind, double level):
        """Only the score comparison takes any score; the others need the entropy."""
        self.score, self.kind, self.level = score, kind, level
        self.local = score if kind != SCORE or isinstance(score, LocalScore) else None

    cdef void enter(self, int node, const int* given, int n_given) noexcept nogil:
        self.node, self.given, self.n_given = node, given, n_given
        if self.local is not None:
            self.local.enter(node, given, n_given)

    cdef double measure(self, int other) except? -1 nogil:
        """Of the entered node against another: a p-value, an information in nats, or a gain in score."""
        cdef double gain
        if self.local is None:
            self.score.gains(self.node, self.given, self.n_given, &other, 1, &gain)
            return gain
        cdef double freedom = (self.local.arity - 1.0) * (self.score.variables.nodes[other].arity - 1)
        if self.kind == PEARSON:
            return chi_squared_tail(self.local.pearson(other), freedom * self.local.possible)
        gain = self.local.with_parent(other) - self.local.alone()
        if self.kind == G_SQUARED:
            return chi_squared_tail(2 * gain, freedom * self.local.possible)
        return gain / self.score.variables.total_weight if self.kind == INFORMATION else gain

    cdef bint separates(self, int other) except -1 nogil:
        cdef double value = self.measure(other)
        if self.kind == PEARSON or self.kind == G_SQUARED:
            self.score.budget.spend(80)
            return value > self.level
        return value <= (self.level if self.kind == INFORMATION else GAIN_SLACK)

    cdef bint finds_separator(
        self, int node, int other, int* given, int n_given, const int* options, int n_options, int wanted
    ) except -1 nogil:
        """Try each way of adding `wanted` of the options to `given`, which is left holding the one that separates."""
        cdef int i
        if wanted == 0:
            self.enter(node, given, n_given)
            return self.separates(other)
        for i in range(n_options - wanted + 1):
            given[n_given] = options[i]
            if self.finds_separator(node, other, given, n_given + 1, options + i + 1, n_options - i - 1, wanted - 1):
                return True
        return False

    def of(self, int node, int other, const int[::1] given):
        self.enter(node, &given[0] if given.shape[0] else NULL, given.shape[0])
        return self.measure(other)

    def depends_on_class(self):
        """For each node."""
        found = np.ones(self.score.variables.count, dtype=np.uint8)
        cdef unsigned char[::1] out = found
        cdef int node
        with nogil:
            self.enter(0, NULL, 0)
            for node in range(1, out.shape[0]):
                out[node] = not self.separates(node)
        return found

    def skeleton(self, const int[::1] sources, int most_given, bint given_class):
        """Whether each node is adjacent to each source, and what separated each pair of sources, padded with -1.

        With `given_class`, every test is conditioned on the class too, and the class stays adjacent to all.
        """
        cdef int n_nodes = self.score.variables.count, n_sources = sources.shape[0]
        edges = np.ones((n_nodes, n_sources), dtype=np.uint8)
        separators = np.full((n_sources, n_sources, MOST_GIVEN), -1, dtype=np.intc)
        cdef unsigned char[:, ::1] adjacent = edges, was_adjacent = np.empty_like(edges)
        cdef int[:, :, ::1] separated_by = separators
        cdef int[::1] slots = np.full(n_nodes, n_sources, dtype=np.intc), shared = np.empty(n_sources, dtype=np.intc)
        cdef int[MOST_GIVEN + 1] given
        cdef int i, size, node, slot, other, count
        cdef bint is_separated
        given[0] = 0
        with nogil:
            for slot in range(n_sources):
                slots[sources[slot]], adjacent[sources[slot], slot] = slot, False
            for size in range(min(most_given, <int>MOST_GIVEN) + 1):
                # Were a removal to count at once, it could hide another pair's only separator (Colombo and Maathuis).
                memcpy(&was_adjacent[0, 0], &adjacent[0, 0], <size_t>n_nodes * n_sources)
                for node in range(1, n_nodes):
                    if size == 0:
                        self.enter(node, given, given_class)
                    for slot in range(given_class, slots[node]):
                        if not adjacent[node, slot]:
                            continue
                        other, count = sources[slot], 0
                        for i in range(given_class, n_sources if size else 0):
                            shared[count] = sources[i]
                            count += was_adjacent[node, i] & was_adjacent[other, i]
                        self.score.budget.spend(n_sources if size else 1)
                        if size == 0:
                            is_separated = self.separates(other)
                        else:
                            is_separated = self.finds_separator(
                                node, other, given, given_class, &shared[0], count, size
                            )
                        if not is_separated:
                            continue
                        adjacent[node, slot] = False
                        if slots[node] < n_sources:
                            adjacent[other, slots[node]] = False
                            for i in range(size):
                                separated_by[slot, slots[node], i] = slots[given[given_class + i]]
        return edges, separators
