import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from synth import Learner, SynthClassifier
from tests.generated import mixed_data
from tests.processes import python_output
from tests.search.runs import DEFAULT_IF_THOROUGH


def small_search(**options):
    return SynthClassifier(**{"time_limit": None, "max_evaluations": 40, "random_state": 0} | options)


def expected_failures(estimator):
    if isinstance(estimator, Learner):
        return {}
    reason = "repeating a row changes the random splits that choose the algorithm"
    return {f"check_sample_weight_equivalence_on_{layout}_data": reason for layout in ("dense", "sparse")}


@parametrize_with_checks(
    [Learner(), small_search(grammar=DEFAULT_IF_THOROUGH)], expected_failed_checks=expected_failures
)
@pytest.mark.thorough
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "estimator", [Learner("cart"), small_search(grammar=DEFAULT_IF_THOROUGH)], ids=["learner", "search"]
)
@pytest.mark.thorough
def test_pipelines_and_cross_validation(estimator):
    X, y = load_iris(return_X_y=True)
    assert cross_val_score(make_pipeline(StandardScaler(), estimator), X, y, cv=3).mean() > 0.88
    X, y = mixed_data(0, 200, noise=0)
    assert cross_val_score(estimator, X, y.astype("category"), cv=3, scoring="roc_auc_ovr").mean() > 0.65


def test_a_pickle_predicts_the_same_in_a_new_process(tmp_path):
    X, y = mixed_data(0)
    search = small_search().fit(X, y)
    (tmp_path / "saved").write_bytes(pickle.dumps((search, X)))
    code = "import pickle, sys; s, X = pickle.load(open(sys.argv[1], 'rb')); print(s.predict_proba(X).tolist())"
    printed = python_output(code, tmp_path / "saved")
    assert printed.strip() == str(search.predict_proba(X).tolist())


def test_the_winner_is_its_sentence_refitted_and_then_calibrated():
    X, y = mixed_data(0)
    y = y == y.iloc[0]
    search = small_search(metric="log_loss").fit(X, y)
    refitted = Learner(search.algorithm_, random_state=search.model_.random_state).fit(X, y)
    assert refitted.size_ == search.model_.size_ > 1
    # With two classes, a calibration is a rising function of the probability.
    plain, calibrated = refitted.predict_proba(X)[:, 1], search.predict_proba(X)[:, 1]
    assert np.ptp(calibrated) > 0.2 and np.diff(calibrated[np.argsort(plain)]).min() > -1e-9
    assert len(search.history_) == search.n_evaluations_ <= 40 and (search.history_["score"] > 0).all()


@pytest.mark.parametrize("labels", [["b", "a"], [True, False], [7, -1], [2.0, 1.0]])
def test_predictions_have_the_labels_own_type(labels):
    y = np.repeat(labels, 5)
    predicted = Learner().fit(np.arange(10)[:, None], y).predict([[0], [9]]).tolist()
    assert predicted == labels and type(predicted[0]) is type(labels[0])


def test_the_declared_order_breaks_a_tie_but_classes_are_sorted():
    y = pd.Series(pd.Categorical(["a", "z", "m", "m", "z"], categories=["z", "unused", "m", "a"]))
    learner = Learner().fit(np.zeros((5, 1)), y)
    assert list(learner.classes_) == ["a", "m", "z"] and learner.predict([[0]])[0] == "z"
    np.testing.assert_allclose(learner.predict_proba([[0]]), [[0.2, 0.4, 0.4]])
    assert Learner().fit(np.zeros((5, 1)), list(y)).predict([[0]])[0] == "m"


