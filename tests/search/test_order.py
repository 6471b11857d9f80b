"""Searches and estimates on rows that are ordered in time."""

import math
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from synth import Learner, SynthClassifier, evolve, load_model
from synth.data.dataset import encode
from synth.data.intervals import Predictions, interval
from synth.data.measures import METRICS
from synth.errors import SynthWarning
from synth.estimators.synth_classifier import learners_of
from synth.families.tree.algorithm import TreeAlgorithm
from synth.models import TreeModel
from synth.search import refitting
from synth.search.baselines import score_classics
from synth.search.estimate import search_and_estimate
from synth.search.limits import Limits
from synth.search.run import Search
from tests.cli.conftest import synth  # noqa: F401

FLAT = Path(__file__).parents[1] / "flat.lark"


def drifting(seed=0, n_rows=1200):
    """The past, shuffled, and the future. Each campaign runs for a while, and has a success rate of its own."""
    random, total = np.random.default_rng(seed), n_rows * 4 // 3
    day, x = np.sort(random.integers(total // 2, size=total)), random.normal(size=total).round(2)
    campaign = day // 10
    X = pd.DataFrame({"opened": np.datetime64("2021-01-01") + day, "campaign": campaign.astype(float), "x": x})
    y = pd.Series(np.where(2 * x + 2 * (-1.0) ** campaign + random.normal(0, 0.5, total) > 0, "yes", "no"), name="won")
    past = random.permutation(n_rows)
    return X.iloc[past], y.iloc[past], X[n_rows:], y[n_rows:]


def searched(datasets, evaluations=40, **options):
    defaults = {"grammar": FLAT, "strategy": "auto", "protocol": "racing", "metric": "accuracy", "seed": 0, "jobs": 1}
    return search_and_estimate(Search(**defaults | options), datasets, Limits(None, evaluations))


@pytest.fixture
def tests_and_fits(monkeypatch):
    """For each call of a tree on rows that it did not learn from: the campaigns that it learnt from, and theirs."""
    learnt, seen, fit, probabilities = {}, [], TreeAlgorithm.fit, TreeModel.probabilities

    def noting_fit(self, sample, context):
        model = fit(self, sample, context)
        learnt[id(model)] = model, sample.table.matrix.source[sample.rows, 0]
        return model

    def noting_probabilities(self, matrix, rows, budget):
        if id(self) in learnt:
            seen.append((learnt[id(self)][1], matrix.source[rows, 0]))
        return probabilities(self, matrix, rows, budget)

    monkeypatch.setattr(TreeAlgorithm, "fit", noting_fit)
    monkeypatch.setattr(TreeModel, "probabilities", noting_probabilities)
    monkeypatch.setattr(refitting.Refitter, "_check", lambda *_: None)  # which is of training rows, on purpose
    return seen


def test_the_estimate_is_near_the_future_only_with_the_order():
    def against_the_future(seed, order):
        X, y, later_X, later_y = drifting(seed)
        datasets = [encode(X, y, order=order)]
        result, (estimate,) = searched(datasets, start_from=["random_tree"])  # it learns campaigns by heart
        future = learners_of(result.winner, datasets)[0].score(later_X, later_y)
        return abs(estimate.score - future), estimate.low <= future <= estimate.high

    ordered, shuffled = (np.array([against_the_future(seed, by) for seed in range(4)]) for by in ("opened", None))
    assert ordered[:, 0].mean() < 0.07 and ordered[:, 1].all()
    assert shuffled[:, 0].mean() > 0.2 and not shuffled[:, 1].any()


@pytest.mark.parametrize(
    ("n_rows", "n_sets", "options"),
    [
        (450, 1, {}),
        (150, 1, {"evaluations": 60}),
        (450, 1, {"protocol": "paper(holdout=0.3)"}),
        (450, 1, {"protocol": "challenge"}),
        (450, 1, {"ensemble": 2, "evaluations": 80}),
        (240, 2, {}),
    ],
)
def test_every_model_is_scored_only_on_later_rows(tests_and_fits, grammar_file, n_rows, n_sets, options):
    grammar = grammar_file('start: "cart" | "j48" | "calibrate(of=cart)" | "decide(of=j48)"')
    datasets = [encode(*drifting(seed, n_rows)[:2], order="opened") for seed in range(n_sets)]
    result, estimates = searched(datasets, grammar=grammar, **options)
    assert len(tests_and_fits) > 10 and all(train.max() < test.min() for train, test in tests_and_fits)
    assert result.winner.rows == (n_rows,) * n_sets
    assert [(each.method, each.is_later) for each in estimates] == [
        ("holdout" if n_rows > 200 else "nested", True)
    ] * n_sets


def test_a_step_calibrates_on_later_rows_inside_another(tests_and_fits):
    X, y, *_ = drifting(n_rows=300)
    Learner("with_columns(new=products, then=calibrate(of=cart))").fit(X, y, order=X["opened"])
    assert len(tests_and_fits) == 5 and all(train.max() < test.min() for train, test in tests_and_fits)


def test_a_refit_that_is_short_of_time_takes_the_latest_rows(monkeypatch, tests_and_fits, grammar_file):
    monkeypatch.setattr(refitting, "next_share", lambda *_: 0.9)
    X, y, *_ = drifting(n_rows=300)
    y = np.where(X["opened"] < X["opened"].quantile(0.08), "old", y)
    with pytest.warns(SynthWarning, match="learnt from 270 of the 300 rows"):
        search = SynthClassifier(grammar_file('start: "cart"'), time_limit=None, max_evaluations=20, random_state=0)
        search.fit(X, y, order="opened")
    assert "old" not in search.predict(X)


def test_the_order_is_no_feature_unless_it_is_kept():
    X = pd.DataFrame({"x": np.arange(100) % 7, "week": np.arange(100.0) // 2})
    y = X["week"] > 30
    assert Learner("cart").fit(X, y, order=X["week"] * 7).feature_importances_[1] == 0
    assert Learner("cart").fit(X.to_numpy(), y, order=X["week"].tolist()).feature_importances_[1] == 0
    assert Learner("cart", keep="week").fit(X, y, order="week").feature_importances_[1] == 1


def test_the_summary_tells_of_the_order_and_of_a_late_class_and_a_resumed_run_keeps_it(synth):  # noqa: F811
    X, y, *_ = drifting(n_rows=450)
    table = X.assign(won=y.mask(X["opened"] > X["opened"].quantile(0.9), "new"))
    table.to_csv("past.csv", index=False)
    first = synth(
        "evolve", "past.csv", "--order-by", "opened", "--grammar", FLAT, "--evaluations", 20, "--metric", "roc_auc"
    )
    assert "order-by  opened" in first.err
    for printed in (first.out, synth("resume", "run", "--evaluations", 30).out):
        assert "on the latest" in printed and "No model used opened itself" in printed
        assert "The class new appears only in the latest rows" in printed and not re.search("misses.* new", printed)
    assert "new" in load_model("run/model.json").predict(X)


def test_a_file_to_predict_needs_no_counter_and_an_early_test_file_is_warned_of(synth):  # noqa: F811
    X, y, *_ = drifting(n_rows=90)
    X.assign(id=X.index + 1, won=y).drop(columns="opened").to_csv("past.csv", index=False)
    printed = synth(
        "evolve", "past.csv", "--order-by", "id", "--test", "past.csv", "--grammar", FLAT, "--evaluations", 9
    )
    assert "90 of its rows are not later than the training data" in printed.err and "identifier" not in printed.err
    assert load_model("run/model.json").feature_names_in_.tolist() == ["campaign", "x"]


@pytest.mark.parametrize(("n_times", "methods"), [(3, []), (4, ["holdout"]), (8, ["nested"])])
def test_few_different_times(n_times, methods, recwarn):
    X, y, *_ = drifting(n_rows=120)
    _, estimates = searched([encode(X, y, order=np.arange(120) % n_times)], 60)
    assert [each.method for each in estimates] == methods
    assert any("needs 4 different times" in str(each.message) for each in recwarn) == (not methods)


def test_evolve_orders_pairs_by_a_column():
    X, y, *_ = drifting(n_rows=450)
    assert "on the latest" in repr(evolve((X, y), FLAT, order_by="opened", max_evaluations=20))


def test_the_interval_is_wider_where_errors_come_in_runs():
    times, is_wrong = np.arange(1000, dtype=np.intc), np.arange(1000) // 100 % 4 == 0
    rows = np.eye(2)[is_wrong.astype(int)], np.zeros(1000, np.intc), np.ones(1000)
    plain, timed = (np.ptp(interval(Predictions(*rows, times=own), METRICS["accuracy"], 0)) for own in (None, times))
    assert plain < 0.07 and timed > 0.4


def test_the_classics_get_the_dates_and_the_order_as_the_winner_does(monkeypatch):
    X, y, *_ = drifting(n_rows=300)
    dataset, contexts, fit = encode(X, y, order="opened"), [], TreeAlgorithm.fit
    monkeypatch.setattr(
        TreeAlgorithm, "fit", lambda self, sample, context: contexts.append(context) or fit(self, sample, context)
    )
    search = Search(grammar="head_dt", strategy="auto", protocol="racing", metric="accuracy", seed=0, jobs=1)
    score_classics(search, dataset, [dataset.sample], lambda models, budget: 1, Limits(None, 10), math.inf)
    assert contexts and all(each.dates.with_parts == (0,) and each.timeline_of(dataset.sample) for each in contexts)


def test_the_report_says_that_a_test_file_overlaps_the_training_data(synth):  # noqa: F811
    X, y, *_ = drifting(n_rows=200)
    X.assign(won=y)[:150].to_csv("train.csv", index=False)
    X.assign(won=y)[150:].to_csv("test.csv", index=False)
    command = "evolve train.csv --test test.csv --order-by opened --groups campaign --grammar head_dt --evaluations 8"
    for text in (synth(*command.split()).err, Path("run/report.html").read_text()):
        assert "rows are not later than the training" in text and "groups are in the training data too" in text
