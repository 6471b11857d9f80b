"""The month, weekday and hour of dates: as values, in the search, and in every output."""

from contextlib import closing
from functools import cache

import numpy as np
import pandas as pd
import pytest

from synth import Learner, SynthClassifier, load_model, save_model
from synth.data.dataset import encode
from synth.models import DatePart, WidenedModel
from synth.models.date_parts import CATEGORIES, DAY, END_MOMENT, FIRST_MOMENT, HOUR
from synth.render.dot import draw
from synth.render.python.conversion import _formula
from synth.render.sql.dialects import DIALECTS
from synth.render.sql.formulas import widened_scope
from synth.render.sql.query import Query
from synth.render.sql.scope import Scope
from synth.render.sql.syntax import finished
from tests.render.explained import explanations
from tests.render.sql import engines
from tests.render.test_python import assert_same_model
from tests.render.test_text import assert_text_predicts

FORMS = ["j48", "cart", "jrip", "logistic", "sparse_logistic", "gam", "naive_bayes", "k2", "with_columns(then=cart)"]
SENTENCES = [
    *(f"with_columns(new=date_parts, then={form})" for form in FORMS),
    "bagging(base=with_columns(new=date_parts, then=cart), n=2)",
    "distil(rows=300, student=with_columns(new=date_parts, then=best_first(size=6)))",
    "stacking(members=[with_columns(new=date_parts, then=jrip)], meta=with_columns(new=date_parts, then=logistic))",
]


@pytest.fixture(scope="module", params=engines.NAMES)
def engine(request):
    with closing(engines.Engine(request.param)) as opened:
        yield opened


def tickets(n_rows=500, days=1100):
    """A ticket is slow if it was opened at a weekend."""
    random = np.random.default_rng(0)
    opened = pd.Timestamp("2021-01-01") + pd.to_timedelta(random.integers(days * 24 * 60, size=n_rows), unit="min")
    X = pd.DataFrame({"opened": opened, "length": random.normal(size=n_rows).round(2)})
    return X, np.where(opened.day_of_week >= 5, "slow", "quick")


@cache
def fitted(sentence):
    X, y = tickets()
    y[(X["opened"].dt.month == 12) | (X["opened"].dt.hour < 4)] = "late"
    X.loc[::23, "opened"] = pd.NaT
    return Learner(sentence).fit(X[:450], y[:450]), X[440:465]


def edges():
    """Moments on and just before the starts of months, days and hours, before 1970 too, and those with no parts."""
    years = (1, 1600, 1900, 1969, 2000, 2024, 2100, 9999)
    months = np.array([f"{year:04}-{month:02}" for year in years for month in range(1, 13)], "M8[ms]").astype(float)
    starts = np.concatenate([months, DAY * np.arange(-4, 4), HOUR * np.arange(-3, 25)])
    return np.concatenate([starts, starts - 1, starts - 0.25, [END_MOMENT, END_MOMENT - 1, 1e300, np.nan]])


def by_pandas(part, moments):
    known = (moments >= FIRST_MOMENT) & (moments < END_MOMENT)
    dates = pd.DatetimeIndex(np.floor(np.where(known, moments, 0)).astype("i8").astype("M8[ms]"))
    values = {"month": dates.month_name().str[:3], "weekday": dates.day_name().str[:3], "hour": dates.hour}[part]
    return [value if is_known else None for value, is_known in zip(values.tolist(), known, strict=True)]


def schema():
    return encode(*tickets(20)).schema


@pytest.mark.parametrize("part", CATEGORIES)
def test_the_model_and_plain_python_agree_with_pandas(part):
    column, moments = DatePart(part, (0,)), edges()
    names = column.categories or range(24)
    assert [None if np.isnan(at) else names[int(at)] for at in column.values([moments])] == by_pandas(part, moments)
    plain = _formula(column, schema())
    assert [plain({"opened": None if np.isnan(each) else each}) for each in moments] == by_pandas(part, moments)


