import numpy as np

from synth.data.dataset import encode
from synth.data.splits import deal_folds
from tests.generated import mixed_data


def test_folds_are_stratified_and_even():
    dataset = encode(*mixed_data(0, 103, n_classes=4))
    folds = deal_folds(dataset, 5, np.random.default_rng(0))
    counts = np.array([np.bincount(dataset.sample.labels[folds == fold], minlength=4) for fold in range(5)])
    assert np.ptp(counts, axis=0).max() <= 1 and np.ptp(counts.sum(1)) <= 1


def test_a_group_stays_in_one_fold():
    groups = np.array([f"patient {row % 17}" for row in range(80)])
    folds = deal_folds(encode(*mixed_data(0), groups=groups), 4, np.random.default_rng(0))
    assert all(len(set(folds[groups == group])) == 1 for group in groups) and set(folds) == {0, 1, 2, 3}
