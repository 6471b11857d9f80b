"""Pieces of SQL that every dialect writes alike.

An expression is a string. SQL cannot hold a NUL character, so that marks what is only settled in the finished text: a
reference to a named value, and a line break inside quotes, which indenting must not touch.
"""

import math
import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache

from synth.errors import SynthError

Sql = str

ZERO, ONE = "0e0", "1e0"
REFERENCE = re.compile(r"\0<(\w+)>")

_QUOTED_BREAK = "\0n"
_WIDTH = 100
_LONGEST_CHAIN = 100  # of operands at one level. Each is a level of the parsed tree, where engines allow 1,000.


def reference(name: str) -> Sql:
    return f"\0<{name}>"


def quoted(text: str, mark: str) -> Sql:
    if "\0" in text:
        raise SynthError(f"SQL cannot spell {text!r}, which holds a NUL character.")
    return mark + text.replace(mark, 2 * mark).replace("\n", _QUOTED_BREAK) + mark


def finished(sql: Sql) -> str:
    return sql.replace(_QUOTED_BREAK, "\n")


@lru_cache(maxsize=10_000)  # a model's numbers recur for each class
def double(value: float) -> Sql:
    """A literal with an exponent, without which DuckDB and MySQL would read a decimal, and SQLite perhaps an integer.

    It has the shortest digits, unless those lie almost midway to the next double, which SQLite might read instead.
    """
    shortest = repr(float(value) + 0.0).removesuffix(".0")
    if abs(Fraction(shortest) - Fraction(value)) / Fraction(math.ulp(value)) >= 0.495:
        return f"{value:.16e}"
    return shortest if "e" in shortest else f"{shortest}e0"


def number(value: float) -> Sql:
    """A literal to compare with a double. A short one needs no exponent, since it converts exactly."""
    text = double(value)
    return text.removesuffix("e0") if len(text) <= 17 else text


def indented(sql: Sql) -> Sql:
    return "  " + sql.replace("\n", "\n  ")


def enclosed(opening: str, body: Sql, closing: str = ")") -> Sql:
    """On one line if that is short."""
    is_short = len(body) < _WIDTH and "\n" not in body
    return opening + body + closing if is_short else f"{opening}\n{indented(body)}\n{closing}"


def call(function: str, *arguments: Sql) -> Sql:
    is_short = sum(map(len, arguments)) < _WIDTH and not any("\n" in each for each in arguments)
    return enclosed(f"{function}(", (", " if is_short else ",\n").join(arguments))


def case(branches: Iterable[tuple[Sql, Sql]], otherwise: Sql = "NULL", subject: Sql = "") -> Sql:
    """The result of the first test that is true, or with a `subject`, of the first value that equals it."""
    arms = [f"WHEN {test} THEN {result}" for test, result in branches]
    if not arms:
        return otherwise
    if otherwise != "NULL":
        arms.append(f"ELSE {otherwise}")
    opening, line = f"CASE {subject}".rstrip(), " ".join(arms)
    if len(line) < _WIDTH and "\n" not in line:
        return f"{opening} {line} END"
    return "\n".join([opening, *map(indented, arms), "END"])


def among(subject: Sql, literals: Iterable[Sql]) -> Sql:
    listed = list(literals)
    if len(listed) < 2:
        return f"{subject} = {listed[0]}" if listed else "1 = 0"
    return f"{subject} IN ({', '.join(listed)})"


def total(terms: Iterable[Sql]) -> Sql:
    """The sum, from left to right. Put it in brackets before multiplying it."""
    return _chain("+", [term for term in terms if term != ZERO]) or ZERO


def product(factors: Iterable[Sql]) -> Sql:
    kept = [factor for factor in factors if factor != ONE]
    return ZERO if ZERO in kept else _chain("*", kept) or ONE


def conjunction(tests: Iterable[Sql]) -> Sql:
    return _chain("AND", list(tests)) or "1 = 1"


def bracketed(sql: Sql) -> Sql:
    return sql if is_atom(sql) else enclosed("(", sql)


def is_atom(sql: Sql) -> bool:
    """Whether it is a reference or a number, which may stand anywhere, any number of times."""
    return bool(REFERENCE.fullmatch(sql) or re.fullmatch(r"[\d.]+(e[-+]?\d+)?", sql))


def _chain(operator: str, operands: Sequence[Sql]) -> Sql:
    if len(operands) > _LONGEST_CHAIN:
        groups = (operands[start : start + _LONGEST_CHAIN] for start in range(0, len(operands), _LONGEST_CHAIN))
        return _chain(operator, [bracketed(_chain(operator, group)) for group in groups])
    on_one_line = operator != "+" or sum(map(len, operands)) < _WIDTH
    return (f" {operator} " if on_one_line else f"\n{operator} ").join(operands)
