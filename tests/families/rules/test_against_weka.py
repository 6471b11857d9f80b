"""On the shared ten folds, averaged over the classic suite."""

import numpy as np
import pandas as pd
import pytest

from benchmarks import agreement
from benchmarks.agreement import table
from benchmarks.suites import CLASSIC, load, shared_folds
from synth.data.dataset import encode
from synth.data.repeats import Repeats
from tests.generated import fit

pytestmark = pytest.mark.usefixtures("each_instruction_set")


@pytest.mark.parametrize(("classic", "least"), [("one_r", 0.98), ("part", 0.93)])
def test_predictions_agree(data_dir, classic, least):
    assert table(classic).agreement.mean() >= least


def test_the_accuracy_of_jrip_is_close(data_dir):
    means = table("jrip").mean()
    assert means.accuracy == pytest.approx(means.weka_accuracy, abs=0.015)


def test_the_accuracy_of_a_decision_table_is_close_and_no_lower_for_knowing_copies(data_dir, monkeypatch):
    knowing = table("decision_table").mean()
    monkeypatch.setattr("synth.data.dataset.find_repeats", lambda *_: Repeats())  # Weka takes each row as its own
    monkeypatch.setattr(agreement, "_encoded", agreement._encoded.__wrapped__)
    alike = table("decision_table").mean()
    assert alike.accuracy == pytest.approx(alike.weka_accuracy, abs=0.015)
    assert knowing.accuracy >= alike.accuracy and knowing.agreement == pytest.approx(alike.agreement, abs=0.002)


def test_jrip_has_about_as_many_rules(data_dir):
    weka = pd.read_csv(data_dir.parent / "reference" / "weka.csv").query("algorithm == 'jrip'").set_index("dataset")
    ratios = []
    for name in CLASSIC:
        features, labels = load(name)
        whole, folds = encode(features, labels).sample, shared_folds(labels)
        ours = np.mean([fit("jrip", whole.subset(folds != fold), fold).book.n_rules for fold in range(10)])
        ratios.append(ours / weka["size"][name])
    assert np.mean(ratios) == pytest.approx(1, abs=0.3)
