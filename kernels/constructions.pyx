"""Structures that are built in one pass: K2, the spanning tree of TAN, and k-dependence."""

from libc.math cimport INFINITY
from libc.stdint cimport uint64_t

from synth.kernels.graph cimport GAIN_SLACK, Graph
from synth.kernels.numerics cimport shuffle


cdef inline int best_slot(const double* gains, int count) noexcept nogil:
    cdef int slot, best = 0
    for slot in range(1, count):
        if gains[slot] > gains[best] + GAIN_SLACK:
            best = slot
    return best


def k2(Graph graph, bint random_order, uint64_t seed):
    cdef double* gains = <double*>graph.pool.take(graph.n_sources, sizeof(double))
    cdef int* ranks = <int*>graph.pool.take(graph.n_nodes, sizeof(int))
    cdef int* order = <int*>graph.pool.take(graph.n_nodes, sizeof(int))
    cdef int i, node, slot
    graph.score.skips_losses = True
    with nogil:
        for i in range(graph.n_nodes):
            order[i] = i
        if random_order:
            shuffle(&seed, order + 1, graph.n_nodes - 1)
        for i in range(graph.n_nodes):
            ranks[order[i]] = i
        for i in range(1, graph.n_nodes):
            node = order[i]
            while graph.parents[node].count < graph.most_parents:
                graph.gains(node, ranks, gains)
                slot = best_slot(gains, graph.n_sources)
                if gains[slot] <= GAIN_SLACK:
                    break
                graph.add(graph.sources[slot], node)


def k_dependence(Graph graph, const double[:, ::1] weights, const int[::1] ranks):
    """Each node takes the sources of lower rank with which it has the greatest weights."""
    cdef double* left = <double*>graph.pool.take(graph.n_sources, sizeof(double))
    cdef int node, slot
    with nogil:
        for node in range(1, graph.n_nodes):
            for slot in range(graph.n_sources):
                left[slot] = weights[node, slot] if ranks[graph.sources[slot]] < ranks[node] else -INFINITY
            while graph.parents[node].count < graph.most_parents:
                slot = best_slot(left, graph.n_sources)
                if left[slot] == -INFINITY:
                    break
                graph.add(graph.sources[slot], node)
                left[slot] = -INFINITY
            graph.budget.spend(graph.most_parents * graph.n_sources)


cdef struct Link:
    double weight
    int parent, child  # as they were scored


cdef inline void offer(Link* best, double weight, int parent, int child) noexcept nogil:
    """Of equal links, the one with the lowest parent and then the lowest child wins."""
    if weight > best.weight + GAIN_SLACK or (
        weight >= best.weight - GAIN_SLACK and (parent < best.parent or (parent == best.parent and child < best.child))
    ):
        best.weight, best.parent, best.child = weight, parent, child


def spanning_tree(Graph graph, const double[:, ::1] weights, const unsigned char[::1] kept, bint forest):
    """Prim's tree over the kept sources. Any other kept node hangs from its best source.

    A forest lacks the links of less than average weight. A node that is not kept loses its arc from the class.
    """
    cdef Link* nearest = <Link*>graph.pool.take(graph.n_nodes, sizeof(Link))  # by node, its best link to the tree
    cdef Link* links = <Link*>graph.pool.take(graph.n_nodes, sizeof(Link))
    cdef unsigned char* outside = <unsigned char*>graph.pool.take(graph.n_nodes, 1)
    cdef Link best, none = Link(-INFINITY, 0, 0)
    cdef double total = 0
    cdef int i, node, slot, newest, n_links = 0
    with nogil:
        best = none
        for node in range(graph.n_nodes):
            nearest[node], outside[node] = none, node > 0 and kept[node]
            if node > 0 and not kept[node]:
                graph.drop(0, node)
            for slot in range(1, graph.n_sources if outside[node] and graph.slots[node] > 0 else 0):
                if kept[graph.sources[slot]]:
                    offer(&best, weights[node, slot], graph.sources[slot], node)
        newest = best.parent
        while newest > 0:
            outside[newest], best, slot = False, none, graph.slots[newest]
            for node in range(1, graph.n_nodes):
                if outside[node]:
                    offer(nearest + node, weights[node, slot], newest, node)
                    if graph.slots[node] > 0:
                        offer(nearest + node, weights[newest, graph.slots[node]], node, newest)
                        offer(&best, nearest[node].weight, nearest[node].parent, nearest[node].child)
            graph.budget.spend(10 * graph.n_nodes)
            newest = best.parent if outside[best.parent] else best.child
            links[n_links] = best
            n_links += newest > 0
        for node in range(1, graph.n_nodes):
            if outside[node] and nearest[node].parent > 0:
                links[n_links] = nearest[node]
                n_links += 1

        for i in range(n_links):
            total += links[i].weight
        for i in range(n_links):
            best = links[i]
            if forest and best.weight < total / n_links - GAIN_SLACK:
                continue
            if graph.slots[best.child] > 0 and graph.parents[best.parent].count == 1:
                graph.add(best.child, best.parent)
            else:
                graph.add(best.parent, best.child)
