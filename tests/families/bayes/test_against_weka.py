"""On the shared ten folds, averaged over the classic suite."""

import pytest

from benchmarks.agreement import compare, table


@pytest.mark.parametrize("classic", ["naive_bayes", "bayes_net", "k2", "tan"])
def test_predictions_agree(data_dir, classic):
    assert table(classic).agreement.mean() >= 0.97


def test_multinomial_agrees_on_word_counts(data_dir):
    assert compare("multinomial_nb", "oh0.wc").agreement >= 0.99


def test_hill_climber_is_as_accurate(data_dir):
    means = table("hill_climber").mean()
    assert means.accuracy == pytest.approx(means.weka_accuracy, abs=0.01)
