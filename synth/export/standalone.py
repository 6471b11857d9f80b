"""What the exported models share.

This module, and each family's `standalone`, is copied into exported Python, definition by definition. So it imports
only the standard library and its kin, and no two of them define the same name. A model there is a named tuple of
plain values, which is called with a row and gives each class's probability.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from numbers import Real
from typing import Any, NamedTuple, Protocol

Row = Mapping[str, Any]
Terms = list[tuple[tuple[str, ...], list[float]]]  # some columns, and what they add to each class's score


class Predictor(Protocol):
    def __call__(self, row: Row, /) -> list[float]:
        """Each class's probability."""


class Cells(dict[str, Any]):
    """A row as models read it: a number or a known category for each column, or None if it is missing."""

    def __init__(self, row: Any, columns: Mapping[str, str | tuple[str, ...]]) -> None:
        """Each of `columns` is "numeric", "date", or its categories."""
        self.row = row if hasattr(row, "keys") else dict(zip(columns, row, strict=True))
        self.columns = columns

    def __missing__(self, name: str) -> float | str | None:
        value, kind = self.row[name], self.columns[name]
        if not isinstance(value, str) and str(value) in ("None", "nan", "<NA>", "NaT"):
            self[name] = None
        elif isinstance(kind, tuple):
            self[name] = read_category(str(value), kind)
        else:
            self[name] = read_number(name, value, kind == "date")
        return self.get(name)


def read_number(name: str, value: Any, is_date: bool) -> float | None:
    if isinstance(value, str) and value.strip() in ("", "?", "NA"):
        return None
    try:
        number = milliseconds(str(value)) if is_date and not isinstance(value, Real) else float(value)
    except (TypeError, ValueError):
        number = math.inf
    if math.isinf(number):
        wanted = "an ISO 8601 date" if is_date else "a finite number"
        raise ValueError(f"Column {name!r} must hold {wanted}, or None, and not {value!r}.")
    return None if math.isnan(number) else number


def milliseconds(text: str) -> float:
    """Since 1970. A date without a zone is in UTC."""
    moment = datetime.fromisoformat(text.strip().replace("Z", "+00:00"))
    since = moment.replace(tzinfo=None) - (moment.utcoffset() or timedelta()) - datetime(1970, 1, 1)
    return since / timedelta(milliseconds=1)


def read_category(text: str, categories: Sequence[str]) -> str | None:
    """By its text, or else by the number that it spells. One that training never saw is missing."""
    if text in categories:
        return text
    return {meaning(category): category for category in categories}.get(meaning(text))


def meaning(text: str) -> float | str:
    try:
        return float({"true": "1", "false": "0"}.get(text.lower(), text))
    except ValueError:
        return text


def mix(parts: Iterable[tuple[float, Sequence[float]]]) -> list[float]:
    """The sum of some lists, each times its weight."""
    total: list[float] = []
    for weight, values in parts:
        total = [before + weight * value for before, value in zip(total or [0.0] * len(values), values, strict=True)]
    return total


def add_up(start: list[float], terms: Terms) -> list[float]:
    return [sum(scores) for scores in zip(start, *(scores for _, scores in terms), strict=True)]


def normalised(weights: Sequence[float]) -> list[float]:
    total = sum(weights)
    return [weight / total for weight in weights]


def softmax(scores: Sequence[float]) -> list[float]:
    top = max(scores)
    return normalised([math.exp(score - top) for score in scores])


def likeliest(shares: Sequence[float]) -> int:
    return shares.index(max(shares))


def damped(value: float) -> float:
    return math.copysign(math.log1p(abs(value)), value)


def clipped(value: float) -> float:
    """Small enough that its square is finite."""
    return min(max(value, -1e100), 1e100)


class Average(NamedTuple):
    """The mean of the members' probabilities, weighted by their votes."""

    votes: list[int]
    members: list[Predictor]

    def __call__(self, row: Row) -> list[float]:
        total = sum(self.votes)
        return [share / total for share in mix(zip(self.votes, [each(row) for each in self.members], strict=True))]
