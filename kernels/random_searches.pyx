"""Searches by random moves: simulated annealing, and a genetic search over sets of arcs."""

from libc.math cimport INFINITY, log
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from synth.kernels.graph cimport GAIN_SLACK, Graph, Parents
from synth.kernels.numerics cimport draw_below, draw_share


def anneal(Graph graph, double temperature, double cooling, int steps, uint64_t seed):
    cdef Parents* best = graph.snapshot()
    cdef double value, current
    cdef int parent, child
    with nogil:
        value = current = graph.value()
        for _ in range(steps):
            if graph.toggle_random(&seed, &parent, &child, True):
                if temperature * log(1 - draw_share(&seed)) < graph.value() - current:
                    current = graph.total
                    graph.keep_if_best(best, &value)
                elif graph.has(parent, child):
                    graph.drop(parent, child)
                else:
                    graph.add(parent, child)
            temperature *= cooling
        graph.load(best)


cdef struct Individual:
    Parents* parents
    double value


cdef int mutate(Graph graph, uint64_t* random) except -1 nogil:
    """Add or drop one arc. Most pairs allow neither when the nodes are full, so several are tried."""
    cdef int parent, child
    for _ in range(100):
        if graph.toggle_random(random, &parent, &child, True):
            break
    return 0


cdef int record(Graph graph, Individual* individual) except -1 nogil:
    individual.value = graph.value()
    memcpy(individual.parents, graph.parents, graph.n_nodes * sizeof(Parents))
    return graph.budget.spend(2 * graph.n_nodes)


cdef void survive(Individual* pool, int count, int wanted, bint tournament, uint64_t* random) noexcept nogil:
    """Bring the survivors to the front: the best, or the winners of pairs."""
    cdef int place, i, best
    for place in range(wanted):
        best = place
        if tournament:
            best, i = place + draw_below(random, count - place), place + draw_below(random, count - place)
            best = i if pool[i].value > pool[best].value + GAIN_SLACK else best
        else:
            for i in range(place, count):
                best = i if pool[i].value > pool[best].value + GAIN_SLACK else best
        pool[place], pool[best] = pool[best], pool[place]


def evolve(
    Graph graph, int generations, int population, int offspring, bint crossover, bint mutation, bint tournament,
    uint64_t seed,
):
    """The first population is the starting network with a random arc tried for each node."""
    cdef int i, cut, parent, child, count = population + offspring, n = graph.n_nodes
    cdef Individual* pool = <Individual*>graph.pool.take(count, sizeof(Individual))
    cdef Parents* best = graph.snapshot()
    cdef double value = -INFINITY
    with nogil:
        graph.keep_if_best(best, &value)
        for i in range(count):
            pool[i].parents = graph.snapshot()
            graph.budget.spend(10 * n)
        for i in range(population):
            graph.restart()
            for _ in range(n if i else 0):
                graph.toggle_random(&seed, &parent, &child, False)
            record(graph, pool + i)
            graph.keep_if_best(best, &value)
        for _ in range(generations):
            for i in range(population, count):
                cut = draw_below(&seed, n) if crossover and (not mutation or draw_below(&seed, 2)) else n
                memcpy(pool[i].parents, pool[draw_below(&seed, population)].parents, cut * sizeof(Parents))
                parent = draw_below(&seed, population)
                memcpy(pool[i].parents + cut, pool[parent].parents + cut, (n - cut) * sizeof(Parents))
                graph.load(pool[i].parents)
                if mutation and cut == n:
                    mutate(graph, &seed)
                record(graph, pool + i)
                graph.keep_if_best(best, &value)
            survive(pool, count, population, tournament, &seed)
        graph.load(best)
