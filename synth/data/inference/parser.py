"""Decides whether cells of text are numbers, dates, times or categories, and reads them."""

import math
import re
from collections.abc import Callable, Container, Iterable, Sequence

import attrs
import numpy as np
import pandas as pd

from synth.data.inference.cells import (
    Floats,
    Place,
    Values,
    Words,
    as_dates,
    as_durations,
    as_periods,
    as_times,
    has_long_numbers,
    plain_numbers,
)
from synth.data.inference.dates import read_date
from synth.data.inference.notation import is_number, read_number, read_percentage, without_unit
from synth.data.inference.times import frequency_of, read_duration, read_period, read_time
from synth.data.markers import BLANK, NO_LABEL, NO_NUMBER, NO_VALUE
from synth.data.schema import Kind, Spelling

_DIGIT = re.compile(r"\d")
_WHOLE = re.compile(r"[-+]?\d+", re.ASCII)
_SEASON = re.compile(r"\d{4}-(?:00|1[3-9]|[2-9]\d)")  # beside 2012-13, 2011-12 is no month either
_LONG_DIGITS, _AS_ONES = re.compile("[01]{4,}"), str.maketrans("23456789", "1" * 8)
_MANY_VALUES = 20
_SAFE_DIGITS = 15  # so many survive float64


@attrs.frozen
class _Quantity:
    """A type of value that is read from text. Some are written in two ways, which not every text tells apart."""

    name: str
    read: Callable[[str, bool], float | None]
    show: Callable[[float], str] = str
    advice: str = ""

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
_TIME = _Quantity("time of day", lambda text, _: read_time(text))
_DURATION = _Quantity("duration", lambda text, _: read_duration(text))


