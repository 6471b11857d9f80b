"""Models that earlier releases saved."""

import numpy as np
import pandas as pd
import pytest

from synth import load_model
from tests.fixtures.make_models import FOLDER, SENTENCES, read_rows


@pytest.mark.parametrize("name", SENTENCES)
def test_a_saved_model_opens_and_predicts_as_it_did(name):
    learner, rows, expected = load_model(FOLDER / f"{name}.json"), read_rows(), pd.read_csv(FOLDER / f"{name}.csv")
    np.testing.assert_allclose(learner.predict_proba(rows), expected[learner.classes_], rtol=0, atol=1e-9)
    assert learner.predict(rows).tolist() == expected["prediction"].tolist()
    assert learner.describe()
