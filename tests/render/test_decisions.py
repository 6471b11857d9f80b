"""A calibration and a cut-off are part of the model in every output."""

import json
import re

import numpy as np
import pytest

from synth import SynthError, load_model, save_model
from synth.data.costs import Costs
from synth.estimators.learner import fitted_learner
from synth.models.calibration import Calibration
from synth.models.decision import calibrated, with_costs, with_factors
from synth.render.explanations import explain
from tests.render import cases
from tests.render.test_text import assert_text_predicts


@pytest.mark.parametrize("kind", [2, 3])
@pytest.mark.parametrize("sentence", cases.DECIDED)
def test_the_text_and_the_python_repeat_the_predictions(sentence, kind):
    learner, X = cases.decided(sentence, kind)
    assert_text_predicts(learner, X.replace("never seen", None))
    module = cases.load_python(cases.python_of(learner))
    rows = X.to_dict("records")
    assert list(map(module["predict"], rows)) == learner.predict(X).tolist()
    found = [[module["predict_proba"](row)[label] for label in learner.classes_] for row in rows]
    np.testing.assert_allclose(found, learner.predict_proba(X), atol=1e-9)
    assert "Cut-off: " in cases.drawing_of(learner) and "Cut-off: " in learner._picture()


@pytest.mark.parametrize("sentence", ["cart", "jrip"])
def test_an_explanation_names_the_class_that_is_chosen(sentence):
    plain, X = cases.fitted(sentence, 3)
    model = with_factors(calibrated(plain._model, Calibration(0.5, (0.0, 0.0), 0.1)), (0.02, 0.98))
    learner, X = fitted_learner(sentence, plain._schema, model, 0), X.dropna()
    assert set(learner.predict(X)) == {"c01"}
    assert all(
        "c01 (" in line for line in explain(model, learner._schema, learner._predictions(X).matrix, [1] * len(X))
    )


@pytest.mark.parametrize(
    ("then", "verdicts"),
    [("cart", r": (c0\d) \("), ("jrip", r"(?:THEN|OTHERWISE) (c0\d)"), ("scorecard", r"(?m)^ *-?\d+  \S+ +(c0\d)$")],
)
def test_the_printed_classes_follow_the_cut_off_through_derived_columns(then, verdicts):
    sentence = f"with_columns(then={then})"
    plain = cases.fitted(sentence, 3)[0]
    model = with_factors(
        calibrated(plain._model, Calibration(0.01, (0.0, 0.0), 0.1 * (then != "scorecard"))), (0.2, 0.8)
    )
    assert set(re.findall(verdicts, fitted_learner(sentence, plain._schema, model, 0).describe())) == {"c01"}


COSTS = {2: ((1, 0, 5.0),), 3: ((0, 0, 0.2), (1, 0, 6.0), (2, 1, 3.0))}


def with_own_costs(sentence, kind):
    learner, X = cases.decided(sentence, kind)
    costs = Costs(len(learner.classes_), COSTS[len(learner.classes_)])
    return fitted_learner(sentence, learner._schema, with_costs(learner._model, costs), 0), X


@pytest.mark.parametrize("kind", [2, 3])
@pytest.mark.parametrize("sentence", cases.DECIDED)
def test_the_file_and_the_python_predict_the_cheapest_class(sentence, kind, tmp_path):
    learner, X = with_own_costs(sentence, kind)
    shares = learner._predictions(X).shares
    cheapest = [learner._schema.classes[at] for at in (shares @ learner._model.costs.matrix).argmin(axis=1)]
    save_model(learner, tmp_path / "model.json")
    assert load_model(tmp_path / "model.json").predict(X).tolist() == cheapest
    assert list(map(cases.load_python(cases.python_of(learner))["predict"], X.to_dict("records"))) == cheapest
    assert all(
        "Costs: predicting" in shown for shown in (learner.describe(), cases.drawing_of(learner), learner._picture())
    )


@pytest.mark.parametrize(
    ("kind", "text", "ending"),
    [
        (3, "above 1/6 (about 0.167), and else c00.", r"The probability of c01 is \S+, {}above the cut-off of 1/6"),
        (2, "predict the class whose cost is least", r"Its expected cost is \S+, against \S+ for c"),
    ],
)
def test_the_text_and_the_explanations_give_the_costs_part(kind, text, ending):
    learner, X = with_own_costs("logistic", kind)
    assert text in learner.describe()
    labels = list(map(learner._schema.classes.index, learner.predict(X)))
    lines = explain(learner._model, learner._schema, learner._predictions(X).matrix, labels)
    assert all(
        re.search(ending.format("" if label else "not "), line) for label, line in zip(labels, lines, strict=True)
    )


@pytest.mark.parametrize("costs", [[[0, 2, 5]], [[0, 1, -1]], [[0.5, 1, 2]], [[0, 1]], 3])
def test_damaged_costs_are_refused(costs, tmp_path):
    save_model(with_own_costs("cart", 3)[0], path := tmp_path / "model.json")
    record = json.loads(path.read_text())
    record["model"]["costs"] = costs
    path.write_text(json.dumps(record))
    with pytest.raises(SynthError):
        load_model(path)
