"""On a clock that only the work moves."""

from types import SimpleNamespace

import pytest

from synth.bench.timing import Effort, in_turns

EFFORT = Effort(rounds=5, sample_seconds=1, enough_seconds=20)


def timed(*costs):
    """Each cost is a function of how often it has been called."""
    state = SimpleNamespace(now=0, calls=[])

    def work(at):
        state.now += costs[at](state.calls.count(at))
        state.calls.append(at)

    return in_turns([lambda at=at: work(at) for at in range(len(costs))], EFFORT, lambda: state.now), state.calls


def test_quick_work_is_repeated_and_its_cold_run_is_left_out():
    (samples,), calls = timed(lambda earlier: 0.01 if earlier else 0.2)
    assert samples == pytest.approx([0.01] * 5)
    assert len(calls) > 5 * 100


def test_slow_work_gets_fewer_samples_and_the_slowest_is_run_once():
    samples, calls = timed(lambda _: 8, lambda _: 30)
    assert samples == [[8, 8, 8], [30]]
    assert calls.count(1) == 1


def test_work_takes_turns():
    assert timed(lambda _: 1, lambda _: 1)[1] == [0, 0, 1, 1, *[0, 1] * 4]
