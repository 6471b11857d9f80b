import ast
import csv
import subprocess
import sys
from collections import Counter
from datetime import date, time, timedelta

import numpy as np
import pandas as pd
import pytest

from synth import Learner, read_table
from synth.errors import SynthError
from synth.render.python import predictors
from synth.render.python.cells import Cells, read_period
from synth.render.python.source import Definitions
from tests.families.test_contract import degenerate_data
from tests.generated import mixed_data
from tests.render import cases
from tests.render.explained import explanations

pytestmark = pytest.mark.filterwarnings("ignore:Values that were not seen")


def assert_same_model(learner, X):
    exported = cases.load_python(cases.python_of(learner))
    rows = X.to_dict("records") if isinstance(X, pd.DataFrame) else list(X)
    shares = [[found[label] for label in learner.classes_.tolist()] for found in map(exported["predict_proba"], rows)]
    np.testing.assert_allclose(shares, learner.predict_proba(X), 0, 1e-9, err_msg=learner.algorithm_)
    cases.assert_predicts_alike(map(exported["predict"], rows), learner, X)


# Every choice that prediction depends on.
CHOICES = {
    "tree": "predict=mix predict=halt predict=heaviest train=own_branch leaves=laplace leaves=shrunk leaves=fitted",
    "rules": "rule_list class_by_class conflicts=laplace conflicts=vote partial_trees one_attribute lookup_table",
    "bayes": "multinomial complement bernoulli =gaussian rounded_gaussian =log presence tf_idf ranks aode uniform "
    "=mode own_value skip =relevance",
    "linear": "standard max_abs tf_idf log=true log=false",
    "additive": "logarithm step hinge degree=3 rules_of backward",
}


@pytest.mark.parametrize(
    ("grammar", "count"), [("tree", 40), ("rules", 30), ("bayes", 50), ("linear", 12), ("additive", 24)]
)
def test_sampled_algorithms_predict_the_same(grammar, count):
    models = cases.sampled(grammar, count)
    for learner, X in models:
        assert_same_model(learner, X)
    for choice in CHOICES[grammar].split():
        assert any(choice in learner.algorithm_ for learner, _ in models), choice


@pytest.mark.parametrize("sentence", cases.ENSEMBLES)
def test_ensembles_predict_the_same(sentence):
    assert_same_model(*cases.fitted(sentence))


@pytest.mark.parametrize("case", list(degenerate_data()), ids=lambda case: case[0])
def test_degenerate_data_is_exported(case):
    _, X, y = case
    X = X if isinstance(X, pd.DataFrame | np.ndarray) else X.toarray()
    members = "j48, part, naive_bayes, naive(likelihood=gaussian(transform=tf_idf)), tan, logistic"
    learner = Learner(f"vote(members=[{members}])").fit(X, y)
    assert_same_model(learner, X[:8])
    assert all(explanations(learner, X[:8]))
    assert learner._picture() and cases.drawing_of(learner)


def test_a_tree_deeper_than_pythons_limits():
    learner, X = cases.chain(1200)
    assert_same_model(learner, X.iloc[::97].reindex([*range(0, 1200, 97), -1]))


def test_the_module_runs_without_any_package(tmp_path):
    learner, X = cases.fitted(cases.ENSEMBLES[0])
    row = X.astype(object).where(X.notna(), None).iloc[0].to_dict()
    (tmp_path / "model.py").write_text(f"{cases.python_of(learner)}\nprint(ascii(predict({row!r})))", encoding="utf-8")
    printed = subprocess.check_output([sys.executable, "-I", "-S", tmp_path / "model.py"], text=True)
    assert ast.literal_eval(printed) == learner.predict(X[:1])[0]


