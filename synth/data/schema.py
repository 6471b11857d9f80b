"""The names that a model's numbers stand for."""

import json
from collections import deque
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import repeat
from operator import attrgetter
from typing import Any, Literal, NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from synth.data.tokens import NUMBERS
from synth.data.trends import Monotone

Label = bool | int | float | str
Kind = Literal["numeric", "nominal", "ordinal", "date", "period", "duration", "time", "text"]
Reason = Literal["identifier", "free text"]

NEVER_MISSING = -2
"""In place of a number of categories, marks a word's count. To the kernels, any negative number is a numeric column."""


@attrs.frozen
class Column:
    """A column of the table that kernels read. Every kind but the nominal is cut in order, as numbers.

    | Kind | A cell holds |
    |---|---|
    | numeric | The number |
    | nominal | A position in `categories` |
    | ordinal | A position in `levels` |
    | date | Milliseconds since 1970, in UTC |
    | period | The date at which the period starts |
    | duration | Milliseconds |
    | time | Milliseconds since midnight |

    A column of the kind "text" is only an input. The table has a `WordColumn` for each of its `words` instead.
    """

    name: str
    categories: tuple[str, ...] | None = None
    """A nominal column's values as text, in the order that breaks ties. None for every other kind."""
    kind: Kind = attrs.field(kw_only=True)
    levels: tuple[str, ...] | None = attrs.field(default=None, kw_only=True)
    """An ordinal column's values as text, rising."""
    frequency: str | None = attrs.field(default=None, kw_only=True)
    """The length of a period, as pandas names it: `M`, `Q-DEC`."""
    words: tuple[str | None, ...] | None = attrs.field(default=None, kw_only=True)
    """A text column's vocabulary. None holds the place of a word that the model does not use."""

    @kind.default
    def _numeric_or_nominal(self) -> Kind:
        return "numeric" if self.categories is None else "nominal"

    def __attrs_post_init__(self) -> None:
        details = (self.categories is not None, self.levels is not None, self.frequency is not None, bool(self.words))
        if details != (self.kind == "nominal", self.kind == "ordinal", self.kind == "period", self.kind == "text"):
            raise ValueError(f"the {self.kind} column {self.name!r} has the details of another kind")
        if self.frequency is not None:
            from pandas import PeriodDtype  # slow to import, and seldom needed here

            PeriodDtype(self.frequency)  # which refuses an unknown one

    @property
    def texts(self) -> tuple[str, ...] | None:
        """The categories or the levels, for a column whose cells are positions among them."""
        return self.levels if self.categories is None else self.categories


def named_like(examples: Sequence[Column], names: Sequence[str]) -> tuple[Column, ...]:
    """Copies of plain columns, one for each name.

    They are filled a field at a time, in half the constructor's time. Its checks, which the examples have passed, do
    not depend on the name.
    """
    copies = tuple(map(object.__new__, repeat(Column, len(names))))
    for field in attrs.fields(Column):
        values = names if field.name == "name" else map(attrgetter(field.name), examples)
        deque(map(getattr(Column, field.name).__set__, copies, values), maxlen=0)
    return copies


@attrs.frozen
class WordColumn(Column):
    """How often a text has a word or a pseudo-word: a numeric column, which is never missing."""

    text: str = attrs.field(kw_only=True)
    """The name of the text column."""
    number: int = attrs.field(kw_only=True)
    """The word's place in that column's vocabulary."""
    word: str | None = attrs.field(kw_only=True)

    @classmethod
    def of(cls, text: str, number: int, word: str | None) -> "WordColumn":
        shown = f"word {number}" if word is None else f"{word}s" if word in NUMBERS else _quoted(word)
        return cls(f"count({shown} in {text})", text=text, number=number, word=word)

    @property
    def phrase(self) -> str:
        """What the text has or lacks: `"refund"`, `a 4-digit number`."""
        return f"a {self.word}" if self.word in NUMBERS else _quoted(self.word)


_quoted = json.JSONEncoder(ensure_ascii=False).encode


def table_columns(inputs: Iterable[Column]) -> tuple[Column, ...]:
    """The columns, with those of its words in the place of each text column."""
    columns: list[Column] = []
    for column in inputs:
        if column.words:
            columns += (WordColumn.of(column.name, *each) for each in enumerate(column.words))
        else:
            columns.append(column)
    return tuple(columns)


def input_columns(columns: Sequence[Column]) -> tuple[Column, ...]:
    """The reverse of `table_columns`."""
    if WordColumn not in set(map(type, columns)):
        return tuple(columns)
    inputs, end = [], len(columns)
    while end:
        last, end = columns[end - 1], end - 1
        if isinstance(last, WordColumn):
            run, end = columns[end - last.number : end + 1], end - last.number
            words = tuple(each.word for each in run if isinstance(each, WordColumn))
            last = Column(last.text, kind="text", words=words)
        inputs.append(last)
    return tuple(reversed(inputs))


