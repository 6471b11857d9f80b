"""Stratified splits of a data set into rows to learn from and rows to score on."""

import attrs
import numpy as np
from numpy.typing import NDArray

from synth.data.dataset import Dataset
from synth.errors import SynthError
from synth.kernels.matrix import Matrix
from synth.kernels.sample import Sample
from synth.kernels.table import Table

_LEAST_TEST_ROWS = 2000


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


def restricted(dataset: Dataset, sample: Sample) -> Dataset:
    """The data set with only these of its rows."""
    groups = dataset.groups
    if groups is not None:
        groups = np.unique(groups[np.searchsorted(dataset.sample.rows, sample.rows)], return_inverse=True)[1]
    return Dataset(dataset.schema, sample, groups)


def thinned(split: Split, share: float, seed: int) -> Split:
    """A share of the split's rows. The training rows get a table of their own, which is quicker to read."""
    train, _ = split.train.hold_out(1 - share, seed)
    test, _ = split.test.hold_out(max(1 - max(share, _LEAST_TEST_ROWS / len(split.test_labels)), 0), seed)
    whole = train.table
    table = Table(Matrix(whole.matrix.source[train.rows]), whole.categories, train.labels, whole.n_classes)
    return Split(Sample(table, np.arange(table.n_rows, dtype=np.intc), train.weights), test, test.labels)
