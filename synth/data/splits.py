"""Splits of a sample, stratified or in time, for the estimate, the protocols and the learners.

They all keep together the groups that the table holds, which are the user's groups and the copies of a row. Counts
have been written out as rows. `Sample.hold_out` is the kernels' split by the same groups.
"""

import attrs
import numpy as np
from numpy.typing import NDArray

from synth.data.dataset import Dataset
from synth.data.repeats import Numbers, renumbered
from synth.data.schema import DateColumns
from synth.data.timeline import LEAST_TIMES, Timeline
from synth.errors import SynthError
from synth.kernels.data.matrix import Matrix
from synth.kernels.data.sample import Sample
from synth.kernels.data.table import Table

TESTED_IN_TIME = 0.5
"""About the share of ordered rows that a cross-validation tests. Its earliest fold learns from the rest."""

_TESTED_SPREAD = 0.1  # so that repeats cut at other times
_LEAST_TEST_ROWS = 2000


@attrs.frozen(eq=False)
class Split:
    """Rows to learn from, and rows to score on."""

    train: Sample
    test: Sample
    test_labels: NDArray[np.intc]
    timeline: Timeline | None = None
    """Of the table that the training rows are in."""
    dates: DateColumns = attrs.Factory(DateColumns)


def units_of(sample: Sample) -> Numbers:
    """For each row, the number of what a split moves as one: its group, or else itself."""
    groups = sample.groups
    return np.arange(len(sample.rows), dtype=np.intc) if groups is None else renumbered(groups)


def count_units(sample: Sample) -> int:
    return len(sample.rows) if sample.table.groups is None else int(units_of(sample).max()) + 1


def most_folds(dataset: Dataset) -> int:
    """The most folds that the data can fill. Each needs a row, or a group if there are groups, or a time."""
    if dataset.timeline:
        if (count := len(dataset.timeline.possible_cuts(dataset.sample))) < LEAST_TIMES - 1:
            unit = "rows" if dataset.sample.groups is None else "groups or copies"
            raise SynthError(f"A search in order needs {LEAST_TIMES} different times at which {unit} begin.")
        return count
    if (count := count_units(dataset.sample)) < 2:
        unit = "sample" if dataset.groups is None else "group"
        raise SynthError(f"A search must hold some rows out, which it cannot do with 1 {unit}.")
    return count


def deal_units(labels: Numbers, units: Numbers, n_folds: int, random: np.random.Generator) -> NDArray[np.intp]:
    """Each row's fold. The shuffled units are dealt out class by class. One of several classes counts as its last's."""
    unit_labels = np.empty(units.max() + 1, dtype=np.intc)
    unit_labels[units] = labels
    order = random.permutation(len(unit_labels))
    order = order[np.argsort(unit_labels[order], kind="stable")]
    folds = np.empty(len(order), dtype=np.intp)
    folds[order] = random.permutation(n_folds)[np.arange(len(order)) % n_folds]
    return folds[units]


def deal_folds(dataset: Dataset, n_folds: int, random: np.random.Generator) -> NDArray[np.intp]:
    """Each row's fold."""
    return deal_units(dataset.sample.labels, units_of(dataset.sample), n_folds, random)


def cross_validation(
    sample: Sample, n_folds: int, random: np.random.Generator, only: int | None = None, timeline: Timeline | None = None
) -> list[Split]:
    """A split for each fold, or for only the first few. There must be a unit, or a possible cut, for each fold.

    With a timeline it is rolling-origin validation: each fold learns from all the rows before it. The latest is first.
    """
    if timeline:
        start = 1 - TESTED_IN_TIME + random.uniform(-_TESTED_SPREAD, _TESTED_SPREAD)
        cuts = timeline.cuts(sample, np.linspace(start, 1, n_folds, endpoint=False))
        return [Split(train, test, test.labels) for train, test in timeline.windows(sample, cuts, only)]
    folds = deal_units(sample.labels, units_of(sample), n_folds, random)
    tests = [sample.subset(folds == fold) for fold in range(n_folds)[:only]]
    return [Split(sample.subset(folds != fold), test, test.labels) for fold, test in enumerate(tests)]


def hold_out(dataset: Dataset, share: float, seed: int) -> Split:
    """Test on about this share of the rows: the latest, or else a stratified sample, which may be empty."""
    sample, timeline = dataset.sample, dataset.timeline
    if timeline:
        most_folds(dataset)  # which refuses too few times
        ((train, test),) = timeline.windows(sample, timeline.cuts(sample, np.array([1 - share])))
    else:
        train, test = sample.hold_out(share, seed)
    return Split(train, test, test.labels)


def ready_to_fit(split: Split, dataset: Dataset) -> Split:
    """A split with the data set's times and dates, in which no test row makes a word common enough to learn from."""
    train = dataset.for_training(split.train)
    return attrs.evolve(split, train=train, timeline=dataset.timeline, dates=dataset.schema.dates)


def restricted(dataset: Dataset, sample: Sample) -> Dataset:
    """The data set with only these of its rows."""
    groups = dataset.groups
    if groups is not None:
        groups = renumbered(groups[np.searchsorted(dataset.sample.rows, sample.rows)])
    return attrs.evolve(dataset, sample=sample, groups=groups)


def subsample(sample: Sample, share: float, seed: int) -> Sample:
    """A share of the rows, at random."""
    return _in_own_table(sample.hold_out(1 - share, seed)[0])


def part_to_refit(dataset: Dataset, share: float, seed: int) -> tuple[Sample, Timeline | None]:
    """The share of the rows that there is time for, with their timeline. Of ordered rows they are the latest."""
    sample, timeline = dataset.sample, dataset.timeline
    if share >= 1:
        return sample, timeline
    if timeline is None:
        return subsample(sample, share, seed), None
    kept = timeline.latest(sample, share)
    part = _in_own_table(dataset.for_training(kept))
    return part, timeline.moved(kept, part)


def _in_own_table(kept: Sample) -> Sample:
    """The same rows in a table without any others, which is quicker to read."""
    whole = kept.table
    table = Table(Matrix(whole.matrix.source[kept.rows]), whole.categories, kept.labels, whole.n_classes, kept.groups)
    return Sample(table, np.arange(table.n_rows, dtype=np.intc), kept.weights, kept.columns, kept.targets, kept.offsets)


def thinned(split: Split, share: float, seed: int) -> Split:
    """A share of the split's rows, with test rows enough to score by."""
    test, _ = split.test.hold_out(max(1 - max(share, _LEAST_TEST_ROWS / len(split.test_labels)), 0), seed)
    kept, _ = split.train.hold_out(1 - share, seed)
    train = _in_own_table(kept)
    timeline = split.timeline and split.timeline.moved(kept, train)
    return attrs.evolve(split, train=train, test=test, test_labels=test.labels, timeline=timeline)
