"""What must happen before a clock starts, and only once."""

import pickle

import pytest

from synth import Learner, SynthClassifier
from synth.errors import SynthError
from synth.estimators import synth_classifier
from synth.families.wrappers import algorithm, model
from tests.generated import mixed_data
from tests.search.runs import make_search


@pytest.mark.parametrize(
    ("text", "starters"),
    [
        ('start: "bagging(base=" ("j48" | "svm" | "cart") ")"', []),
        ('start: "vote(members=[j48, stacking(members=[knn], meta=j48)])"', []),
        ('start: "j48"', ["boosting(base=svm)"]),
    ],
)
@pytest.mark.filterwarnings("ignore:The grammar cannot make")
def test_a_lack_of_skops_is_found_before_the_search_wherever_the_part_is(grammar_file, monkeypatch, text, starters):
    def lacking():
        raise SynthError("needs skops")

    monkeypatch.setattr(algorithm, "load_skops", lacking)
    with pytest.raises(SynthError, match="needs skops"):
        make_search(grammar_file(text), start_from=starters).get_ready()


@pytest.mark.parametrize(
    ("sentence", "seconds", "starts"), [("bagging(base=svm)", 60, 1), ("svm", 3, 0), ("svm", None, 0), ("j48", 60, 0)]
)
def test_the_estimator_waits_for_workers_that_it_needs_and_has_time_for(
    monkeypatch, grammar_file, sentence, seconds, starts
):
    calls = []

    def run(*_):
        raise InterruptedError

    monkeypatch.setattr(synth_classifier, "start_workers", lambda: calls.append(None))
    monkeypatch.setattr(synth_classifier.Search, "run", run)
    search = SynthClassifier(grammar_file(f'start: "{sentence}"'), time_limit=seconds, max_evaluations=5)
    with pytest.raises(InterruptedError):
        search.fit(*mixed_data(0))
    assert len(calls) == starts


def test_a_model_is_packed_once_and_pickles_without_the_packing(monkeypatch):
    calls = []
    monkeypatch.setattr(model, "pack", lambda estimator: calls.append(None) or "packed text")
    fitted = Learner("lda").fit(*mixed_data(0))._model
    assert fitted.to_record() == fitted.to_record() and len(calls) == 1
    assert b"packed text" not in pickle.dumps(fitted)