def test_rows_are_read_as_people_have_them():
    X = pd.DataFrame({"n": [1.0, 2, 3, 4] * 4, "on": [True] * 8 + [False] * 8, "code": pd.Categorical([7, 8] * 8)})
    learner = Learner("logistic").fit(X, [0, 0, 0, 1] * 2 + [0, 1, 1, 1] * 2)
    shares = cases.load_python(cases.python_of(learner))["predict_proba"]
    expected = shares({"n": 3.0, "on": True, "code": 7})
    assert list(expected.values()) == pytest.approx(learner.predict_proba(X[2:3])[0])
    for row in ({"n": "3", "on": "TRUE", "code": "7.0", "extra": 1}, [3, 1, 7.0], X.iloc[2]):
        assert shares(row) == expected
    for gap in (np.nan, np.float32("nan"), pd.NA, "", "?"):
        assert shares([gap] * 3) == shares([None] * 3) != expected
    with pytest.raises(KeyError, match="on"):
        shares({"n": 1, "code": 7})
    with pytest.raises(ValueError, match="Column 'n' must hold a number"):
        shares(["three", True, 7])


EVERY_FORM = "vote(members=[j48, part, tan, logistic, naive_bayes, naive(likelihood=multinomial(transform=ranks))])"


def test_every_kind_of_factor_is_exported():
    assert_same_model(*cases.shapes())


def test_infinity_lies_beyond_every_cut_and_is_missing_in_arithmetic():
    learner, X = cases.fitted(EVERY_FORM, 2)
    assert_same_model(learner, X.assign(real=np.resize([np.inf, -np.inf, 0], len(X)), count=np.inf))


def test_a_respelt_category_is_that_category():
    learner, X = cases.fitted(EVERY_FORM, 2)
    respelt = X.assign(colour=X["colour"].str.upper(), shape=" " + X["shape"].str.title() + " ")
    assert_same_model(learner, respelt)
    np.testing.assert_array_equal(learner.predict_proba(respelt), learner.predict_proba(X))


def test_the_training_files_markers_are_missing(tmp_path):
    X, y = mixed_data(0)
    written = X.astype(object).fillna({"real": "-999", "count": "-999.0", "noise": "n.d.", "colour": " n.d."})
    written.assign(label=y).to_csv(tmp_path / "marked.csv", index=False)
    X, y = read_table(tmp_path / "marked.csv", missing=["-999", "n.d."])
    learner = Learner(EVERY_FORM).fit(X, y)
    shares = cases.load_python(cases.python_of(learner))["predict_proba"]
    rows = list(csv.DictReader((tmp_path / "marked.csv").read_text().splitlines()))
    np.testing.assert_allclose([list(shares(row).values()) for row in rows], learner.predict_proba(X), 0, 1e-9)
    assert shares(rows[0] | {"real": -999.0}) == shares(rows[0] | {"real": None})


@pytest.mark.parametrize("other", ["2,5", "2.5"])
def test_after_decimal_commas_a_point_that_may_separate_thousands_is_an_error(tmp_path, other):
    (tmp_path / "d.csv").write_text("x;other;y\n" + f"1,5;{other};few\n58.138;{other};many\n" * 4)
    predict = cases.load_python(cases.python_of(Learner("tree").fit(*read_table(tmp_path / "d.csv"))))["predict"]
    assert [predict({"x": cell}) for cell in (58.138, "58138", "58138.000", "0.138")] == ["few", "many", "many", "few"]
    with pytest.raises(ValueError, match="may separate thousands"):
        predict({"x": "58.138"})


def test_long_codes_stay_apart():
    codes = [12345678901234567, 12345678901234568] * 10
    learner = Learner("j48").fit(pd.DataFrame({"plan": codes}), ["a", "b"] * 10)
    predict = cases.load_python(cases.python_of(learner))["predict"]
    assert [predict([spell(code)]) for spell in (int, str) for code in codes[:2]] == ["a", "b", "a", "b"]


def test_a_float32_is_the_decimal_that_it_prints_as():
    X = pd.DataFrame({"dose": np.float32([0.1, 0.2] * 10)})
    predict = cases.load_python(cases.python_of(Learner("j48").fit(X, ["a", "b"] * 10)))["predict"]
    assert [predict(row) for row in X.to_numpy()[:2]] == ["a", "b"]


