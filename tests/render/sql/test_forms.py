"""Every form of model gives its own labels and probabilities in every database."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from synth import Learner, SynthError
from synth.models import AdditiveModel, Condition, DerivedColumn, Hinge, Linear, Step, Term, TermList
from synth.render.sql import syntax
from tests.render import cases
from tests.render.sql.engines import Engine, sql_of
from tests.render.test_decisions import with_own_costs
from tests.thorough import sample_count

pytestmark = pytest.mark.filterwarnings("ignore::synth.errors.SynthWarning")

ONE_OF_EACH_FORM = [
    "j48",
    "cart",
    "tree(stop=max_leaves(n=3), leaves=fitted(model=naive_bayes))",
    "jrip",
    "part",
    cases.VOTING_RULES,
    "zero_r",
    "naive_bayes",
    "multinomial_nb",
    "network(search=aode(n=3), missing=skip)",
    "logistic",
    "text_logistic",
    *cases.ENSEMBLES,
]


@pytest.fixture(scope="module")
def sqlite():
    with closing(Engine("sqlite")) as engine:
        yield engine


@pytest.mark.parametrize("sentence", ONE_OF_EACH_FORM)
@pytest.mark.crossed
def test_each_form_in_its_dialect(engine, sentence):
    engine.assert_predicts(*cases.fitted(sentence, kind=2), dialects=[engine.name])


@pytest.mark.parametrize(("sentence", "kind"), [("j48", 3), ("jrip", 2), ("logistic", 3), ("tan", 2)])
@pytest.mark.crossed
def test_a_calibration_and_a_cut_off_or_costs(engine, sentence, kind):
    engine.assert_predicts(*cases.decided(sentence, kind), dialects=[engine.name])
    engine.assert_predicts(*with_own_costs(sentence, kind), dialects=[engine.name])


@pytest.mark.parametrize("sentence", ["j48", "part", "naive_bayes", "tan", "boosting(base=j48, n=3)"])
def test_the_default_text_and_awkward_names(engine, sentence):
    engine.assert_predicts(*cases.fitted(sentence, kind=0), proba=False)


@pytest.mark.parametrize("sentence", ["j48", "jrip", "k2"])
def test_neighbouring_doubles_stay_apart(engine, sentence):
    engine.assert_predicts(*cases.fitted(sentence, kind=1), proba=False)


@pytest.mark.parametrize(
    ("grammar", "count"), [("tree", 20), ("rules", 12), ("bayes", 20), ("linear", 6), ("additive", 12)]
)
@pytest.mark.thorough
def test_sampled_algorithms(sqlite, grammar, count):
    for learner, X in cases.sampled(grammar, sample_count(count)):
        sqlite.assert_predicts(learner, X, dialects=[None])


@pytest.mark.parametrize("sentence", ["j48", "logistic"])
def test_times_and_levels(engine, sentence):
    X, y = cases.times_and_levels()
    learner = Learner(sentence).fit(X, y)
    engine.load(X.astype(object).map(str, na_action="ignore"))
    engine.assert_labels(learner, learner.predict(X), [engine.name])


def test_a_small_tree_reads_as_one_case():
    X = pd.DataFrame({"sky": ["sun"] * 4 + ["rain"] * 3, "wind": [0.2, 0.2, 0.4, 0.4, 0, 0, 0]})
    learner = Learner("tree(missing_predict=heaviest)").fit(X, ["yes", "yes", "no", "no", "stay", "stay", "stay"])
    assert [line.strip() for line in sql_of(learner).splitlines()[-7:-2]] == [
        "SELECT CASE",
        "WHEN x_sky = 'rain' THEN 'stay'",
        "WHEN (x_wind <= 0.3 OR x_wind IS NULL) THEN 'yes'",
        "ELSE 'no'",
        "END",
    ]


@pytest.mark.parametrize("sentence", ["j48", "part", cases.VOTING_RULES, "vote(members=[j48, jrip])"])
def test_ties_fall_as_they_do_in_the_model(engine, sentence):
    """A row without values is shared in proportion to the classes, which are equal here."""
    X = pd.DataFrame({"a": [0.0] * 7 + [1.0] * 14, "b": [0.0] * 14 + [1.0] * 7})
    learner = Learner(sentence, random_state=0).fit(X, sorted("xyz" * 7))
    rows = pd.DataFrame([(a, b) for a in (0, 1, np.nan) for b in (0, 1, np.nan)], columns=["a", "b"])
    engine.load(rows)
    engine.assert_labels(learner, learner.predict(rows))


def test_a_deep_tree(engine):
    """SQLite's parser allows the least depth: 100 for brackets and 1,000 for operators."""
    depth = 1200 if engine.name == "sqlite" else 100
    learner, X = cases.chain(depth)
    engine.assert_predicts(learner, X.reindex([*range(0, depth, 7), -1]), dialects=[engine.name], proba=False)


