"""Stratified splits of a data set into rows to learn from and rows to score on."""

import attrs
import numpy as np
from numpy.typing import NDArray

from synth.data.dataset import Dataset
from synth.errors import SynthError
from synth.kernels.sample import Sample


@attrs.frozen(eq=False)
class Split:
    train: Sample
    test: Sample
    test_labels: NDArray[np.intc]


def most_folds(dataset: Dataset) -> int:
    """Each fold needs a row, or a group if there are groups."""
    count = len(dataset.sample.rows) if dataset.groups is None else int(dataset.groups.max()) + 1
    if count < 2:
        unit = "sample" if dataset.groups is None else "group"
        raise SynthError(f"A search must hold some rows out, which it cannot do with 1 {unit}.")
    return count


def deal_folds(dataset: Dataset, n_folds: int, random: np.random.Generator) -> NDArray[np.intp]:
    """Each row's fold. Shuffled rows, or whole groups, are dealt out class by class."""
    labels = dataset.sample.labels
    units = np.arange(len(labels)) if dataset.groups is None else dataset.groups
    unit_labels = np.empty(units.max() + 1, dtype=np.intc)
    unit_labels[units] = labels  # a mixed group counts as one of its classes
    order = random.permutation(len(unit_labels))
    order = order[np.argsort(unit_labels[order], kind="stable")]
    folds = np.empty(len(order), dtype=np.intp)
    folds[order] = random.permutation(n_folds)[np.arange(len(order)) % n_folds]
    return folds[units]


def split_off(dataset: Dataset, is_test: NDArray[np.bool_]) -> Split:
    test = dataset.sample.subset(is_test)
    return Split(dataset.sample.subset(~is_test), test, test.labels)
