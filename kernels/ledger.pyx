"""A grown tree with the work that each node took. It gives the tree of an earlier stop, and what that would cost."""

cimport cython
from libc.limits cimport INT_MAX
from libc.stdint cimport int64_t
from libc.string cimport memcpy, memset

from synth.kernels.budget cimport Budget
from synth.kernels.memory cimport Pool
from synth.kernels.tree cimport LEAF, NUMERIC, Node, Tree


cdef struct Fate:
    int depth
    int place  # in the new tree
    bint is_kept
    bint is_open


@cython.final
cdef class Ledger:
    def __cinit__(self):
        self.pool = Pool()

    cdef int book(self, int node, int64_t opening, int64_t dividing) except -1 nogil:
        if node >= self.capacity:
            self.costs = <Costs*>self.pool.resize(self.costs, 2 * <size_t>node + 64, sizeof(Costs))
            memset(self.costs + self.capacity, 0, (2 * <size_t>node + 64 - self.capacity) * sizeof(Costs))
            self.capacity = 2 * node + 64
        self.costs[node].opening += opening
        self.costs[node].dividing += dividing
        return 0

    @property
    def nbytes(self):
        return self.tree.nbytes + self.capacity * sizeof(Costs)

    def cut_back(self, double least_share, double enough_majority, int most_depth, Budget budget):
        """The tree that would have grown under these stops, none looser than its own. 0 is no limit.

        Its nodes are in the same order, and the budget is charged the same work.
        """
        cdef Tree grown = self.tree, tree = Tree(grown.n_classes)
        cdef Pool pool = Pool()
        cdef Fate* fates = <Fate*>pool.take_zeros(grown.n_nodes, sizeof(Fate))
        cdef Fate* fate
        cdef Node* copy
        cdef int64_t work = self.work
        cdef int node, child, n_kept = 0
        cdef bint divides
        with nogil:
            fates[0].is_kept = True
            for node in range(grown.n_nodes):
                fate = fates + node
                fate.place = n_kept
                n_kept += fate.is_kept
                fate.is_open = fate.is_kept and node < self.capacity and self.costs[node].opening and not is_stopped(
                    grown, node, fate.depth, least_share, enough_majority or 1, most_depth or INT_MAX
                )
                for child in range(grown.nodes[node].first_child, grown.children_end(node)):
                    fates[child].is_kept, fates[child].depth = fate.is_open, fate.depth + 1

            for node in range(min(grown.n_nodes, self.capacity)):
                divides = False
                for child in range(grown.nodes[node].first_child, grown.children_end(node)):
                    divides |= fates[child].is_open
                work -= self.costs[node].opening * (not fates[node].is_open) + self.costs[node].dividing * (not divides)
            budget.spend(work)

            tree.add_nodes(n_kept)
            for node in range(grown.n_nodes):
                if not fates[node].is_kept:
                    continue
                copy = tree.nodes + fates[node].place
                copy.weight = grown.nodes[node].weight
                memcpy(tree.counts_of(fates[node].place), grown.counts_of(node), grown.n_classes * sizeof(double))
                if fates[node].is_open and grown.nodes[node].test.column != LEAF:
                    copy.test, copy.first_child = grown.nodes[node].test, fates[grown.nodes[node].first_child].place
                    if copy.test.routes != NUMERIC:
                        copy.test.routes = tree.add_routes(
                            grown.routes + copy.test.routes, grown.routes[copy.test.routes - 1]
                        )
        return tree
