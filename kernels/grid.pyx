"""Joint counts in a dense table, for rows of unit weight. It is the faster way while the table is small."""

cimport cython
from libc.stdint cimport UINT16_MAX, uint16_t
from libc.string cimport memcpy, memset

from synth.kernels.budget cimport Budget
from synth.kernels.memory cimport Pool
from synth.kernels.terms cimport Term, of_whole
from synth.kernels.variables cimport Variable, Variables, listed_rows


cdef inline void count_rows(int* counts, int size, const uint16_t* of_row, const int* rows, int n) noexcept nogil:
    """Count these rows, or with NULL the first n. `counts` needs room for four tables."""
    cdef int* second = counts + size
    cdef int* third = second + size
    cdef int* fourth = third + size
    cdef size_t a, b, c, d, i = 0
    # Neighbouring rows often share a cell, and each would wait for the last. Four tables take them in turn.
    cdef bint takes_turns = n >= 2 * size + 32
    memset(counts, 0, (4 if takes_turns else 1) * size * sizeof(int))
    if takes_turns:
        while i + 4 <= <size_t>n:
            a, b, c, d = i, i + 1, i + 2, i + 3
            if rows:
                a, b, c, d = rows[a], rows[b], rows[c], rows[d]
            a, b, c, d = of_row[a], of_row[b], of_row[c], of_row[d]
            counts[a] += 1
            second[b] += 1
            third[c] += 1
            fourth[d] += 1
            i += 4
        for a in range(<size_t>size):
            counts[a] += second[a] + third[a] + fourth[a]
    for a in range(i, <size_t>n):
        counts[of_row[<size_t>rows[a] if rows else a]] += 1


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
        self.part = <int*>self.pool.take(self.capacity, 4 * sizeof(int))
        self.rest = <int*>self.pool.take(self.capacity, 2 * sizeof(int))
        self.sums = self.rest + self.capacity

    cdef int enter(self, const int* nodes, int count) except -1 nogil:
        """Count the combinations of these nodes, which must be within the capacity. The first varies fastest."""
        cdef const Variable* variable
        cdef const unsigned char* codes
        cdef uint16_t* of_row = self.of_row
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
        count_rows(self.counts, self.size, of_row, NULL, n_rows)
        return self.budget.spend(50 + <long long>n_rows * (4 + count) // 8 + self.size)

    cdef double rate(
        self, const int* counts, int size, int n_configurations, const Term* cell, const Term* configuration
    ) noexcept nogil:
        """The cells' terms less the configurations'. The last of the entered nodes is the child."""
        cdef const int* own = counts + n_configurations
        cdef int* sums = self.sums
        cdef int i
        memcpy(sums, counts, n_configurations * sizeof(int))
        while own != counts + size:
            for i in range(n_configurations):
                sums[i] += own[i]
            own += n_configurations
        return sum_terms(cell, counts, size) - sum_terms(configuration, sums, n_configurations)

    cdef double without_parent(self, int stride, int arity, const Term* cell, const Term* configuration) noexcept nogil:
        """Sum out the parent with this many values, whose code has this stride. No row is read."""
        cdef const int* counts = self.counts
        cdef int* part = self.part
        cdef int i, size = self.size // arity
        memset(part, 0, size * sizeof(int))
        while part != self.part + size:
            for _ in range(arity):
                for i in range(stride):
                    part[i] += counts[i]
                counts += stride
            part += stride
        return self.rate(self.part, size, self.n_configurations // arity, cell, configuration)

    cdef double with_parent(self, int extra, const Term* cell, const Term* configuration) except? -1 nogil:
        """A table for each of the parent's listed codes. Its other code has what they leave."""
        cdef const Variable* variable = self.variables.nodes + extra
        cdef int* part = self.part
        cdef int* rest = self.rest
        cdef int i, code, start, end, size = self.size
        cdef double total = 0
        memcpy(rest, self.counts, size * sizeof(int))
        for code in range(variable.arity):
            start, end = variable.starts[code], variable.starts[code + 1]
            if start == end:
                continue
            count_rows(part, size, self.of_row, variable.rows + start, end - start)
            for i in range(size):
                rest[i] -= part[i]
            total += self.rate(part, size, self.n_configurations, cell, configuration)
        self.budget.spend(listed_rows(variable) // 2 + <long long>variable.arity * (20 + size))
        return total + self.rate(rest, size, self.n_configurations, cell, configuration)
