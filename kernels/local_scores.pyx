"""Local scores of a node and its parents, in natural logarithms. Higher is better.

A family is counted only when its score is not remembered: in a grid if its table is small beside its rows, and else
by the combinations that occur.
"""

cimport cython
from libc.math cimport INFINITY, log
from libc.stdint cimport uint64_t

from synth.kernels.budget cimport Budget
from synth.kernels.grid cimport Grid
from synth.kernels.memory cimport Pool
from synth.kernels.network_scores cimport NetworkScore
from synth.kernels.numerics cimport draw
from synth.kernels.tallies cimport Tallies
from synth.kernels.terms cimport Term, Terms
from synth.kernels.variables cimport Variable, Variables, listed_rows

cdef uint64_t MOST_REMEMBERED = 1 << 14


cdef inline uint64_t key_of(int node, bint is_child) noexcept nogil:
    """A family's key is the sum of its nodes'. Two families share one with a chance of 2^-64."""
    cdef uint64_t state = 2 * <uint64_t>node + is_child
    return draw(&state)


@cython.final
cdef class LocalScore(NetworkScore):
    def __init__(self, Variables variables, LocalKind kind, double prior, Budget budget):
        """`prior` is the Bayes score's count for each cell, and BDeu's for a whole table."""
        self.pool, self.variables, self.budget, self.is_decomposable = Pool(), variables, budget, True
        self.kind, self.prior, self.is_symmetric = kind, prior, kind != BAYES
        self.price = 1 if kind == AIC else 0.5 * log(variables.total_weight) if kind == MDL else 0
        self.terms, self.grid = Terms(variables.sample), Grid(variables, budget)
        self.tallies = Tallies(variables, budget)
        cdef uint64_t size = 1
        while size < min(MOST_REMEMBERED, 16 * <uint64_t>variables.count * variables.count):
            size *= 2
        self.memory, self.mask = <Remembered*>self.pool.take_zeros(size, sizeof(Remembered)), size - 1

    cdef void enter(self, int node, const int* parents, int count) noexcept nogil:
        cdef int i
        self.nodes[count], self.n_nodes, self.key = node, count + 1, key_of(node, True)
        self.arity, self.possible = self.variables.nodes[node].arity, 1
        for i in range(count):
            self.nodes[i] = parents[i]
            self.key += key_of(parents[i], False)
            self.possible *= self.variables.nodes[parents[i]].arity

    cdef int fill_tallies(self) except -1 nogil:
        if self.in_tallies != self.key:
            self.in_tallies = self.key
            self.tallies.enter(self.nodes, self.n_nodes)
        return 0

    cdef double counted(self, int extra, double possible) except? -1 nogil:
        """The score before any penalty."""
        cdef double prior = self.prior / (self.arity * possible) if self.kind == BDEU else self.prior
        cdef Term cell, configuration
        self.terms.find(prior, &cell)
        self.terms.find(prior * self.arity, &configuration)
        if self.possible * self.arity > self.grid.capacity or (
            extra >= 0 and possible * self.arity > 200 + 10.0 * listed_rows(self.variables.nodes + extra)
        ):
            self.fill_tallies()
            if extra < 0:
                return self.tallies.rate(&cell, &configuration)
            return self.tallies.with_parent(extra, &cell, &configuration)
        if self.in_grid != self.key:
            self.in_grid = self.key
            self.grid.enter(self.nodes, self.n_nodes)
        if extra < 0:
            return self.grid.rate(self.grid.counts, &cell, &configuration)
        return self.grid.with_parent(extra, &cell, &configuration)

    cdef double with_parent(self, int extra) except? -1 nogil:
        """The entered family's score with one more parent, or with none if `extra` is negative."""
        cdef uint64_t key = self.key + (key_of(extra, False) if extra >= 0 else 0)
        cdef double possible = self.possible * (self.variables.nodes[extra].arity if extra >= 0 else 1)
        cdef Remembered* place = self.memory + (key & self.mask)
        self.budget.spend(15)
        if place.key != key:
            place.score = self.counted(extra, possible) - self.price * possible * (self.arity - 1)
            place.key = key
        return place.score

    cdef double pearson(self, int extra) except? -1 nogil:
        """The chi-squared statistic of the entered node and one more, given the parents."""
        cdef Term unused
        self.terms.find(0, &unused)
        self.fill_tallies()
        return self.tallies.pearson(extra, &unused)

    cdef double family(self, int node, const int* parents, int count) except? -1 nogil:
        self.enter(node, parents, count)
        return self.alone()

    cdef int gains(
        self, int node, const int* parents, int count, const int* candidates, int n_candidates, double* out
    ) except -1 nogil:
        cdef double base = self.family(node, parents, count)
        # A log likelihood is at most 0, so a family scores at most minus its penalty.
        cdef double penalty = self.price * self.possible * (self.arity - 1) if self.skips_losses else 0
        cdef const Variable* nodes = self.variables.nodes
        cdef int i
        for i in range(n_candidates):
            if candidates[i] < 0 or (penalty > 0 and -penalty * nodes[candidates[i]].arity < base):
                out[i] = -INFINITY
            else:
                out[i] = self.with_parent(candidates[i]) - base
        return 0
