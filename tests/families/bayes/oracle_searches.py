"""The structure searches, rescoring a whole network for every move. A network is a tuple of sets of parents."""

from functools import cache
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, permutations

from tests.families.bayes.oracle import local_score

SLACK = 1e-7


def is_acyclic(network):
    try:
        TopologicalSorter(dict(enumerate(network))).prepare()
    except CycleError:
        return False
    return True


def skeleton_of(network):
    return {frozenset((parent, child)) for child, parents in enumerate(network) for parent in parents}


def listed(network):
    return [sorted(parents) for parents in network]


def start(data, naive):
    return tuple(frozenset([0] if naive and node else []) for node in data.nodes)


def local_rating(data, name):
    family = cache(lambda node, parents: local_score(data, name, node, sorted(parents)))
    return lambda network: sum(family(node, frozenset(parents)) for node, parents in enumerate(network))


def toggled(network, arcs):
    return tuple(parents ^ {parent for parent, child in arcs if child == node} for node, parents in enumerate(network))


def moves(network, most, reversal=False):
    """The arcs that each legal move toggles: additions, removals, then reversals, by child and then by parent."""
    pairs = [(parent, child) for child, parent in permutations(range(len(network)), 2)]
    present = [(parent, child) for parent, child in pairs if parent in network[child]]
    options = [{pair} for pair in pairs if pair not in present] + [{pair} for pair in present]
    for arcs in options + [{pair, pair[::-1]} for pair in present if reversal]:
        if max(map(len, after := toggled(network, arcs))) <= most and is_acyclic(after):
            yield arcs


def first_best(options, value):
    best = None
    for option in options:
        if best is None or value(option) > value(best) + SLACK:
            best = option
    return best


def k2(network, rate, most):
    for node in range(1, len(network)):
        while len(network[node]) < most:
            more = [toggled(network, [(parent, node)]) for parent in range(node) if parent not in network[node]]
            if (best := first_best([network, *more], rate)) is network:
                break
            network = best
    return network


def look_ahead(network, rate, most, reversal, depth, breadth):
    """Where the best sequence of so many moves ends."""
    if depth == 0:
        return network
    options, chosen = [toggled(network, arcs) for arcs in moves(network, most, reversal)], []
    while options and len(chosen) < breadth:
        chosen.append(first_best(options, rate))
        options.remove(chosen[-1])
    return first_best([look_ahead(option, rate, most, reversal, depth - 1, breadth) for option in chosen], rate)


def climb(network, rate, most, reversal=False, depth=1, breadth=1):
    for length in range(depth, 0, -1):
        while rate(end := look_ahead(network, rate, most, reversal, length, breadth)) > rate(network) + SLACK:
            network = end
    return network


def tabu(network, rate, most, reversal, steps, memory):
    seen, undoings = [network], []

    def effect(before, arcs):
        return {(parent, child, parent in before[child]) for parent, child in arcs}

    for _ in range(steps):
        free = [arcs for arcs in moves(seen[-1], most, reversal) if effect(seen[-1], arcs) not in undoings[-memory:]]
        arcs = first_best(free, lambda arcs: rate(toggled(seen[-1], arcs)))
        seen.append(toggled(seen[-1], arcs))
        undoings.append(effect(seen[-1], arcs))
    return first_best(seen, rate)


def pruned_skeleton(nodes, independent, most_given):
    """Each size of conditioning set draws on the neighbours that the smaller sizes left."""
    edges = set(map(frozenset, combinations(nodes, 2)))
    for size in range(most_given + 1):
        before = set(edges)
        for edge in before:
            shared = [node for node in nodes if all({node, end} in before for end in edge)]
            if any(independent(max(edge), min(edge), list(given)) for given in combinations(shared, size)):
                edges.remove(edge)
    return edges
