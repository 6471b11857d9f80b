"""How an exported model reads a row. This is copied into exports."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from numbers import Real
from typing import Any

from synth.data.categories import meaning, places_among
from synth.data.inference.times import read_duration, read_time
from synth.data.markers import NO_NUMBER, NO_VALUE
from synth.data.tokens import bag_of

Kind = str | tuple[str, ...] | dict[str, int]  # the kind's name, or its categories, or its levels with their positions

MONTHS = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"]
WEEKDAYS = ["MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"]
SPANS = {"D": 86_400_000, "B": 86_400_000, "h": 3_600_000, "min": 60_000, "s": 1000, "ms": 1}
WANTED = {"numeric": "a number", "date": "an ISO 8601 date", "duration": "a duration", "time": "a time of day"}


class Cells(dict[str, Any]):
    """A row as models read it: a number or a known category for each column, or None if it is missing."""

    def __init__(
        self, row: Any, columns: Mapping[str, Kind], markers: Sequence[str], as_printed: bool, commas: Sequence[str]
    ) -> None:
        """With `as_printed`, a float32 counts as the decimal that it prints as.

        `commas` are the columns that had decimal commas in training, where text such as 58.138 is ambiguous.
        """
        self.row = row if hasattr(row, "keys") else dict(zip(columns, row, strict=True))
        self.columns, self.markers, self.as_printed, self.commas = columns, markers, as_printed, commas

    def __missing__(self, name: str) -> float | str | None:
        value, kind = self.row[name], self.columns[name]
        text = str(value)
        if self.is_missing(value):
            self[name] = None
        elif not isinstance(kind, str):
            category = read_category(text.removesuffix(".0") if isinstance(value, float) else text, kind)
            self[name] = kind.get(category) if isinstance(kind, dict) and category is not None else category
        elif text.strip().lower() in NO_NUMBER or any(meaning(text) == meaning(marker) for marker in self.markers):
            self[name] = None
        elif name in self.commas and isinstance(value, str) and re.fullmatch(r"[-+]?[1-9]\d{0,2}\.\d{3}", text.strip()):
            raise ValueError(f"In column {name!r}, the point of {value!r} may separate thousands. Give it as a number.")
        else:
            is_short = self.as_printed and str(getattr(value, "dtype", "")) in ("float16", "float32")
            self[name] = read_number(name, float(text) if is_short else value, kind)
        return self.get(name)

    def is_missing(self, value: Any) -> bool:
        is_gap = not isinstance(value, str) and str(value) in ("None", "nan", "<NA>", "NaT")
        return is_gap or str(value).strip() in self.markers


class CellsWithWords(Cells):
    """A row that also says how often its texts have certain words. A missing text has none."""

    def __init__(self, words: Mapping[str, tuple[str, str]], *arguments: Any) -> None:
        """`words` has, for each such count, its text column and its word."""
        super().__init__(*arguments)
        self.words, self.bags = words, dict[str, Counter[str]]()

    def __missing__(self, name: str) -> float | str | None:
        if name not in self.words:
            return super().__missing__(name)
        column, word = self.words[name]
        if column not in self.bags:
            value = self.row[column]
            text = value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
            self.bags[column] = bag_of("" if self.is_missing(value) or text.strip() in NO_VALUE else text)
        return float(self.bags[column][word])


def read_category(text: str, categories: tuple[str, ...] | dict[str, int]) -> str | None:
    """One that training never saw is missing."""
    if text in categories:
        return text
    known = list(categories)
    (position,) = places_among(known, [text])
    return None if position is None else known[position]


def read_number(name: str, value: Any, kind: str) -> float | None:
    """Dates, periods, durations and times are in milliseconds."""
    if str(getattr(value, "dtype", "")).startswith("timedelta64"):
        value = value.astype("m8[us]").item()
    text = str(value).strip()
    try:
        if kind.startswith("period"):
            number: float | None = read_period(text, kind.split()[1])
        elif kind == "numeric" or isinstance(value, Real):
            number = float(value)
        elif kind == "date":
            number = milliseconds(read_date(text))
        else:
            number = read_time(text) if kind == "time" else read_duration(text)
    except (TypeError, ValueError):
        number = None
    if number is None:
        raise ValueError(f"Column {name!r} must hold {WANTED.get(kind, 'a period')}, or None, and not {value!r}.")
    return None if math.isnan(number) else number


def read_date(text: str) -> datetime:
    """In UTC, which is also the zone of a date without one."""
    moment = datetime.fromisoformat(text.replace("Z", "+00:00"))
    return moment.replace(tzinfo=None) - (moment.utcoffset() or timedelta())


def milliseconds(moment: datetime) -> float:
    return (moment - datetime(1970, 1, 1)) / timedelta(milliseconds=1)


def read_period(text: str, frequency: str) -> float:
    """The start of a period as pandas writes it, or of the one that holds a date. `frequency` is pandas' name."""
    unit, _, end = frequency.lstrip("0123456789").partition("-")
    if unit not in ("Y", "A", "Q", "M"):
        moment = read_date(text.partition("/")[0])
        if unit == "W":
            moment -= timedelta(days=(moment.weekday() - WEEKDAYS.index(end or "SUN") - 1) % 7)
        span = SPANS.get("D" if unit == "W" else unit)
        return milliseconds(moment) // span * span if span else milliseconds(moment)
    last = MONTHS.index(end or "DEC") + 1  # a year is named for the month that ends it
    if named := re.fullmatch(r"(\d{4})(?:-?Q([1-4]))?", text):
        month = 12 * (int(named[1]) - 1) + last + 3 * (int(named[2] or 1) - 1)
    else:
        moment = read_date(f"{text}-01" if len(text) == 7 else text)
        month = 12 * moment.year + moment.month - 1
    month -= (month - last) % {"M": 1, "Q": 3}.get(unit, 12)
    return milliseconds(datetime(month // 12, month % 12 + 1, 1))