@pytest.mark.parametrize(
    "convert",
    [
        lambda X: X.astype({"colour": object, "flag": "string"}),
        lambda X: X.convert_dtypes(),
        lambda X: X.astype({"count": pd.SparseDtype(float, 0), "real": pd.SparseDtype(float, np.nan)}),
        lambda X: X.assign(colour=X["colour"].cat.reorder_categories(sorted(X["colour"].cat.categories))),
        lambda X: X.astype(object),
    ],
)
def test_a_column_may_change_its_dtype_between_fitting_and_predicting(convert):
    X, y = mixed_data(0, 200)
    learner = Learner("tree").fit(X, y)
    np.testing.assert_array_equal(learner.predict_proba(convert(X)), learner.predict_proba(X))


def test_rows_of_text_and_numbers_need_no_dataframe():
    X, y = [["red", 1], ["red", 2], ["blue", 1], ["blue", 2]] * 3, [0, 1, 2, 2] * 3
    assert list(Learner("tree").fit(X, y).predict([["red", 1.9], ["blue", 0]])) == [1, 2]


def test_whole_number_categories_survive_a_gap():
    learner = Learner().fit(pd.DataFrame({"code": pd.Categorical([1, 1, 2, 2])}), list("aabb"))
    assert list(learner.predict(pd.DataFrame({"code": [2, 1, None]}))[:2]) == ["b", "a"]


@pytest.mark.parametrize(
    ("trained", "given"), [(["2", "4"], ["2.0", "4.0"]), ([False, True], [0, 1]), (["FALSE", "TRUE"], [False, True])]
)
def test_a_category_that_a_program_has_rewritten_still_matches(trained, given):
    learner = Learner().fit(pd.DataFrame({"a": trained * 2}), [0, 1] * 2)
    assert list(learner.predict(pd.DataFrame({"a": given}))) == [0, 1]


def test_categories_that_differ_only_in_spelling_stay_apart():
    X = pd.DataFrame({"a": ["01", "1", "2"] * 2})
    assert list(Learner().fit(X, [0, 1, 2] * 2).predict(pd.DataFrame({"a": ["01", "1", "2.0"]}))) == [0, 1, 2]


@pytest.mark.thorough
def test_any_point_of_the_front_is_a_fitted_model():
    X, y = mixed_data(0, 200)
    front = small_search(grammar=DEFAULT_IF_THOROUGH, max_evaluations=600).fit(X, y).front_
    assert len(front) > 1 and list(front["size"]) == [model.size_ for model in front["model"]]
    assert front["model"].iloc[-1].score(X, y) > front["model"].iloc[0].score(X, y)


def test_a_class_of_one_row_is_searched_and_has_a_column():
    X, y = mixed_data(0, 30)
    assert small_search().fit(X, ["rare", *y[1:]]).predict_proba(X).shape == (30, 4)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (Learner("j84"), "Did you mean 'j48'"),
        (small_search(metric="f1"), "The metric 'f1' raised"),
        (small_search(metric=len), "The metric 'len' must be"),
        (small_search(grammar=None), "must be a name or a path"),
        (small_search(n_jobs="all"), "n_jobs must be"),
        (small_search(search="gp"), "Did you mean 'ggp'"),
        (small_search(grammar="trees"), "Did you mean 'tree'"),
        (small_search(max_evaluations=None), "needs a time limit"),
        (small_search(time_limit="10s"), "time_limit must be a positive number of seconds"),
        (small_search(max_evaluations=0), "max_evaluations must be a positive whole number"),
    ],
)
def test_a_bad_option_is_named(estimator, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(*mixed_data(0))


@pytest.mark.parametrize(
    ("X", "y", "weights", "message"),
    [
        ([[1], [2]], ["a", None], None, "label is missing in 1 rows"),
        ([[1], [2]], [0, 1], [1, -1], "not negative"),
        ([[1], [2]], [0, 1], [1, 1e160], "at most 1e"),
        ([[1], [2]], [0, 1, 0], None, "There are 2 rows"),
    ],
)
def test_bad_data_is_named(X, y, weights, message):
    with pytest.raises(ValueError, match=message):
        Learner().fit(X, y, weights)
