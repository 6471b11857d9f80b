"""Which known category a cell is, by the rule of `synth.data.categories`."""

from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import TypeVar

from synth.data.categories import folded, meaning, places_among
from synth.render.sql.query import Query
from synth.render.sql.syntax import Sql, among, case, number
from synth.render.sql.texts import DIGITS, consists_of, fold, spells_number, without_outer_spaces

Key = TypeVar("Key")

# Loaders turn a column of these words into Booleans, which then print as true and false.
_BOOLEAN_WORDS = {"true": ("t", "yes", "y", "on"), "false": ("f", "no", "n", "off")}


def read_category(query: Query, name: str, categories: Sequence[str], markers: Sequence[str]) -> Sql:
    """The category's own text, or NULL."""
    dialect = query.dialect
    text = query.name("text", name, dialect.as_text(dialect.identifier(name)), is_text=True)
    stripped = without_outer_spaces(query, text)
    by_key, by_meaning = _sole(categories, folded), _sole(categories, meaning)
    numbers = {value: category for value, category in by_meaning.items() if isinstance(value, Decimal)}
    by_key = _other_spellings(numbers) | by_key
    key = query.name("key", name, fold(query, name, stripped, by_key), is_text=True)

    branches = dialect.unreadable(name, text)
    branches.append((among(dialect.exactly(text), map(dialect.string, categories)), text))
    places = places_among(categories, markers)
    if lookalikes := [marker for marker, place in zip(markers, places, strict=True) if place is not None]:
        branches.append((among(dialect.exactly(stripped), map(dialect.string, lookalikes)), "NULL"))
    branches += _booleans(query, name, key, by_key)
    respelt = ((dialect.string(each), dialect.string(category)) for each, category in by_key.items())
    return case(branches, case(respelt, _by_number(query, name, key, numbers), subject=dialect.exactly(key)))


def _sole(categories: Sequence[str], key: Callable[[str], Key]) -> dict[Key, str]:
    """By key, the categories that have theirs to themselves."""
    keys = list(map(key, categories))
    counts = Counter(keys)
    return {each: category for each, category in zip(keys, categories, strict=True) if counts[each] == 1}


def _fits_a_double(value: Decimal) -> bool:
    return abs(value) < 2**53 and Decimal(repr(float(value))) == value


def _other_spellings(numbers: dict[Decimal, str]) -> dict[str, str]:
    """Booleans for 1 and 0, and the plain digits of codes that are too long to be compared as doubles."""
    spellings = {
        word: numbers[value] for word, value in (("true", Decimal(1)), ("false", Decimal(0))) if value in numbers
    }
    return spellings | {f"{value:f}": category for value, category in numbers.items() if not _fits_a_double(value)}


def _booleans(query: Query, name: str, key: Sql, by_key: dict[str, str]) -> list[tuple[Sql, Sql]]:
    """Branches for a column of a Boolean type, where the categories are words such as yes and no."""
    dialect, branches = query.dialect, []
    is_boolean = dialect.is_boolean(dialect.identifier(name))
    for printed, words in _BOOLEAN_WORDS.items():
        found = [by_key[word] for word in words if word in by_key]
        if printed in by_key or not found:
            continue
        failure = _fail(query, f"Booleans in {name} need --dialect, and one category for each", key)
        if is_boolean is None:
            branches.append((f"{key} = '{printed}' AND NOT {dialect.in_sqlite}", failure))
        else:
            result = dialect.string(found[0]) if len(found) == 1 else failure
            branches.append((f"{key} = '{printed}' AND {is_boolean}", result))
    return branches


def _by_number(query: Query, name: str, key: Sql, numbers: dict[Decimal, str]) -> Sql:
    """The category that is the same number as the cell. A long code that may have lost digits is an error."""
    if not numbers:
        return "NULL"
    dialect = query.dialect
    value = dialect.spelt_number(dialect.identifier(name), key)
    value = query.name("number", name, case([(spells_number(dialect, key), value)]))
    short = [(number(float(each)), dialect.string(text)) for each, text in numbers.items() if _fits_a_double(each)]
    long = sorted({float(each) for each in numbers if not _fits_a_double(each) and abs(each) < 1e308})
    otherwise = "NULL"
    if long:
        is_plain = f"{consists_of(dialect, key, '-' + DIGITS)} AND {key} NOT LIKE '0%'"
        failure = _fail(query, f"the long codes in {name} must be plain digits", key)
        otherwise = case([(f"{among(value, map(number, long))} AND NOT ({is_plain})", failure)])
    return case(short, otherwise, subject=value)


def _fail(query: Query, message: str, text: Sql) -> Sql:
    return query.dialect.concat("''", f"({query.dialect.fail(message, text)})")
