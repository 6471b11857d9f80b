"""Count a network's tables, by the combinations of values that occur."""

cimport cython
from libc.string cimport memcpy, memset

from synth.kernels.budget cimport Budget
from synth.kernels.buffers cimport copy_doubles, copy_ints
from synth.kernels.cells cimport WIDTH, Cells
from synth.kernels.factors cimport factor_nodes
from synth.kernels.grid cimport Grid
from synth.kernels.memory cimport Pool
from synth.kernels.numerics cimport NO_WEIGHT
from synth.kernels.sample cimport count_classes
from synth.kernels.variables cimport SKIP, Variable, Variables, listed_rows

import numpy as np


@cython.final
cdef class Tabulator:
    cdef Pool pool
    cdef Variables variables
    cdef Cells cells
    cdef Grid grid
    cdef Budget budget
    cdef size_t width, classes, count, capacity
    cdef int* codes
    cdef double* counts
    cdef double* totals

    cdef int reserve(self, size_t more) except -1 nogil:
        if self.count + more > self.capacity:
            self.capacity = 2 * (self.count + more)
            self.codes = <int*>self.pool.resize(self.codes, self.capacity, self.width * sizeof(int))
            self.counts = <double*>self.pool.resize(self.counts, self.capacity, self.classes * sizeof(double))
        return 0

    cdef int append(self, const int* nodes, int n_nodes) except -1 nogil:
        """Append one factor's cells."""
        cdef double size = self.classes, listed = 0
        cdef int i
        for i in range(n_nodes):
            size *= self.variables.nodes[nodes[i]].arity
            listed += listed_rows(self.variables.nodes + nodes[i])
        if size <= self.grid.capacity and self.variables.n_rows + 3 * size <= 8 * listed:
            return self.append_from_grid(nodes, n_nodes)
        return self.append_from_lists(nodes, n_nodes)

    cdef int append_from_grid(self, const int* nodes, int n_nodes) except -1 nogil:
        cdef int[WIDTH + 2] axes
        cdef int[WIDTH + 1] codes
        cdef size_t j, cell, width = self.width, classes = self.classes
        cdef int i
        axes[0] = 0
        memcpy(&axes[1], nodes, n_nodes * sizeof(int))
        self.grid.enter(axes, n_nodes + 1)
        cdef size_t n_cells = self.grid.size // classes
        self.reserve(n_cells)
        for j in range(n_cells * classes):
            self.counts[self.count * classes + j] = self.grid.counts[j]
        memset(codes, 0, sizeof(codes))
        for cell in range(self.count, self.count + n_cells):
            for j in range(width):
                self.codes[cell * width + j] = codes[j]
            for i in range(n_nodes):
                codes[i] += 1
                if codes[i] < self.variables.nodes[nodes[i]].arity:
                    break
                codes[i] = 0
        return self.keep_seen(nodes, n_nodes, n_cells)

    cdef int append_from_lists(self, const int* nodes, int n_nodes) except -1 nogil:
        """Only listed rows are visited; the first cell has all the others."""
        cdef const Variable* variable
        cdef size_t j, cell, before, width = self.width, classes = self.classes
        cdef int i, at, row
        cdef int* codes
        self.cells.count = 1
        self.reserve(1)
        memset(self.codes + self.count * width, 0, width * sizeof(int))
        for i in range(n_nodes):
            before = self.cells.refine(nodes[i])
            self.reserve(self.cells.count)
            codes = self.codes + self.count * width
            for cell in range(<size_t>self.cells.count):
                if cell >= before:
                    memcpy(codes + cell * width, codes + self.cells.origins[cell] * width, width * sizeof(int))
                    codes[cell * width + i] = self.cells.codes[cell]
                else:
                    codes[cell * width + i] = self.variables.nodes[nodes[i]].common

        cdef double* counts = self.counts + self.count * classes
        memset(counts, 0, self.cells.count * classes * sizeof(double))
        for i in range(n_nodes):
            variable = self.variables.nodes + nodes[i]
            for at in range(listed_rows(variable)):
                row = variable.rows[at]
                cell, self.cells.of_row[row] = self.cells.of_row[row], 0
                counts[cell * classes + self.variables.labels[row]] += self.variables.sample.members.weights[row]
            self.budget.spend(4 * listed_rows(variable))
        memcpy(counts, self.totals, classes * sizeof(double))
        for cell in range(1, <size_t>self.cells.count):
            for j in range(classes):
                counts[j] -= counts[cell * classes + j]
        return self.keep_seen(nodes, n_nodes, self.cells.count)

    cdef int keep_seen(self, const int* nodes, int n_nodes, size_t n_cells) except -1 nogil:
        cdef size_t j, cell, first = self.count
        cdef double count
        cdef bint is_kept
        cdef int i
        for cell in range(first, first + n_cells):
            is_kept = False
            for j in range(self.classes):
                count = self.counts[cell * self.classes + j]
                self.counts[self.count * self.classes + j] = count if count > NO_WEIGHT else 0
                is_kept |= count > NO_WEIGHT
            for j in range(self.width):
                self.codes[self.count * self.width + j] = self.codes[cell * self.width + j]
            for i in range(n_nodes if self.variables.missing == SKIP else 0):
                is_kept &= self.codes[cell * self.width + i] != self.variables.nodes[nodes[i]].fill
            self.count += is_kept
        return self.budget.spend(40 + n_cells * (10 + 2 * self.classes))


def tabulate(Variables variables, const int[:, ::1] parents, Budget budget):
    """`(starts, codes, counts)`: each node's range of cells, and each cell's codes and weight by class.

    A cell's codes are those of the node's attribute parents, then its own, padded with 0.
    """
    cdef Tabulator tables = Tabulator()
    starts = np.zeros(variables.count + 1, dtype=np.intc)
    cdef int[::1] ends = starts[1:]
    cdef int[WIDTH + 1] nodes
    cdef int node, count
    tables.pool, tables.variables, tables.cells, tables.budget = Pool(), variables, Cells(variables), budget
    tables.grid = Grid(variables, budget)
    tables.width, tables.classes = parents.shape[1], variables.nodes[0].arity
    tables.totals = <double*>tables.pool.take(tables.classes, sizeof(double))
    with nogil:
        count_classes(&variables.sample.members, variables.sample.table, tables.totals)
        for node in range(variables.count):
            count = factor_nodes(parents, node, nodes)
            if count >= 0:
                tables.append(nodes, count)
            ends[node] = tables.count
    codes = copy_ints(tables.codes, tables.count * tables.width).reshape(-1, tables.width)
    return starts, codes, copy_doubles(tables.counts, tables.count * tables.classes).reshape(-1, tables.classes)
