"""A sample as a matrix of features. Every penalty shares it."""

from functools import cached_property

import attrs
import numpy as np
from numpy.typing import NDArray

from synth.families.linear.scaling import FeatureScaling, Floats, Summary
from synth.kernels.budget import Budget
from synth.kernels.features import Features, summarise
from synth.kernels.sample import Sample

_LEAST_SPREAD = 1e-12  # of a feature's size; below it, or below _TINY, a feature is constant up to rounding
_TINY = 1e-100


def widths_of(categories: NDArray[np.intc]) -> NDArray[np.intc]:
    """How many features each column has."""
    return np.where(categories > 2, categories, 1).astype(np.intc)


@attrs.frozen(eq=False, slots=False)
class Encoding:
    categories: NDArray[np.intc]
    """For every column of the data, its number of categories, or -1."""
    columns: NDArray[np.intc]
    """Those in use."""
    factors: Floats
    fills: Floats
    log: bool
    unit_rows: bool

    @cached_property
    def features(self) -> Features:
        widths = widths_of(self.categories[self.columns])
        firsts = np.full(len(self.categories), -1, dtype=np.intc)
        firsts[self.columns] = widths.cumsum() - widths
        return Features(firsts, self.categories, self.factors, self.fills, self.log, self.unit_rows)

    def __reduce__(self) -> tuple[type["Encoding"], tuple[object, ...]]:
        return Encoding, attrs.astuple(self, recurse=False)  # without the cached kernel object


@attrs.frozen(eq=False)
class Design:
    encoding: Encoding
    rows: tuple[Floats, NDArray[np.intc], NDArray[np.int64]]
    summary: Summary

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.rows) + 8 * (
            len(self.encoding.categories) + 8 * len(self.summary.mean)
        )


def _design(encoding: Encoding, sample: Sample, budget: Budget) -> Design:
    rows = encoding.features.design(sample.table.matrix, sample.rows, budget)
    return Design(encoding, rows, Summary(*summarise(rows, sample.weights, len(encoding.factors), budget)))


def design_for(sample: Sample, scaling: FeatureScaling, budget: Budget) -> Design:
    """A missing value takes its feature's mean, except that a missing category sets no indicator."""
    categories = sample.table.categories
    widths = widths_of(categories[sample.columns])
    ones = np.ones(widths.sum())
    raw = _design(Encoding(categories, sample.columns, ones, ones * np.nan, scaling.log, False), sample, budget).summary
    varies = raw.deviation > np.maximum(_LEAST_SPREAD * raw.largest, _TINY)
    is_numeric = np.repeat(categories[sample.columns] < 0, widths)
    factors = np.zeros_like(ones)
    factors[varies] = scaling.factors(Summary(*(values[varies] for values in raw)), is_numeric[varies])
    encoding = Encoding(categories, sample.columns, factors, raw.mean, scaling.log, scaling.unit_rows)
    return _design(encoding, sample, budget)
