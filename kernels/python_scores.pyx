"""A local score that a Python function computes from a family's counts."""

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memcpy

from synth.kernels.budget cimport Budget
from synth.kernels.buffers cimport doubles
from synth.kernels.cells cimport WIDTH, Cells
from synth.kernels.network_scores cimport NetworkScore
from synth.kernels.variables cimport Variables

import numpy as np

cdef int CALL_WORK = 20_000


@cython.final
cdef class CallbackScore(NetworkScore):
    cdef Cells cells
    cdef object function

    def __init__(self, Variables variables, function, Budget budget):
        self.variables, self.function, self.budget = variables, function, budget
        self.cells, self.is_decomposable = Cells(variables), True

    cdef double call(self, int node, int n_configurations) except? -1 with gil:
        """The cells are split by the parents, and then by the node."""
        cdef const double* weights = self.variables.sample.members.weights
        cdef int row, cell, code, arity = self.variables.nodes[node].arity
        counts = np.zeros((n_configurations, arity))
        cdef double* out = doubles(counts)
        for row in range(self.variables.n_rows):
            cell, code = self.cells.of_row[row], self.variables.nodes[node].common
            if cell >= n_configurations:
                cell, code = self.cells.origins[cell], self.cells.codes[cell]
            out[<size_t>cell * arity + code] += weights[row]
        return self.function(counts[counts.any(axis=1)])

    cdef double family(self, int node, const int* parents, int count) except? -1 nogil:
        # Rising parents give one set of parents one table, so even a function that minds the rows' order has a summit.
        cdef int[WIDTH + 1] rising
        cdef int i, at
        for i in range(count):
            at = i
            while at > 0 and rising[at - 1] > parents[i]:
                rising[at] = rising[at - 1]
                at -= 1
            rising[at] = parents[i]
        self.cells.reset()
        for i in range(count):
            self.cells.refine(rising[i])
        self.budget.spend(CALL_WORK + (3 + count) * self.variables.n_rows)
        self.budget.poll()  # the function may take far longer than its count of work
        return self.call(node, self.cells.refine(node))

    cdef int gains(
        self, int node, const int* parents, int count, const int* candidates, int n_candidates, double* out
    ) except -1 nogil:
        cdef double base = self.family(node, parents, count)
        cdef int[WIDTH + 1] more
        cdef int i
        memcpy(more, parents, count * sizeof(int))
        for i in range(n_candidates):
            more[count] = candidates[i]
            out[i] = self.family(node, more, count + 1) - base if candidates[i] >= 0 else -INFINITY
        return 0
