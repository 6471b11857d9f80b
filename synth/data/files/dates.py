"""Dates in the Java patterns that ARFF declares."""

import re
from datetime import UTC, datetime
from functools import lru_cache

_FIELD = re.compile(r"'([^']*)'|([A-Za-z])\2*")
_BY_LETTER = dict(zip("yMdDHhmsSaEZzX", "YmdjHIMSfpazzz", strict=True))
_BY_RUN = {"yy": "y", "MMM": "b", "MMMM": "B", "EEEE": "A"}


def milliseconds(text: str, pattern: str) -> float:
    """Time since 1970, in UTC unless the text names a zone. Raises ValueError if it does not fit."""
    moment = datetime.strptime(re.sub(r"(UTC|GMT)$", "+0000", text), _strptime_format(pattern))
    return float(round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000))


@lru_cache(maxsize=8)
def _strptime_format(pattern: str) -> str:
    def directive(field: re.Match[str]) -> str:
        if field[2] is None:
            return field[1] or "'"
        # strptime refuses %?, which stands for a letter that it has no directive for.
        return "%" + _BY_RUN.get(field[0], _BY_LETTER.get(field[2], "?"))

    return _FIELD.sub(directive, pattern.replace("%", "%%"))
