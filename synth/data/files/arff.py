"""The rows of an ARFF file, dense or sparse, and the values of its columns."""

import math
from itertools import chain

import numpy as np
import pandas as pd
from scipy.sparse import csc_matrix

from synth.data.files.arff_header import Attribute, read_header, tokenize, unquote
from synth.data.files.columns import (
    Column,
    Floats,
    Integers,
    Values,
    plain_numbers,
    refuse_measurements,
    wrong_width,
)
from synth.data.files.dates import milliseconds
from synth.errors import SynthError


class Arff:
    """Holds only the cells that the file spells out, and types a column when it is asked for."""

    def __init__(self, text: str) -> None:
        source = tokenize(text)
        self._attributes = read_header(source)
        self.names = [attribute.name for attribute in self._attributes]
        width = len(self.names)
        lines, weights = [], []
        cells: list[str] = []
        sparse_rows: dict[int, list[int]] = {}
        for row, (line, tokens) in enumerate(source):
            lines.append(line)
            weights.append(_pop_weight(line, tokens))
            if tokens[0] == "{":
                sparse_rows[row] = _indices(line, tokens, width)
                cells += tokens[2:-1:2]
            elif len(tokens) == width:
                cells += tokens
            else:
                raise wrong_width(line, len(tokens), self.names, "Quote a value that has spaces or commas.")
        self.lines: Integers = np.array(lines, dtype=np.intp)
        self.weights: Floats = np.array(weights, dtype=np.float64)
        self._cells = np.fromiter(cells, object, len(cells))
        # For each column, where its cells are in `_cells` and which rows they belong to.
        self._entries: list[tuple[Integers, Integers]] = []
        if sparse_rows:
            by_row = [sparse_rows.get(row, range(width)) for row in range(len(lines))]
            columns = np.fromiter(chain.from_iterable(by_row), np.intp)
            rows = np.repeat(np.arange(len(lines)), [len(indices) for indices in by_row])
            ends = np.bincount(columns, minlength=width).cumsum()
            self._entries = [(at, rows[at]) for at in np.split(columns.argsort(kind="stable"), ends[:-1])]

    def values(self, index: int, nominal: bool | None = None) -> Values:
        """A column, of the declared type unless `nominal` imposes one."""
        attribute = self._attribute(index)
        if nominal is None:
            if attribute.kind in ("nominal", "string"):
                return self.labels(index)
        elif nominal:
            column = self._column(index)
            return column.nominal(_texts(column), attribute.declared)
        if not self._entries or attribute.kind in ("nominal", "string"):
            return _numbers(self._column(index), attribute)
        at, rows = self._entries[index]
        numbers = _numbers(Column.of(attribute.name, self._cells[at], self.lines[rows]), attribute)
        rows, numbers = rows[numbers != 0], numbers[numbers != 0]
        matrix = csc_matrix((numbers, rows, np.array([0, len(rows)])), shape=(len(self.lines), 1))
        # pandas-stubs omits this public constructor.
        return pd.arrays.SparseArray.from_spmatrix(matrix)  # type: ignore[attr-defined, no-any-return]

    def labels(self, index: int) -> "pd.Categorical[str]":
        """A column as classes."""
        attribute, column = self._attribute(index), self._column(index)
        if attribute.kind in ("nominal", "string"):
            labels = column.nominal(texts := _texts(column), attribute.declared)
            if attribute.kind == "nominal" and len(labels.categories) > len(attribute.declared):
                word = next(
                    word
                    for word, text in zip(column.words, texts, strict=True)
                    if text is not None and text not in attribute.declared
                )
                raise column.error(word, f"is not among the values declared on line {attribute.line}.")
            return labels
        codes, numbers = pd.factorize(_numbers(column, attribute) + 0.0, sort=True)
        names = pd.Index([repr(number).removesuffix(".0") for number in numbers.tolist()], dtype=str)
        labels = pd.Categorical.from_codes(codes, names)
        refuse_measurements(attribute.name, labels)
        return labels

    def _attribute(self, index: int) -> Attribute:
        attribute = self._attributes[index]
        if attribute.kind == "relational":
            raise SynthError(
                f"line {attribute.line}, column {attribute.name!r}: relational attributes are not supported. "
                "Flatten the column or remove it."
            )
        return attribute

    def _column(self, index: int) -> Column:
        attribute = self._attributes[index]
        if not self._entries:
            cells = self._cells[index :: len(self.names)]
        else:
            at, rows = self._entries[index]
            cells = np.empty(len(self.lines), dtype=object)
            cells.fill(_omitted(attribute))
            cells[rows] = self._cells[at]
        return Column.of(attribute.name, cells, self.lines)


def _pop_weight(line: int, tokens: list[str]) -> float:
    if len(tokens) < 4 or tokens[-1] != "}" or tokens[-3] != "{":
        return 1.0
    word = tokens[-2]
    del tokens[-3:]
    weight = plain_numbers([word])
    if weight is None or not 0 <= weight[0] < math.inf:
        raise SynthError(f"line {line}: the row's weight {word!r} is not a number of 0 or more.")
    return float(weight[0])


def _indices(line: int, tokens: list[str], width: int) -> list[int]:
    words = tokens[1:-1:2]
    if tokens[-1] != "}" or len(tokens) % 2 or not all(map(str.isdecimal, words)):
        raise SynthError(f"line {line}: a sparse row must have the form {{index value, index value}}.")
    indices = list(map(int, words))
    if max(indices, default=0) >= width:
        raise SynthError(f"line {line}: there is no column {max(indices)}. They run from 0 to {width - 1}.")
    if len(set(indices)) < len(indices):
        raise SynthError(f"line {line}: column {max(indices, key=indices.count)} is given twice.")
    return indices


def _omitted(attribute: Attribute) -> str:
    """The token that a sparse row leaves out."""
    if attribute.declared:
        return "'" + attribute.declared[0].replace("\\", "\\\\") + "'"
    return {"numeric": "0", "string": "''"}.get(attribute.kind, "?")


def _texts(column: Column) -> list[str | None]:
    return [None if word == "?" else unquote(word) for word in column.words]


def _numbers(column: Column, attribute: Attribute) -> Floats:
    if attribute.kind != "date" and (numbers := plain_numbers(column.words)) is not None:
        return column.numeric(numbers)
    return column.numeric([_number(column, word, attribute) for word in column.words])


def _number(column: Column, word: str, attribute: Attribute) -> float:
    if word == "?":
        return math.nan
    try:
        if attribute.kind == "date":
            return milliseconds(unquote(word), attribute.date_format)
        if "_" not in word:
            return float(unquote(word))
    except ValueError:
        pass
    expected = f"a date of the form {attribute.date_format}" if attribute.kind == "date" else "a number"
    raise column.error(word, f"is not {expected}. Write ? for a missing value.")
