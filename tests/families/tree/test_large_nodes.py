"""The short cuts that only large or wide nodes take, against an oracle that rates every cut of every column."""

import numpy as np
import pytest
from scipy.special import xlogy

from synth.data.dataset import encode
from tests.vectors import fit_with_each_instruction_set

SHAPES = {
    "distinct": lambda random, n: random.normal(size=(n, 4)),
    "rounded": lambda random, n: random.normal(size=(n, 4)).round(1),
    "few values": lambda random, n: random.binomial(4, 0.5, (n, 6)) - 2.0,
    "words": lambda random, n: random.poisson(np.geomspace(0.003, 0.3, 40), (n, 40)) * 1.0,
    "twins": lambda random, n: np.repeat(random.integers(0, 30, (n, 2)), 2, axis=1) * [1.0, 1, 1, -1],
}


def bits(counts):
    """Entropy times the rows, along the last axis."""
    rows = counts.sum(axis=-1)
    return (xlogy(rows, rows) - xlogy(counts, counts).sum(axis=-1)) / np.log(2)


def gini(counts):
    """Gini impurity times the rows, along the last axis."""
    rows = counts.sum(axis=-1)
    return rows - np.square(counts).sum(axis=-1) / rows


def tally(values, indicators):
    """A column's distinct values, and the rows of each class up to each."""
    levels, codes = np.unique(values, return_inverse=True)
    return levels, np.column_stack([np.bincount(codes, of_class) for of_class in indicators.T]).cumsum(axis=0)


def best_cut(levels, low, impurity, least, penalty, gap):
    """Its gain, its gain ratio, and the value below it."""
    sizes = np.maximum(abs(levels[:-1]), abs(levels[1:]))
    is_apart = levels[1:] - levels[:-1] > gap * np.minimum(1, 100 * sizes)
    whole, low = low[-1], low[:-1]
    high, n_rows = whole - low, whole.sum()
    (valid,) = np.nonzero(np.minimum(low.sum(axis=1), high.sum(axis=1)) * is_apart >= least)
    if not len(valid):
        return 0, 0, None
    gains = (impurity(whole) - impurity(low[valid]) - impurity(high[valid])) / n_rows
    best = valid[np.argmax(gains > gains.max() - 1e-9)]
    gain = gains.max() - penalty * np.log2(len(valid)) / n_rows
    return gain, gain * n_rows / bits(np.array([low[best].sum(), high[best].sum()])), levels[best]


def assert_grown(nodes, position, X, indicators, depth, is_ratio, *options):
    node = nodes[position]
    np.testing.assert_array_equal(node.weights, indicators.sum(axis=0))
    varied = np.flatnonzero(np.ptp(X, axis=0)) if depth and np.count_nonzero(node.weights) > 1 else []
    cuts = {column: best_cut(*tally(X[:, column], indicators), *options) for column in varied}
    useful = {column: cut for column, cut in cuts.items() if cut[0] > 1e-9}
    if not useful:
        assert node.column is None
        return
    average = np.mean([gain for gain, _, _ in useful.values()]) - 1e-3
    merits = {column: cut[is_ratio] for column, cut in useful.items() if not is_ratio or cut[0] >= average}
    column = next(column for column, merit in merits.items() if merit > max(merits.values()) - 1e-9)
    assert node.column == column
    is_low = X[:, column] <= cuts[column][2]
    np.testing.assert_array_equal(X[:, column] <= node.branches[0].condition.threshold, is_low)
    for branch, rows in zip(node.branches, (is_low, ~is_low), strict=True):
        assert_grown(nodes, branch.child, X[rows], indicators[rows], depth - 1, is_ratio, *options)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("n_classes", [2, 5, 11])
@pytest.mark.parametrize(("n_rows", "depth"), [(80, 9), (2500, 3), (9000, 2)])  # the filter looks rows up in three ways
@pytest.mark.crossed
def test_trees_by_gain_and_gini(shape, n_classes, n_rows, depth):
    random = np.random.default_rng(n_rows + n_classes)
    X = SHAPES[shape](random, n_rows)
    signal = X @ random.normal(size=X.shape[1])
    signal += random.normal(scale=signal.std() / 2, size=n_rows)
    y = np.searchsorted(np.quantile(signal, np.linspace(0, 1, n_classes + 1)[1:-1] ** 2), signal)
    rows = np.flatnonzero(random.random(n_rows) < 0.9)
    sample = encode(X, y).sample.subset(rows)
    indicators = y[rows, None] == np.unique(y)
    for criterion, least, penalty, gap in [
        ("information_gain", 1, False, 0),
        ("information_gain", 7, True, 0),
        ("information_gain", 2, False, 0.001),
        ("gain_ratio", 2, True, 0),
        ("gain_ratio", 2, True, 0.001),
        ("gini", 3, False, 0),
    ]:
        model = fit_with_each_instruction_set(
            f"""tree(criterion={criterion},
            stop=any_of(stops=[min_rows(n={least}), max_depth(n={depth})]),
            numeric=cuts(penalty={str(penalty).lower()}, least_gap={gap}))""",
            sample,
        )
        is_ratio, impurity = criterion == "gain_ratio", gini if criterion == "gini" else bits
        assert_grown(model.nodes, 0, X[rows], indicators, depth, is_ratio, impurity, least, penalty, gap)
