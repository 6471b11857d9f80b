"""Slow, obvious PART, on the tree oracle's choice of splits. Rows are dicts from a row's number to its weight."""

import numpy as np

from tests.families.tree.oracle_criteria import bits
from tests.families.tree.oracle_growth import Node, first_best, first_largest
from tests.families.tree.oracle_pruning import added_errors

SLACK = 1e-6


def expand(grower, rows, depth, confidence):
    """A partial tree. A child that was never expanded is None."""
    node = Node(grower.counts(rows))
    for _, _, test, *_ in grower.bud(node, rows, depth, 1):
        parts, _ = grower.route(test, rows, 1)
        leaves, children = [Node(grower.counts(part)) for part in parts], [None] * len(parts)
        heavy = [at for at, leaf in enumerate(leaves) if leaf.weight >= grower.least - SLACK]
        for at in sorted(heavy, key=lambda at: round(bits(leaves[at].counts), 9)):
            children[at] = expand(grower, parts[at], depth + 1, confidence)
            if children[at].test:
                break
        else:
            if estimate([node], confidence) <= estimate(leaves, confidence) + 0.1 + SLACK:
                return node
        node.test, node.children = test, children
    return node


def estimate(leaves, confidence):
    return sum(leaf.error + added_errors(leaf.weight, leaf.error, confidence) for leaf in leaves if leaf.weight)


def paths(node):
    """Each expanded leaf, with the steps to it as (test, branch, share of the weight)."""
    if not node.test:
        yield node, []
    for branch, child in enumerate(node.children):
        for leaf, steps in paths(child) if child else ():
            yield leaf, [(node.test, branch, child.weight / node.weight), *steps]


def condition(test, branch):
    return (test.column, "=", branch) if test.routes else (test.column, ">" if branch else "<=", test.threshold)


def learn(grower, confidence, most_rules):
    """Each rule as its conditions, its class and its counts."""
    rows, rules = grower.rows, []
    while not rules or rules[-1][0]:
        root = expand(grower, rows, 0, confidence) if len(rules) < most_rules else Node(grower.counts(rows))
        leaf, steps = first_best(paths(root), lambda path: path[0].weight)
        rules.append(([condition(test, branch) for test, branch, _ in steps], first_largest(leaf.counts), leaf.counts))
        matches = {row: match(steps, grower.cells[row]) for row in rows}
        rows = {row: rows[row] * (1 - matches[row]) for row in rows if matches[row] < 1 - SLACK}
    return rules


def match(steps, cells):
    branches = [test.branch(cells[test.column]) for test, _, _ in steps]
    return np.prod([share if b is None else b == branch for b, (_, branch, share) in zip(branches, steps, strict=True)])
