"""What differs between databases: quoting, reading a cell of any type, raising an error, and naming values."""

import json
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from synth.render.sql.syntax import Sql, call, case, enclosed, indented, quoted

_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))  # what `str.strip` removes
_SPACE_CODES = ", ".join(str(ord(space)) for space in _SPACES)


class Named(NamedTuple):
    name: str
    sql: Sql
    is_text: bool = False


class Stage(NamedTuple):
    """Values that depend only on the data's row and on earlier stages."""

    values: list[Named]
    carried: list[str]
    """The names from earlier stages that later ones need."""


class Dialect:
    """The default text. SQLite, PostgreSQL and DuckDB all read it, and to MySQL it is a syntax error."""

    tells_case_in_names: ClassVar[bool] = False
    """Whether a table can hold two columns whose names differ only in letter case."""

    in_sqlite: ClassVar[Sql] = "CAST(0.1 AS REAL) = 1e-1"  # elsewhere a REAL has 32 bits

    def identifier(self, name: str) -> Sql:
        return quoted(name, '"')

    def string(self, text: str) -> Sql:
        return quoted(text, "'")

    def concat(self, *texts: Sql) -> Sql:
        return " || ".join(texts)

    def as_double(self, sql: Sql) -> Sql:
        return f"CAST({sql} AS DOUBLE PRECISION)"

    def typed(self, literals: Sql) -> Sql:
        """A choice among literal numbers, as a double. PostgreSQL would compute with them as decimals."""
        return self.as_double(literals)

    def as_text(self, cell: Sql) -> Sql:
        """A cell of any type as text, without its column's collation."""
        return f"CAST({cell} AS TEXT) || ''"

    def exactly(self, text: Sql) -> Sql:
        """Text that equals only the same characters."""
        return text

    def spaces(self) -> Sql:
        """Every white-space character. A PostgreSQL database whose text is mere bytes has only those of ASCII."""
        every, plain = (self.string(json.dumps([each])) for each in (_SPACES, "".join(filter(str.isascii, _SPACES))))
        return call("JSON", case([("LENGTH('é') = 1", every)], plain)) + " ->> 0"

    def strip(self, text: Sql, spaces: Sql) -> Sql:
        return f"TRIM({text}, {spaces})"

    def ltrim(self, text: Sql, characters: str) -> Sql:
        return f"LTRIM({text}, '{characters}')"

    def rtrim(self, text: Sql, characters: str) -> Sql:
        return f"RTRIM({text}, '{characters}')"

    def fail(self, message: str, text: Sql) -> Sql:
        """A number whose evaluation raises an error that shows the message and the text, which must not be NULL."""
        shown = f"{self.string(f'$ {message}: ')} || {text}"
        return call("CAST", call("COALESCE", f"JSON('{{}}') ->> ({shown})", shown) + " AS INTEGER")

    def read_number(self, cell: Sql, text: Sql, message: str) -> list[tuple[Sql, Sql]]:
        """Branches that give a cell's number, or an error. A 32-bit float is the decimal that it prints as."""
        return [
            (f"NOT {self.in_sqlite}", self.as_double(text)),
            (f"CAST({cell} AS NUMERIC) = {cell}", self.as_double(cell)),
            (f"{text} IS NOT NULL", f"CAST({_bad_json_path(self.string(f'$ {message}: '), text)} AS INTEGER)"),
        ]

    def spelt_number(self, cell: Sql, text: Sql) -> Sql:
        """The number of a cell of any type whose `text` spells one. SQLite's own text has only 15 digits."""
        return self.as_double(case([(self.in_sqlite, f"FORMAT('%!.20e', {cell})")], text))

    def is_boolean(self, cell: Sql) -> Sql | None:
        """Whether the cell's column has a Boolean type. None if the dialect cannot ask."""
        return None

    def is_text(self, cell: Sql) -> Sql:
        """Whether a cell that spells a fraction is text. Outside SQLite, a literal takes the type of its neighbour."""
        in_sqlite = f"COALESCE({cell}, NULL) <> {self.as_double(cell)} + 0"
        return case([(self.in_sqlite, in_sqlite)], f"CAST(COALESCE(NULLIF({cell}, {cell}), '01') AS TEXT) = '01'")

    def unreadable(self, name: str, text: Sql) -> list[tuple[Sql, Sql]]:
        """Branches that raise an error where this dialect cannot match a nominal column's text."""
        is_loose = f"{text} || 'a' IN ({text} || 'A', {text} || 'á')"  # never in SQLite, where `as_text` is exact
        branches = [(is_loose, f"'' || CAST('this collation needs --dialect: ' || {text} AS INTEGER)")]
        if not _fits_in_comment(name):
            is_own_name = f"{self.in_sqlite} AND {text} = {self.string(name)}"
            branches.append((is_own_name, _bad_json_path("'$ no such column: '", text)))
        return branches

    def prefix(self, alias: str) -> str:
        """What comes before the name of a value, in the query whose stages are called `alias`."""
        return ""

    def query(self, stages: Sequence[Stage], result: Sql, columns: Sequence[str], alias: str) -> Sql:
        """The result, given the stages. `columns` are the data's columns that they read."""
        if not stages:  # MySQL must still refuse it, since it would read a backslash as an escape
            return f"CAST({result} AS TEXT)" if "\\" in result else result
        return _with_clause(stages, result, _column_check(columns), alias)


