"""What is saved opens, and what would not open is not saved."""

import json

import numpy as np
import pytest

from synth import Learner, load_model, save_model
from synth.errors import SynthError
from synth.extensions import archives
from synth.families.wrappers.archive import pack
from synth.language.loading import load_grammar
from synth.search.run import Search
from synth.search.smoke_test import smoke_test
from tests.extensions.test_classifiers import family
from tests.generated import mixed_data
from tests.processes import synth_output

CLASSIFIER = """
import fractions
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingClassifier, StackingClassifier, VotingClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from synth import Learner, SynthClassifier

class Keeper(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_, self.kept_ = np.unique(y), {kept}
        return self

    def predict(self, X):
        return np.full(len(X), self.classes_[int(False in self.kept_)])

@component("classifier")
def mine(*, odd: bool = True):
    return {estimator}
"""


def classifier(estimator="Keeper()", kept="[]"):
    return CLASSIFIER.format(estimator=estimator, kept=kept)


@pytest.mark.parametrize(
    "estimator",
    [
        "Learner('j48')",
        "make_pipeline(StandardScaler(), Learner('logistic'))",
        "BaggingClassifier(Learner('jrip'), n_estimators=2)",
        "VotingClassifier([('a', Learner('tan')), ('b', Learner('cart'))], voting='soft')",
        "StackingClassifier([('a', Learner('one_r'))], Learner('naive_bayes'), cv=2)",
        "GridSearchCV(Learner(), {'algorithm': ['j48', 'one_r']}, scoring='accuracy', cv=2)",
        "CalibratedClassifierCV(OneVsRestClassifier(Learner('decision_stump')), cv=2)",
    ],
)
def test_a_classifier_that_is_or_holds_a_learner_saves_and_opens(estimator, load, tmp_path):
    load(classifier(estimator))
    X, y = mixed_data(0)
    learner = Learner("mine").fit(X, y)
    expected = learner.predict_proba(X)
    save_model(learner, tmp_path / "model.json")
    opened = load_model(tmp_path / "model.json")
    for each in (learner, opened):
        np.testing.assert_array_equal(each.predict_proba(X), expected)
    assert opened.size_ == learner.size_ > 0


def test_a_held_learner_opens_in_another_process(load, tmp_path):
    path = load(classifier("make_pipeline(StandardScaler(), Learner('j48'))"))
    X, y = mixed_data(0)
    learner = Learner("mine").fit(X.select_dtypes("number"), y)
    save_model(learner, tmp_path / "model.json")
    X.to_csv(tmp_path / "rows.csv", index=False)
    printed = synth_output("predict", tmp_path / "model.json", tmp_path / "rows.csv", "--components", path)
    assert printed.split()[1:] == learner.predict(X.select_dtypes("number")).tolist()


def test_a_held_learner_brings_no_trust_in_synths_other_classes(load, tmp_path):
    load(classifier("Learner('j48')"))
    learner = Learner("mine").fit(*mixed_data(0))
    save_model(learner, tmp_path / "model.json")
    record = json.loads((tmp_path / "model.json").read_text())
    intruder = Learner()
    intruder.extra = learner._schema
    record["model"]["skops"] = pack(intruder, lambda name: True)
    (tmp_path / "model.json").write_text(json.dumps(record))
    with pytest.raises(SynthError, match=r"holds .*schema\.Schema"):
        load_model(tmp_path / "model.json")
    assert archives.expected_types(Learner())("synth.extensions.archives.SavedLearner")


UNSAVEABLE = {
    "lambda": classifier("make_pipeline(FunctionTransformer(lambda X: X), Learner())"),
    "fractions.Fraction": classifier(kept="[fractions.Fraction(1, 3)]"),
    "keys must be": classifier(kept="{(1, 2): 3}"),
    "predicts differently": classifier(kept="{False: 1}"),  # skops reads that key back as True
    "digits": family(fit="10**5000"),
    "indices": family(fit="__import__('scipy.sparse').sparse.csr_array(([1], [9], [0, 1]), shape=(1, 2))"),
}


@pytest.mark.parametrize("cause", UNSAVEABLE)
def test_what_would_not_open_is_not_saved_and_a_check_says_so(cause, load, grammar_file, tmp_path):
    load(UNSAVEABLE[cause])
    with pytest.raises(SynthError, match=f"'mine' .* cannot be saved: .*{cause}"):
        save_model(Learner("mine").fit(*mixed_data(0)), tmp_path / "model.json")
    assert not (tmp_path / "model.json").exists()
    (found,) = smoke_test(load_grammar(grammar_file('start: "mine"')), 1, 0)
    assert "cannot be saved" in found


def test_a_run_finds_out_before_it_searches(load, grammar_file, monkeypatch):
    monkeypatch.setattr("synth.families.wrappers.processes._USES_POOL", False)  # which takes seconds to start
    load(classifier("Keeper() if odd else Learner()", "[fractions.Fraction(1, 3)]"))

    def get_ready(text):
        settings = {"strategy": "auto", "protocol": "racing", "metric": "accuracy", "seed": 0, "jobs": 1}
        Search(grammar=grammar_file(text), **settings).get_ready()

    get_ready('start: "j48" | "mine(odd=false)"')
    with pytest.raises(SynthError, match=r"cannot be saved.*Fraction"):
        get_ready('start: "j48" | "bagging(base=mine(odd=" odd "), n=2)"\nodd: "true" | "false"')
