"""Standard SQL, for an expression that gives a row's class."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from synth.data.schema import Label, Schema
from synth.errors import SynthError

# How databases without a Boolean type store the categories of a Boolean column.
_STORED_AS = {"True": "1", "False": "0"}


def _quoted(text: str, mark: str) -> str:
    if "\0" in text:
        raise SynthError(f"SQL cannot spell {text!r}, which holds a NUL character.")
    return mark + text.replace(mark, 2 * mark) + mark


def column(name: str) -> str:
    return _quoted(name, '"')


def number(value: float) -> str:
    """The shortest digits, unless they lie almost midway to the next double. SQLite reads some of those as that one."""
    shortest = repr(value + 0.0).removesuffix(".0")
    is_safe = abs(Fraction(shortest) - Fraction(value)) / Fraction(math.ulp(value)) < 0.495
    return shortest if is_safe else f"{value:.16e}"


def label(value: Label) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return (
        number(value)
        if isinstance(value, float)
        else str(value)
        if isinstance(value, int)
        else _quoted(str(value), "'")
    )


def among(name: str, chosen: Iterable[str], categories: Collection[str]) -> str:
    """True if the column has one of the chosen categories."""
    texts = _spellings(chosen, categories)
    return f"{column(name)} = {texts[0]}" if len(texts) == 1 else f"{column(name)} IN ({', '.join(texts)})"


def unknown(name: str, known: Collection[str] | None, categories: Collection[str] = ()) -> str:
    """True if the column is missing, or is nominal and has none of the known categories."""
    if known is None:
        return f"{column(name)} IS NULL"
    listed = ", ".join(_spellings(known, categories))
    return f"({column(name)} IS NULL OR {column(name)} NOT IN ({listed}))" if known else "1 = 1"


def _spellings(chosen: Iterable[str], categories: Collection[str]) -> list[str]:
    texts = list(chosen)
    texts += [_STORED_AS[text] for text in texts if text in _STORED_AS and _STORED_AS[text] not in categories]
    return [_quoted(text, "'") for text in texts]


# An expression is a list of lines, and not one string, since indenting that would change quoted line breaks.
Lines = list[str]


def indented(lines: Iterable[str]) -> Lines:
    return [f"  {line}" for line in lines]


def case(branches: Sequence[tuple[str, Lines]], otherwise: Lines) -> Lines:
    if not branches:
        return otherwise
    arms = [*((f"WHEN {condition} THEN", result) for condition, result in branches), ("ELSE", otherwise)]
    return ["CASE", *indented(line for lead, (first, *rest) in arms for line in (f"{lead} {first}", *rest)), "END"]


class Names(NamedTuple):
    """The columns of `mixture`'s own tables. One that was called like the data's would hide it."""

    node: str
    share: str
    taken: str
    parent: str
    child: str

    @classmethod
    def beside(cls, schema: Schema) -> "Names":
        used, suffix = {each.name.casefold() for each in schema.columns}, ""
        while any(name + suffix in used for name in cls._fields):
            suffix += "_"
        return cls(*(name + suffix for name in cls._fields))


def values(title: str, rows: Iterable[Iterable[float]]) -> Lines:
    """A table in a WITH clause."""
    *others, last = (f"({', '.join(map(number, row))})" for row in rows)
    return [f"{title} AS (VALUES", *indented([*(f"{row}," for row in others), last]), "),"]


def mixture(walk: Lines, leaves: Mapping[int, Sequence[float]], names: Names, schema: Schema) -> Lines:
    """A subquery for a row that is shared between leaves, which sums their probabilities.

    `walk` defines the recursive table `reached`, of nodes and the row's share in each. Nested arithmetic would pass
    a parser's limit on depth, and a product for each leaf would grow with the square of the model.
    """
    classes = [f"p{position}" for position in range(len(schema.classes))]
    table = values(f"leaves({', '.join([names.node, *classes])})", ([node, *row] for node, row in leaves.items()))
    sums = ", ".join(f"SUM({names.share} * {name}) AS {name}" for name in classes)
    labels = [[label(each)] for each in schema.classes]
    wins = [" AND ".join(f"{name} >= {rival}" for rival in classes[at + 1 :]) for at, name in enumerate(classes[:-1])]
    first, *rest = case(list(zip(wins, labels, strict=False)), labels[-1])
    query = [
        "WITH RECURSIVE",
        *table,
        *walk,
        f"SELECT {first}",
        *rest,
        f"FROM (SELECT {sums} FROM reached JOIN leaves USING ({names.node})) AS sums",
    ]
    return ["(", *indented(query), ")"]


def or_else(plain: Lines, shared: Lines) -> Lines:
    """`plain` gives NULL for the rows that need `shared`."""
    return ["COALESCE(", *indented([*plain[:-1], f"{plain[-1]},", *shared]), ")"]