class CellParser:
    """Reads the columns of one table, whose cells share a way to write numbers and dates."""

    def __init__(
        self,
        spelling: Spelling,
        sample: Iterable[str] = (),
        *,
        padded: Container[str] = (),
        points_are_decimal: bool = True,
        in_file: bool = True,
    ) -> None:
        """What `sample`, some of the file's cells, shows of its spelling goes before what `spelling` says.

        Cells are trimmed unless they are in `padded`. With `points_are_decimal`, a column of numbers such as
        1.234 has fractions even if other columns have decimal commas. `in_file` chooses the remedies that errors name.
        """
        texts = {cell.strip().strip("%$€£").strip() for cell in set(sample)}
        self.spelling = attrs.evolve(
            spelling,
            decimal_comma=_NUMBER.convention_of(
                _shapes(t for t in texts if "," in t or "." in t), spelling.decimal_comma
            ),
            day_first=_DATE.convention_of((t for t in texts if "/" in t or "-" in t[1:]), spelling.day_first),
        )
        self._day_first = self.spelling.day_first
        self.markers = frozenset(spelling.missing)
        self._marked_numbers = [
            number
            for marker in self.markers
            if (number := read_number(marker, "," in marker and bool(self.spelling.decimal_comma))) is not None
        ]
        usual = (case(text) for text in NO_NUMBER for case in (str.lower, str.upper, str.title))
        self._as_nan = dict.fromkeys([*usual, *self.markers], "nan")
        self._padded = padded
        self._in_file = in_file
        self.decimal_mark = "," if self.spelling.decimal_comma and not points_are_decimal else "."
        """That of plain numbers, which have no units or thousands separators."""
        is_converted = spelling.decimal_comma and self.spelling.decimal_comma is False
        self.doubtful = frozenset(() if is_converted or self.decimal_mark == "," else spelling.comma_columns)
        """The columns that had decimal commas in training, and so must show for themselves what a point means."""
        self._comma_columns = dict.fromkeys(spelling.comma_columns)

    def found_spelling(self) -> Spelling:
        """With what the columns read so far have shown."""
        return attrs.evolve(self.spelling, comma_columns=tuple(self._comma_columns))

    def trim(self, word: str) -> str:
        return word if word in self._padded else word.strip()

    def unmarked(self, numbers: Floats) -> Floats:
        """With NaN for each number that marks a missing value, however it was spelt."""
        return np.where(np.isin(numbers, self._marked_numbers), np.nan, numbers) if self._marked_numbers else numbers

    def values(self, place: Place, cells: Sequence[str], kind: Kind | None) -> Values:
        """A column, of the type that its cells suggest unless `kind` imposes one."""
        plain = self._plain(cells) if kind in (None, "numeric") and place.name not in self.doubtful else None
        if plain is not None and (kind or not has_long_numbers(plain)):
            return self.unmarked(plain)
        return self.read(Words.of(place, cells), kind)

    def read(self, column: Words, kind: Kind | None) -> Values:
        """As `values`. Ordinal columns and periods cannot be imposed by their kind alone, and come as categories."""
        if kind not in ("nominal", "ordinal", "period"):
            texts = self._bare(column)
            if kind is None and len(set(texts) - NO_VALUE) <= 1 and all(text.lower() in NO_LABEL for text in texts):
                return column.nominal([None] * len(texts))  # so that a later file may hold anything there
            if (kind or any(map(_DIGIT.search, texts))) and (values := self._ordered(column, texts, kind)) is not None:
                return values
        return self.categories(column)

    def categories(self, column: Words) -> "pd.Categorical[str]":
        return column.nominal([None if self.is_missing(text) else text for text in map(self.trim, column.words)])

    def periods(self, column: Words, frequency: str) -> "pd.arrays.PeriodArray":
        """The periods that the cells name, or in which their dates lie."""

        def start(text: str, day_first: bool) -> float | None:
            return read_date(text, day_first) if (named := read_period(text, frequency)) is None else named

        quantity = attrs.evolve(_DATE, name="period", read=start)
        starts = self._read(quantity, column, self._bare(column), self._day_first, True)
        assert starts is not None
        return as_periods(starts, frequency)

    def _bare(self, column: Words) -> list[str]:
        return ["" if text in self.markers else text for text in map(str.strip, column.words)]

    def _ordered(self, column: Words, texts: list[str], kind: Kind | None) -> "Values | None":
        """The column as the first type with an order that fits it, or as codes."""
        required = kind is not None
        if kind in (None, "numeric") and (numbers := self._numbers(column, texts, required)) is not None:
            numbers = self.unmarked(numbers)
            return numbers if required or (codes := long_codes(column, numbers)) is None else codes
        if (
            kind in (None, "date")
            and (found := self._read(_DATE, column, texts, self._day_first, required)) is not None
        ):
            if self.spelling.day_first is None:  # the first rows of a sorted file may all be ambiguous
                order = _DATE.convention_of((text for text in texts if not text[:4].isdigit()), None)
                self.spelling = attrs.evolve(self.spelling, day_first=order)
            return as_dates(found)
        if kind is None:
            return self._spans(column, texts)
        found = self._read(_TIME if kind == "time" else _DURATION, column, texts, None, required)
        return None if found is None else as_times(found) if kind == "time" else as_durations(found)

    def _spans(self, column: Words, texts: list[str]) -> "Values | None":
        """The column as times of day, durations or periods, if it is any of them."""
        if any(
            read_duration(text) is not None and read_time(text) is None
            for text in texts
            if ":" in text or "day" in text
        ):
            found = self._read(_DURATION, column, texts, None, False)
            if found is not None:
                return as_durations(found)
        if (found := self._read(_TIME, column, texts, None, False)) is not None:
            return as_times(found)
        if not (frequency := next(filter(None, map(frequency_of, texts)), None)) or any(map(_SEASON.fullmatch, texts)):
            return None
        period = _Quantity(
            "period", lambda text, _: read_period(text, frequency) if frequency_of(text) == frequency else None
        )
        found = self._read(period, column, texts, None, False)
        return None if found is None else as_periods(found, frequency)

    def labels(self, place: Place, cells: Sequence[str]) -> "pd.Categorical[str]":
        column = Words.of(place, cells)
        texts = ["" if self.is_missing(text) else text for text in map(self.trim, column.words)]
        numeric = all(is_number(text) or text.lower() in NO_LABEL for text in without_unit(texts)[0])
        missing = NO_LABEL if numeric else BLANK
        return column.nominal([None if text.lower() in missing else text for text in texts])

    def is_missing(self, text: str) -> bool:
        """Whether the text is missing in a column of any type."""
        return text in NO_VALUE or text in self.markers

    def plain_number(self, cell: str) -> float | None:
        """A plain number's value, NaN for a gap, or else None."""
        if "_" in cell or (self.decimal_mark == "," and "." in cell):
            return None
        cell = cell.replace(self.decimal_mark, ".")
        try:
            return float(self._as_nan.get(cell, cell))
        except ValueError:
            return None

    def _plain(self, cells: Sequence[str]) -> Floats | None:
        """The common case, which needs no pattern: numbers without units or thousands separators, and gaps."""
        if self.decimal_mark == ",":
            if "." in (joined := "\0".join(cells)):
                return None
            cells = joined.replace(",", ".").split("\0") if cells else cells
        numbers = plain_numbers(cells, self._as_nan)
        return None if numbers is None or not np.isfinite(numbers).any() else numbers

    def _numbers(self, column: Words, texts: list[str], required: bool) -> Floats | None:
        texts, unit = without_unit(texts)
        comma, name, has_commas = self.spelling.decimal_comma, column.place.name, any("," in text for text in texts)
        if self.decimal_mark == "." and not has_commas:
            comma = None if name in self.doubtful else False
        quantity = attrs.evolve(_NUMBER, read=read_percentage) if unit == "%" else _NUMBER
        numbers = self._read(quantity, column, texts, comma, required)
        if numbers is not None and self.decimal_mark == "." and _NUMBER.convention_of(_shapes(texts), comma):
            self._comma_columns[name] = None
        return numbers

    def _read(
        self, quantity: _Quantity, column: Words, texts: list[str], way: bool | None, required: bool
    ) -> Floats | None:
        """The cells' values, NaN where they are missing, or None if the column is of another type.

        The column is read in the way that fits it. `way` settles it if both do.
        """
        if not (readings := _both_ways(quantity, texts, math.inf if required else max(2, len(texts) / 10))):
            return None
        first, second = readings
        as_categories = "use --nominal or --ignore" if self._in_file else 'cast the column with astype("category")'
        instead = "" if required else f", or {as_categories}"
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
            return column.numeric(values)
        if not required and not (known > 10 or known > max(4, len(column.codes) / 2)):
            return None
        if all(others[at] is not None for at in strays):
            problem = f"is not written like the other {quantity.name}s. {quantity.advice}{instead}."
            raise column.error(strays[0], problem)
        if required or len(strays) <= max(2, known / 10):
            reason = "it must be" if required else "the rest of the column is"
            options = "--missing" if required else "--missing, --nominal or --ignore"
            remedy = f", or use {options}" if self._in_file else f" or make it NaN{instead}"
            problem = f"is not a {quantity.name}, but {reason}. Correct it{remedy}."
            raise column.error(next(at for at in strays if others[at] is None), problem)
        return None