def test_a_row_as_a_list_has_the_columns_that_fit_left_out():
    X = pd.DataFrame({"customer_id": range(1000, 1060), "age": [20, 60] * 30})
    with pytest.warns(UserWarning, match="customer_id"):
        exported = cases.load_python(cases.python_of(Learner("j48").fit(X, ["a", "b"] * 30)))
    assert exported["predict"]([7, 60]) == exported["predict"]({"age": 60}) == "b"


def test_levels_periods_and_durations_are_read_as_objects_and_as_text():
    X, y = cases.times_and_levels()
    learner = Learner(EVERY_FORM).fit(X, y)
    assert_same_model(learner, X[:30])
    shares = cases.load_python(cases.python_of(learner))["predict_proba"]
    expected = shares([pd.Timestamp("2023-05-01"), pd.Timedelta("3h"), pd.Period("2021Q2"), "large"])
    for wait in (timedelta(hours=3), np.timedelta64(3 * 3600 * 10**9, "ns"), "3:00:00", "0 days 03:00:00"):
        assert shares(["2023-05-01", wait, "2021Q2", "LARGE"]) == shares(
            [date(2023, 5, 1), wait, "2021-05-09", "large"]
        )
        assert shares(["2023-05-01", wait, "2021Q2", "large"]) == expected


def test_times_of_day_are_read_as_objects_and_as_text():
    X = pd.DataFrame({"at": [time(hour, 30) for hour in range(24)]})
    learner = Learner("logistic").fit(X, [hour % 5 < hour / 6 for hour in range(24)])
    assert_same_model(learner, X)
    shares = cases.load_python(cases.python_of(learner))["predict_proba"]
    assert shares(["13:30"]) == shares(["1:30 PM"]) == shares([time(13, 30)])


@pytest.mark.parametrize("frequency", ["Y-DEC", "Y-JUN", "Q-DEC", "Q-FEB", "M", "W-SUN", "W-WED", "D", "h", "min"])
def test_a_period_starts_where_pandas_says(frequency):
    for moment in pd.date_range("1968-11-03 05:06:07", periods=40, freq="557h"):
        period = pd.Period(moment, frequency)
        start = period.start_time.timestamp() * 1000
        assert read_period(str(period), frequency) == read_period(str(moment), frequency) == start


def test_dates_are_read_as_the_model_reads_them():
    X = pd.DataFrame({"when": pd.date_range("1969-12-30", periods=8, freq="D")})
    learner = Learner("logistic").fit(X, [0, 0, 0, 1, 0, 1, 1, 1])
    assert_same_model(learner, X.reindex(range(9)))
    shares = cases.load_python(cases.python_of(learner))["predict_proba"]
    for day in (date(1970, 1, 2), "1970-01-02", "1970-01-02T00:00:00Z", "1970-01-02 01:30+01:30"):
        assert shares([day]) == shares([86_400_000])
    with pytest.raises(ValueError, match="ISO 8601"):
        shares(["2/1/1970"])


def test_an_export_holds_only_its_own_familys_code():
    source = cases.python_of(cases.fitted("jrip")[0])
    assert "class Rules" in source and "class Tree" not in source and "def softmax" not in source


def test_no_two_copied_definitions_have_one_name():
    classes = [each for each in vars(predictors).values() if getattr(each, "__module__", "") == predictors.__name__]
    source = "\n".join(Definitions([Cells, *(each for each in classes if isinstance(each, type))]).sources())
    defined = Counter(
        node.targets[0].id if isinstance(node, ast.Assign) else node.name for node in ast.parse(source).body
    )
    defined.update(["predict", "predict_proba", "ALGORITHM", "COLUMNS", "MISSING", "CLASSES", "MODEL"])
    assert "Tree" in defined and set(defined.values()) == {1}


@pytest.mark.parametrize("sentence", ["vote(members=[j48, knn])", "pipeline(then=j48)"])
def test_scikit_learn_parts_are_refused_by_name(sentence):
    learner = Learner(sentence).fit(mixed_data(0)[0], ["one class, so no worker is started"] * 80)
    with pytest.raises(SynthError, match=r"(neighbours|pipeline).* cannot be written as plain Python"):
        cases.python_of(learner)
