"""Local scores of a node and its parents, in natural logarithms. Higher is better.

A family is counted once. One more parent is then scored from that parent's listed rows alone: they move out of
their cells, and the cells that lose none keep their terms.
"""

cimport cython
from libc.math cimport INFINITY, lgamma, log
from libc.string cimport memset

from synth.kernels.budget cimport Budget
from synth.kernels.cells cimport Cells, listed_rows
from synth.kernels.memory cimport Pool
from synth.kernels.numerics cimport NO_WEIGHT
from synth.kernels.variables cimport Variable, Variables

import numpy as np

cdef int MOST_KNOWN = 2048


cdef class NetworkScore:
    cdef double family(self, int node, const int* parents, int count) except? -1 nogil:
        """The network's score if this node had these parents, up to a constant of the node."""
        with gil:
            raise NotImplementedError

    cdef int gains(
        self, int node, const int* parents, int count, const int* candidates, int n_candidates, double* out
    ) except -1 nogil:
        """What each candidate would add as one more parent. A negative candidate gets minus infinity."""
        with gil:
            raise NotImplementedError

    cdef int commit(self, int node, const int* parents, int count) except -1 nogil:
        """Hear that the network has changed."""
        return 0

    def of_family(self, int node, const int[::1] parents):
        return self.family(node, &parents[0], parents.shape[0])

    def of_additions(self, int node, const int[::1] parents, const int[::1] candidates):
        gains = np.empty(candidates.shape[0])
        cdef double[::1] out = gains
        with nogil:
            self.gains(node, &parents[0], parents.shape[0], &candidates[0], candidates.shape[0], &out[0])
        return gains


cdef inline double compute(const Term* term, double n) noexcept nogil:
    return lgamma(term.prior + n) - term.offset if term.prior else n * log(n)


cdef inline double value_of(const Term* term, double n) noexcept nogil:
    if n <= NO_WEIGHT:
        return 0
    if term.known == NULL or n >= MOST_KNOWN:
        return compute(term, n)
    cdef int whole = <int>n
    if term.known[whole] == 0 and (whole > 1 or term.prior):
        term.known[whole] = compute(term, n)
    return term.known[whole]


cdef int allocate(Tallies* tallies, size_t capacity, Pool pool) except -1:
    tallies.whole = <double*>pool.take(capacity + 1, 3 * sizeof(double) + 2 * sizeof(int))
    tallies.part, tallies.moved = tallies.whole + capacity, tallies.whole + 2 * capacity
    tallies.in_part = <int*>(tallies.whole + 3 * capacity)
    tallies.in_moved = tallies.in_part + capacity + 1
    return 0


cdef inline void clear(Tallies* tallies, int count) noexcept nogil:
    memset(tallies.whole, 0, count * sizeof(double))
    memset(tallies.part, 0, count * sizeof(double))
    memset(tallies.moved, 0, count * sizeof(double))
    tallies.n_part = tallies.n_moved = 0


cdef inline double close_part(Tallies* tallies, const Term* term) noexcept nogil:
    """The sum of the part's terms. Its weights join those that have moved."""
    cdef double total = 0
    cdef int i, at, n_moved = tallies.n_moved
    for i in range(tallies.n_part):
        at = tallies.in_part[i]
        total += value_of(term, tallies.part[at])
        tallies.in_moved[n_moved] = at
        n_moved += tallies.moved[at] == 0
        tallies.moved[at] += tallies.part[at]
        tallies.part[at] = 0
    tallies.n_part, tallies.n_moved = 0, n_moved
    return total


cdef inline double close_moved(Tallies* tallies, const Term* term) noexcept nogil:
    """How the terms change of what stays behind."""
    cdef double total = 0
    cdef int i, at
    for i in range(tallies.n_moved):
        at = tallies.in_moved[i]
        total += value_of(term, tallies.whole[at] - tallies.moved[at]) - value_of(term, tallies.whole[at])
        tallies.moved[at] = 0
    tallies.n_moved = 0
    return total


