"""Each family has a classic beside the winner."""

import time
from types import SimpleNamespace

import numpy as np

from synth.data.dataset import encode
from synth.runs.report.summary import dropped_note
from synth.search import baselines
from synth.search.limits import Limits
from tests.search.runs import FLAT, make_search


def test_the_time_for_only_a_few_classics_goes_to_the_first_of_each_family(monkeypatch):
    X = np.random.default_rng(0).normal(size=(100, 2))
    dataset, clock = encode(X, X[:, 0] > 0), [time.monotonic()]
    monkeypatch.setattr(baselines, "time", SimpleNamespace(monotonic=lambda: clock[0]))

    def score(models, budget):
        clock[0] += 1000
        return 1

    found = baselines.score_classics(make_search(FLAT), dataset, [dataset.sample], score, Limits(60), clock[0] + 3500)
    assert set(found.scored) == {"logistic", "naive_bayes", "j48", "jrip"}
    assert {each.rows for each in found.scored.values()} == {None}
    assert dropped_note(found).startswith(f"{len(found.dropped)} of the {len(found.dropped) + 4} classics had no time")
