"""The factors of an additive model as formulas in the data's own names."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from synth.data import wording
from synth.data.schema import Column
from synth.models import ComputedColumn, DerivedColumn, Factor, Hinge, Linear, Normal, Step
from synth.render.layout.base import COUNTED_FROM, LayoutContext, rounded
from synth.render.layout.conditions import or_missing, phrase

_UNITS = {"days": 86_400_000, "hours": 3_600_000, "minutes": 60_000, "seconds": 1000, "milliseconds": 1}
_KEEP_UNITS = ("identity", "round")  # the transforms whose result is still a value of the column


class Formula(NamedTuple):
    text: str
    unit: float = 1
    """The model's factor is this many times the printed one, as when it counts milliseconds and the text days."""
    if_missing: str = "0"
    needs_remark: bool = False
    """Whether `if_missing` must be printed, since it is not 0 and the text does not say it."""


class _Quantity(NamedTuple):
    """A column as a number: itself, the position of its level, or so many units of time."""

    column: Column
    function: str = ""
    unit: int = 1

    def of(self, text: str) -> str:
        return f"{self.function}({text})" if self.function else text

    def constant(self, number: float, tolerance: float = 0) -> str:
        """A value of the column, as the same kind of number. A date or a span of time keeps its own terms."""
        if self.function not in _UNITS:
            return rounded(number, tolerance)
        if step := next((size for size in _UNITS.values() if size <= 2 * tolerance), 0):
            number = round(number / step) * step
        column = Column(self.column.name, kind="date") if self.column.kind == "period" else self.column
        return self.of(wording.value(column, number))


