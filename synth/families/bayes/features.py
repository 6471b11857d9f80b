"""The features of naive Bayes: transformed numeric columns, and indicators of categories."""

from typing import ClassVar

import attrs
import numpy as np

from synth.contract import Context
from synth.families.bayes.discretisation import EqualFrequency
from synth.kernels.bayes import naive
from synth.kernels.data.sample import Sample
from synth.kernels.data.table import Table
from synth.language.components import Component, component
from synth.models.additive.naive import NaiveFeatures
from synth.models.arrays import Floats, Ints

_RANKS = 32
_DEFAULT_PRECISION = 0.01  # Weka's, for a column of one value


@attrs.frozen(eq=False)
class Moments:
    """Weighted moments of the known values, by feature and class."""

    features: NaiveFeatures
    weights: Floats
    means: Floats
    squares: Floats
    """The sums of squared deviations from the mean."""

    @property
    def nbytes(self) -> int:
        features = self.features
        return 3 * (self.means.nbytes + features.starts.nbytes) + 2 * features.scales.nbytes + features.cuts.nbytes


class Transform(Component):
    code: ClassVar[naive.Transform]

    def moments(self, sample: Sample, signed: bool, context: Context) -> Moments:
        def measure() -> Moments:
            plain = NaiveFeatures.of(sample.columns, _category_counts(sample.table), self.code, signed)
            features = self._fitted(plain, sample, context)
            return Moments(features, *naive.class_moments(sample, features, context.budget))

        return context.shared((self, signed, sample.key), measure)

    def _fitted(self, features: NaiveFeatures, sample: Sample, context: Context) -> NaiveFeatures:
        return features


@component(name="none")
class NoTransform(Transform):
    """The values as they are."""

    code = naive.Transform.IDENTITY


@component(name="log")
class Logarithm(Transform):
    """log(1 + |x|), with the sign of x."""

    code = naive.Transform.LOGARITHM


@component
class Presence(Transform):
    """1 for a positive value, else 0."""

    code = naive.Transform.PRESENCE


@component
class TfIdf(Transform):
    """The logarithm times the column's inverse document frequency, with each row scaled to unit length."""

    code = naive.Transform.TF_IDF

    def _fitted(self, features: NaiveFeatures, sample: Sample, context: Context) -> NaiveFeatures:
        present = Presence().moments(sample, False, context)
        documents = (present.weights * present.means).sum(axis=1)
        return attrs.evolve(features, scales=1 + np.log((1 + sample.weights.sum()) / (1 + documents)))


@component
class Ranks(Transform):
    """The value's place among 32 quantiles of the column, less that of zero, on a scale of 1."""

    code = naive.Transform.RANKS

    def _fitted(self, features: NaiveFeatures, sample: Sample, context: Context) -> NaiveFeatures:
        return attrs.evolve(features, cuts=EqualFrequency(bins=_RANKS).cuts(sample, context))


@component
class Rounded(Transform):
    """The value in whole steps of the mean gap between the column's distinct values."""

    code = naive.Transform.ROUNDED

    def _fitted(self, features: NaiveFeatures, sample: Sample, context: Context) -> NaiveFeatures:
        gaps = naive.mean_gaps(sample, context.budget)[features.columns]
        precisions = np.where(gaps > 0, np.minimum(gaps, np.finfo(np.float64).max), _DEFAULT_PRECISION)
        return attrs.evolve(features, scales=np.where(features.is_numeric, precisions, 1))


def _category_counts(table: Table) -> Ints:
    """For each column, its number of categories, which is at least 1, or -1 if it is numeric."""
    return np.where(table.categories < 0, -1, np.maximum(table.categories, 1)).astype(np.intc)
