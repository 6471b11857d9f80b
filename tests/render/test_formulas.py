"""Derived columns in every output."""

from contextlib import closing
from itertools import product

import numpy as np
import pandas as pd
import pytest

from synth import Learner
from synth.data.dataset import encode
from synth.language.expressions import spell_expression
from synth.language.formula_reading import formula
from synth.models import ColumnFormula, WidenedModel
from synth.render.dot import draw
from synth.render.python.conversion import _expression
from synth.render.python.predictors import compute
from synth.render.sql.dialects import DIALECTS
from synth.render.sql.formulas import widened_scope
from synth.render.sql.query import Query
from synth.render.sql.scope import Scope
from synth.render.sql.syntax import finished
from synth.steps.columns.formulas import RankedFormula
from tests.render import cases
from tests.render.explained import explanations
from tests.render.sql import engines
from tests.render.test_python import assert_same_model
from tests.render.test_text import assert_text_predicts
from tests.steps.columns.cases import EVERY_SOURCE, SENTENCES, fitted, loans

EXPRESSIONS = [
    *(f"x1 {sign} x2" for sign in "+-*/^"),
    *(f"{name}(x1) * x2" for name in ("abs", "exp", "log", "log2", "sqrt", "-")),
    "min(x1, x2) - max(x2, -1)",
    "x1 - (x2 - 0.1 * 3) - -2",
    "(x1 + x2)^2 / (x1 - x2)",
    "x1^0.5 + (-2)^x2 + 0^x1 + x2^0 + x2^-1",
    "x1 / 0 + x2",
    "log(-1) + x1 * x2",
]
AWKWARD = [0, 1, -1, 2, 3, -7, 0.5, 800, -800, 1e-99, 1e-200, 1e100, -1e300, np.nan]
GRID = pd.DataFrame(list(product(AWKWARD, repeat=2)), columns=["a", "b"])


@pytest.fixture(scope="module", params=engines.NAMES)
def engine(request):
    with closing(engines.Engine(request.param)) as opened:
        yield opened


def column_of(text):
    return ColumnFormula(formula(RankedFormula, text).expression, (0, 1))


def values_of(text, X):
    return column_of(text).values(list(X.to_numpy(float).T))


def schema_of(X):
    return encode(X, np.arange(len(X)) % 2, keep="*").schema


def test_what_is_missing_infinite_or_undefined_gives_a_missing_value():
    X = pd.DataFrame([(1, 0), (0, 0), (1, np.inf), (np.nan, 1), (1e90, 1e-90), (1e-90, 1e90), (1, 4)])
    np.testing.assert_array_equal(values_of("x1 / x2", X), [*[np.nan] * 5, 0, 0.25])
    assert np.isnan(values_of("x1^x2 + min(x1, x2)", pd.DataFrame([(np.nan, 0), (1, np.nan), (-8, 0.5)]))).all()


@pytest.mark.parametrize("text", EXPRESSIONS)
def test_plain_python_computes_the_same_bits(text):
    X, column = pd.concat([GRID, pd.DataFrame({"a": [np.inf, 1], "b": [1, -np.inf]})]), column_of(text)
    plain = _expression(column.expression, column, schema_of(GRID))
    found = [compute(plain, row) for row in X.astype(object).where(X.notna(), None).to_dict("records")]
    np.testing.assert_array_equal(np.array(found, dtype=float), values_of(text, X))
    assert column_of(spell_expression(column.expression)) == column


def test_sql_computes_the_same_values_and_raises_no_error(engine):
    schema, whole = schema_of(GRID), pd.DataFrame({"a": [1, 7, 0], "b": [2, 0, 3]})
    for X in (GRID, whole):
        engine.load(X)
        for text, dialect in product(EXPRESSIONS if X is GRID else ["x1 / x2"], engine.dialects):
            scope = Scope.of_table(Query(DIALECTS[dialect], {"a", "b"}), schema)
            value = widened_scope(WidenedModel((column_of(text),), None), scope).value(2)
            found = engine.select(finished(scope.query.write(value))).to_numpy(float)[:, 0]
            np.testing.assert_allclose(found, values_of(text, X), rtol=1e-14, err_msg=f"{dialect}: {text}")


