"""A derived column does no arithmetic on a date, but for the span between two."""

import numpy as np
import pandas as pd
import pytest

from synth.contract import Context
from synth.data.dataset import encode
from synth.language.compiling import compile_sentence
from synth.search.limits import Limits
from synth.steps.columns.slot import NewColumns
from synth.steps.columns.step import WithColumns
from tests.search.runs import run

pytestmark = pytest.mark.filterwarnings("ignore::synth.errors.SynthWarning")


def tickets():
    """Two dates, a period and two numbers. All but the period bear on the class."""
    random = np.random.default_rng(0)
    start, span, a, b = random.random((4, 200))
    opened = pd.Timestamp("1971-01-01") + pd.to_timedelta((start * 3000).round(), "D")
    closed = opened + pd.to_timedelta((span * 300).round(), "D")
    X = pd.DataFrame({"opened": opened, "closed": closed, "month": opened.to_period("M"), "a": a, "b": b})
    return X, span + (start + a - b) / 4 > 0.6


@pytest.mark.parametrize("source", ["ratios", "products", "linear_scores", "formula", "differences"])
def test_only_a_difference_reads_a_date_and_then_it_reads_two(source):
    dataset = encode(*tickets())
    chosen = compile_sentence(source, NewColumns).choose(dataset.sample, Context().with_data(dataset.schema, None))
    counts = {sum(column < 3 for column in each.columns) for each in chosen}
    assert counts - {0} == ({2} if source == "differences" else set())


def test_the_candidates_of_a_search_know_the_dates_even_once_their_parts_are_taken(grammar_file, monkeypatch):
    seen, fit = set(), WithColumns.fit
    monkeypatch.setattr(WithColumns, "fit", lambda *given: seen.add(given[2].dates.instants) or fit(*given))
    grammar = grammar_file('start: "with_columns(new=date_parts, then=with_columns(then=decision_stump))"')
    run(grammar, Limits(None, 4), encode(*tickets()))
    assert seen == {(0, 1, 2)}
