"""How often a text has a word or a pseudo-word, by the rule of `synth.data.tokens`.

A database's own idea of a letter, and of its case, depends on its locale. So both are spelt as classes of characters.
"""

import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby

from synth.data.markers import NO_VALUE
from synth.data.schema import WordColumn
from synth.data.tokens import NUMBERS, bag_of, is_sign
from synth.errors import SynthError
from synth.render.sql.dialects import DuckDb, MySql, Postgres, Sqlite
from synth.render.sql.query import Query
from synth.render.sql.syntax import ZERO, Sql, among, case

_DOTTED_I = "İ"  # the one letter that becomes two characters in lower case
_JOINING_JAMO = [*range(0x1161, 0x1176), *range(0x11A8, 0x11C3)]  # Hangul's vowels and final consonants


def count_word(query: Query, column: WordColumn, markers: Sequence[str]) -> Sql:
    """The column's number, which is 0 for a missing text."""
    dialect, name, word = query.dialect, column.text, column.word
    assert word is not None, "a model reads only the words that it keeps"
    text = query.name("text", name, f"COALESCE({dialect.as_text(dialect.identifier(name))}, '')", is_text=True)
    composed = _composed(query, name, text)
    if is_sign(word):
        length = "LENGTH" if isinstance(dialect, Sqlite) else "CHAR_LENGTH"
        count = f"({length}({composed}) - {length}(REPLACE({composed}, {dialect.string(word)}, '')))"
    elif word in NUMBERS:
        digits = ["[0-9]"] * (NUMBERS.index(word) + 1)
        count = _count_runs(query, name, composed, digits, "[^0-9]", or_longer=word == NUMBERS[-1])
    else:
        gap = r"[^\p{L}\p{N}_]" if isinstance(dialect, DuckDb | MySql) else f"[^{_word_characters()}]"
        count = _count_runs(query, name, composed, list(_letter_classes(word)), gap)
    if lookalikes := [marker for marker in (*sorted(NO_VALUE), *markers) if word in bag_of(marker)]:
        stripped = dialect.strip(text, query.name("white", "space", dialect.spaces(), is_text=True))
        count = case([(among(dialect.exactly(stripped), map(dialect.string, lookalikes)), ZERO)], count)
    return dialect.as_double(count)


def _composed(query: Query, name: str, text: Sql) -> Sql:
    """The text in NFC, or an error where a database that cannot compose accents might miscount."""
    dialect = query.dialect

    def unless(is_unreadable: Sql) -> Sql:
        failure = dialect.fail(f"{name} has a combining accent or a NUL, which this database cannot read", text)
        return case([(is_unreadable, dialect.concat("''", f"({failure})"))], text)

    match dialect:
        case Postgres():
            sql = f"NORMALIZE({text}, NFC)"
        case DuckDb():
            sql = f"NFC_NORMALIZE({text})"
        case MySql():
            sql = unless(f"{text} REGEXP {dialect.string(f'[{_composing()}]')}")
        case Sqlite():
            sql = unless(f"{text} GLOB '*[{_composing()}]*' OR INSTR({text}, CHAR(0))")
        case _:
            raise SynthError(
                f"This model reads the words of {name!r}, and no two databases match words alike. "
                "Name yours, with --dialect sqlite, postgres, duckdb or mysql."
            )
    return query.name("composed", name, sql, is_text=True)


