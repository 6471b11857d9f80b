"""The rows, grouped by their values of some variables. Only the combinations that occur get a number."""

cimport cython
from libc.string cimport memset

from synth.kernels.memory cimport Pool
from synth.kernels.variables cimport Variable, Variables


@cython.final
cdef class Cells:
    def __init__(self, Variables variables):
        self.pool, self.variables, self.count = Pool(), variables, 1
        self.capacity = (WIDTH + 1) * variables.n_rows + 1  # each variable of a family can split every row off
        self.of_row = <int*>self.pool.take_zeros(variables.n_rows, sizeof(int))
        self.origins = <int*>self.pool.take(self.capacity, 3 * sizeof(int))
        self.codes, self.latest = self.origins + self.capacity, self.origins + 2 * <size_t>self.capacity

    cdef void reset(self) noexcept nogil:
        memset(self.of_row, 0, self.variables.n_rows * sizeof(int))
        self.count = 1

    cdef int refine(self, int node) noexcept nogil:
        """Split the cells by one more variable, and return how many there were.

        The rows of its unlisted code keep their cells, which may so become empty.
        """
        cdef const Variable* variable = self.variables.nodes + node
        cdef int* of_row = self.of_row
        cdef int* latest = self.latest
        cdef int i, code, row, cell, first, before = self.count, count = self.count
        memset(latest, 0, before * sizeof(int))
        for code in range(variable.arity):
            first = count
            for i in range(variable.starts[code], variable.starts[code + 1]):
                row = variable.rows[i]
                cell = of_row[row]
                if latest[cell] < first:
                    latest[cell], self.origins[count], self.codes[count] = count, cell, code
                    count += 1
                of_row[row] = latest[cell]
        self.count = count
        return before
