"""A run that goes on loses no saved model for a worse one."""

import json
from pathlib import Path

import attrs
import numpy as np
import pandas as pd
import pytest

from synth.search import estimate
from synth.search.baselines import Baselines, ClassicScore
from synth.search.log import Log
from synth.search.refitting import Refitter
from synth.search.run import Search

TREES = 'start: "tree(stop=max_leaves(n=" ("2" | "4" | "8") "))"'
EVOLVE = "evolve", "--grammar", "trees.lark", "--no-estimate", "--time", "1h", "--evaluations", 60, "--json"


@pytest.fixture
def evolve(synth, monkeypatch):
    """Gives the summary of a run with a clock, on classes that each further leaf tells better."""
    monkeypatch.setattr("synth.runs.run.measure_stability", lambda *_: [])  # these two take most of the time
    monkeypatch.setattr("synth.runs.run.render_page", lambda *_: "")
    x = np.random.default_rng(0).random(320)
    pd.DataFrame({"x": x, "label": [f"c{int(8 * each)}" for each in x]}).to_csv("steps.csv", index=False)
    Path("trees.lark").write_text(TREES)
    return lambda *data: json.loads(synth(*EVOLVE, "steps.csv", *data).out)


def extend(synth, total, code=0):
    return synth("resume", "run", "--time", "1h", "--evaluations", total, "--json", code=code)


def files():
    return {path.name: path.read_text() for path in Path("run").rglob("*.json")}


def kept(points):
    return [point | {"is_earlier": True} for point in points]


def find_only(monkeypatch, pick):
    """As a search that has time for one finalist."""
    choose = Search.choose

    def hurried(*arguments):
        result = choose(*arguments)
        only = pick(result.finalists, key=lambda each: each.size)
        return attrs.evolve(result, winner=only, finalists=[only])

    monkeypatch.setattr(Search, "choose", hurried)


def refit_nothing(monkeypatch):
    refit = Refitter.refit
    monkeypatch.setattr(Refitter, "refit", lambda self, finalist, datasets, _: refit(self, finalist, datasets, 0))


def test_the_front_keeps_what_an_extension_does_not_reach(synth, evolve, monkeypatch):
    before, saved = evolve(), files()
    find_only(monkeypatch, max)
    assert json.loads(extend(synth, 120).out)["front"][:-1] == kept(before["front"][:-1]) and len(before["front"]) == 3
    assert files() == saved and synth("resume", "run").out.count("(kept from before)") == 2


@pytest.mark.parametrize("is_refitted", [True, False])
def test_the_front_of_an_interrupted_run_is_kept_too(synth, evolve, monkeypatch, is_refitted):
    with monkeypatch.context() as patch:
        patch.setattr(Log, "interrupted", property(lambda log: log.phase == "refitting"))
        if not is_refitted:
            refit_nothing(patch)
        before = evolve()
    saved = files()
    find_only(monkeypatch, max)
    after = json.loads(extend(synth, 120).out)
    assert after["front"][:-1] == kept(before["front"][:-1]) and files().keys() == saved.keys() and len(saved) == 4
    assert files() == saved or not is_refitted


@pytest.mark.parametrize("options", [[], ["--test", "wine.csv", "--cost", "cultivar_1:cultivar_2=3"]])
def test_the_classics_keep_the_scores_that_an_extension_has_no_time_for(synth, monkeypatch, options):
    Path("three.lark").write_text('start: "j48" | "cart" | "zero_r"')
    budget = "--time", "1h", "--evaluations", 60, "--json"
    (before,) = json.loads(synth("evolve", "wine.csv", "--grammar", "three.lark", *options, *budget).out)["estimates"]
    score_classics = estimate.score_classics

    def only_the_worst(*arguments):
        found = score_classics(*arguments)
        *better, worst = found.scored
        return Baselines({worst: attrs.evolve(found.scored[worst], cost=None)}, better)

    monkeypatch.setattr(estimate, "score_classics", only_the_worst)
    (after,) = json.loads(extend(synth, 200).out)["estimates"]
    assert after["classics"] == before["classics"] and len(after["classics"]) > 2 and not after["dropped_classics"]
    assert after["classic_sizes"] == before["classic_sizes"]
    assert len(after["classic_costs"]) == (len(after["classics"]) - 1 if options else 0)


def test_of_two_fits_of_a_classic_that_to_more_rows_counts():
    new = Baselines({"a": ClassicScore(0.9, 1, 1, rows=50), "b": ClassicScore(0.5, 2, 1, rows=200)}, ["c", "d"])
    old = Baselines({"c": ClassicScore(0.8, 9, 2), "a": ClassicScore(0.7, 9, 2), "b": ClassicScore(0.6, 9, 2, 100)})
    joined = new.joined(old)
    assert list(joined.scored.items()) == [("c", old.scored["c"]), ("a", old.scored["a"]), ("b", new.scored["b"])]
    assert joined.dropped == ["d"] and Baselines.from_record(joined.to_record()) == joined


def test_a_worse_winner_replaces_the_saved_one_only_after_a_long_extension(synth, evolve, monkeypatch):
    before, saved = evolve(), files()
    find_only(monkeypatch, min)
    assert "too short to match" in extend(synth, 2 * before["evaluations"], code=2).err and files() == saved
    after = json.loads(extend(synth, 200).out)
    assert after["size"] < before["size"] and after["front"][-1:] == kept(before["front"][-1:])


@pytest.mark.parametrize("more", [[], ["wine.csv"]])
def test_a_winner_of_fewer_rows_does_not_replace_the_saved_one(synth, evolve, monkeypatch, more):
    before, saved = evolve(*more), files()
    refit_nothing(monkeypatch)
    assert "too short to match" in extend(synth, 2 * before["evaluations"], code=2).err and files() == saved
    assert json.loads(synth("resume", "run", "--json").out) == before
