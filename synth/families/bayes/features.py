"""The features of naive Bayes: transformed numeric columns, and indicators of categories."""

from typing import Any, ClassVar

import attrs
import numpy as np

from synth.contract import Context
from synth.data.schema import Schema
from synth.families.bayes.arrays import Floats, Ints, categories_of, read_columns, require, starts_of
from synth.families.bayes.discretisation import Cuts, EqualFrequency
from synth.kernels import naive_features
from synth.kernels.discretisation import mean_gaps
from synth.kernels.sample import Sample
from synth.language.components import Component, component

_RANKS = 32
_DEFAULT_PRECISION = 0.01  # Weka's, for a column of one value


@attrs.frozen(eq=False)
class Features:
    """A numeric column is one feature; a nominal one has an indicator for each category but its first."""

    transform: naive_features.Transform
    signed: bool
    """If not, a negative value counts as zero."""
    categories: Ints
    """By column of the table; -1 for a numeric one."""
    starts: Ints
    """By column, its first feature."""
    columns: Ints
    """By feature."""
    scales: Floats
    """By feature: its inverse document frequency, the precision that it is rounded to, or 1."""
    cuts: Cuts
    """The boundaries between ranks."""

    @classmethod
    def of(cls, columns: Ints, categories: Ints, transform: naive_features.Transform, signed: bool) -> "Features":
        sizes = np.zeros_like(categories)
        sizes[columns] = np.where(categories < 0, 1, categories - 1)[columns]
        owners = np.repeat(np.arange(len(sizes), dtype=np.intc), sizes)
        return cls(transform, signed, categories, starts_of(sizes), owners, np.ones(len(owners)), Cuts.none(len(sizes)))

    @classmethod
    def read(cls, record: dict[str, Any], schema: Schema, transform: "Transform", signed: bool) -> "Features":
        columns, categories = read_columns(record["columns"], schema), categories_of(schema)
        plain = cls.of(columns, categories, transform.code, signed)
        scales = np.array(record["scales"], dtype=np.float64)
        require(scales.shape == plain.scales.shape and np.isfinite(scales).all() and (scales > 0).all(), "scales")
        return attrs.evolve(plain, scales=scales, cuts=Cuts.read(record["cuts"], columns, categories))

    def to_record(self) -> dict[str, Any]:
        columns = np.unique(self.columns)
        return {"columns": columns.tolist(), "scales": self.scales.tolist(), "cuts": self.cuts.listed(columns)}

    @property
    def is_numeric(self) -> np.typing.NDArray[np.bool_]:
        return self.categories[self.columns] < 0


@attrs.frozen(eq=False)
class Moments:
    """By feature and class, over the known values."""

    features: Features
    weights: Floats
    means: Floats
    squares: Floats
    """About the mean."""

    @property
    def nbytes(self) -> int:
        features = self.features
        return 3 * (self.means.nbytes + features.starts.nbytes) + 2 * features.scales.nbytes + features.cuts.nbytes


class Transform(Component):
    code: ClassVar[naive_features.Transform]

    def moments(self, sample: Sample, signed: bool, context: Context) -> Moments:
        def measure() -> Moments:
            plain = Features.of(sample.columns, naive_features.count_categories(sample.table), self.code, signed)
            features = self._fitted(plain, sample, context)
            return Moments(features, *naive_features.class_moments(sample, features, context.budget))

        return context.shared((self, signed, sample.key), measure)

    def _fitted(self, features: Features, sample: Sample, context: Context) -> Features:
        return features


@component(name="none")
class NoTransform(Transform):
    """The values as they are."""

    code = naive_features.Transform.IDENTITY


@component(name="log")
class Logarithm(Transform):
    """log(1 + |x|), with the sign of x."""

    code = naive_features.Transform.LOGARITHM


@component
class Presence(Transform):
    """1 for a positive value, else 0."""

    code = naive_features.Transform.PRESENCE


@component
class TfIdf(Transform):
    """The logarithm times the column's inverse document frequency, with each row scaled to unit length."""

    code = naive_features.Transform.TF_IDF

    def _fitted(self, features: Features, sample: Sample, context: Context) -> Features:
        present = Presence().moments(sample, False, context)
        documents = (present.weights * present.means).sum(axis=1)
        return attrs.evolve(features, scales=1 + np.log((1 + sample.weights.sum()) / (1 + documents)))


@component
class Ranks(Transform):
    """The value's place among 32 quantiles of the column, less that of zero, on a scale of 1."""

    code = naive_features.Transform.RANKS

    def _fitted(self, features: Features, sample: Sample, context: Context) -> Features:
        return attrs.evolve(features, cuts=EqualFrequency(bins=_RANKS).cuts(sample, context))


@component
class Rounded(Transform):
    """The value in whole steps of the mean gap between the column's distinct values."""

    code = naive_features.Transform.ROUNDED

    def _fitted(self, features: Features, sample: Sample, context: Context) -> Features:
        gaps = mean_gaps(sample, context.budget)[features.columns]
        precisions = np.where(gaps > 0, np.minimum(gaps, np.finfo(np.float64).max), _DEFAULT_PRECISION)
        return attrs.evolve(features, scales=np.where(features.is_numeric, precisions, 1))
