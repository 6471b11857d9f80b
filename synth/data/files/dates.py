"""Dates to milliseconds since 1970: as people write them, and in the Java patterns that ARFF declares."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d|\Z)", re.ASCII)
_WRITTEN = re.compile(
    r"""(\d{4}|\d\d?|[a-z]{3,9}) ([-/.\ ]) (\d\d?|[a-z]{3,9}) (?:\2|,\ ) (\d{4}|\d\d?)
        (?: (?:T|,?\ +) (\d\d?) : (\d\d) (?: : (\d\d(?:\.\d+)?) )? \ ?([ap]m)? )?""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:end]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for end in (3, 4, None)}

_FIELD = re.compile(r"'([^']*)'|([A-Za-z])\2*")
_BY_LETTER = dict(zip("yMdDHhmsSaEZzX", "YmdjHIMSfpazzz", strict=True))
_BY_RUN = {"yy": "y", "MMM": "b", "MMMM": "B", "EEEE": "A"}


def _milliseconds(moment: datetime) -> float:
    """In UTC unless the moment has a zone."""
    return float((moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // timedelta(milliseconds=1))


def read_date(text: str, day_first: bool) -> float | None:
    """None unless the text is a date, with or without a time. `day_first` decides only forms such as 1/2/2024."""
    try:
        if _ISO.match(text):
            return _milliseconds(datetime.fromisoformat(text.removesuffix(" UTC")))
        if not (match := _WRITTEN.fullmatch(text)):
            return None
        first, mark, second, third, hour, minute, seconds, half = match.groups()
        hours = int(hour or 0)
        if half:
            hours = hours % 12 + 12 * (half.lower() == "pm")
        moment = datetime(*_day(first, mark, second, third, day_first), hours, int(minute or 0))
        return _milliseconds(moment + timedelta(seconds=float(seconds or 0)))
    except (ValueError, OverflowError):
        return None


def _day(first: str, mark: str, second: str, third: str, day_first: bool) -> tuple[int, int, int]:
    named = first.isalpha() or second.isalpha()
    if first.isdigit() and len(first) == 4:
        year, month, day = first, second, third
    elif not first.isalpha() and (named or mark == "." or day_first):
        day, month, year = first, second, third
    else:
        month, day, year = first, second, third
    # Versions such as 1.2.10, scores such as 10-11-12 and lists such as 1 2 2024 are not dates.
    is_padded = mark == "." and len(first) == len(second) == 2
    if len(year) < 2 or (not named and (mark == " " or (len(year) == 2 and mark != "/" and not is_padded))):
        raise ValueError
    century = 0 if len(year) == 4 else 2000 if year < "50" else 1900
    return century + int(year), _MONTHS.get(month.lower()) or int(month), int(day)


def read_declared_date(text: str, pattern: str) -> float | None:
    """None unless the text fits the Java pattern."""
    try:
        return _milliseconds(datetime.strptime(re.sub(r"(UTC|GMT)$", "+0000", text), _strptime_format(pattern)))
    except (ValueError, re.error):  # the latter for a pattern that has a field twice
        return None


@lru_cache(maxsize=8)
def _strptime_format(pattern: str) -> str:
    def directive(field: re.Match[str]) -> str:
        if field[2] is None:
            return field[1] or "'"
        # strptime refuses %?, which stands for a letter that it has no directive for.
        return "%" + _BY_RUN.get(field[0], _BY_LETTER.get(field[2], "?"))

    return _FIELD.sub(directive, pattern.replace("%", "%%"))
