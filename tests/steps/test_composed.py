"""The grammar `composed`: any nesting of steps gives a model with every output, and learns from training rows alone."""

import re
from contextlib import closing

import numpy as np
import pytest

from synth import Learner, load_model, save_model
from synth.contract import Algorithm
from synth.data.dataset import encode
from synth.language.compiling import compile_sentence, spell
from synth.language.loading import load_grammar
from synth.language.subgrammars import families_of
from synth.search.classics import classics_of
from synth.search.estimate import search_and_estimate
from synth.search.limits import Limits
from synth.search.run import Search
from tests.families.test_contract import assert_distributions
from tests.generated import fit, mixed_data, probabilities, sampled_sentences
from tests.render.sql.engines import Engine
from tests.render.test_python import assert_same_model
from tests.render.test_text import assert_text_predicts
from tests.thorough import THOROUGH, sample_count

pytestmark = pytest.mark.filterwarnings("ignore::synth.errors.SynthWarning")

STEPS = ("distil", "with_columns", "refine", "lookahead", "calibrate", "decide", "rules_of")
BATCHES, PER_BATCH = (40 if THOROUGH else 1), sample_count(50)
every_batch = pytest.mark.parametrize("batch", range(BATCHES), ids=lambda at: f"later_batch_{at}" if at else "first")


def sentences(count, seed):
    """With fewer new rows for a student, which only makes it quicker."""
    return [re.sub(r"\brows=\d{4,}", "rows=150", each) for each in sampled_sentences("composed", count, seed)]


def test_every_step_occurs_and_steps_nest_in_every_family():
    grammar = load_grammar("composed")
    assert grammar.is_recursive and len(families_of(grammar)) == 4
    assert {"taught_tree", "gam", "scorecard", "j48", "jrip", "tan"} <= set(classics_of(grammar))
    sampled = sampled_sentences("composed", 2000)
    assert all(any(f"{step}(" in each for each in sampled) for step in STEPS)
    for core in ("additive", "best_first", "rules", "naive"):
        assert any(re.search(rf"then=distil\(.*student={core}\(", each) for each in sampled), core


@every_batch
@pytest.mark.thorough
def test_sampled_algorithms_fit_predict_save_print_and_export(batch, tmp_path):
    """`make thorough` tries 2,000."""
    with closing(Engine("sqlite")) as sqlite:
        for number, sentence in enumerate(sentences(PER_BATCH, batch)):
            X, y = mixed_data(batch + number, 70, n_classes=2 + number % 3, missing=0.05 * (1 + number % 5))
            learner, rows = Learner(sentence).fit(X[:60], y[:60]), X[55:]
            shares = learner.predict_proba(rows)
            assert_distributions(shares, len(rows), y[:60].nunique(), sentence)
            save_model(learner, tmp_path / "model.json")
            opened = load_model(tmp_path / "model.json")
            np.testing.assert_array_equal(opened.predict_proba(rows), shares, sentence)
            assert_text_predicts(opened, rows)
            assert_same_model(opened, rows)
            sqlite.assert_predicts(opened, rows, dialects=["sqlite"])


@every_batch
@pytest.mark.thorough
def test_no_step_sees_a_test_row_and_normalising_keeps_the_model(batch):
    X, y = mixed_data(batch, 90, missing=0.1)
    other, other_y, train = X.copy(), y.copy(), np.arange(60)
    other_y[60:] = y[60:].to_numpy()[::-1]
    other.loc[60:, ["real", "noise"]] = 3 * other.loc[60:, ["real", "noise"]] + 0.123
    whole, changed = encode(X, y).sample, encode(other, other_y).sample
    nested = [each for each in sentences(PER_BATCH, batch) if each.startswith(STEPS)]
    assert nested
    for sentence in nested:
        expected = probabilities(fit(sentence, whole.subset(train)), whole)
        normal = spell(compile_sentence(sentence, Algorithm).normalised())
        found = probabilities(fit(normal, changed.subset(train)), whole)
        np.testing.assert_allclose(found, expected, atol=1e-9, err_msg=sentence)


@pytest.mark.thorough
def test_with_shuffled_labels_the_estimate_stays_at_chance(tmp_path, quick_classics):
    grammar = tmp_path / "eager.lark"
    student = "with_columns(new=[linear_scores(n=4, k=5), ratios(n=4)], then=best_first(size="
    grammar.write_text(f'start: "distil(rows=400, student={student}" ("16" | "64") ")))"')
    scores = []
    for seed in range(4):
        X, y = mixed_data(seed, 800, n_classes=2, missing=0.02)
        search = Search(grammar=str(grammar), strategy="auto", protocol="racing", metric="accuracy", seed=seed, jobs=1)
        dataset = encode(X, np.random.default_rng(seed).permutation(len(y)) % 2)
        scores += [estimate.score for estimate in search_and_estimate(search, [dataset], Limits(None, 4))[1]]
    assert np.mean(scores) == pytest.approx(0.5, abs=0.04)  # two standard errors, on 800 rows in all
