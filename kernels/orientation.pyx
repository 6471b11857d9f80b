"""Direct a skeleton's edges: the colliders first, then Meek's four rules."""

cimport cython
from libc.math cimport INFINITY

from synth.kernels.budget cimport Budget
from synth.kernels.graph cimport Graph

import numpy as np


@cython.final
cdef class Pattern:
    """Among the sources, by slot. An undirected edge is an arrow both ways."""

    cdef unsigned char[:, ::1] arrows
    cdef int size
    cdef Budget budget

    cdef inline bint adjacent(self, int a, int b) noexcept nogil:
        return self.arrows[a, b] or self.arrows[b, a]

    cdef inline bint undirected(self, int a, int b) noexcept nogil:
        return self.arrows[a, b] and self.arrows[b, a]

    cdef inline bint directed(self, int a, int b) noexcept nogil:
        return self.arrows[a, b] and not self.arrows[b, a]

    cdef int direct_colliders(self, const int[:, :, ::1] separators) except -1 nogil:
        """Where two colliders disagree about an edge, the first one stands."""
        cdef int a, b, c
        for c in range(self.size):
            for a in range(self.size):
                if not self.arrows[a, c]:
                    continue
                self.budget.spend(self.size)
                for b in range(a + 1, self.size):
                    if self.arrows[b, c] and not self.adjacent(a, b):
                        if separators[a, b, 0] != c and separators[a, b, 1] != c and separators[a, b, 2] != c:
                            self.arrows[c, a] = self.arrows[c, b] = False
        return 0

    cdef bint is_compelled(self, int a, int b) except -1 nogil:
        """Whether the undirected edge must be a -> b."""
        cdef int c, d
        self.budget.spend(3 * self.size)
        for c in range(self.size):
            if c == b or not self.adjacent(a, c):
                continue
            if (self.directed(c, a) and not self.adjacent(c, b)) or (self.directed(a, c) and self.directed(c, b)):
                return True
            if not self.directed(c, b):
                continue
            self.budget.spend(3 * self.size)
            for d in range(self.size):
                if d == b or d == c or not self.undirected(a, d):
                    continue
                if self.undirected(a, c) and self.directed(d, b) and not self.adjacent(c, d):
                    return True
                if self.directed(d, c) and not self.adjacent(d, b):
                    return True
        return False

    cdef int propagate(self) except -1 nogil:
        """When no rule fires, the first undirected edge is directed."""
        cdef int a, b, first_a, first_b
        cdef bint fired
        while True:
            first_a = first_b = -1
            fired = False
            self.budget.spend(<long long>self.size * self.size)
            for a in range(self.size):
                for b in range(self.size):
                    if not self.undirected(a, b):
                        continue
                    if self.is_compelled(a, b):
                        self.arrows[b, a], fired = False, True
                    elif first_a < 0:
                        first_a, first_b = a, b
            if not fired:
                if first_a < 0:
                    return 0
                self.arrows[first_b, first_a] = False


cdef int take_parents(Graph graph, int node, const unsigned char* wanted, double* gains) except -1 nogil:
    """Add the wanted sources. If they are too many, the score decides which."""
    cdef int slot, best, count = graph.parents[node].count
    for slot in range(graph.n_sources):
        count += wanted[slot] != 0 and not graph.has(graph.sources[slot], node)
        gains[slot] = 0
    while graph.parents[node].count < graph.most_parents:
        if count > graph.most_parents:
            graph.gains(node, NULL, gains)
        best = -1
        for slot in range(graph.n_sources):
            if wanted[slot] and gains[slot] > (gains[best] if best >= 0 else -INFINITY):
                best = slot if graph.may_add(graph.sources[slot], node) else best
        if best < 0:
            break
        graph.add(graph.sources[best], node)
    return graph.budget.spend(3 * graph.n_sources)


def orient(Graph graph, edges, const int[:, :, ::1] separators):
    """Give the graph the skeleton's arcs. One that would close a cycle is left out."""
    cdef Pattern pattern = Pattern()
    arrows = edges[np.asarray(graph.sources)]
    if graph.naive_start:
        arrows[0] = arrows[:, 0] = False
    pattern.arrows, pattern.size, pattern.budget = arrows, graph.n_sources, graph.budget
    with nogil:
        pattern.direct_colliders(separators)
        pattern.propagate()
    incoming = edges.copy()
    incoming[np.asarray(graph.sources)] = arrows.T
    cdef const unsigned char[:, ::1] wanted = incoming
    cdef double* gains = <double*>graph.pool.take(graph.n_sources, sizeof(double))
    cdef int node
    with nogil:
        for node in range(graph.n_nodes):
            take_parents(graph, node, &wanted[node, 0], gains)
