"""What the layouts of all the forms share."""

import json
import math
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import attrs

from synth.data import wording
from synth.data.decision_rule import DecisionRule
from synth.data.schema import Schema, WordColumn
from synth.data.tokens import NUMBERS, is_sign
from synth.models import ComputedColumn, Condition
from synth.models.date_parts import DatePartColumn
from synth.render.layout.categories import NamedCategories

COUNTED_FROM = {
    "date": "a date counts from 1970-01-01, in UTC",
    "period": "a period counts from 1970-01-01 to its start",
    "time": "a time counts from midnight",
}

_LEAST_DIGITS, _MOST_DIGITS = 4, 15
_MOST_LISTED = 20  # categories. A longer list would undo the printing of a set by its shorter side.


class Part(NamedTuple):
    """A model inside another: a member of an ensemble, or the model of a leaf."""

    title: str
    layout: "Layout"


@attrs.frozen
class Layout:
    """A heading, and the models inside. Each form's subclass adds what stands between them."""

    heading: str
    parts: list[Part] = attrs.field(factory=list, kw_only=True)


class Use(IntEnum):
    """How much of a model's answer has an effect, and so must be printed."""

    LABEL = 0
    """Only its likeliest class, as in boosting."""
    PROBABILITIES = 1
    EXACT_PROBABILITIES = 2
    """Every digit, since the top model of a stack may cut at the very probability of a leaf."""


@attrs.frozen
class LayoutContext:
    """The names that a model is printed with, and the notes on how to read it, which its members share."""

    schema: Schema
    use: Use = Use.PROBABILITIES
    noted: dict[str, None] = attrs.Factory(dict)
    """An ordered set."""
    categories: NamedCategories = attrs.Factory(NamedCategories)
    has_cut_off: bool = False
    rule: DecisionRule | None = None
    """That of the cut-off or the costs, where it applies straight to the probabilities of leaves or rules."""

    def chosen(self, probabilities: Sequence[float], likeliest: int) -> int:
        """The class that a leaf or a rule predicts."""
        return self.rule.chosen(probabilities) if self.rule else likeliest

    def note(self, text: str) -> None:
        self.noted[text] = None

    @property
    def notes(self) -> list[str]:
        """Each is printed once, below the whole model."""
        lists = self.categories.to_list().items()
        return [*self.noted, *(_categories_note(names, known) for known, names in lists)]

    def note_ties(self) -> None:
        ties = f"A tie goes to the first of: {listed(self.schema.classes)}."
        self.note(ties if self.has_cut_off else f"The likeliest class wins. {ties}")

    def used_for(self, use: Use) -> "LayoutContext":
        return attrs.evolve(self, use=use)

    @property
    def target(self) -> str:
        return wording.name(self.schema.target)

    def label(self, position: int) -> str:
        return wording.name(self.schema.classes[position])

    def column(self, position: int) -> str:
        """The column's name. What a reader must know of its kind is noted."""
        column = self.schema.columns[position]
        name = wording.name(column.name)
        if isinstance(column, WordColumn):
            self.note(_how_to_count(column.word or ""))
        elif isinstance(column, DatePartColumn):
            self.note("The month, weekday and hour (0 to 23) of a date are those in UTC.")
            return name
        elif column.texts is not None:
            self.note("A category that training never saw counts as missing.")
        if column.levels is not None:
            self.note(f"The order of {name} is: {listed(column.levels)}.")
        if isinstance(column, ComputedColumn):
            self._note_formula(column)
        return name

    def is_word(self, position: int) -> bool:
        return isinstance(self.schema.columns[position], WordColumn)

    def as_shown(self, condition: Condition) -> Condition:
        """A word is never missing, so what a condition on one would do then is not printed."""
        return attrs.evolve(condition, missing_share=0) if self.is_word(condition.column) else condition

    def operand(self, position: int) -> str:
        """The column's name inside arithmetic, where a formula may need brackets."""
        column, name = self.schema.columns[position], self.column(position)
        return column.operand if isinstance(column, ComputedColumn) else name

    def _note_formula(self, column: ComputedColumn) -> None:
        self.note("A formula is missing if a value in it is missing or infinite, or if it is undefined, as x / 0 is.")
        if "log(" in column.name:
            self.note("In a formula, log is the natural logarithm.")
        for position in column.sources:
            self.column(position)
            if (kind := self.schema.columns[position].kind) == "ordinal":
                self.note("position(x) is the place of x in its order, from 0.")
            elif kind in COUNTED_FROM and column.kind == "numeric":
                self.note(f"As a number, {COUNTED_FROM[kind]}.")

    @property
    def tolerance(self) -> float:
        """How far a printed probability, or a share of a row, may lie from the model's."""
        return 1e-12 if self.use == Use.EXACT_PROBABILITIES else 5e-5

    def share(self, number: float) -> str:
        return wording.exact(number) if self.use == Use.EXACT_PROBABILITIES else rounded(number, self.tolerance)


def rounded(number: float, tolerance: float) -> str:
    """With four significant digits, or as many more as keep it within the tolerance."""
    if not number or not 0 < tolerance < math.inf:
        return wording.exact(number)
    digits = math.floor(math.log10(abs(number))) + 1 - math.floor(math.log10(2 * tolerance))
    if digits > _MOST_DIGITS:
        return wording.exact(number)
    text = f"{number:.{digits if digits > _LEAST_DIGITS else _LEAST_DIGITS}g}"
    return wording.exact(float(text)) if "e+" in text else text


@lru_cache(maxsize=1024, typed=True)  # the classes, for each leaf
def item(text: object) -> str:
    """A name in a list. It is quoted also if it holds a mark that would end the item or the list."""
    plain = str(text)
    return (
        json.dumps(plain, ensure_ascii=not plain.isprintable()) if set(plain) & set(",;{}[]") else wording.name(plain)
    )


def listed(texts: Iterable[object]) -> str:
    return ", ".join(map(item, texts))


def if_missing(values: list[str]) -> str:
    """The remark that gives, for each condition or factor of a line, its value when its column is missing."""
    return f"(if missing: {', '.join(values)})"


def with_remarks(text: str, *remarks: str) -> str:
    return "  ".join(filter(None, [text, *remarks]))


def _categories_note(columns: Sequence[str], categories: Sequence[str]) -> str:
    if len(categories) > _MOST_LISTED:
        return f"The {len(categories):,} categories of {listed(columns)} are in the model's file."
    return f"The categories of {listed(columns)} are: {listed(categories)}."


def _how_to_count(word: str) -> str:
    if word in NUMBERS:
        return "A number is a whole run of the digits 0 to 9, even inside a word. A missing text has none."
    if is_sign(word):
        return "A sign counts wherever it stands, and is quoted as in JSON. A missing text, as a lone ? is, has none."
    return "A word is a whole run of letters, digits or _, in any letter case. A missing text has none."
