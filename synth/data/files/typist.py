"""Decides whether cells of text are numbers, dates or categories, and reads them."""

import math
from collections.abc import Callable, Container, Iterable, Sequence

import attrs
import numpy as np
import pandas as pd

from synth.data.files.columns import Floats, Place, Values, Words, as_dates, plain_numbers
from synth.data.files.dates import read_date
from synth.data.files.notation import from_percent, is_number, read_number, without_unit
from synth.data.schema import Kind, Spelling

BLANK = frozenset({"", "?"})
# These are missing only among numbers or dates, in any letter case. Among words they are categories.
_FORMULA_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
_NO_LABEL = BLANK | _FORMULA_ERRORS | {"na", "n/a", "nan", "null", "<na>", "\\n"}
_NO_NUMBER = _NO_LABEL | {"nat", "none", "missing", "-", "--", ".", "\u2013", "\u2014"}


@attrs.frozen
class _Quantity:
    """Something that is written in two ways, which some texts do not tell apart."""

    name: str
    read: Callable[[str, bool], float | None]
    show: Callable[[float], str]
    advice: str

    def convention_of(self, texts: Iterable[str], otherwise: bool | None) -> bool | None:
        """The way that the unambiguous texts agree on: `otherwise` if there are none, and None if they differ."""
        fits = {(self.read(text, False) is not None, self.read(text, True) is not None) for text in texts}
        ways = {second for first, second in fits if first != second}
        return otherwise if not ways else ways.pop() if len(ways) == 1 else None


_NUMBER = _Quantity(
    "number", read_number, "{:g}".format, "Write the column with decimal points, and without thousands separators"
)
_DATE = _Quantity(
    "date", read_date, lambda time: str(np.datetime64(int(time), "ms").astype("M8[D]")), "Write dates as 2024-01-31"
)


