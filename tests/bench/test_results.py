import json
from pathlib import Path

import attrs
import pytest

from synth.bench import results, text
from synth.bench.comparison import Baseline
from synth.errors import SynthError

FIXTURE = Path(__file__).parents[1] / "fixtures" / "bench" / "version1.json"
OLD = results.load(FIXTURE)


def run_of(*seconds, **changes):
    return attrs.evolve(OLD, timings=(attrs.evolve(OLD.timings[0], seconds=seconds, **changes),), omissions=())


def test_the_first_version_is_read_and_written_alike(tmp_path):
    results.save(OLD, tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == json.loads(FIXTURE.read_text())


def test_the_figures_of_a_timing():
    (timing,) = run_of(4e-3, 1e-3, 3e-3, 2e-3, 9e-3, entries=1000).timings
    assert (timing.median, *timing.quartiles, timing.nanoseconds) == pytest.approx((3e-3, 2e-3, 4e-3, 3000))
    assert text.report(run_of(*timing.seconds, entries=1000)).split()[-5:-1] == ["3.00", "ms", "67%", "3,000"]


@pytest.mark.parametrize(("value", "shown"), [(0.0123456, "0.0123"), (9.996, "10.0"), (123456.7, "123,457")])
def test_a_figure_has_no_exponent(value, shown):
    assert text.figure(value) == shown


@pytest.mark.parametrize(
    ("then", "now", "verdict"),
    [
        ((1, 1, 1), (1.3, 1.3, 1.3), "1 slower, 0 faster"),
        ((1.3, 1.3, 1.3), (1, 1, 1), "0 slower, 1 faster"),
        ((1, 1, 1), (1.1, 1.1, 1.1), "0 slower, 0 faster"),
        ((0.9, 1, 1.8), (1.1, 1.5, 1.6), "0 slower, 0 faster"),
        ((1, 1, 1, 1, 9), (2, 2, 2, 2, 0.5), "1 slower, 0 faster"),
        ((1,), (5, 5, 5), "Too few samples to judge: 1"),
    ],
)
def test_only_a_change_beyond_noise_counts(then, now, verdict):
    assert verdict in text.compared(Baseline(run_of(*then), 15), run_of(*now))


def test_only_like_is_matched_with_like():
    data = OLD.timings[0].data
    for change in ({"case": "other"}, {"threads": 2}, {"axis": "rows"}, {"data": attrs.evolve(data, digest="0")}):
        assert not Baseline(run_of(1), 15).pairs(run_of(1, **change))
    assert not Baseline(run_of(1, entry="evaluation", entries=5), 15).pairs(run_of(1, entry="evaluation", entries=6))
    assert Baseline(run_of(1), 15).pairs(run_of(1, data=attrs.evolve(data, name="renamed.csv")))


def test_a_case_that_no_longer_finishes_is_shown():
    timing = OLD.timings[0]
    new = attrs.evolve(OLD, timings=(), omissions=(results.Omission(timing.case, timing.data, None, "slow"),))
    assert timing.case in text.compared(Baseline(OLD, 15), new).partition("Timed then, but not now:")[2]


def test_only_the_number_of_threads_that_failed_is_lost():
    one, two = (attrs.evolve(OLD.timings[0], axis="threads", threads=threads) for threads in (1, 2))
    new = attrs.evolve(OLD, timings=(two,), omissions=(results.Omission(one.case, one.data, "threads", "slow"),))
    assert Baseline(attrs.evolve(OLD, timings=(one, two)), 15).lost(new) == [one]


def test_a_machine_without_vectors_says_so():
    assert ", no vector instructions, " in str(attrs.evolve(OLD.machine, instructions="none"))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda record: record.update(format="synth-model"), "not a result of synth bench"),
        (lambda record: record.update(version=2), "Upgrade synth"),
        (lambda record: record.pop("version"), "no format version"),
        (lambda record: record.pop("machine"), "lacks the key 'machine'"),
        (lambda record: record.update(timings=3), "is damaged"),
        (lambda record: record["timings"][0].update(seconds=[]), "times that are positive"),
        (lambda record: record["timings"][0].update(seconds=[0]), "times that are positive"),
        (lambda record: record["timings"][0].update(seconds=[float("nan")]), "a finite number"),
        (lambda record: record["timings"][0].update(data=None), "is damaged"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, damage, message):
    record = json.loads(FIXTURE.read_text())
    damage(record)
    (tmp_path / "old.json").write_text(json.dumps(record))
    with pytest.raises(SynthError, match=message):
        results.load(tmp_path / "old.json")
