"""Tests and changes of text, by the few string functions that all databases share."""

import unicodedata
from collections.abc import Collection
from functools import cache

from synth.data.categories import folded
from synth.render.sql.dialects import Dialect
from synth.render.sql.query import Query
from synth.render.sql.syntax import Sql, conjunction

DIGITS = "0123456789"

_MOST_NESTED = 12  # calls inside one another. SQLite's parser takes about 30 in all.


def consists_of(dialect: Dialect, text: Sql, characters: str) -> Sql:
    return f"LENGTH({dialect.ltrim(text, characters)}) = 0"


def without_outer_spaces(query: Query, text: Sql) -> Sql:
    """As `str.strip` gives it."""
    return query.dialect.strip(text, query.name("white", "space", query.dialect.spaces(), is_text=True))


def spells_number(dialect: Dialect, text: Sql) -> Sql:
    """Whether text in lower case is a decimal number, perhaps with an exponent."""
    unsigned = dialect.ltrim(text, "-+")
    after_digits = dialect.ltrim(unsigned, DIGITS)
    fraction = f"CASE WHEN {after_digits} LIKE '.%' THEN SUBSTR({after_digits}, 2) ELSE {after_digits} END"
    exponent = dialect.rtrim(dialect.ltrim(fraction, DIGITS), DIGITS)
    tests = [
        f"{dialect.exactly(exponent)} IN ('', 'e', 'e+', 'e-')",
        f"LENGTH({text}) - LENGTH({unsigned}) < 2",
        f"SUBSTR({dialect.ltrim(text, '-+.')}, 1, 1) NOT IN ('', 'e')",
        f"{dialect.rtrim(text, '-+e')} = {text}",
    ]
    return conjunction(tests)


def may_be_thousands(dialect: Dialect, text: Sql) -> Sql:
    """Whether text such as 58.138 is another number where the decimal mark is a comma."""
    unsigned = dialect.ltrim(text, "-+")
    tests = [f"{unsigned} LIKE '_%.___'", f"LENGTH({unsigned}) < 8", f"{unsigned} NOT LIKE '0%'"]
    return conjunction([*tests, consists_of(dialect, unsigned, f"{DIGITS}.")])


def fold(query: Query, name: str, text: Sql, keys: Collection[str]) -> Sql:
    """Text that equals one of the keys exactly when `categories.folded` would give that key. It is already stripped.

    LOWER is relied on for ASCII alone. Other letters that could lead to a key are replaced one by one.
    """
    joined = "\0".join(keys)
    decomposed = unicodedata.normalize("NFD", joined)
    letters = [(letter, small) for letter, small, parts in _foldings() if parts in decomposed or small in joined]
    if "i" in decomposed:  # LOWER may drop its dot
        letters = list(dict.fromkeys([*letters, ("İ", folded("İ"))]))
    accents = [(parts, letter) for letter in sorted(set(joined)) if (parts := _decomposed(letter)) != letter]
    lowered = f"LOWER({_replaced(query, name, text, letters)})"
    return _replaced(query, name, lowered, sorted(accents, key=lambda pair: -len(pair[0])))


def _decomposed(text: str) -> str:
    return unicodedata.normalize("NFD", text)


@cache
def _foldings() -> list[tuple[str, str, str]]:
    """Each character beyond ASCII that folding changes, with what it becomes, composed and decomposed."""
    letters = (chr(code) for code in range(0x80, 0x30000) if not chr(code).isspace())
    return [(letter, small, _decomposed(small)) for letter in letters if (small := folded(letter)) != letter]


def _replaced(query: Query, name: str, text: Sql, pairs: list[tuple[str, str]]) -> Sql:
    for count, (old, new) in enumerate(pairs, 1):
        text = f"REPLACE({text}, {query.dialect.string(old)}, {query.dialect.string(new)})"
        if count % _MOST_NESTED == 0:
            text = query.name("folding", name, text, is_text=True)
    return text
