"""A network's joint counts and its probabilities, against plain counting and enumeration."""

from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest

from synth.data.dataset import encode
from tests.families.bayes.oracle import Discrete, discrete, joint
from tests.generated import fit, mixed_data, probabilities

SEARCHES = [
    "naive",
    "tan",
    "kdb(k=3)",
    "hill_climbing(score=entropy, naive_start=false)",
    "annealing(score=aic, naive_start=false, steps=200)",
    "constraints(test=g_squared, blanket=true)",
]


def coded(X, model, missing, trained):
    """The nodes' values, from the frame and the model's cuts. A skipped value is -1."""
    columns = []
    for position in model.nodes.columns:
        column, cuts = X.iloc[:, position], model.nodes.cuts.of(position)
        is_nominal = column.dtype == "category"
        codes = np.where(column.isna(), -1, column.cat.codes if is_nominal else np.searchsorted(cuts, column))
        seen = codes[trained.rows]
        if missing == "mode":
            codes[codes < 0] = np.bincount(seen[seen >= 0], trained.weights[seen >= 0]).argmax()
        elif missing == "own_value" and (seen < 0).any():
            codes[codes < 0] = len(column.cat.categories) if is_nominal else len(cuts) + 1
        columns.append(codes)
    return np.column_stack(columns)


@pytest.mark.parametrize("missing", ["mode", "own_value", "skip"])
@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.crossed
def test_tables_count_the_training_rows_and_predict_by_them(seed, search, missing):
    X, y = mixed_data(seed, 260, missing=0.1)
    X["rare"] = X["count"].where((np.arange(260) % 12 == 0) | (np.arange(260) == 1), 0)
    whole = encode(X, y, np.random.default_rng(0).uniform(0.2, 3, 260) if seed == 2 else None).sample
    train = whole.subset(np.arange(260) % 5 > 0)
    discretise = ["mdl", "equal_frequency(bins=3)", "equal_width(bins=4)"][seed]
    model = fit(f"network(search={search}, missing={missing}, discretise={discretise})", train)
    codes, tables = coded(X, model, missing, train), model.counts[0]
    shares = np.ones((260, 3))
    for node, parents in enumerate(tables.listed_parents()):
        cells = slice(*tables.starts[node : node + 2])
        if node and 0 not in parents:
            assert cells.start == cells.stop
            continue
        rows = [tuple(row) for row in codes[:, [member - 1 for member in (*parents, node) if member]].tolist()]
        expected, sums = Counter(), Counter()
        for row, label, weight in zip(train.rows, train.labels.tolist(), train.weights, strict=True):
            if -1 not in rows[row]:
                expected[rows[row], label] += weight
                sums[rows[row][:-1], label] += weight
        found = {
            (tuple(cell[: len(rows[0])]), label): weight
            for cell, weights in zip(tables.codes[cells].tolist(), tables.counts[cells], strict=True)
            for label, weight in enumerate(weights)
            if weight
        }
        assert found == pytest.approx(dict(expected))
        arity = int(model.nodes.arities[node - 1])
        for row, cell in enumerate(rows):
            if -1 not in cell:
                divisors = [sums[cell[:-1], label] + 0.5 * arity if node else 1 for label in range(3)]
                shares[row] *= [(expected[cell, label] + 0.5) / divisors[label] for label in range(3)]
    np.testing.assert_allclose(probabilities(model, whole), shares / shares.sum(axis=1, keepdims=True))


def every_row(data):
    codes = np.array(list(product(*map(range, data.arities))))
    return Discrete(codes, data.arities, np.ones(len(codes))).sample().subset(codes[:, 0] == 0)


def conditioned(table):
    return (table / table.sum(axis=0)).reshape(len(table), -1).T


@pytest.mark.parametrize("search", [*SEARCHES, "aode(n=3)"])
@pytest.mark.parametrize(("seed", "alpha"), [(0, 0.5), (1, 0.01), (2, 10)])
def test_probabilities_are_those_of_the_enumerated_joint(search, seed, alpha):
    data = discrete(seed, [3, 2, 4, 3, 2], 70, weighted=seed == 1)
    model = fit(f"network(search={search}, alpha={alpha})", data.sample())
    table = sum(joint(data, tables.listed_parents(), alpha) for tables in model.counts)
    np.testing.assert_allclose(probabilities(model, every_row(data)), conditioned(table))


def test_attribute_weights_and_a_uniform_prior_are_powers_of_the_factors():
    data = discrete(0, [3, 2, 4, 3, 2], 70)
    model = fit("tan(prior=uniform, attribute_weights=relevance)", data.sample())
    assert np.ptp(model.powers[1:]) > 0.1
    table = joint(data, model.counts[0].listed_parents(), 0.5, [0, *model.powers[1:]])
    np.testing.assert_allclose(probabilities(model, every_row(data)), conditioned(table))


def test_a_column_of_more_values_than_a_byte_holds():
    data = discrete(0, [2, 300, 2], 900)
    model = fit("k2(search=k2(score=entropy))", data.sample())
    np.testing.assert_allclose(probabilities(model, every_row(data)), conditioned(joint(data, [[], [0], [0, 1]], 0.5)))


def test_a_value_on_a_cut_goes_down():
    X = pd.DataFrame({"x": [0.0, 1, 1, 2]})
    sample = encode(X, [0, 0, 0, 1]).sample
    model = fit("network(discretise=equal_width(bins=2), alpha=1e-6)", sample)
    assert model.nodes.cuts.of(0) == [1]
    np.testing.assert_allclose(probabilities(model, sample), [[1, 0], [1, 0], [1, 0], [0, 1]], atol=1e-5)
