import sqlite3

import numpy as np
import pandas as pd
import pytest

from synth import Learner
from synth.errors import SynthError
from synth.export import sql
from tests.export import cases


def sql_of(learner):
    return learner._model.sql(learner._schema)


@pytest.mark.parametrize(("grammar", "count"), [("tree", 40), ("rules", 30)])
def test_sampled_algorithms_predict_the_same_in_sqlite(grammar, count):
    shared = 0
    for learner, X in cases.sampled(grammar, count):
        if not learner._model.to_record().get("models"):
            cases.assert_predicts_alike(cases.run_sql(sql_of(learner), X), learner, X)
            shared += "RECURSIVE" in sql_of(learner)
    assert 5 <= shared < count


def test_a_tree_that_shares_no_row_is_one_plain_case():
    X = pd.DataFrame({"sky": ["sun"] * 4 + ["rain"] * 3, "wind": [0.2, 0.2, 0.4, 0.4, 0, 0, 0]})
    learner = Learner("tree(missing_predict=heaviest)").fit(X, ["yes", "yes", "no", "no", "stay", "stay", "stay"])
    assert sql_of(learner).splitlines() == [
        "CASE",
        "  WHEN \"sky\" = 'rain' THEN 'stay'",
        '  WHEN "wind" <= 0.3 OR "wind" IS NULL THEN \'yes\'',
        "  ELSE 'no'",
        "END",
    ]


def test_a_tree_deeper_than_sqlites_limits():
    learner, X = cases.chain(1200)
    X = X.reindex([*range(0, 1200, 7), -1])
    cases.assert_predicts_alike(cases.run_sql(sql_of(learner), X), learner, X)


@pytest.mark.parametrize("sentence", ["tree(stop=min_rows(n=1))", "part"])
def test_a_large_model_stays_in_proportion(sentence):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.integers(4, size=(600, 6)).astype(str), columns=[*"abcdef"])
    X = X.mask(random.random(X.shape) < 0.03)
    learner = Learner(sentence).fit(X, random.integers(4, size=600))
    assert learner.size_ > 100 and len(sql_of(learner)) < 700 * learner.size_
    cases.assert_predicts_alike(cases.run_sql(sql_of(learner), X[:60]), learner, X[:60])


@pytest.mark.parametrize("labels", [[False, True], [-1, 1], [1.0, 2.0], ["01", "1"]])
def test_labels_keep_their_value_and_booleans_may_be_stored_as_numbers(labels):
    X = pd.DataFrame({"on": [False, False, True, True]})
    expression = sql_of(Learner("j48").fit(X, sorted(labels * 2)))
    with sqlite3.connect(":memory:") as database:
        X.to_sql("data", database)
        assert [label for (label,) in database.execute(f"SELECT {expression} FROM data")] == sorted(labels * 2)


def test_sqlite_reads_each_number_as_the_same_double():
    random = np.random.default_rng(0)
    values = [*(random.random(10_000) * 10.0 ** random.integers(-8, 17, 10_000)).tolist(), 0.1, -2.45, 1e15 + 0.125]
    rows = ", ".join(f"({sql.number(value)})" for value in values)
    assert [value for (value,) in sqlite3.connect(":memory:").execute(f"VALUES {rows}")] == values
    assert (sql.number(0.1), sql.number(-2.45), sql.number(3.0)) == ("0.1", "-2.45", "3")


@pytest.mark.parametrize(
    ("sentence", "message"),
    [(cases.CLASSICS["tree"][-1], "models in its leaves"), ("logistic", "Only a single"), (cases.ENSEMBLES[0], "Only")],
)
def test_other_models_are_refused(sentence, message):
    with pytest.raises(SynthError, match=message):
        sql_of(cases.fitted(sentence)[0])


def test_a_nul_character_is_refused():
    with pytest.raises(SynthError, match="NUL"):
        sql_of(Learner("j48").fit(pd.DataFrame({"a\0b": [0, 0, 1, 1]}), [0, 0, 1, 1]))
