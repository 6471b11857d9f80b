"""A race warns if its leaders drop out of the last ranking."""

import pytest

from synth.errors import SynthWarning
from synth.search import workers
from synth.search.limits import Limits
from synth.search.scoring import OVER_LIMIT
from tests.search.runs import run, skewed

SHARES = " | ".join(f'"guess(share={share})"' for share in (0.22, 0.23, 0.24, 0.26, 0.27, 0.28))


@pytest.mark.parametrize("n_sets", [1, 2])
def test_a_classic_that_wins_because_the_leaders_pass_their_limit_comes_with_a_warning(
    grammar_file, monkeypatch, n_sets
):
    evaluate = workers.evaluate

    def stricter_in_the_final(outcome, fold, settings, *rest):
        is_cut = "final" in fold.name and "guess" in outcome.candidate.sentence
        return evaluate(outcome, fold, settings._replace(seconds=1e-9) if is_cut else settings, *rest)

    monkeypatch.setattr(workers, "evaluate", stricter_in_the_final)
    monkeypatch.setattr("synth.search.racing.over_sets.seeding._REFERENCES", 1)
    grammar = grammar_file(f'start: "balanced_logistic" | {SHARES}')
    with pytest.warns(SynthWarning) as caught:
        result, _ = run(grammar, Limits(None, 400), *[skewed(0.25, 2000)] * n_sets, metric="log_loss")
    assert "logistic" in result.winner.candidate.sentence
    assert f"could not be ranked on new folds ({OVER_LIMIT})" in result.caution == str(caught.pop(SynthWarning).message)
