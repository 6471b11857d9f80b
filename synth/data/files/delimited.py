"""The columns of a CSV or TSV file, and their types."""

import math
import re
from functools import cached_property

import numpy as np
import pandas as pd

from synth.data.files.columns import Column, Floats, Integers, Values, plain_numbers, refuse_measurements
from synth.data.files.notation import COMMA, POINT, Notation, without_unit
from synth.data.files.records import QUOTED, find_header, is_empty, split_records, square
from synth.errors import SynthError

_MISSING = {"", "?"}
# These are missing only among numbers. Among words they are categories.
_NO_LABEL = _MISSING | {"na", "n/a", "#n/a", "nan", "null", "<na>", "\\n"}
_NO_NUMBER = _NO_LABEL | {"none", "missing", "-", "--", ".", "\u2013", "\u2014"}
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")


class Delimited:
    """Holds the cells as text, and types a column when it is asked for."""

    def __init__(self, text: str, *, keep_gaps: bool = False) -> None:
        """With `keep_gaps`, a row of empty cells between other rows counts as a row."""
        self._separator, records = split_records(text)
        self._padded = {quoted for quoted in set(QUOTED.findall(text)) if "" != quoted.strip() != quoted}
        start = find_header(records)
        self._header_line, header = records[start]
        while is_empty(records[-1][1]):
            records.pop()
        records = [
            (line, cells)
            for line, cells in records[start + 1 :]
            # Files that were joined end to end repeat their header.
            if (cells != header or len(header) == 1)
            and (not is_empty(cells) or (keep_gaps and len(cells) == len(header)))
        ]
        names = [self._trim(cell) for cell in header]
        square(names, records)
        self._cells = np.array([cells for _, cells in records], dtype=object).reshape(-1, len(names))
        self._kept = [at for at, name in enumerate(names) if name or not is_empty(self._cells[:, at].tolist())]
        self.names = [names[at] or f"column {at + 1}" for at in self._kept]
        self.lines: Integers = np.array([line for line, _ in records], dtype=np.intp)
        self.weights: Floats = np.ones(len(records))

    def require_header(self) -> None:
        """Refuse a first row that reads like the rows below it."""
        if not len(self.lines) or self.names[1:] == [str(at) for at in range(1, len(self.names))]:
            return
        numbers = [_is_number(name) or name in _MISSING for name in self.names]
        repeats = [
            not number and name in map(self._trim, self._cells[:1000, at])
            for name, at, number in zip(self.names, self._kept, numbers, strict=True)
        ]
        if all(numbers) or (any(repeats) and 2 * (sum(numbers) + sum(repeats)) > len(self.names)):
            raise SynthError(f"line {self._header_line} holds values, not names. Add a header that names the columns.")

    def values(self, index: int, nominal: bool | None = None) -> Values:
        """A column, of the type that its cells suggest unless `nominal` imposes one."""
        column = self._column(index)
        if not nominal and (numbers := self._numbers(column, required=nominal is False)) is not None:
            return numbers
        return column.nominal([None if text in _MISSING else text for text in map(self._trim, column.words)])

    def labels(self, index: int) -> "pd.Categorical[str]":
        """A column as classes."""
        column = self._column(index)
        texts = [self._trim(word) for word in column.words]
        numeric = all(_is_number(text) or text.lower() in _NO_LABEL for text in without_unit(texts))
        missing = _NO_LABEL if numeric else _MISSING
        labels = column.nominal([None if text.lower() in missing else text for text in texts])
        if numeric:
            refuse_measurements(column.name, labels)
        return labels

    def _column(self, index: int) -> Column:
        return Column.of(self.names[index], self._cells[:, self._kept[index]], self.lines)

    def _trim(self, word: str) -> str:
        return word if word in self._padded else word.strip()

    def _numbers(self, column: Column, *, required: bool) -> Floats | None:
        """The column as numbers, or None if it is nominal."""
        plain = plain_numbers(column.words)
        if plain is not None and not any(map(_MAYBE_THOUSANDS.fullmatch, column.words[:100])):
            return column.numeric(plain)
        if plain is not None and (self._separator == "," or self._notation is not COMMA):
            return column.numeric(plain)
        texts = without_unit([word.strip() for word in column.words])
        numbers = self._read(column, texts)
        strays = [word for word, number in zip(column.words, numbers, strict=True) if number is None]
        known = sum(number is not None and not math.isnan(number) for number in numbers)
        if not strays and (required or known or len(set(texts) - _MISSING) <= 1):
            return column.numeric([number for number in numbers if number is not None])
        many = known > 10 or known > max(4, len(column.codes) / 2)
        if required or (many and len(strays) <= max(2, known / 10)):
            others = "the model expects one" if required else "the rest of the column is"
            raise column.error(strays[0], f"is not a number, but {others}. Correct it, or leave it empty.")
        return None

    def _read(self, column: Column, texts: list[str]) -> list[float | None]:
        """Each text in the notation that reads most of them: NaN if it is missing, None if it is a word."""
        point, comma = (
            [math.nan if text.lower() in _NO_NUMBER else notation.read(text) for text in texts]
            for notation in (POINT, COMMA)
        )
        if point == comma or None in point or None in comma:
            return min(point, comma, key=lambda numbers: numbers.count(None))
        at = next(at for at, number in enumerate(point) if number is not comma[at] and number != comma[at])
        if self._notation is None and "," in texts[at]:
            raise column.error(
                column.words[at],
                f"may be {point[at]:g} or {comma[at]:g}. Write the column with decimal points, "
                "and without thousands separators.",
            )
        return comma if self._notation is COMMA else point

    @cached_property
    def _notation(self) -> Notation | None:
        """The notation that the file's unambiguous numbers agree on, if they do."""
        texts = {cell.strip(" %$€£") for cell in set(self._cells[:1000].flat)}
        fits = {(POINT.read(text) is not None, COMMA.read(text) is not None) for text in texts}
        point, comma = (True, False) in fits, (False, True) in fits
        return None if point == comma else POINT if point else COMMA


def _is_number(text: str) -> bool:
    return POINT.read(text) is not None or COMMA.read(text) is not None
