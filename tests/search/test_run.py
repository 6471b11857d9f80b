import numpy as np
import pytest

import tests.toy  # noqa: F401  (registers `guess`)
from synth.data.dataset import encode
from synth.errors import SynthError, SynthWarning
from synth.search.evaluation import OVER_LIMIT, Evaluator
from synth.search.limits import Limits
from synth.search.run import Search
from tests.generated import mixed_data

GUESSES = '%import prelude (int, real)\nstart: "guess(" "share=" real{"0","1"} "," options ")"\noptions: '


def run(grammar, limits, *datasets, strategy="ga", metric="f1_weighted", seed=0, jobs=1, protocol="paper"):
    search = Search(grammar=grammar, strategy=strategy, protocol=protocol, metric=metric, seed=seed, jobs=jobs)
    return search.run(datasets or [encode(*mixed_data(0))], limits), search.log


def skewed(share, n_rows=200):
    return encode(np.zeros((n_rows, 1)), np.arange(n_rows) >= share * n_rows)


@pytest.mark.parametrize("strategy", ["ga", "ggp", "random"])
def test_an_evaluation_budget_holds_and_the_threads_change_nothing(strategy):
    limits = Limits(None, 700, candidate_seconds=3e-5)
    (one, log), (three, other) = (run("tree", limits, strategy=strategy, jobs=jobs) for jobs in (1, 3))
    assert 690 <= log.evaluations + log.failures.total() <= 700 and log.failures[OVER_LIMIT] > 0
    assert (one.candidate, one.score, log.failures) == (three.candidate, three.score, other.failures)
    assert one.models[0].to_record() == three.models[0].to_record()
    assert sorted(record[1:5] for record in log.records) == sorted(record[1:5] for record in other.records)


def test_the_holdout_is_redrawn_every_500_proposals_and_the_bests_are_cross_validated():
    winner, log = run("tree", Limits(None, 1200), strategy="random")
    by_split = {}
    for record in log.records:
        by_split.setdefault(record.split, []).append(record)
    assert [len(by_split[f"holdout {period}.1"]) for period in (1, 2)] == [500, 500]
    bests = {max(by_split[f"holdout {p}.1"], key=lambda r: (r.score, -r.size)).algorithm for p in (1, 2, 3)}
    assert all({record.algorithm for record in by_split[f"final.{fold}"]} == bests for fold in range(1, 6))
    assert winner.candidate.sentence in bests and "cross-validation" in winner.scored_on
    assert len({(record.algorithm, record.split) for record in log.records}) == log.evaluations


def test_several_data_sets_give_one_algorithm_for_all(grammar_file):
    grammar = grammar_file(GUESSES + '"work=1"')
    winner, log = run(grammar, Limits(None, 1500), skewed(0.2), skewed(0.6), metric="log_loss")
    assert winner.candidate.algorithm.share == pytest.approx(0.4, abs=0.02)
    assert len(winner.models) == 2 and log.evaluations == 2 * len(log.records)


@pytest.mark.parametrize("strategy", ["ga", "ggp", "random"])
def test_a_run_ends_when_the_grammar_has_nothing_new(grammar_file, strategy):
    _, log = run(grammar_file('start: "j48" | "cart" | "rep_tree"'), Limits(3600), strategy=strategy)
    assert log.evaluations == 3


@pytest.mark.parametrize("limits", [lambda: Limits(600, 30, 0.02), lambda: Limits(None, 30, 0.02)])
def test_a_candidate_that_would_take_minutes_is_stopped(grammar_file, limits):
    winner, log = run(grammar_file(GUESSES + '"work=1" | "work=2000000000"'), limits(), skewed(0.5))
    assert winner.candidate.algorithm.work == 1
    assert log.failures[OVER_LIMIT] > 0 and log.evaluations + log.failures.total() == 30


def test_a_run_where_every_candidate_fails_stops_early_with_the_causes(grammar_file):
    grammar = grammar_file(GUESSES + '"fails=true" | "work=5000"')
    with pytest.raises(SynthError, match="No candidate was scored") as caught:
        run(grammar, Limits(None, 10**6, 0.001), skewed(0.5))
    assert "failed: ArithmeticError: no luck" in str(caught.value) and OVER_LIMIT in str(caught.value)


def test_a_refit_that_overruns_keeps_a_model_and_says_so(monkeypatch):
    refit = Evaluator.refit
    monkeypatch.setattr(Evaluator, "refit", lambda self, candidate, deadline: refit(self, candidate, 0))
    with pytest.warns(SynthWarning, match="No time was left to refit"):
        winner, _ = run("head_dt", Limits(None, 20))
    assert winner.seed is None and sum(winner.models[0].to_record()["nodes"][0]["counts"]) <= 60


def test_a_clock_ends_the_run():
    limits = Limits(0.5)
    _, log = run("tree", limits, jobs=2)
    assert log.evaluations > 0 and limits.elapsed < 60  # a bound on hanging, not on speed
