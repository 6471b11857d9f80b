"""How numeric columns become bins."""

from typing import Any, ClassVar

import attrs
import numpy as np

from synth.contract import Context
from synth.families.bayes.arrays import Floats, Ints, require, starts_of
from synth.kernels.discretisation import Method, cut_points
from synth.kernels.sample import Sample
from synth.language.components import Component, bounded, component


@attrs.frozen(eq=False)
class Cuts:
    """Each column's rising cut points. A value equal to one belongs to the bin below."""

    starts: Ints
    points: Floats

    @classmethod
    def none(cls, n_columns: int) -> "Cuts":
        return cls(np.zeros(n_columns + 1, dtype=np.intc), np.empty(0))

    @classmethod
    def read(cls, lists: Any, columns: Ints, categories: Ints) -> "Cuts":
        """The inverse of `listed`."""
        require(len(lists) == len(columns), "cut points")
        sizes = np.zeros_like(categories)
        sizes[columns] = [len(points) for points in lists]
        points = np.array([float(point) for points in lists for point in points])
        is_first = np.diff(np.repeat(np.arange(len(sizes)), sizes)) > 0
        require(np.isfinite(points).all() and (is_first | (points[1:] > points[:-1])).all(), "cut points")
        require(not sizes[categories >= 0].any(), "cut points")
        return cls(starts_of(sizes), points)

    @property
    def nbytes(self) -> int:
        return self.starts.nbytes + self.points.nbytes

    def of(self, column: int) -> list[float]:
        return list(map(float, self.points[self.starts[column] : self.starts[column + 1]]))

    def listed(self, columns: Ints) -> list[list[float]]:
        return [self.of(column) for column in columns]


class Discretisation(Component):
    method: ClassVar[Method]

    @property
    def most_bins(self) -> int:
        return 0

    def cuts(self, sample: Sample, context: Context) -> Cuts:
        return context.shared(
            (self, sample.key), lambda: Cuts(*cut_points(sample, self.method, self.most_bins, context.budget))
        )


@component(name="mdl")
class FayyadIrani(Discretisation):
    """Cut where the class entropy falls most, for as long as a cut pays for its description."""

    method = Method.MDL


@component
class EqualFrequency(Discretisation):
    """At most `bins` bins, of about equal weight."""

    method = Method.EQUAL_FREQUENCY
    bins: int = bounded(default=5, low=2, high=1000)

    @property
    def most_bins(self) -> int:
        return self.bins


@component
class EqualWidth(EqualFrequency):
    """`bins` bins of equal width, from the least value to the greatest."""

    method = Method.EQUAL_WIDTH


@component
class NonZero(Discretisation):
    """Zero against the positive values, and against the negative ones."""

    method = Method.NON_ZERO