def noisy(n_rows, n_classes):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.integers(4, size=(n_rows, 6)), columns=[*"abcdef"]).astype(float)
    X = X.mask(random.random(X.shape) < 0.03).astype(dict.fromkeys("abc", "category"))
    return X.assign(**{name: X[name].cat.rename_categories(list("pqrs")) for name in "abc"}), random.integers(
        n_classes, size=n_rows
    )


@pytest.mark.parametrize("sentence", ["tree(stop=min_rows(n=1))", "part"])
def test_a_large_model_stays_in_proportion(sqlite, sentence):
    X, y = noisy(600, 4)
    learner = Learner(sentence).fit(X, y)
    assert learner.size_ > 100 and len(sql_of(learner)) < 700 * learner.size_
    sqlite.assert_predicts(learner, X[:60], dialects=[None])


def test_many_classes(engine):
    X, y = noisy(200, 40)
    engine.assert_predicts(Learner("logistic").fit(X, y), X[:20], dialects=[engine.name], proba=False)


def test_a_sum_of_more_terms_than_an_expression_may_nest(engine):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(30, 350))).add_prefix("gene ")
    learner = Learner("logistic").fit(X, np.arange(30) % 2)
    engine.assert_predicts(learner, X[:4], dialects=[engine.name], proba=False)


def test_steps_hinges_and_their_products(engine):
    X = pd.DataFrame({"dose": [-3.0, 0.5, 2, 9, np.nan, 1e200], "kind": [*"abcab", None]})
    learner = Learner("logistic").fit(X[:4], [0, 1, 0, 1])
    dose, logged = DerivedColumn(0), DerivedColumn(0, "log", low=-1.0, high=5.0)
    among = Step(Condition(1, "in", categories=(0, 2), missing_share=0.25))
    products = [
        (Hinge(dose, 1.0, True, 0.5), Hinge(dose, 20.0, False)),
        (Hinge(logged, 0.3, False), among),
        (Linear(logged, 2.0), Step(Condition(0, ">=", 2.0))),
        (Step(Condition.is_missing(0)),),
        (among,),
    ]
    terms = tuple(Term(factors, (0.0, (-0.3) ** (at + 1)), 1.0) for at, factors in enumerate(products))
    learner._model = AdditiveModel(TermList((0.0, 0.2), terms, learner._schema.category_counts()))
    engine.assert_predicts(learner, X)


@pytest.mark.parametrize("sentence", ["logistic", "naive_bayes", "text_logistic", "cart"])
def test_outliers_neither_overflow_nor_underflow(engine, sentence):
    learner = Learner(sentence).fit(pd.DataFrame({"x": np.arange(40.0)}), np.arange(40) // 14)
    infinite = [] if engine.name == "mysql" else [np.inf, -np.inf]
    engine.assert_predicts(learner, pd.DataFrame({"x": [-1e300, -1e6, 1e-30, 0, 5e3, 1e300, *infinite]}))


@pytest.mark.parametrize("labels", [[False, True], [-1, 1], [1.0, 2.0], ["01", "1"], ["a\\", "é'"]])
def test_labels_keep_their_value(engine, labels):
    X = pd.DataFrame({"x": [0.0, 0, 1, 1]})
    engine.load(X)
    engine.assert_labels(Learner("j48").fit(X, sorted(labels * 2)), sorted(labels * 2))


def test_sqlite_reads_each_number_as_the_same_double():
    random = np.random.default_rng(0)
    values = [*(random.random(5_000) * 10.0 ** random.integers(-8, 17, 5_000)).tolist(), 0.1, -2.45, 1e15 + 0.125]
    rows = ", ".join(f"({syntax.number(value)})" for value in values)
    with closing(sqlite3.connect(":memory:")) as database:
        assert [value for (value,) in database.execute(f"VALUES {rows}")] == values
    assert (syntax.number(0.1), syntax.number(-2.45), syntax.number(3.0)) == ("0.1", "-2.45", "3")


def test_a_model_in_no_form_is_refused():
    with pytest.raises(SynthError, match="has no SQL"):
        sql_of(cases.fitted("vote(members=[j48, pipeline(then=j48)])", kind=2)[0])