def _bad_json_path(message: Sql, text: Sql) -> Sql:
    """SQLite has no function that raises an error, but it quotes a JSON path that it cannot read."""
    return f"JSON('{{}}') ->> ({message} || {text})"


def _fits_in_comment(name: str) -> bool:
    return "/*" not in name and "*/" not in name


def _column_check(columns: Sequence[str]) -> list[Sql]:
    names = ", ".join(quoted(name, "`") for name in columns if _fits_in_comment(name))
    if not names:
        return []
    return [
        "-- SQLite would read an unknown name in double quotes as text. Only it runs the next line.",
        f"/* /* */ 0 IN ({names}), -- */",
    ]


def _with_clause(stages: Sequence[Stage], result: Sql, opening_lines: list[Sql], alias: str) -> Sql:
    """Each stage is a table of one row. Unless materialized, a value would be computed again wherever it is used."""
    tables, source = [], ""
    for position, stage in enumerate(stages, 1):
        items = [", ".join(stage.carried)] if stage.carried else []
        items += [f"{value.sql} AS {value.name}" for value in stage.values]
        body = "\n".join([*([] if source else opening_lines), ",\n".join(items)])
        table = f"{alias}_{position}"
        tables.append(f"{table} AS MATERIALIZED (SELECT\n{indented(body)}\n{source})")
        source = f"FROM {table}"
    return enclosed("(", "WITH " + ",\n".join(tables) + f"\nSELECT {result}\n{source}")


class _OneDatabase(Dialect):
    """A dialect for a single database, which needs none of the default text's precautions."""

    def typed(self, literals: Sql) -> Sql:
        return literals

    def fail(self, message: str, text: Sql) -> Sql:
        return f"CAST({self.string(f'{message}: ')} || {text} AS INTEGER)"

    def read_number(self, cell: Sql, text: Sql, message: str) -> list[tuple[Sql, Sql]]:
        return [(f"{text} IS NOT NULL", self.as_double(text))]

    def spelt_number(self, cell: Sql, text: Sql) -> Sql:
        return self.as_double(text)

    def is_boolean(self, cell: Sql) -> Sql | None:
        return "1 = 0"

    def unreadable(self, name: str, text: Sql) -> list[tuple[Sql, Sql]]:
        return []

    def query(self, stages: Sequence[Stage], result: Sql, columns: Sequence[str], alias: str) -> Sql:
        return self._staged(stages, result, alias) if stages else result

    def _staged(self, stages: Sequence[Stage], result: Sql, alias: str) -> Sql:
        return _with_clause(stages, result, [], alias)


class Sqlite(_OneDatabase):
    def identifier(self, name: str) -> Sql:
        """In double quotes, an unknown name would be text."""
        return quoted(name, "`")

    def as_double(self, sql: Sql) -> Sql:
        return f"CAST({sql} AS REAL)"

    def spaces(self) -> Sql:
        return f"CHAR({_SPACE_CODES})"

    def fail(self, message: str, text: Sql) -> Sql:
        return f"JSON_EXTRACT('{{}}', {self.string(f'$ {message}: ')} || {text})"

    def read_number(self, cell: Sql, text: Sql, message: str) -> list[tuple[Sql, Sql]]:
        """A cast takes any text, but a comparison converts only text that is a number throughout."""
        is_number = f"CAST({cell} AS NUMERIC) = {cell}"
        return [(is_number, self.as_double(cell)), (f"{text} IS NOT NULL", self.fail(message, text))]

    def spelt_number(self, cell: Sql, text: Sql) -> Sql:
        return self.as_double(cell)

    def is_text(self, cell: Sql) -> Sql:
        return f"TYPEOF({cell}) = 'text'"


class Postgres(_OneDatabase):
    tells_case_in_names = True

    def string(self, text: str) -> Sql:
        """An escape string means the same whatever `standard_conforming_strings` is."""
        return "E" + quoted(text.replace("\\", "\\\\"), "'") if "\\" in text else quoted(text, "'")

    def typed(self, literals: Sql) -> Sql:
        return self.as_double(literals)

    def as_text(self, cell: Sql) -> Sql:
        return f'CAST({cell} AS TEXT) COLLATE "C"'

    def is_boolean(self, cell: Sql) -> Sql:
        return f"CAST(PG_TYPEOF({cell}) AS TEXT) = 'boolean'"

    def is_text(self, cell: Sql) -> Sql:
        return f"CAST(PG_TYPEOF({cell}) AS TEXT) NOT IN ('real', 'double precision', 'numeric')"