def _shapes(texts: Iterable[str]) -> set[str]:
    """A few texts that are numbers in the same ways as these many: only a zero, and up to four digits, matter."""
    return {_LONG_DIGITS.sub("1111", text) for text in {text.translate(_AS_ONES) for text in texts}}


def _both_ways(
    quantity: _Quantity, texts: list[str], most_strays: float
) -> tuple[list[float | None], list[float | None]] | None:
    """Each text's value in either way of writing, or None as soon as too many have no value in either."""
    first: list[float | None] = []
    second: list[float | None] = []
    for text in texts:
        is_missing = text.lower() in NO_NUMBER
        first.append(math.nan if is_missing else quantity.read(text, False))
        second.append(math.nan if is_missing else quantity.read(text, True))
        if first[-1] is None and second[-1] is None and (most_strays := most_strays - 1) < 0:
            return None
    return first, second


def long_codes(column: Words, numbers: Floats) -> "pd.Categorical[str] | None":
    """A column of whole numbers as categories, if they have more digits than a float holds and are no measurements.

    Measurements, such as nanoseconds, seldom repeat, and stay apart as floats.
    """
    if not has_long_numbers(numbers):
        return None
    is_known = ~np.isnan(numbers)
    texts = {code: column.words[code].strip() for code in np.unique(column.codes[is_known]).tolist()}
    codes, n_rows = set(texts.values()), int(is_known.sum())
    if not all(map(_WHOLE.fullmatch, codes)) or all(len(code.strip("+-0")) <= _SAFE_DIGITS for code in codes):
        return None
    seldom_repeat = len(codes) >= min(max(_MANY_VALUES, n_rows / 10), n_rows)
    if seldom_repeat and len(codes) == len(np.unique(numbers[is_known])):
        return None
    return column.nominal([texts.get(code) for code in range(len(column.words))])
