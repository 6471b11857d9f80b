"""How every family writes the data's names and numbers."""

import json
import math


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


def weight(number: float) -> str:
    return f"{number:.2f}".rstrip("0").rstrip(".")


def percent(share: float) -> str:
    """To one decimal, or as many more as keep it from reading as all or none when it is neither."""
    nearest_end = min(share, 1 - share)
    digits = 1 if nearest_end < 1e-9 else max(1, math.ceil(-math.log10(200 * nearest_end) + 1e-9))
    return f"{share:.{digits}%}"


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"