class DuckDb(_OneDatabase):
    """Each stage is a struct in a list of one. A subquery would become a join, which can reorder the rows."""

    def as_double(self, sql: Sql) -> Sql:
        return f"CAST({sql} AS DOUBLE)"

    def as_text(self, cell: Sql) -> Sql:
        return f"DECODE(ENCODE(CAST({cell} AS TEXT)))"

    def spaces(self) -> Sql:
        return f"ARRAY_TO_STRING([CHR(code) FOR code IN [{_SPACE_CODES}]], '')"

    def is_boolean(self, cell: Sql) -> Sql:
        return f"TYPEOF({cell}) = 'BOOLEAN'"

    def is_text(self, cell: Sql) -> Sql:
        return f"TYPEOF({cell}) NOT SIMILAR TO 'FLOAT|DOUBLE|DECIMAL.*'"

    def prefix(self, alias: str) -> str:
        return f"{alias}."

    def _staged(self, stages: Sequence[Stage], result: Sql, alias: str) -> Sql:
        prefix, structs = self.prefix(alias), []
        for stage in stages:
            items = [", ".join(f"{name}: {prefix}{name}" for name in stage.carried)] if stage.carried else []
            items += [f"{value.name}: {value.sql}" for value in stage.values]
            structs.append(enclosed("{", ",\n".join(items), "}"))
        first, *later = *structs, result
        steps = "".join(f".list_transform(lambda {alias}: {each})" for each in later)
        return f"([{first}]){steps}[1]"


class MySql(_OneDatabase):
    """For MariaDB too, where the only table that may refer to the enclosing query's row is a JSON_TABLE."""

    def identifier(self, name: str) -> Sql:
        return quoted(name, "`")

    def string(self, text: str) -> Sql:
        """What a backslash means depends on `sql_mode`, and other characters on the connection's character set."""
        literal = quoted(text, "'")
        if "\\" in text or not text.isprintable():
            return f"_utf8mb4 X'{text.encode().hex()}'"
        return literal if text.isascii() else f"_utf8mb4{literal}"

    def concat(self, *texts: Sql) -> Sql:
        return f"CONCAT({', '.join(texts)})"

    def as_double(self, sql: Sql) -> Sql:
        return f"CAST({sql} AS DOUBLE)"

    def as_text(self, cell: Sql) -> Sql:
        """A BIT(1) converts to a control character."""
        text = f"CONVERT({cell} USING utf8mb4)"
        return case([("'00'", "'0'"), ("'01'", "'1'")], text, subject=f"HEX({text})")

    def exactly(self, text: Sql) -> Sql:
        """Even a binary collation ignores trailing spaces."""
        return f"CAST({text} AS BINARY)"

    def strip(self, text: Sql, spaces: Sql) -> Sql:
        return f"REGEXP_REPLACE({text}, {self.string(f'^[{_SPACES}]+|[{_SPACES}]+$')}, '')"

    def ltrim(self, text: Sql, characters: str) -> Sql:
        return f"REGEXP_REPLACE({text}, '^[{characters}]+', '')"

    def rtrim(self, text: Sql, characters: str) -> Sql:
        return f"REGEXP_REPLACE({text}, '[{characters}]+$', '')"

    def fail(self, message: str, text: Sql) -> Sql:
        """An overflow is an error in every `sql_mode`, and its message quotes the expression."""
        return f"EXP(1e3 + LENGTH(CONCAT({self.string(message)}, {text})))"

    def read_number(self, cell: Sql, text: Sql, message: str) -> list[tuple[Sql, Sql]]:
        """A cast takes any text. A FLOAT prints only 6 digits, and may need 9."""
        printed, stored = self.as_double(text), self.as_double(cell)
        rounded = [f"ROUND({stored}, {digits - 1} - FLOOR(LOG10(ABS({stored}))))" for digits in (7, 8, 9)]
        return [
            (f"{text} NOT REGEXP '^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)(e[-+]?[0-9]+)?$'", self.fail(message, text)),
            (f"CHARSET({cell}) <> 'binary' OR {printed} = {stored}", printed),
            *((f"CAST({each} AS FLOAT) = {stored}", each) for each in [printed, *rounded]),
            (f"{text} IS NOT NULL", stored),
        ]

    def is_text(self, cell: Sql) -> Sql:
        return f"CHARSET({cell}) <> 'binary'"

    def _staged(self, stages: Sequence[Stage], result: Sql, alias: str) -> Sql:
        """RAND() turns off MariaDB's cache of subqueries, which takes cells that collate alike for the same."""
        tables = []
        for position, stage in enumerate(stages, 1):
            columns = (
                f"{value.name} {'LONGTEXT CHARSET utf8mb4 COLLATE utf8mb4_bin' if value.is_text else 'DOUBLE'}"
                f" PATH '$[{at}]'"
                for at, value in enumerate(stage.values)
            )
            array = call("JSON_ARRAY", *(value.sql for value in stage.values))
            table = call("JSON_TABLE", array, "'$' " + call("COLUMNS ", *columns))
            tables.append(f"{table} AS {alias}_{position}")
        return enclosed("(", f"SELECT {result}\nFROM " + ",\n".join(tables) + "\nWHERE RAND() >= 0")


DIALECTS: dict[str | None, Dialect] = {
    None: Dialect(),
    "sqlite": Sqlite(),
    "postgres": Postgres(),
    "duckdb": DuckDb(),
    "mysql": MySql(),
}
