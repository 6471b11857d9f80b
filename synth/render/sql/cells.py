"""A table's cells, read as the model reads them: a number, a known category, NULL if missing, or else an error."""

from synth.data.inference.notation import read_number
from synth.data.schema import Column, Schema, Spelling, WordColumn
from synth.errors import SynthError
from synth.render.sql import times
from synth.render.sql.categories import read_category
from synth.render.sql.query import Query
from synth.render.sql.syntax import Sql, among, case, number
from synth.render.sql.texts import may_be_thousands, spells_number, without_outer_spaces
from synth.render.sql.words import count_word

# The commonest markers of a missing number. Any other text is an error, so the list need not be whole.
_MARKERS = ("", "?", "na", "n/a", "nan", "-nan", "null", "none")


def read_cell(query: Query, position: int, schema: Schema) -> Sql:
    """A reference to a nominal column's category as text, or to any other column's number."""
    column, dialect = schema.columns[position], query.dialect
    name = column.text if isinstance(column, WordColumn) else column.name
    if not dialect.tells_case_in_names:
        _refuse_twins(name, schema)
    query.columns.append(name)
    if isinstance(column, WordColumn):
        return query.name("count", column.word, count_word(query, column, schema.spelling.missing))
    if column.categories is not None:
        category = read_category(query, column.name, column.categories, schema.spelling.missing)
        return query.name("x", column.name, category, is_text=True)
    if column.levels is not None:
        category = read_category(query, column.name, column.levels, schema.spelling.missing)
        level = query.name("level", column.name, category, is_text=True)
        ranks = ((dialect.string(text), str(rank)) for rank, text in enumerate(column.levels))
        return query.name("x", column.name, dialect.as_double(case(ranks, subject=dialect.exactly(level))))
    return query.name("x", column.name, _read_number(query, column, schema.spelling))


def _refuse_twins(name: str, schema: Schema) -> None:
    lowered = name.lower()
    if twins := [each.name for each in schema.inputs if each.name.lower() == lowered and each.name != name]:
        raise SynthError(
            f"Most databases take the columns {name!r} and {twins[0]!r} for one. "
            "Use --dialect postgres, or rename one and refit."
        )


def _read_number(query: Query, column: Column, spelling: Spelling) -> Sql:
    dialect, name = query.dialect, column.name
    cell = dialect.identifier(name)
    text = query.name("text", name, f"LOWER(TRIM({dialect.as_text(cell)}))", is_text=True)
    markers = dict.fromkeys([*_MARKERS, *(marker.strip() for marker in spelling.missing)])
    spelt = (dialect.string(each) if each == each.lower() else f"LOWER({dialect.string(each)})" for each in markers)
    branches = [(f"{text} IS NULL OR {among(text, spelt)}", "NULL")]
    if column.kind == "numeric":
        branches += [(f"{text} = 'true'", "1"), (f"{text} = 'false'", "0")]
        if spelling.has_decimal_commas(name):
            bare = query.name("bare", name, without_outer_spaces(query, text), is_text=True)
            is_ambiguous = case([(may_be_thousands(dialect, bare), dialect.is_text(cell))], "1 = 0")
            branches.append((is_ambiguous, dialect.fail(f"in {name}, the point may separate thousands", text)))
        value = case(branches + dialect.read_number(cell, text, f"{name} is not a number"))
    else:
        branches += times.read_time(query, column, text)
        if column.kind == "date":
            problem = dialect.fail(f"{name} may be a date without dashes, or milliseconds", text)
            branches.append((f"LENGTH({text}) = 8 AND SUBSTR({text}, 1, 2) IN ('19', '20')", problem))
        if column.kind != "period":
            branches.append((spells_number(dialect, text), dialect.spelt_number(cell, text)))
        value = case(branches, dialect.fail(f"{name} is not a {column.kind}", text))
    if column.frequency is not None:
        return times.period_start(query, column, query.name("date", name, value))
    marked = {read_number(each, "," in each and bool(spelling.decimal_comma)) for each in spelling.missing}
    if numbers := sorted(each for each in marked if each is not None and abs(each) < float("inf")):
        value = query.name("number", name, value)
        return case([(among(value, map(number, numbers)), "NULL")], value)
    return value
