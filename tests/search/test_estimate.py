import numpy as np
import pytest

from synth.data.dataset import encode
from synth.data.intervals import Predictions, interval
from synth.data.measures import METRICS
from synth.search.estimate import search_and_estimate
from synth.search.limits import Limits
from tests.search.runs import make_search


def estimate(dataset, evaluations, seed=0, grammar="interpretable"):
    search = make_search(grammar, metric="accuracy", seed=seed)
    result, (found,) = search_and_estimate(search, [dataset], Limits(None, evaluations))
    assert search.log.evaluations <= evaluations
    return result, found


@pytest.mark.parametrize(("n_rows", "method", "runs"), [(60, "nested", 25), (400, "holdout", 12)])
def test_with_shuffled_labels_the_estimate_is_at_chance_and_the_searchs_own_score_is_not(n_rows, method, runs):
    own, honest = [], []
    for seed in range(runs):
        random = np.random.default_rng(seed)
        dataset = encode(random.normal(size=(n_rows, 10)), random.permutation(n_rows) % 2)
        result, found = estimate(dataset, 300, seed, "head_dt")
        assert found.method == method
        own.append(max(point.score for point in result.finalists))
        honest.append(found.score)
    assert np.mean(honest) == pytest.approx(0.5, abs=0.05) and np.mean(own) > np.mean(honest)


def test_the_saved_model_is_refitted_on_all_rows_and_the_classics_see_the_same_holdout():
    X = np.random.default_rng(0).normal(size=(800, 2))
    result, found = estimate(encode(X, X[:, 0] > 0), 100, grammar="tree")
    assert found.rows == 200 and found.low < found.score and found.classics["j48"] > 0.97
    assert sum(result.winner.models[0].to_record()["nodes"][0]["counts"]) == 800


@pytest.mark.parametrize("copies", [3, 10])
def test_groups_keep_copies_of_a_row_from_giving_its_label_away(copies):
    random, groups = np.random.default_rng(0), np.repeat(np.arange(120), copies)
    X, y = random.normal(size=(120, 5))[groups], (np.arange(120) % 2)[groups]
    assert estimate(encode(X, y), 300, grammar="tree")[1].low > 0.75
    assert estimate(encode(X, y, groups=groups), 300, grammar="tree")[1].low < 0.5


def accuracy_interval(right, groups=None):
    predictions = Predictions(np.eye(2)[right.astype(int)], np.ones(len(right), dtype=int), np.ones(len(right)), groups)
    return interval(predictions, METRICS["accuracy"], 0)


@pytest.mark.parametrize("n_rows", [300, 20_000])
def test_an_interval_is_about_the_binomial_one(n_rows):
    low, high = accuracy_interval(np.arange(n_rows) % 5 > 0)
    assert low < 0.8 < high and high - low == pytest.approx(2 * 1.96 * np.sqrt(0.16 / n_rows), rel=0.2)


def test_an_interval_counts_groups_and_stays_wide_without_errors():
    low, high = accuracy_interval(np.repeat(np.arange(100) % 5 > 0, 9), np.repeat(np.arange(100), 9))
    assert high - low == pytest.approx(2 * 1.96 * 0.04, rel=0.2)
    assert accuracy_interval(np.ones(30, dtype=bool)) == pytest.approx((0.884, 1), abs=1e-3)