def _count_runs(
    query: Query, name: str, text: Sql, letters: Sequence[str], gap: str, *, or_longer: bool = False
) -> Sql:
    """How many runs match the letters, or with `or_longer` begin with them. `gap` matches what lies between runs.

    With regular expressions, each gap first becomes two spaces, so that every run has its own on both sides. The
    count then follows from how much shorter the text is without the matches.
    """
    dialect, pattern, width = query.dialect, "".join(letters), len(letters) + 2

    def padded(sql: Sql) -> Sql:
        return query.name("runs", name, dialect.concat("' '", sql, "' '"), is_text=True)

    if isinstance(dialect, Sqlite):
        before = query.name("gap", name, dialect.string(gap), is_text=True)
        return _by_halving(padded(text), pattern, before, "'?'" if or_longer else before, width)
    everywhere = "" if isinstance(dialect, MySql) else ", 'g'"
    runs = padded(f"REGEXP_REPLACE({text}, {dialect.string(f'{gap}+')}, '  '{everywhere})")
    match = dialect.string(f" {pattern}." if or_longer else f" {pattern} ")
    return f"(CHAR_LENGTH({runs}) - CHAR_LENGTH(REGEXP_REPLACE({runs}, {match}, ''{everywhere}))) / {width}"


def _by_halving(words: Sql, pattern: str, before: Sql, after: Sql, width: int) -> Sql:
    """The count with only GLOB. A piece that has the pattern is halved, down to the `width` of a match and its ends.

    The halves overlap by one less than that, so each match lies in just one of them.
    """
    middle = f"(LENGTH(piece) + {width}) / 2"
    half = case([("is_first", f"SUBSTR(piece, 1, {middle})")], f"SUBSTR(piece, {middle} - {width - 2})")
    count = (
        f"(WITH RECURSIVE pieces(piece) AS (SELECT {words} UNION ALL SELECT {half}"
        " FROM pieces, (SELECT 1 AS is_first UNION ALL SELECT 0)"
        f" WHERE LENGTH(piece) > {width} AND piece GLOB '*{pattern}*')"
        f" SELECT COUNT(*) FROM pieces WHERE piece GLOB '?{pattern}?'"
        f" AND piece GLOB {before} || '{pattern}' || {after})"
    )
    return case([(f"{words} GLOB '*{pattern}*'", count)], ZERO)  # which spares most rows the query


def _letter_classes(word: str) -> Iterator[str]:
    """For each letter of a word in lower case, the characters that may stand there. A final sigma has its own form."""
    letters = word.replace(_DOTTED_I.lower(), _DOTTED_I)
    for at, letter in enumerate(letters):
        capitals = _capitals().get(letter.replace("ς", "σ"), ())  # noqa: RUF001
        fitting = [each for each in capitals if (letters[:at] + each + letters[at + 1 :]).lower() == word]
        yield f"[{letter}{''.join(fitting)}]" if fitting else letter


def _characters() -> Iterator[str]:
    return map(chr, range(sys.maxunicode + 1))


@cache
def _letters() -> list[str]:
    """Every character that a word may hold."""
    return re.findall(r"\w", "".join(_characters()))


@cache
def _capitals() -> dict[str, list[str]]:
    """By letter, those that become it in lower case."""
    capitals = defaultdict(list)
    for letter in _letters():
        if letter.lower() != letter and unicodedata.is_normalized("NFC", letter):
            capitals[letter.lower()].append(letter)
    return capitals


@cache
def _word_characters() -> str:
    return _as_ranges(map(ord, _letters()))


@cache
def _composing() -> str:
    """The characters at which composing a text (NFC) may change its words or its signs."""
    codes = set(_JOINING_JAMO)
    for character in filter(unicodedata.decomposition, _characters()):
        parts = unicodedata.normalize("NFD", character)
        if re.match(r"\w", parts) or is_sign(parts[0]):
            is_composed = unicodedata.is_normalized("NFC", character)
            codes.update(map(ord, parts[1:] if is_composed else character))
        elif unicodedata.combining(character) and parts != character:
            codes.add(ord(character))
    return _as_ranges(sorted(codes))


def _as_ranges(codes: Iterable[int]) -> str:
    """Rising code points as the inside of a class of characters."""
    runs = ([code for _, code in run] for _, run in groupby(enumerate(codes), lambda pair: pair[1] - pair[0]))
    return "".join(chr(run[0]) if len(run) == 1 else f"{chr(run[0])}-{chr(run[-1])}" for run in runs)