class FactorWriter:
    """Writes the factors of one model, and gathers the definitions that they use."""

    def __init__(self, context: LayoutContext, factors: Iterable[Factor] = (), *, divisor: str = "") -> None:
        """Given all the model's `factors`, the limits that they share are in `clipping`, and no factor repeats them."""
        inner = (factor.of if isinstance(factor, Normal) else factor for factor in factors)
        sources = [each.source for each in inner if not isinstance(each, Step) and not context.is_word(each.column)]
        self._context, self._divisor, self._with_limits = context, divisor, _columns_with_limits(sources)
        self._clips_at_zero = {source.low for source in sources} == {0} and any(
            source.column not in self._with_limits for source in sources
        )
        self._has_formulas = any(isinstance(context.schema.columns[each.column], ComputedColumn) for each in sources)
        self._limits: dict[str, str] = {}
        self._names: dict[DerivedColumn, str] = {}
        self._uses = Counter[tuple[str, int]]()
        self.definitions: list[str] = []

    @property
    def clipping(self) -> list[str]:
        """Lines that give the limits which the factors written so far have left out."""
        lines = ["Outside [ ], a negative number counts as 0."] if self._clips_at_zero else []
        if self._limits:
            outside = "[ ] and outside a formula of columns" if self._has_formulas else "[ ]"
            lines.append(f"Outside {outside}, a value beyond these limits counts as the nearer one:")
        return lines + [f"  {subject}: {limits}" for subject, limits in sorted(self._limits.items())]

    def formula(self, factor: Factor, precision: float, magnitude: float) -> Formula:
        """`precision` is the relative error that the factor may have. `magnitude` chooses a unit of time."""
        if isinstance(factor, Normal):
            return self._normal(factor, precision)
        formula = self.undivided(factor, precision, magnitude)
        return formula._replace(text=formula.text + self._divisor) if self._divisor else formula

    def undivided(self, factor: Step | Linear | Hinge, precision: float, magnitude: float) -> Formula:
        if isinstance(factor, Step):
            condition = self._context.as_shown(factor.condition)
            self._context.note("In a score, a condition in [ ] is 1 if it holds, and else 0.")
            text, share = f"[{phrase(condition, self._context)}{or_missing(condition)}]", condition.missing_share
            return Formula(text, 1, rounded(share, precision), 0 < share < 1)
        source, fill = factor.source, 0 if self._context.is_word(factor.column) else factor.if_missing
        quantity = self._quantity(source, magnitude)
        text, is_plain = self._source(source, quantity), source.transform in _KEEP_UNITS
        if isinstance(factor, Hinge):
            knot = quantity.constant(factor.knot) if is_plain else wording.exact(factor.knot)
            above = f"{text} + {knot[1:]}" if knot[0] == "-" else f"{text} - {knot}"
            text = f"max(0, {above})" if factor.rising else f"max(0, {knot} - {text})"
        elif is_plain and fill:
            return Formula(text, quantity.unit, quantity.constant(fill, precision * abs(fill)), True)
        fill /= quantity.unit
        return Formula(text, quantity.unit, rounded(fill, precision * abs(fill)), bool(fill))

    def _normal(self, normal: Normal, precision: float) -> Formula:
        """In another unit of time, a density changes by a constant that is the same for every class."""
        if normal.width:
            self._context.note(
                "With a width, normal(x; ...) is the normal distribution's mass in so wide an interval about x, and at"
                " least 1e-75."
            )
        else:
            self._context.note("normal(x; mean m, sd s) is max(exp(-((x - m) / s)^2 / 2), 1e-75) / s.")
        self._context.note("log is the natural logarithm.")
        of, tolerance = normal.of, precision * normal.deviation
        mean, unit = rounded(normal.mean, tolerance), 1
        if isinstance(of, Step):
            text = f"[{phrase(of.condition, self._context)}]"
            self._context.categories.add(self._context.schema.columns[of.column], (), others_as_missing=False)
            self._context.note("In a score, a condition in [ ] is 1 if it holds, and else 0.")
        else:
            quantity = self._quantity(of.source, normal.deviation)
            text, unit = self._source(of.source, quantity), quantity.unit
            if of.source.transform in _KEEP_UNITS and not self._divisor:
                mean = quantity.constant(normal.mean, tolerance)
        deviation = rounded(normal.deviation / unit, tolerance / unit)
        width = f", width {rounded(normal.width / unit, precision * normal.width / unit)}" if normal.width else ""
        return Formula(f"log normal({text}{self._divisor}; mean {mean}, sd {deviation}{width})")

    def _quantity(self, source: DerivedColumn, magnitude: float) -> _Quantity:
        column = self._context.schema.columns[source.column]
        if column.kind == "numeric" or source.transform == "rank":
            return _Quantity(column)
        if column.kind == "ordinal":
            self._context.note("position(x) is the place of x in its order, from 0.")
            return _Quantity(column, "position")
        if column.kind in COUNTED_FROM:
            self._context.note(f"As a number, {COUNTED_FROM[column.kind]}.")
        largest = 1 if source.transform == "log" or self._divisor else magnitude  # those would not pass a unit on
        name = next((name for name, size in _UNITS.items() if size <= largest), "milliseconds")
        return _Quantity(column, name, _UNITS[name])

    def _source(self, source: DerivedColumn, quantity: _Quantity) -> str:
        name = self._context.operand(source.column)
        if source.transform == "rank":
            return self._defined(source, name, lambda: self._rank(source, name, quantity.column))
        text = quantity.of(name)
        if source.column in self._with_limits and source.low is not None and source.high is not None:
            subject = f"{text}, in a log" if source.transform == "log" else text
            self._limits[subject] = f"{quantity.constant(source.low)} to {quantity.constant(source.high)}"
        else:
            text = self._clipped(source, text, quantity.constant)
        if source.transform == "log":
            self._context.note("log is the natural logarithm.")
            if (source.low is None or source.low < 0) and not self._context.is_word(source.column):
                self._context.note("For a negative x, log(1 + x) stands for -log(1 - x).")
            return f"log(1 + {text})"
        if (step := source.step) is not None:
            self._context.note("A value halfway between two multiples is rounded to the even one.")
            if quantity.function in _UNITS:
                inner = self._clipped(source, name, partial(wording.value, quantity.column))
                span = wording.value(Column(name, kind="duration"), step)
                return quantity.of(self._defined(source, name, lambda: f"{inner} to a multiple of {span}"))
            return self._defined(source, quantity.of(name), lambda: f"{text} to a multiple of {wording.exact(step)}")
        return text

    def _clipped(self, source: DerivedColumn, text: str, spell: Callable[[float], str]) -> str:
        is_implied = (source.low or 0) <= 0 if self._context.is_word(source.column) else self._clips_at_zero
        if source.low is not None and not is_implied:
            text = f"max({text}, {spell(source.low)})"
        return text if source.high is None else f"min({text}, {spell(source.high)})"

    def _rank(self, source: DerivedColumn, name: str, column: Column) -> str:
        spell = partial(wording.value, column)
        count = f"cuts below {self._clipped(source, name, spell)}"
        if negative := sum(cut < 0 for cut in source.cuts):
            count += f" - {negative}"
        return f"({count}) / {max(len(source.cuts), 1)}, with the cuts {{{', '.join(map(spell, source.cuts))}}}"

    def _defined(self, source: DerivedColumn, argument: str, meaning: Callable[[], str]) -> str:
        """Such as `rank(age)`, whose long definition is printed once. A second rank of that column is `rank2`."""
        if source not in self._names:
            self._uses[key := (source.transform, source.column)] += 1
            number = self._uses[key] if self._uses[key] > 1 else ""
            self._names[source] = f"{source.transform}{number}({argument})"
            self.definitions.append(f"{self._names[source]} = {meaning()}")
        return self._names[source]


def _columns_with_limits(sources: Sequence[DerivedColumn]) -> set[int]:
    """The columns that have one pair of limits wherever they enter as they are, and one wherever as a logarithm."""
    limits = defaultdict[tuple[int, str], set[tuple[float | None, float | None]]](set)
    for source in sources:
        limits[source.column, source.transform].add((source.low, source.high))
    irregular = {
        column
        for (column, transform), pairs in limits.items()
        if transform not in ("identity", "log") or len(pairs) > 1 or None in next(iter(pairs))
    }
    return {source.column for source in sources} - irregular
