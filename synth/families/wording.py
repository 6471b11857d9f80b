"""How every family writes the data's names and numbers."""

import json
import math
from datetime import datetime, timedelta
from fractions import Fraction

from synth.data.schema import Column


def name(text: object) -> str:
    """A name or a category as it is, or quoted if it would otherwise be invisible or break the line."""
    plain = str(text)
    return plain if plain.isprintable() and plain == plain.strip() and plain else json.dumps(plain)


def dot_text(text: str) -> str:
    """A quoted DOT string that Graphviz shows as it is. It would read backslashes and HTML entities."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;").replace("\n", "\\n")
    return f'"{escaped}"'


def exact(number: float) -> str:
    """A threshold, with every digit that it needs to divide the rows as the model does."""
    return repr(number + 0.0).removesuffix(".0")


def value(column: Column, number: float, operator: str = "<=") -> str:
    """A numeric column's value, or the threshold that follows `operator`. A date is in UTC, as short as it can be.

    Dates are whole microseconds, so a threshold between two is moved to the one that divides them alike.
    """
    if not column.date:
        return exact(number)
    try:
        nearest = round(Fraction(number) * 1000)
        shift = nearest / 1000 < number if operator in ("<", ">=") else -(nearest / 1000 > number)
        moment = datetime(1970, 1, 1) + timedelta(microseconds=nearest + shift)
    except OverflowError:  # outside the years 1 to 9999
        return exact(number)
    text = moment.isoformat(" ")
    return text.rstrip("0") if moment.microsecond else text.removesuffix(":00").removesuffix(" 00:00")


def weight(number: float) -> str:
    return f"{number:.2f}".rstrip("0").rstrip(".")


def percent(share: float) -> str:
    """To one decimal, or as many more as keep it from reading as all or none when it is neither."""
    nearest_end = min(share, 1 - share)
    digits = 1 if nearest_end < 1e-9 else max(1, math.ceil(-math.log10(200 * nearest_end) + 1e-9))
    return f"{share:.{digits}%}"


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"
