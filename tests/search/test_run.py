"""What a run promises under every protocol."""

import pytest

from synth.data.dataset import encode
from synth.errors import SynthError, SynthWarning
from synth.search.limits import Limits
from synth.search.log import Log
from synth.search.scoring import OVER_LIMIT, OVER_SIZE
from tests.generated import mixed_data
from tests.search.runs import DEFAULT_IF_THOROUGH, FLAT, GUESSES, PROTOCOLS, STRATEGIES, make_search, run, skewed
from tests.thorough import sample_count

pytestmark = pytest.mark.parametrize("protocol", PROTOCOLS)
every_strategy = pytest.mark.parametrize("strategy", STRATEGIES)


@every_strategy
@pytest.mark.crossed
def test_an_evaluation_budget_holds_and_the_threads_change_nothing(protocol, strategy):
    limits = Limits(None, 800, candidate_seconds=5e-5)
    (one, log), (three, other) = (run(FLAT, limits, protocol=protocol, strategy=strategy, jobs=jobs) for jobs in (1, 3))
    assert 600 <= log.evaluations + log.failures.total() <= 800 and log.failures[OVER_LIMIT] > 0
    assert [(f.candidate, f.score) for f in one.finalists] == [(f.candidate, f.score) for f in three.finalists]
    assert one.winner.models[0].to_record() == three.winner.models[0].to_record()
    assert sorted(record[1:5] for record in log.records) == sorted(record[1:5] for record in other.records)
    assert len({(record.algorithm, record.split) for record in log.records}) == len(log.records)


@pytest.mark.parametrize("evaluations", [1, 2, 7, 25])
@pytest.mark.crossed
def test_the_smallest_budgets_give_a_model(protocol, evaluations):
    result, log = run("interpretable", Limits(None, evaluations), protocol=protocol)
    assert 1 <= log.evaluations <= evaluations and result.winner.seed is not None


def test_several_data_sets_give_one_algorithm_for_all(protocol, grammar_file):
    grammar = grammar_file(GUESSES + '"work=1"')
    result, log = run(grammar, Limits(None, 1500), skewed(0.2), skewed(0.6), metric="log_loss", protocol=protocol)
    assert result.winner.candidate.algorithm.share == pytest.approx(0.4, abs=0.02)
    assert len(result.winner.models) == 2 and log.evaluations == (1 if protocol == "racing" else 2) * len(log.records)


@every_strategy
def test_a_run_ends_when_the_grammar_has_nothing_new(protocol, strategy, grammar_file):
    _, log = run(grammar_file('start: "j48" | "cart" | "rep_tree"'), Limits(3600), protocol=protocol, strategy=strategy)
    assert len({record.algorithm for record in log.records}) == 3


@pytest.mark.parametrize("seconds", [600, None])
def test_a_candidate_that_would_take_minutes_is_stopped(protocol, seconds, grammar_file):
    grammar = grammar_file(GUESSES + '"work=1" | "work=2000000000"')
    result, log = run(grammar, Limits(seconds, 30, 0.02), skewed(0.5), protocol=protocol)
    assert result.winner.candidate.algorithm.work == 1 and log.failures[OVER_LIMIT] > 0


def test_a_run_where_every_candidate_fails_stops_early_with_the_causes(protocol, grammar_file):
    grammar = grammar_file(GUESSES + '"fails=true" | "work=5000"')
    with pytest.raises(SynthError, match="No candidate was scored") as caught:
        run(grammar, Limits(None, 10**6, 0.001), skewed(0.5), protocol=protocol)
    assert "failed: ArithmeticError: no luck" in str(caught.value) and OVER_LIMIT in str(caught.value)


def test_a_rare_faulty_sentence_is_a_failure_and_not_the_end(protocol, grammar_file):
    grammar = grammar_file(GUESSES + '("fails=false" | "work=1") ["," "work=2"]')
    _, log = run(grammar, Limits(None, 100), skewed(0.5), protocol=protocol)
    assert log.evaluations > 0 and any("'work' is given twice" in cause for cause in log.failures)


def test_a_refit_that_overruns_keeps_a_model_and_says_so(protocol):
    search, dataset = make_search("head_dt", protocol=protocol), encode(*mixed_data(0))
    chosen = search.choose([dataset], Limits(None, 20))
    with pytest.warns(SynthWarning, match="No time was left to refit"):
        result = search.finish(chosen, [dataset], Limits(1, started=-1e6))
    assert result.winner.seed is None and (result.winner.rows, result.winner.size) == (
        chosen.winner.rows,
        chosen.winner.size,
    )


def test_a_clock_ends_the_run(protocol):
    search, datasets = make_search("tree", jobs=2, protocol=protocol), [encode(*mixed_data(0))]
    search.run(datasets, Limits(None, 5))  # what is done once in a process must not use up the second
    search.log = Log()
    search.run(datasets, limits := Limits(1, candidate_seconds=1))
    assert search.log.evaluations > 0 and limits.elapsed < 60  # a bound on hanging, not on speed


@pytest.mark.filterwarnings("ignore:Refitted on all rows")
@pytest.mark.parametrize("ensemble", [None, 4])
@pytest.mark.thorough
@pytest.mark.crossed
def test_no_model_passes_the_cap_on_size(protocol, ensemble):
    grammar = DEFAULT_IF_THOROUGH if protocol == "racing" and not ensemble else FLAT
    result, log = run(grammar, Limits(None, 900), protocol=protocol, max_size=5, ensemble=ensemble)
    assert max(point.size for point in [result.winner, *result.finalists]) <= 5 and log.failures[OVER_SIZE] > 0


@pytest.mark.thorough
def test_the_front_rises_in_both_size_and_score(protocol):
    evaluations = 2000 if protocol == "racing" else sample_count(2000)
    result, _ = run(FLAT, Limits(None, evaluations), encode(*mixed_data(1, 300)), protocol=protocol)
    for values in ([point.size for point in result.finalists], [point.score for point in result.finalists]):
        assert values == sorted(set(values))
    assert len(result.finalists) >= (3 if protocol == "racing" else 1)
    assert all(point.seed is not None for point in result.finalists)
