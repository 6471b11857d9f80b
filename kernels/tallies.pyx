"""Joint weights by the combinations that occur, for any weights and any number of combinations.

A family is counted once. One more parent is then scored from that parent's listed rows alone: they move out of
their cells, and the cells that lose none keep their terms.
"""

cimport cython
from libc.string cimport memset

from synth.kernels.budget cimport Budget
from synth.kernels.cells cimport Cells
from synth.kernels.memory cimport Pool
from synth.kernels.numerics cimport NO_WEIGHT
from synth.kernels.terms cimport Term, of_weight
from synth.kernels.variables cimport Variable, Variables, listed_rows


cdef int allocate(Tally* tally, size_t capacity, Pool pool) except -1:
    tally.whole = <double*>pool.take(capacity + 1, 3 * sizeof(double) + 2 * sizeof(int))
    tally.part, tally.moved = tally.whole + capacity, tally.whole + 2 * capacity
    tally.in_part = <int*>(tally.whole + 3 * capacity)
    tally.in_moved = tally.in_part + capacity + 1
    return 0


cdef inline void clear(Tally* tally, int count) noexcept nogil:
    memset(tally.whole, 0, count * sizeof(double))
    memset(tally.part, 0, count * sizeof(double))
    memset(tally.moved, 0, count * sizeof(double))
    tally.n_part = tally.n_moved = 0


cdef inline double close_part(Tally* tally, const Term* term) noexcept nogil:
    """The sum of the part's terms. Its weights join those that have moved."""
    cdef double total = 0
    cdef int i, at, n_moved = tally.n_moved
    for i in range(tally.n_part):
        at = tally.in_part[i]
        total += of_weight(term, tally.part[at])
        tally.in_moved[n_moved] = at
        n_moved += tally.moved[at] == 0
        tally.moved[at] += tally.part[at]
        tally.part[at] = 0
    tally.n_part, tally.n_moved = 0, n_moved
    return total


cdef inline double close_moved(Tally* tally, const Term* term) noexcept nogil:
    """How the terms change of what stays behind."""
    cdef double total = 0
    cdef int i, at
    for i in range(tally.n_moved):
        at = tally.in_moved[i]
        total += of_weight(term, tally.whole[at] - tally.moved[at]) - of_weight(term, tally.whole[at])
        tally.moved[at] = 0
    tally.n_moved = 0
    return total


@cython.final
cdef class Tallies:
    def __init__(self, Variables variables, Budget budget):
        self.pool, self.variables, self.budget, self.cells = Pool(), variables, budget, Cells(variables)
        self.whole_counts = <int*>self.pool.take(self.cells.capacity, sizeof(int))
        allocate(&self.by_cell, self.cells.capacity, self.pool)
        allocate(&self.by_configuration, self.cells.capacity, self.pool)

    cdef int enter(self, const int* nodes, int count) except -1 nogil:
        """The last of the nodes is the child."""
        cdef int i
        self.cells.reset()
        self.rated_for = -1
        for i in range(count):
            self.n_configurations = self.cells.refine(nodes[i])
        clear(&self.by_cell, self.cells.count)
        clear(&self.by_configuration, self.n_configurations)
        self.weigh(NULL, self.variables.n_rows, self.by_cell.whole)
        for i in range(self.cells.count):
            self.by_configuration.whole[self.configuration_of(i)] += self.by_cell.whole[i]
        return self.budget.spend(100 + <long long>(1 + count) * self.variables.n_rows + 10 * self.cells.count)

    cdef double rate(self, const Term* cell, const Term* configuration) noexcept nogil:
        """The cells' terms less the configurations'."""
        cdef int i
        if self.rated_for != cell.prior:
            self.rated_for, self.rating = cell.prior, 0
            for i in range(self.cells.count):
                self.rating += of_weight(cell, self.by_cell.whole[i])
            for i in range(self.n_configurations):
                self.rating -= of_weight(configuration, self.by_configuration.whole[i])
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

    cdef double with_parent(self, int extra, const Term* cell, const Term* configuration) except? -1 nogil:
        cdef const Variable* variable = self.variables.nodes + extra
        cdef double score = self.rate(cell, configuration)
        cdef int code, touched = 0
        for code in range(variable.arity):
            if code != variable.common:
                self.gather(variable, code)
                touched += self.by_cell.n_part
                score += close_part(&self.by_cell, cell) - close_part(&self.by_configuration, configuration)
        self.budget.spend(30 + listed_rows(variable) + touched * (10 if cell.n_known else 60))
        return score + close_moved(&self.by_cell, cell) - close_moved(&self.by_configuration, configuration)

    cdef double pearson(self, int extra, const Term* unused) except? -1 nogil:
        """The chi-squared statistic of the child and one more, given the parents."""
        cdef const Variable* variable = self.variables.nodes + extra
        cdef Tally* cells = &self.by_cell
        cdef Tally* configurations = &self.by_configuration
        cdef double rest, total = -self.variables.total_weight
        cdef int i, code, cell, at
        for code in range(variable.arity):
            self.gather(variable, code)
            for i in range(cells.n_part):
                cell = cells.in_part[i]
                at = self.configuration_of(cell)
                rest = cells.part[cell] * cells.part[cell] * configurations.whole[at] / cells.whole[cell]
                total += rest / configurations.part[at]
            close_part(cells, unused)
            close_part(configurations, unused)
        for cell in range(self.cells.count):
            rest, at = cells.whole[cell] - cells.moved[cell], self.configuration_of(cell)
            if rest > NO_WEIGHT:
                rest *= rest * configurations.whole[at] / cells.whole[cell]
                total += rest / (configurations.whole[at] - configurations.moved[at])
        close_moved(cells, unused)
        close_moved(configurations, unused)
        self.budget.spend(50 + 2 * listed_rows(variable) + 30 * self.cells.count)
        return total
