"""Columns that a model should probably not learn from."""

import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_LEAST_ROWS = 20
_ID_NAME = re.compile(r"(?:^|[\W_])(?i:id|key|index|uuid)$|[a-z]I[Dd]$")
_SAMPLED_ROWS = 4000
_GROUP = 5  # so many equal values in a row are a category, which may have a class of its own
_MOST_CHANGES = 0.02  # of those that chance gives


def identifiers(features: pd.DataFrame) -> Iterator[str]:
    """Text that seldom repeats, and whole numbers that never do and are dense or are named as a key."""
    for (name, dtype), at in zip(features.dtypes.items(), range(features.shape[1]), strict=True):
        if isinstance(dtype, pd.CategoricalDtype) and len(dtype.categories) >= _LEAST_ROWS:
            column = features.iloc[:, at]
            if column.nunique() >= max(_LEAST_ROWS, 0.6 * column.count()):
                yield str(name)
        elif dtype == np.float64 and _counts_rows(str(name), features.iloc[:, at].to_numpy()):
            yield str(name)


def _counts_rows(name: str, numbers: NDArray[np.float64]) -> bool:
    if len(numbers) < _LEAST_ROWS:
        return False
    for part in (numbers[:100], numbers):  # the start rules out nearly every column
        if not (part == part.round()).all() or len(np.unique(part)) < 0.99 * len(part):
            return False
    return bool(numbers.max() < numbers.min() + 2 * len(numbers) or _ID_NAME.search(name))


def giveaways(features: pd.DataFrame, labels: "pd.Series[Any]") -> Iterator[str]:
    """Columns that alone tell the classes apart: sorted by one, the rows hardly ever change class."""
    rows = _balanced_rows(codes := pd.factorize(labels)[0])
    classes = codes[rows]
    counts = np.bincount(classes)
    by_chance = len(rows) - (counts**2).sum() / len(rows) - (len(counts) - 1)
    # With few rows and many columns, some column separates the classes by luck.
    if by_chance < 10 + math.log2(features.shape[1]):
        return
    for name, column in features.items():
        array: Any = column.array
        if isinstance(array, pd.arrays.SparseArray) and 2 * array.npoints < len(rows) - counts.max():
            continue
        keys = np.asarray(array.codes[rows] if isinstance(array, pd.Categorical) else array.take(rows))
        if _changes(np.unique(keys, return_inverse=True)[1], classes, len(counts)) <= _MOST_CHANGES * by_chance:
            yield str(name)


def _balanced_rows(codes: NDArray[np.intp]) -> NDArray[np.intp]:
    """Shuffled, so that equal values do not keep the file's order, and with rare classes whole."""
    rows = np.random.default_rng(0).permutation(len(codes))
    ranks = pd.Series(codes[rows]).groupby(codes[rows]).cumcount().to_numpy()
    return rows[ranks < max(_SAMPLED_ROWS // (codes.max() + 1), _GROUP)]


def _changes(ranks: NDArray[np.intp], classes: NDArray[np.intp], n_classes: int) -> int:
    """How often the class changes along the ranks, beyond what a perfect column needs."""
    order = np.argsort(ranks, kind="stable")
    ranks, changed = ranks[order], np.diff(classes[order]) != 0
    opens_group = (np.diff(ranks) != 0) & (np.bincount(ranks)[ranks[1:]] >= _GROUP)
    return int(changed.sum() - max((changed & opens_group).sum(), n_classes - 1))
