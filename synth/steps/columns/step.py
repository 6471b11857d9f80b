"""The step that adds derived columns before any algorithm."""

from collections.abc import Sequence
from typing import NamedTuple

import attrs

from synth.contract import Algorithm, Context, Model
from synth.contract.documents import shown_to
from synth.data.trends import signs_of
from synth.kernels.core.budget import Budget
from synth.kernels.data.sample import Sample
from synth.language.compiling import spell
from synth.language.components import component
from synth.language.simplifying import simplified
from synth.models import DatePart, DecisionModel, WidenedModel
from synth.models.arrays import Floats
from synth.models.derived import stored
from synth.models.widened import Derived, formula_values, used_columns, widened_sample
from synth.steps.columns.pairs import Ratios
from synth.steps.columns.slot import NewColumns
from synth.steps.columns.thresholds import merge_near_ties, shortened
from synth.steps.decisions import AfterStep
from synth.steps.nesting import Step

_WORK_PER_SORTED = 60
_BYTES_PER_OPERAND = 300
_BYTES_PER_CELL, _BYTES_PER_ROW, _BYTES_PER_COLUMN = 28, 50, 100  # of a matrix with its encoded table


class _Chosen(tuple[Derived, ...]):
    @property
    def nbytes(self) -> int:
        return _BYTES_PER_OPERAND * sum(len(formula.columns) for formula in self)


def _choose(source: NewColumns, sample: Sample, context: Context) -> _Chosen:
    """No formula reads a monotone column, since the model could then move against its trend."""

    def choose() -> _Chosen:
        if not context.monotone:
            return _Chosen(source.choose(sample, context))
        free = sample.columns[signs_of(sample.columns, context.monotone) == 0]
        return _Chosen(source.choose(sample.with_columns(free), context) if len(free) else ())

    return context.shared((source, sample.key), choose)


class _Widened(NamedTuple):
    """A sample in the cache, which counts the bytes of its own table too."""

    sample: Sample
    distinct: dict[int, Floats]
    """By column, the rising values of each new one whose thresholds are to be shortened."""

    @property
    def nbytes(self) -> int:
        table = self.sample.table
        n_cells = stored(table.matrix.source).size + sum(map(len, self.distinct.values()))
        return _BYTES_PER_CELL * n_cells + _BYTES_PER_ROW * table.n_rows + _BYTES_PER_COLUMN * table.n_columns


def _place_of(formula: Derived) -> DatePart | None:
    """What stands for a column that the model does not use. Some forms still know its number of categories."""
    return attrs.evolve(formula, columns=()) if isinstance(formula, DatePart) else None


def _inner_context(context: Context, formulas: Sequence[Derived], sample: Sample, widened: Sample) -> Context:
    """The new table has the sample's times. A date whose parts were taken offers them no more."""
    taken = {formula.columns[0] for formula in formulas if isinstance(formula, DatePart)}
    timeline = context.timeline_of(sample)
    dates = context.dates._replace(with_parts=tuple(at for at in context.dates.with_parts if at not in taken))
    return attrs.evolve(context, dates=dates, timeline=timeline and timeline.moved(sample, widened))


def _widen(sample: Sample, formulas: Sequence[Derived], budget: Budget) -> _Widened:
    added = formula_values(sample.table.matrix.source[sample.rows], formulas, budget)
    budget.charge(_WORK_PER_SORTED * added.size)
    distinct = {
        column: merge_near_ties(values)
        for column, values in enumerate(added.T, sample.table.n_columns)
        if (values % 1 > 0).any()  # whole numbers, such as durations, are exact and have short midpoints
    }
    return _Widened(widened_sample(sample, formulas, added, budget), distinct)


@component
class WithColumns(Step):
    """Add the `new` columns, which are computed from numbers and dates, and `then` fit an algorithm to old and new."""

    new: tuple[NewColumns, ...] = (Ratios(),)
    then: Algorithm

    inner_argument = "then"
    monotone_if = ("then",)
    outline = """
        add the columns from {new}
        on the old and the new columns, fit {then}
        drop the new columns that it does not use
    """

    def _fit_normalised(self, sample: Sample, context: Context) -> Model:
        shown = shown_to(self, sample, context)
        formulas = tuple(dict.fromkeys(each for source in self.new for each in _choose(source, shown, context)))
        if not formulas:
            return self.then.fit(sample, context)
        key = (_Widened, formulas, sample.key)
        widened, distinct = context.shared(key, lambda: _widen(sample, formulas, context.budget))
        model = self.then.fit(widened, _inner_context(context, formulas, sample, widened))
        used = used_columns(model, widened.table.n_columns)
        if used & distinct.keys():
            model = shortened(model, distinct, keeps_order=bool(context.monotone))
        numbered = enumerate(formulas, sample.table.n_columns)
        kept = tuple(formula if column in used else _place_of(formula) for column, formula in numbered)
        if isinstance(model, DecisionModel):  # a cut-off has an effect only on the outermost model
            return attrs.evolve(model, model=WidenedModel(kept, model.model))
        return WidenedModel(kept, model)

    def _sources(self) -> tuple[NewColumns, ...]:
        """In one order however they were listed, since the earlier of two columns wins a tie."""
        return tuple(sorted(set(simplified(self.new)), key=spell))

    @property
    def reads_soft_labels(self) -> bool:
        return self.then.reads_soft_labels

    def normalised(self) -> Algorithm:
        """A `calibrate` or a `decide` moves outside, so that the rows that it holds out have not chosen the columns.

        One `with_columns` inside another is not merged with it, since its formulas may use the outer one's.
        """
        then = self.then.normalised()
        if isinstance(then, AfterStep):
            return then.around(self.around(then.of).normalised())
        return self.changed(new=self._sources(), then=then) if self.new else then

    def within(self, max_size: int) -> Algorithm:
        """The formulas are cut to half of the size, and the algorithm to what they leave."""
        sources, half = self._sources(), max_size // 2
        if (most := sum(source.most_size for source in sources)) > half:
            sources = tuple(source.within(half * source.most_size // most) for source in sources)
        room = sum(source.most_size for source in sources)
        return self.changed(new=sources, then=self.then.within(max(max_size - room, 1)))