@pytest.mark.parametrize("part", CATEGORIES)
def test_sql_agrees_with_pandas(engine, part):
    engine.load(pd.DataFrame({"opened": edges()}))
    for dialect in engine.dialects:
        scope = Scope.of_table(Query(DIALECTS[dialect], {"opened"}), schema())
        value = widened_scope(WidenedModel((DatePart(part, (0,)),), None), scope).value(2)
        assert engine.labels(finished(scope.query.write(value))) == by_pandas(part, edges())


@pytest.mark.parametrize("sentence", SENTENCES)
@pytest.mark.crossed
def test_each_form_predicts_the_same_in_sql(engine, sentence):
    learner, X = fitted(sentence)
    engine.assert_predicts(learner, X.assign(opened=X["opened"].dt.strftime("%Y-%m-%d %H:%M")), [engine.name])


@pytest.mark.parametrize("sentence", SENTENCES)
def test_each_form_predicts_the_same_from_its_text_and_in_python(sentence):
    learner, X = fitted(sentence)
    assert_text_predicts(learner, X)
    assert_same_model(learner, X)
    assert "weekday(opened)" in learner._picture() and "weekday(opened)" in draw(learner._model, learner._schema)
    assert "(opened)" in "".join(explanations(learner, X)) or sentence.startswith("stacking")


@pytest.mark.parametrize("form", [*FORMS, "lmt", "additive(size=2)", "logistic_regression(select=best(k=1))"])
def test_a_model_is_saved_with_the_parts_that_it_leaves_unused(form, tmp_path):
    X, y = tickets(150)
    learner = Learner(f"with_columns(new=date_parts, then={form})").fit(X, y)
    save_model(learner, tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    np.testing.assert_allclose(loaded.predict_proba(X), learner.predict_proba(X), atol=1e-12)
    assert "unused" not in loaded.describe()


def test_a_part_prints_by_its_names_and_counts_in_the_size():
    learner = Learner("with_columns(new=date_parts, then=cart)").fit(*tickets())
    assert "weekday(opened) in {Sat, Sun}: slow" in learner.describe()
    assert learner.size_ == 3 and learner.feature_importances_.tolist() == [1, 0]


def test_a_part_is_offered_once_and_only_if_its_cycle_repeats_and_it_varies():
    X, y = tickets(days=200)
    twice = "with_columns(new=date_parts, then=with_columns(new=date_parts, then=logistic))"
    text = Learner(twice).fit(X.assign(opened=X["opened"].dt.floor("D")), y).describe()
    assert text.count("weekday(opened) = Sat") == 1 and "month(" not in text and "hour(" not in text


@pytest.mark.parametrize("order", [None, "opened"])
def test_the_default_search_finds_the_weekend(order):
    X, y = tickets(300)
    search = SynthClassifier(time_limit=None, max_evaluations=60, random_state=0).fit(X[:250], y[:250], order=order)
    assert "weekday(opened)" in search.model_.describe() and search.score(X[250:], y[250:]) == 1


def test_only_a_search_with_dates_proposes_date_parts(grammar_file):
    X, y = tickets(60)
    grammar = grammar_file('start: "j48" | "with_columns(new=date_parts, then=j48)"')
    search = SynthClassifier(grammar, time_limit=None, max_evaluations=60, random_state=0)
    for features, expected in ((X, True), (X.assign(opened=y), False)):
        assert search.fit(features, y).history_["algorithm"].str.contains("date_parts").any() == expected


def test_a_monotone_date_offers_no_parts():
    learner = Learner("with_columns(new=date_parts, then=best_first)", monotone={"opened": 1}).fit(*tickets(100))
    assert "(opened)" not in learner.describe()


@pytest.mark.parametrize("order", [None, "opened"])
def test_a_teacher_and_its_student_can_both_use_the_parts_of_dates(order):
    random = np.random.default_rng(0)
    opened = pd.date_range("2020-01-01", periods=400)
    X, y = pd.DataFrame({"opened": opened, "noise": random.normal(size=400)}), opened.day_of_week >= 4
    tree = "with_columns(new=date_parts, then=best_first(size=6))"
    model = Learner(f"distil(teacher={tree}, student={tree}, rows=1000)").fit(X[:300], y[:300], order=order)
    assert model.score(X[300:], y[300:]) == 1
