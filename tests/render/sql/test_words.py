import attrs
import pytest

from synth import Learner
from synth.data.notes import attach_spelling
from synth.data.schema import Spelling
from synth.errors import SynthError
from tests.render.sql.engines import sql_of
from tests.texts import (
    AWKWARD,
    CLUES,
    DECOMPOSED,
    DECOMPOSED_SIGNS,
    PUNCTUATED,
    REPEATED,
    messages,
    punctuated,
    repetitions,
    rows_with,
)

X, Y = messages()
attach_spelling(X, attrs.evolve(Spelling(), missing=("unknown",)))


@pytest.fixture(scope="module")
def learner():
    fitted = Learner("stepwise").fit(X, Y)
    assert set(fitted._schema.inputs[1].words) >= {clue.lower() for clue in CLUES}
    return fitted


def test_words_match_as_in_the_model(engine, learner):
    engine.assert_predicts(learner, rows_with([*AWKWARD, *CLUES]), [engine.name])


def test_words_are_counted_as_in_the_model(engine):
    engine.assert_predicts(Learner("multinomial_nb").fit(X, Y), rows_with(REPEATED), [engine.name])


def test_signs_and_numbers_are_counted_as_in_the_model(engine):
    engine.assert_predicts(Learner("multinomial_nb").fit(*punctuated()), rows_with(PUNCTUATED), [engine.name])


@pytest.mark.parametrize("sentence", ["j48", "gam", "naive(likelihood=multinomial(transform=tf_idf))"])
def test_a_model_may_depend_on_repeats(engine, sentence):
    engine.assert_predicts(Learner(sentence).fit(*repetitions()), rows_with(["claim", *REPEATED[:5]]), [engine.name])


@pytest.mark.parametrize("sentence", ["j48", "jrip", "naive(likelihood=bernoulli)", "tan"])
def test_every_form_reads_words(engine, sentence):
    engine.assert_predicts(Learner(sentence).fit(X, Y), X[:20], [engine.name])


@pytest.mark.parametrize("text", DECOMPOSED + DECOMPOSED_SIGNS)
def test_a_combining_accent_is_composed_or_else_an_error(engine, learner, text):
    if text in DECOMPOSED_SIGNS:
        learner = Learner("stepwise").fit(*punctuated())
    if engine.name in ("postgres", "duckdb"):
        engine.assert_predicts(learner, rows_with([text]), [engine.name], proba=False)
    else:
        engine.load(rows_with([text]))
        engine.assert_error(learner, "message has a combining accent", [engine.name])


def test_the_default_dialect_is_refused_with_the_cause(learner):
    with pytest.raises(SynthError, match=r"reads the words of 'message'.*--dialect"):
        sql_of(learner)
