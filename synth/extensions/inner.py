"""An algorithm as the argument of a user's step or family, and the models that it fits."""

from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import attrs
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from synth.contract import Algorithm, Cache, Context
from synth.errors import SynthError
from synth.extensions.layout import Layout, as_cells
from synth.kernels.core.budget import Budget
from synth.kernels.data.sample import Sample
from synth.kernels.data.table import Table
from synth.models import Model, read_model
from synth.models.arrays import Floats
from synth.models.base import Record
from synth.models.derived import Cells, stored

_WORK_PER_CELL = 60


@attrs.frozen(eq=False, repr=False)
class Fitted:
    """What an `InnerAlgorithm` fits. A step or a raw family may return it, or keep it in what it has learnt."""

    model: Model
    layout: Layout
    budget: Budget | None = None
    """That of the fit that it is a part of, while that lasts."""
    suits_data: bool = False
    """Whether it can be applied to the data as it is: it learnt from the data's rows, or from rows in their units."""

    def __repr__(self) -> str:
        return "<a fitted model>"

    @property
    def size(self) -> int:
        return self.model.size

    def predict_proba(self, X: Any) -> Floats:
        """A row for each row, and a column for each class of the `y` that the step or family was given."""
        matrix = self.layout.matrix(X)
        rows = np.arange(matrix.n_rows, dtype=np.intc)
        return self.model.probabilities(matrix, rows, self.budget or Budget())[:, self.layout.classes]

    def predict(self, X: Any) -> NDArray[np.intp]:
        """The number of each row's likeliest class."""
        return np.asarray(self.predict_proba(X).argmax(axis=1))

    def to_record(self) -> Record:
        return {"layout": self.layout.to_record(), "model": self.model.to_record()}

    @classmethod
    def from_record(cls, record: Record, n_classes: int) -> Self:
        layout = Layout.from_record(record["layout"], n_classes)
        return cls(read_model(record["model"], layout.schema()), layout)


class InnerAlgorithm:
    """The annotation for an argument of a step or a raw family that is any algorithm. Its default is a sentence.

    Your code receives one, and never makes one. The model from `fit` has `predict_proba`, `predict` and `size`.
    """

    def __init__(self, algorithm: Algorithm, layout: Layout, context: Context, sample: Sample | None = None) -> None:
        self._algorithm, self._layout, self._context, self._sample = algorithm, layout, context, sample
        self._n_fits = 0

    def fit(self, X: Any, y: Any, weights: Any = None, *, same_units: bool = False) -> Fitted:
        """Fit it to any rows. Those of weight 0 are left out.

        An X as wide as the one that you were given must have the same columns. Any other is taken as numbers.
        A model that you return is applied to the data as it is. So if it learns from changed or new rows, as after
        an imputation or a jitter, `same_units` must say that nothing was rescaled or transformed.
        """
        cells, labels = as_cells(X), np.asarray(y)
        weights = np.ones(cells.shape[0]) if weights is None else np.array(weights, dtype=np.float64)
        if not labels.shape == weights.shape == cells.shape[:1]:
            raise SynthError("y and weights need one number for each row of X.")
        if not np.isin(labels, range(len(self._layout.classes))).all():
            raise SynthError("y may hold only the numbers of the classes in the y that you were given.")
        if not (len(weights) and weights.min() >= 0 and 0 < weights.sum() < 1e100):
            raise SynthError("weights must be finite and not negative, and some row needs a weight above 0.")
        layout = (
            self._layout if cells.shape[1] == len(self._layout.columns) else self._layout.of_numbers(cells.shape[1])
        )
        sample = self._as_sample(cells, layout.classes[labels.astype(np.intp)], weights, layout)
        context = attrs.evolve(self._context, seed=self._context.seed + self._n_fits)
        self._n_fits += 1
        if layout is not self._layout:
            context = context.without_dates()
        if sample is not self._sample:  # no other fit sees it, so its results would only crowd the shared cache
            context = attrs.evolve(context, cache=Cache(), common_seed=context.seed)
        is_given = self._sample is not None and sample.table is self._sample.table
        suits_data = layout is self._layout and (same_units or is_given or self._are_given_rows(cells[weights > 0]))
        return Fitted(self._algorithm.fit(sample, context), layout, context.budget, suits_data)

    def _are_given_rows(self, cells: Cells) -> bool:
        return _distinct_rows(cells) <= self._given_rows

    @cached_property
    def _given_rows(self) -> set[bytes]:
        if self._sample is None:
            return set()
        return _distinct_rows(self._layout.read(self._sample.table.matrix, self._sample.rows, keeps_sparse=True))

    def _as_sample(self, cells: Cells, labels: Any, weights: Floats, layout: Layout) -> Sample:
        """The given rows keep their encoded table and their groups."""
        own, kept = self._sample, np.flatnonzero(weights)
        is_own = own is not None and layout is self._layout and _are_rows_of(cells, own, layout)
        if own is not None and is_own and np.array_equal(labels, own.labels):
            return own if np.array_equal(weights, own.weights) else own.subset(kept).with_weights(weights[kept])
        self._context.budget.charge(_WORK_PER_CELL * stored(cells).size)
        groups = own.groups if own is not None and is_own else None
        table = Table(layout.matrix(cells), layout.categories, labels, layout.n_classes, groups)
        return Sample(table, kept.astype(np.intc), weights[kept], layout.columns)


def _distinct_rows(cells: Cells) -> set[bytes]:
    """Equal rows give equal bytes, whether they are dense or sparse."""
    rows = sparse.csr_array(cells, copy=True)
    rows.eliminate_zeros()
    rows.sort_indices()
    entries = np.column_stack([rows.indices, np.where(np.isnan(rows.data), np.nan, rows.data)])
    return {entries[start:end].tobytes() for start, end in pairwise(rows.indptr.tolist())}


def _are_rows_of(cells: Cells, sample: Sample, layout: Layout) -> bool:
    if cells.shape[0] != len(sample.rows):
        return False
    own = layout.read(sample.table.matrix, sample.rows, keeps_sparse=not isinstance(cells, np.ndarray))
    if isinstance(own, np.ndarray) or isinstance(cells, np.ndarray):
        return type(own) is type(cells) and np.array_equal(stored(own), stored(cells), equal_nan=True)
    pairs = (own.indptr, cells.indptr), (own.indices, cells.indices), (own.data, cells.data)
    return all(np.array_equal(first, second, equal_nan=True) for first, second in pairs)