@pytest.mark.parametrize("sentence", SENTENCES)
@pytest.mark.crossed
def test_each_form_predicts_the_same_in_sql(engine, sentence):
    engine.assert_predicts(*fitted(sentence), dialects=[engine.name])


@pytest.mark.parametrize("sentence", SENTENCES)
def test_each_form_predicts_the_same_from_its_text_and_in_python(sentence):
    assert_text_predicts(*fitted(sentence))
    assert_same_model(*fitted(sentence))


@pytest.mark.parametrize("sentence", SENTENCES)
def test_each_form_is_drawn_and_explained(sentence):
    learner, X = fitted(sentence)
    for output in (learner._picture(), draw(learner._model, learner._schema), "\n".join(explanations(learner, X))):
        assert " / " in output or " - " in output


def test_an_explanation_cites_the_formula():
    X, y = loans()
    learner = Learner("with_columns(then=decision_stump(missing_predict=heaviest))").fit(X, y)
    low, undefined = explanations(learner, X[:2].assign(debt=1, income=[10, 0]))
    assert low.startswith("IF debt / income <= 0.35 THEN good") and "debt / income is missing" in undefined


@pytest.mark.parametrize("form", ["j48", "logistic"])
def test_dates_and_levels_print_as_the_numbers_that_they_are(form, monkeypatch):
    # A user's own formulas may read dates.
    monkeypatch.setattr("synth.data.schema.DateColumns.instants", ())
    X, y = cases.times_and_levels()
    learner = Learner(f"with_columns(new={EVERY_SOURCE}, then={form})").fit(X, y)
    assert "milliseconds(" in learner.describe()
    assert_text_predicts(learner, X[:40])


def test_the_span_between_two_dates_is_a_duration():
    random = np.random.default_rng(0)
    opened = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(300, size=200), unit="D")
    days = random.choice([1, 2, 4, 5], 200)
    X = pd.DataFrame({"closed": opened + pd.to_timedelta(days, unit="D"), "opened": opened})
    learner = Learner("with_columns(new=differences, then=cart)").fit(X, np.where(days > 3, "slow", "quick"))
    assert "closed - opened <= 3 days: quick" in learner.describe()
    assert_text_predicts(learner, X[:20])


def test_a_name_that_looks_like_arithmetic_is_quoted():
    X, y = loans()
    learner = Learner("with_columns(then=cart)").fit(X.rename(columns={"debt": "card-debt", "income": "2024"}), y)
    assert '"card-debt" / "2024" <= 0.35' in learner.describe()


def test_the_count_of_a_word_is_not_quoted():
    counts = np.random.default_rng(0).integers(8, size=(200, 2))
    X = pd.DataFrame({"note": [f"n{row} " + "bad " * bad + "good " * good for row, (bad, good) in enumerate(counts)]})
    learner = Learner("with_columns(new=differences, then=cart)", text=["note"]).fit(X, counts[:, 0] > counts[:, 1])
    assert 'count("bad" in note) - count("good" in note) <= 0.5' in learner.describe()
    assert_same_model(learner, X[:20])


def test_a_formula_is_told_from_a_column_of_the_same_name():
    X, y = loans()
    X = X.rename(columns={"noise0": "debt / income"})
    learner = Learner("with_columns(then=cart)").fit(X, y)
    assert "(debt / income) <= 0.35" in learner.describe()
    assert_same_model(learner, X[:30])


def test_awkward_names_stay_text(engine):
    X, y = cases.awkward_data(0)
    learner = Learner(f"with_columns(new={EVERY_SOURCE}, then=logistic)").fit(X, y)
    assert "<script>" not in learner._picture()
    assert_same_model(learner, X[:20])
    engine.assert_predicts(learner, X[:20], proba=False)
