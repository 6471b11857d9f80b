"""Ratios, differences and products of two columns, screened by what a pair adds to the better of its columns."""

from typing import ClassVar, Self

import attrs
import numpy as np

from synth.contract import Context
from synth.kernels.data.sample import Sample
from synth.language.components import bounded, component
from synth.language.expressions import apply
from synth.models import ColumnFormula
from synth.models.arrays import Floats, Ints
from synth.models.derived import derived_sample
from synth.models.formulas import evaluate
from synth.steps.columns.shortlist import cells_of, gains, ranked_dates, shortlist, thinned
from synth.steps.columns.slot import NewColumns

_BATCH_CELLS = 2**18  # of candidate columns that are held at once
_LEAST_ADDED = 1e-9


@attrs.frozen(kw_only=True, slots=False)
class Pairs(NewColumns):
    operator: ClassVar[str]
    takes_dates: ClassVar[bool] = False
    """Whether two dates may be a pair too. A date and a number never are."""

    n: int = bounded(default=4, low=1, high=1000)
    among: int = bounded(default=16, low=2, high=1000)

    outline = """
        shortlist {among} numeric columns, by information gain
        score each pair: the gain of its best cut, less that of the better of its columns
        take the best {n} pairs
    """

    @property
    def most_size(self) -> int:
        return 2 * self.n

    def within(self, max_size: int) -> Self:
        return self.changed(n=min(self.n, max(max_size // 2, 1)))

    def choose(self, sample: Sample, context: Context) -> list[ColumnFormula]:
        key = (type(self), self.among, sample.key)
        ranking = context.shared(key, lambda: self._screen(sample, context))
        return [ColumnFormula(apply(self.operator, "x1", "x2"), tuple(pair)) for pair in ranking[: self.n].tolist()]

    def _screen(self, sample: Sample, context: Context) -> Ints:
        """The pairs of columns that add anything, the best first."""
        dates = ranked_dates(sample, context)[: self.among] if self.takes_dates else sample.columns[:0]
        columns = np.union1d(shortlist(sample, self.among, context), dates)
        is_date = np.isin(columns, dates)
        pairs: Ints = np.argwhere(np.triu(is_date[:, None] == is_date, 1)).astype(np.intc)
        if not len(pairs):
            return np.empty((0, 2), dtype=np.intc)
        sample = thinned(sample)
        cells = cells_of(sample, columns)

        def gains_of(values: Floats) -> Floats:
            return gains(derived_sample(values.T, sample, context.budget), context)

        def gains_together(pairs: Ints) -> Floats:
            operands = {"x1": cells[pairs[:, 0]], "x2": cells[pairs[:, 1]]}
            return gains_of(evaluate(apply(self.operator, "x1", "x2"), operands))

        pairs = self._ordered(pairs, cells)
        batch = max(_BATCH_CELLS // len(sample.rows), 1)
        together = np.concatenate([gains_together(pairs[at : at + batch]) for at in range(0, len(pairs), batch)])
        added = (together - gains_of(cells)[pairs].max(axis=1)).round(10)
        order = np.argsort(-added, kind="stable")
        best: Ints = columns[pairs[order[added[order] > _LEAST_ADDED]]]
        return best

    def _ordered(self, pairs: Ints, cells: Floats) -> Ints:
        """Each pair of rows of `cells`, with its left operand first."""
        return pairs


@component
class Ratios(Pairs):
    """The `n` ratios that add most to their own two columns, `among` so many shortlisted ones."""

    operator = "/"

    def _ordered(self, pairs: Ints, cells: Floats) -> Ints:
        """The divisor is the column that is less often 0 or on its rarer side of 0, or else the later one."""
        awkward = np.minimum((cells <= 0).sum(axis=1), (cells >= 0).sum(axis=1))[pairs]
        return np.where(awkward[:, :1] < awkward[:, 1:], pairs[:, ::-1], pairs)


@component
class Differences(Pairs):
    """The `n` differences that add most to their own two columns, `among` so many shortlisted ones."""

    operator = "-"
    takes_dates = True


@component
class Products(Pairs):
    """The `n` products that add most to their own two columns, `among` so many shortlisted ones."""

    operator = "*"
