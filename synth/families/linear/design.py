"""A sample as a matrix of features. Every penalty shares it."""

from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from synth.families.linear.scaling import FeatureScaling, Floats, Summary
from synth.kernels.budget import Budget
from synth.kernels.design import Design
from synth.kernels.features import Features
from synth.kernels.sample import Sample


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
        return Features(self.categories, self.columns, self.log, self.unit_rows, self.factors, self.fills)

    def __reduce__(self) -> tuple[type["Encoding"], tuple[object, ...]]:
        return Encoding, attrs.astuple(self, recurse=False)  # without the cached kernel object


class Encoded(NamedTuple):
    encoding: Encoding
    design: Design

    @property
    def nbytes(self) -> int:
        return self.design.nbytes


def encode_sample(sample: Sample, scaling: FeatureScaling, budget: Budget) -> Encoded:
    """A missing value takes its feature's mean, except that a missing category sets no indicator."""
    categories, columns = sample.table.categories, sample.columns
    raw = Summary(*Design(Features(categories, columns, scaling.log), sample, budget).survey())
    factors = scaling.factors(raw) * raw.varies
    encoding = Encoding(categories, columns, factors, raw.mean, scaling.log, scaling.unit_rows)
    return Encoded(encoding, Design(encoding.features, sample, budget))