@attrs.frozen
class LeftOut:
    """A column of the training data that the model never saw. None of its values is kept."""

    name: str
    reason: Reason
    position: int | None = None
    """Among the columns that `fit` was given. None if it was left out before that, as a file was read."""


@attrs.frozen
class Spelling:
    """How the training file wrote its cells. It settles what a later file leaves open. None is unknown."""

    missing: tuple[str, ...] = ()
    """Markers of a missing value, besides the usual ones."""
    decimal_comma: bool | None = None
    day_first: bool | None = None
    encoding: str | None = None
    columns: tuple[str, ...] = ()
    """The names of all the file's columns, in order. They name the columns of a later file that has no header."""
    target_position: int | None = None
    """Among `columns`."""
    version_1_numbers: bool = False
    """Whether to read as version 1 did: a float32 in memory by its bits, and a file's dates to the millisecond."""
    comma_columns: tuple[str, ...] = ()
    """Those with decimal commas, in a table where a column without commas is read with decimal points."""

    def has_decimal_commas(self, column: str) -> bool:
        """Whether a point in this column may separate thousands."""
        return bool(self.decimal_comma) or column in self.comma_columns


class DateColumns(NamedTuple):
    """The positions of a table's dates."""

    instants: tuple[int, ...] = ()
    """All the dates and periods. Their numbers count from 1970, so a derived column may only subtract two of them."""
    with_parts: tuple[int, ...] = ()
    """The dates that offer their month, weekday and hour, even to a sample that lacks their column."""

    def __bool__(self) -> bool:
        return any(self)


@attrs.frozen
class Schema:
    """The names and types of a model's columns and classes."""

    columns: tuple[Column, ...]
    """Those of the encoded table, to which models refer by position."""
    classes: tuple[Label, ...]
    """The labels, in the order that breaks ties: the declared one, else the sorted one."""
    target: str = "class"
    has_names: bool = True
    """False if the columns came from an array, and their names are made up."""
    spelling: Spelling = Spelling()
    left_out: tuple[LeftOut, ...] = ()
    monotone: Monotone = ()
    """The constraint that a model of this data keeps."""

    @cached_property
    def inputs(self) -> tuple[Column, ...]:
        """The columns that rows are read from: a text column once, and not for each of its words."""
        return input_columns(self.columns)

    @cached_property
    def dates(self) -> DateColumns:
        """A date with a monotone constraint offers no parts."""
        instants = tuple(at for at, column in enumerate(self.columns) if column.kind in ("date", "period"))
        constrained = {trend.column for trend in self.monotone}
        with_parts = tuple(at for at in instants if self.columns[at].kind == "date" and at not in constrained)
        return DateColumns(instants, with_parts)

    def input_names(self) -> list[str]:
        """The names of the columns that `fit` was given, including any that it left out."""
        names = [column.name for column in self.inputs]
        for each in self.left_out:
            if each.position is not None:
                names.insert(each.position, each.name)
        return names

    def sorted_classes(self) -> NDArray[Any]:
        """The labels in sorted order, as users are given them."""
        return np.unique(self._class_array())

    @cached_property
    def class_places(self) -> NDArray[np.intp]:
        """The position in `sorted_classes` of each of `classes`."""
        return self.sorted_classes().searchsorted(self._class_array())

    def _class_array(self) -> NDArray[Any]:
        return np.array(self.classes, dtype=object if isinstance(self.classes[0], str) else None)

    def category_counts(self) -> NDArray[np.intc]:
        """Each column's number of categories. One that is cut in order has -1, or `NEVER_MISSING`."""
        return self._category_counts.copy()

    @cached_property
    def _category_counts(self) -> NDArray[np.intc]:
        counts = [
            NEVER_MISSING if type(each) is WordColumn else -1 if each.categories is None else len(each.categories)
            for each in self.columns
        ]
        return np.array(counts, dtype=np.intc)


def with_kinds(record: Any) -> Any:
    """A stored schema in today's form. In version 1, a column has `date` in place of `kind`."""
    match record:
        case {"columns": [*columns]}:
            record = record | {"columns": list(map(_with_kind, columns))}
            if record["columns"] != columns and isinstance(spelling := record.get("spelling", {}), dict):
                record["spelling"] = spelling | {"version_1_numbers": True}
    return record


def _with_kind(column: Any) -> Any:
    match column:
        case {"date": bool(is_date), **rest}:
            return rest | {"kind": "date"} if is_date else rest
    return column