@cython.final
cdef class LocalScore(NetworkScore):
    def __init__(self, Variables variables, LocalKind kind, double prior, Budget budget):
        """`prior` is the Bayes score's count for each cell, and BDeu's for a whole table."""
        self.pool, self.variables, self.budget, self.is_decomposable = Pool(), variables, budget, True
        self.kind, self.prior, self.cells = kind, prior, Cells(variables)
        self.is_symmetric = kind != BAYES
        self.whole_counts = <int*>self.pool.take(self.cells.capacity, sizeof(int))
        allocate(&self.by_cell, self.cells.capacity, self.pool)
        allocate(&self.by_configuration, self.cells.capacity, self.pool)

    cdef int enter(self, int node, const int* parents, int count) except -1 nogil:
        cdef int i
        self.cells.reset()
        self.arity, self.possible, self.rated_for = self.variables.nodes[node].arity, 1, 0
        for i in range(count):
            self.cells.refine(parents[i])
            self.possible *= self.variables.nodes[parents[i]].arity
        self.n_configurations = self.cells.refine(node)
        clear(&self.by_cell, self.cells.count)
        clear(&self.by_configuration, self.n_configurations)
        self.weigh(NULL, self.variables.n_rows, self.by_cell.whole)
        for i in range(self.cells.count):
            self.by_configuration.whole[self.configuration_of(i)] += self.by_cell.whole[i]
        return self.budget.spend(100 + (2 + count) * self.variables.n_rows + 10 * self.cells.count)

    cdef int term(self, double prior, Term* out) except -1 nogil:
        cdef int i
        for i in range(self.n_terms):
            if self.terms[i].prior == prior:
                out[0] = self.terms[i]
                return 0
        out.prior, out.offset, out.known = prior, lgamma(prior) if prior else 0, NULL
        if self.n_terms < N_TERMS:
            if self.variables.sample.members.unit:
                out.known = <double*>self.pool.take_zeros(min(self.variables.n_rows + 1, MOST_KNOWN), sizeof(double))
            self.terms[self.n_terms] = out[0]
            self.n_terms += 1
        return 0

    cdef int terms_for(self, double possible, Term* cell, Term* configuration) except -1 nogil:
        cdef double prior = self.prior if self.kind == BAYES else 0
        if self.kind == BDEU:
            prior = self.prior / (self.arity * possible)
        self.term(prior, cell)
        return self.term(prior * self.arity, configuration)

    cdef double rate(self, double possible) except? -1 nogil:
        """The score of the family's counts, were there so many possible configurations."""
        cdef Term cell, configuration
        cdef int i
        if self.rated_for == 0 or (self.kind == BDEU and self.rated_for != possible):
            self.terms_for(possible, &cell, &configuration)
            self.rated_for, self.rating = possible, 0
            for i in range(self.cells.count):
                self.rating += value_of(&cell, self.by_cell.whole[i])
            for i in range(self.n_configurations):
                self.rating -= value_of(&configuration, self.by_configuration.whole[i])
        if self.kind == AIC:
            return self.rating - possible * (self.arity - 1)
        if self.kind == MDL:
            return self.rating - 0.5 * possible * (self.arity - 1) * log(self.variables.total_weight)
        return self.rating

    cdef void gather(self, const Variable* extra, int code) noexcept nogil:
        """Fill both parts with the rows of one code."""
        cdef const double* weights = self.variables.sample.members.weights
        cdef const int* of_row = self.cells.of_row
        cdef double* part = self.by_cell.part
        cdef int* touched = self.by_cell.in_part
        cdef int i, cell, count = 0, start = extra.starts[code], end = extra.starts[code + 1]
        if end - start > 2 * self.cells.count:
            self.weigh(extra.rows + start, end - start, part)
            for cell in range(self.cells.count):
                touched[count] = cell
                count += part[cell] > 0
        else:
            for i in range(start, end):
                cell = touched[count] = of_row[extra.rows[i]]
                count += part[cell] == 0
                part[cell] += weights[extra.rows[i]]
        self.by_cell.n_part, end = count, 0
        for i in range(count):
            cell = self.by_configuration.in_part[end] = self.configuration_of(touched[i])
            end += self.by_configuration.part[cell] == 0
            self.by_configuration.part[cell] += part[touched[i]]
        self.by_configuration.n_part = end

    cdef double with_parent(self, int extra) except? -1 nogil:
        cdef const Variable* variable = self.variables.nodes + extra
        cdef double possible = self.possible * variable.arity, score = self.rate(possible)
        cdef Term cell, configuration
        cdef int code, touched = 0
        self.terms_for(possible, &cell, &configuration)
        for code in range(variable.arity):
            if code != variable.common:
                self.gather(variable, code)
                touched += self.by_cell.n_part
                score += close_part(&self.by_cell, &cell) - close_part(&self.by_configuration, &configuration)
        self.budget.spend(30 + listed_rows(variable) + touched * (10 if cell.known else 60))
        return score + close_moved(&self.by_cell, &cell) - close_moved(&self.by_configuration, &configuration)

    cdef double pearson(self, int extra) except? -1 nogil:
        """The chi-squared statistic of the entered node and one more, given the parents."""
        cdef const Variable* variable = self.variables.nodes + extra
        cdef Tallies* cells = &self.by_cell
        cdef Tallies* configurations = &self.by_configuration
        cdef double rest, total = -self.variables.total_weight
        cdef Term unused
        cdef int i, code, cell, at
        self.term(0, &unused)
        for code in range(variable.arity):
            self.gather(variable, code)
            for i in range(cells.n_part):
                cell = cells.in_part[i]
                at = self.configuration_of(cell)
                rest = cells.part[cell] * cells.part[cell] * configurations.whole[at] / cells.whole[cell]
                total += rest / configurations.part[at]
            close_part(cells, &unused)
            close_part(configurations, &unused)
        for cell in range(self.cells.count):
            rest, at = cells.whole[cell] - cells.moved[cell], self.configuration_of(cell)
            if rest > NO_WEIGHT:
                rest *= rest * configurations.whole[at] / cells.whole[cell]
                total += rest / (configurations.whole[at] - configurations.moved[at])
        close_moved(cells, &unused)
        close_moved(configurations, &unused)
        self.budget.spend(50 + 2 * listed_rows(variable) + 30 * self.cells.count)
        return total

    cdef double family(self, int node, const int* parents, int count) except? -1 nogil:
        self.enter(node, parents, count)
        return self.rate(self.possible)

    cdef int gains(
        self, int node, const int* parents, int count, const int* candidates, int n_candidates, double* out
    ) except -1 nogil:
        cdef double base = self.family(node, parents, count)
        cdef int i
        for i in range(n_candidates):
            out[i] = self.with_parent(candidates[i]) - base if candidates[i] >= 0 else -INFINITY
        return 0