class Typist:
    def __init__(
        self,
        spelling: Spelling,
        sample: Iterable[str] = (),
        *,
        padded: Container[str] = (),
        points_are_decimal: bool = True,
    ) -> None:
        """What `sample`, some of the file's cells, shows of its spelling goes before what `spelling` says.

        Cells are trimmed unless they are in `padded`. With `points_are_decimal`, a column of numbers such as
        1.234 has fractions even if other columns have decimal commas.
        """
        texts = {cell.strip().strip("%$€£").strip() for cell in set(sample)}
        self.spelling = attrs.evolve(
            spelling,
            decimal_comma=_NUMBER.convention_of((t for t in texts if "," in t or "." in t), spelling.decimal_comma),
            day_first=_DATE.convention_of((t for t in texts if "/" in t or "-" in t), spelling.day_first),
        )
        self._day_first = self.spelling.day_first
        self.markers = frozenset(spelling.missing)
        self._marked_numbers = [
            number
            for marker in self.markers
            if (number := read_number(marker, "," in marker and bool(self.spelling.decimal_comma))) is not None
        ]
        usual = (case(text) for text in _NO_NUMBER for case in (str.lower, str.upper, str.title))
        self._as_nan = dict.fromkeys([*usual, *self.markers], "nan")
        self._padded = padded
        self._points_are_decimal = points_are_decimal

    def trim(self, word: str) -> str:
        return word if word in self._padded else word.strip()

    def unmarked(self, numbers: Floats) -> Floats:
        """With NaN for each number that marks a missing value, however it was spelt."""
        return np.where(np.isin(numbers, self._marked_numbers), np.nan, numbers) if self._marked_numbers else numbers

    def values(self, place: Place, cells: Sequence[str], kind: Kind | None) -> Values:
        """A column, of the type that its cells suggest unless `kind` imposes one."""
        if kind in (None, "numeric") and (plain := self._plain(cells)) is not None:
            return self.unmarked(plain)
        column = Words.of(place, cells)
        if kind != "nominal":
            texts = ["" if text in self.markers else text for text in map(str.strip, column.words)]
            if kind is None and len(set(texts) - BLANK) <= 1 and all(text.lower() in _NO_LABEL for text in texts):
                return column.nominal([None] * len(texts))  # so that a later file may hold anything there
            if kind != "date" and (numbers := self._numbers(column, texts, kind is not None)) is not None:
                return self.unmarked(numbers)
            if (times := _read(_DATE, column, texts, self._day_first, kind is not None)) is not None:
                if self.spelling.day_first is None:  # the first rows of a sorted file may all be ambiguous
                    order = _DATE.convention_of((text for text in texts if not text[:4].isdigit()), None)
                    self.spelling = attrs.evolve(self.spelling, day_first=order)
                return as_dates(column.numeric(times))
        return column.nominal([None if self._is_missing(text) else text for text in map(self.trim, column.words)])

    def labels(self, place: Place, cells: Sequence[str]) -> "pd.Categorical[str]":
        column = Words.of(place, cells)
        texts = ["" if self._is_missing(text) else text for text in map(self.trim, column.words)]
        numeric = all(is_number(text) or text.lower() in _NO_LABEL for text in without_unit(texts)[0])
        missing = _NO_LABEL if numeric else BLANK
        return column.nominal([None if text.lower() in missing else text for text in texts])

    def _is_missing(self, text: str) -> bool:
        return text in BLANK or text in self.markers

    def _plain(self, cells: Sequence[str]) -> Floats | None:
        """The common case, which needs no pattern: numbers without units or thousands separators, and gaps."""
        if self.spelling.decimal_comma and not self._points_are_decimal:
            if "." in (joined := "\0".join(cells)):
                return None
            cells = joined.replace(",", ".").split("\0") if cells else cells
        numbers = plain_numbers(cells, self._as_nan)
        return None if numbers is None or np.isnan(numbers).all() else numbers

    def _numbers(self, column: Words, texts: list[str], required: bool) -> Floats | None:
        texts, unit = without_unit(texts)
        comma = self.spelling.decimal_comma
        if (comma is None or self._points_are_decimal) and not any("," in text for text in texts):
            comma = False
        numbers = _read(_NUMBER, column, texts, comma, required)
        if numbers is None:
            return None
        return column.numeric(list(map(from_percent, numbers)) if unit == "%" else numbers)


def _read(quantity: _Quantity, column: Words, texts: list[str], way: bool | None, required: bool) -> list[float] | None:
    """Each text's value, NaN if it is missing, or None if the column is of another type.

    The column is read in the way that fits it. `way` settles it if both do.
    """
    first, second = (
        [math.nan if text.lower() in _NO_NUMBER else quantity.read(text, each) for text in texts]
        for each in (False, True)
    )
    instead = "" if required else ", or use --nominal or --ignore"
    if first != second and None not in first and None not in second:
        if way is None:
            at = next(at for at, value in enumerate(first) if value is not second[at] and value != second[at])
            either = " or ".join(quantity.show(values[at] or 0) for values in (first, second))
            raise column.error(at, f"may be {either}. {quantity.advice}{instead}.")
        first = second = second if way else first
    values, others = sorted((first, second), key=lambda values: values.count(None))
    strays = [at for at, value in enumerate(values) if value is None]
    known = sum(value is not None and not math.isnan(value) for value in values)
    if not strays and (required or known):
        return [value for value in values if value is not None]
    if not required and not (known > 10 or known > max(4, len(column.codes) / 2)):
        return None
    if all(others[at] is not None for at in strays):
        raise column.error(strays[0], f"is not written like the other {quantity.name}s. {quantity.advice}{instead}.")
    if required or len(strays) <= max(2, known / 10):
        reason = "it must be" if required else "the rest of the column is"
        options = "--missing" if required else "--missing, --nominal or --ignore"
        problem = f"is not a {quantity.name}, but {reason}. Correct it, or use {options}."
        raise column.error(next(at for at in strays if others[at] is None), problem)
    return None
