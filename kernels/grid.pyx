"""Joint counts in a dense table, for rows of unit weight. It is the faster way while the table is small."""

cimport cython
from libc.stdint cimport UINT16_MAX, uint16_t
from libc.string cimport memcpy, memset

from synth.kernels.budget cimport Budget
from synth.kernels.memory cimport Pool
from synth.kernels.terms cimport Term, of_whole
from synth.kernels.variables cimport Variable, Variables, listed_rows


cdef inline double sum_terms(const Term* shared, const int* counts, int size) noexcept nogil:
    cdef Term term = shared[0]  # a copy stays in registers
    cdef double even = 0, odd = of_whole(&term, counts[size - 1]) if size & 1 else 0
    cdef int i
    for i in range(size >> 1):
        even += of_whole(&term, counts[2 * i])
        odd += of_whole(&term, counts[2 * i + 1])
    return even + odd


@cython.final
cdef class Grid:
    def __init__(self, Variables variables, Budget budget):
        self.pool, self.variables, self.budget = Pool(), variables, budget
        if variables.sample.members.unit:
            self.capacity = min(4 * <long long>variables.n_rows + 64, <long long>UINT16_MAX)
        self.of_row = <uint16_t*>self.pool.take(variables.n_rows, sizeof(uint16_t))
        self.counts = <int*>self.pool.take(self.capacity, 4 * sizeof(int))
        self.part, self.rest = self.counts + self.capacity, self.counts + 2 * self.capacity
        self.sums = self.rest + self.capacity

    cdef int enter(self, const int* nodes, int count) except -1 nogil:
        """Count the combinations of these nodes, which must be within the capacity. The first varies fastest."""
        cdef const Variable* variable
        cdef const unsigned char* codes
        cdef uint16_t* of_row = self.of_row
        cdef int* counts = self.counts
        cdef uint16_t step, stride = 1, base = 0
        cdef int i, at, code, n_rows = self.variables.n_rows
        for i in range(count):
            variable = self.variables.nodes + nodes[i]
            base += 0 if variable.codes else stride * variable.common
            self.n_configurations, stride = stride, stride * variable.arity
        for at in range(n_rows):
            of_row[at] = base
        self.size, stride = stride, 1
        for i in range(count):
            variable = self.variables.nodes + nodes[i]
            codes = variable.codes
            if codes:
                for at in range(n_rows):
                    of_row[at] += stride * codes[at]
            else:
                for code in range(variable.arity):
                    step = stride * (code - variable.common)
                    for at in range(variable.starts[code], variable.starts[code + 1]):
                        of_row[variable.rows[at]] += step
            stride *= variable.arity
        memset(counts, 0, self.size * sizeof(int))
        for at in range(n_rows):
            counts[of_row[at]] += 1
        return self.budget.spend(50 + <long long>n_rows * (4 + count) // 8 + self.size)

    cdef double rate(self, const int* counts, const Term* cell, const Term* configuration) noexcept nogil:
        """The cells' terms less the configurations'. The last of the entered nodes is the child."""
        cdef int i, n = self.n_configurations
        cdef const int* own = counts + n
        cdef int* sums = self.sums
        memcpy(sums, counts, n * sizeof(int))
        while own != counts + self.size:
            for i in range(n):
                sums[i] += own[i]
            own += n
        return sum_terms(cell, counts, self.size) - sum_terms(configuration, sums, n)

    cdef double with_parent(self, int extra, const Term* cell, const Term* configuration) except? -1 nogil:
        """A table for each of the parent's listed codes. Its other code has what they leave."""
        cdef const Variable* variable = self.variables.nodes + extra
        cdef const uint16_t* of_row = self.of_row
        cdef const int* rows = variable.rows
        cdef int* part = self.part
        cdef int* rest = self.rest
        cdef int i, code, start, end, size = self.size
        cdef double total = 0
        memcpy(rest, self.counts, size * sizeof(int))
        for code in range(variable.arity):
            start, end = variable.starts[code], variable.starts[code + 1]
            if start == end:
                continue
            memset(part, 0, size * sizeof(int))
            for i in range(start, end):
                part[of_row[rows[i]]] += 1
            for i in range(size):
                rest[i] -= part[i]
            total += self.rate(part, cell, configuration)
        self.budget.spend(listed_rows(variable) // 2 + <long long>variable.arity * (20 + size))
        return total + self.rate(rest, cell, configuration)
