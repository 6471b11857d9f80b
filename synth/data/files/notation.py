"""Numbers as people and spreadsheets write them."""

import re

from attrs import frozen

_UNIT = re.compile(r"[%$€£]")


@frozen
class Notation:
    pattern: re.Pattern[str]
    to_plain: dict[int, int | None]

    def read(self, text: str) -> float | None:
        return float(text.translate(self.to_plain)) if self.pattern.fullmatch(text) else None


def _notation(decimal: str, thousands: str) -> Notation:
    thousands += " '\u2019\u00a0\u202f"
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{thousands}]\d{{3}})+"
    pattern = rf"[-+\u2212]?(?:(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[-+]?\d+)?|inf(?:inity)?)"
    return Notation(re.compile(pattern, re.I | re.A), str.maketrans(decimal + "\u2212", ".-", thousands))


POINT = _notation(decimal=".", thousands=",")
COMMA = _notation(decimal=",", thousands=".")


def without_unit(texts: list[str]) -> list[str]:
    """Drop a currency or percent sign, if every number has the same one."""
    units = {"".join(_UNIT.findall(text)) for text in texts if any(map(str.isdigit, text))}
    if len(units) != 1 or len(unit := units.pop()) != 1:
        return texts
    return [text.replace(unit, "").strip() or text for text in texts]
