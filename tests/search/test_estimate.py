import numpy as np
import pytest

from synth.data.dataset import encode
from synth.data.intervals import Predictions, interval
from synth.data.measures import METRICS
from synth.errors import SynthWarning
from synth.search.baselines import score_classics
from synth.search.classics import classics_of
from synth.search.estimate import search_and_estimate
from synth.search.limits import Limits
from tests.generated import as_counts, few_categories
from tests.search.runs import GUESSES, make_search, skewed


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


@pytest.mark.parametrize("n_rows", [100, 20_000, 60_000], ids=["nested", "a short final", "no final"])
@pytest.mark.thorough
def test_a_race_and_its_estimate_spend_their_evaluations(grammar_file, quick_classics, n_rows):
    search = make_search(grammar_file(GUESSES + '"work=1"'), metric="log_loss")
    search_and_estimate(search, [skewed(0.3, n_rows)], Limits(None, 1000))
    assert 970 <= search.log.evaluations <= 1000


def test_the_saved_model_is_refitted_on_all_rows_and_the_classics_see_the_same_holdout():
    X = np.random.default_rng(0).normal(size=(800, 2))
    result, found = estimate(encode(X, X[:, 0] > 0), 100, grammar="tree")
    assert found.rows == 200 and found.low < found.score and found.classics.scored["j48"].score > 0.97
    assert sum(result.winner.models[0].to_record()["rows"][0]) == 800


@pytest.mark.parametrize("copies", [3, 10])
def test_groups_keep_near_copies_of_a_row_from_giving_its_label_away(copies):
    random, groups = np.random.default_rng(0), np.repeat(np.arange(120), copies)
    X, y = random.normal(size=(120, 5))[groups], (np.arange(120) % 2)[groups]
    X += random.normal(0, 1e-6, X.shape)
    assert estimate(encode(X, y), 300, grammar="tree")[1].low > 0.75
    assert estimate(encode(X, y, groups=groups), 300, grammar="tree")[1].low < 0.5


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["measurements", "categories"])
@pytest.mark.crossed
def test_copying_rows_does_not_raise_the_estimate(seed, kind):
    random = np.random.default_rng(seed)
    X = random.normal(size=(500, 5)) if kind == "measurements" else random.integers(3, size=(500, 6))
    y = X[:, 0] + random.normal(0, 1.5, 500) > X.mean()
    origins = np.r_[np.arange(500), np.arange(500) if seed else random.choice(500, 250, replace=False)]
    plain, copied = (estimate(encode(X[rows], y[rows]), 200, seed, "tree")[1] for rows in (slice(None), origins))
    assert copied.score < plain.high


def test_a_table_of_counts_is_estimated_as_its_rows_written_out_are():
    X, y, counts = as_counts(*few_categories(0, 1200))
    written = np.arange(len(y)).repeat(counts)
    by_counts, by_rows = estimate(encode(X, y, counts), 150)[1], estimate(encode(X.iloc[written], y[written]), 150)[1]
    assert by_counts == by_rows and by_counts.rows == 300


def test_a_class_that_is_never_predicted_shows_in_the_recalls_and_a_warning():
    X = np.random.default_rng(0).normal(size=(1000, 2))
    with pytest.warns(SynthWarning, match="one class for every row.*balanced_accuracy"):
        found = estimate(encode(X, ["fault"] + ["ok"] * 999), 60, grammar="head_dt")[1]
    assert found.recalls["ok"] == 1 and not found.recalls["fault"]


def test_classics_stand_beside_a_grammar_without_any(grammar_file):
    X = np.random.default_rng(0).normal(size=(400, 2))
    found = estimate(encode(X, X[:, 0] > 0), 20, grammar=grammar_file('start: "tree(stop=max_leaves(n=3))"'))[1]
    assert found.classics.scored["j48"].score > 0.95 and not found.classics.dropped
    assert {each.rows for each in found.classics.scored.values()} == {None}


def test_with_no_time_left_a_classic_of_each_family_learns_from_a_sample_and_the_rest_are_named():
    X = np.random.default_rng(0).normal(size=(20_000, 4))
    dataset, search = encode(X, X[:, 0] > 0), make_search("interpretable")
    found = score_classics(search, dataset, [dataset.sample], lambda models, budget: 1, Limits(1), deadline=0)
    rows = {name: each.rows for name, each in found.scored.items()}
    assert rows == dict.fromkeys(["stepwise", "logistic", "naive_bayes", "j48", "jrip"], 4000)
    assert {*found.scored, *found.dropped} == set(classics_of(search.grammar))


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
