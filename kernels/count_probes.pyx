"""Count a network's families again and again, with no Python between the runs, so that it can be timed alone."""

cimport cython

from synth.kernels.budget cimport Budget
from synth.kernels.grid cimport Grid
from synth.kernels.memory cimport Pool
from synth.kernels.tallies cimport Tallies
from synth.kernels.variables cimport Variables

cdef enum:
    MEMBERS = 3


@cython.final
cdef class CountProbe:
    """Each family is the class, an attribute, and the next attribute."""

    cdef Pool pool
    cdef Grid grid  # or else
    cdef Tallies tallies
    cdef int* families
    cdef readonly int n_families

    def __init__(self, Variables variables, bint in_grid):
        """A grid leaves out the families that are too large for it, which is all of them if rows have weights."""
        cdef int node
        cdef int* family
        cdef double size
        self.pool = Pool()
        self.families = <int*>self.pool.take(variables.count, MEMBERS * sizeof(int))
        if in_grid:
            self.grid = Grid(variables, Budget())
        else:
            self.tallies = Tallies(variables, Budget())
        for node in range(2, variables.count):
            size = <double>variables.nodes[0].arity * variables.nodes[node - 1].arity * variables.nodes[node].arity
            if not in_grid or size <= self.grid.capacity:
                family = self.families + MEMBERS * self.n_families
                family[0], family[1], family[2] = 0, node - 1, node
                self.n_families += 1

    def run(self, int times):
        cdef int i
        with nogil:
            for _ in range(times):
                for i in range(self.n_families):
                    if self.grid is not None:
                        self.grid.enter(self.families + MEMBERS * i, MEMBERS)
                    else:
                        self.tallies.enter(self.families + MEMBERS * i, MEMBERS)

    def last_counts(self):
        """The weight of each combination of values in the last family that was run, in no fixed order."""
        if self.grid is not None:
            return [count for count in self.grid.counts[:self.grid.size]]
        return [weight for weight in self.tallies.by_cell.whole[:self.tallies.cells.count]]
