"""`openml:ID` in place of a file's name. scikit-learn downloads the data set, checks it, and keeps a copy."""

import os
import re
from http.client import HTTPException
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from synth.data.files.columns import Mask, Values, Words
from synth.data.files.file import File
from synth.data.files.text import tidy
from synth.data.files.typist import Typist
from synth.data.frames import as_text
from synth.data.schema import Kind, Spelling
from synth.errors import SynthError

_PREFIX = "openml:"


def is_openml(name: str | os.PathLike[str]) -> bool:
    """A file of that name goes first."""
    return os.fspath(name).startswith(_PREFIX) and not Path(name).exists()


def openml_id(name: str | os.PathLike[str]) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,8}", number := os.fspath(name).removeprefix(_PREFIX)):
        raise SynthError(f"{_PREFIX} takes a data set's number, as in {_PREFIX}61, not {number!r}.")
    return int(number)


class OpenML(File):
    """Its default target is the last column. The columns that OpenML marks as identifiers or to ignore are absent."""

    def __init__(self, number: int, spelling: Spelling) -> None:
        from sklearn.datasets import fetch_openml  # slow to import

        try:
            bunch = fetch_openml(data_id=number)
        except (OSError, HTTPException, ValueError, LookupError) as error:
            raise SynthError(f"scikit-learn could not fetch it from OpenML: {error}") from None
        self._columns = [*_features(bunch), *_targets(bunch)]
        names = [tidy(name) for name in (*bunch.feature_names, *bunch.target_names)]
        super().__init__(names, np.arange(1, bunch.data.shape[0] + 1), Typist(spelling), "row")

    def values(self, index: int, kind: Kind | None, rows: Mask | None = None) -> Values:
        column = self._columns[index]
        values: Values
        if kind == "nominal" or (kind is None and column.dtype.kind not in "iuf"):
            values = self.labels(index)
        elif kind == "date" or column.dtype.kind not in "iuf":
            words = self._words(index)
            values = self.typist.values(words.place, [words.words[code] for code in words.codes.tolist()], kind)
        elif isinstance(column, pd.arrays.SparseArray) and not self.typist.markers:
            values = column
        else:
            values = self.typist.unmarked(pd.Series(column).to_numpy(dtype=np.float64, na_value=np.nan))
        return values if rows is None else values[rows]

    def labels(self, index: int) -> "pd.Categorical[str]":
        column = self._words(index)
        texts = [None if not word or word in self.typist.markers else word for word in column.words]
        return column.nominal(texts, list(filter(None, dict.fromkeys(texts))) * self.declares_categories(index))

    def declares_categories(self, index: int) -> bool:
        return isinstance(self._columns[index], pd.Categorical)

    def _words(self, index: int) -> Words:
        column = self._columns[index]
        column = column if isinstance(column, pd.Categorical) else pd.Categorical(np.asarray(column, dtype=object))
        words = [*(tidy(as_text(category)) for category in column.categories), ""]
        return Words(self._place(index), words, np.where(column.codes < 0, len(words) - 1, column.codes))


def _features(bunch: Any) -> list[Any]:
    """A sparse set comes as a matrix, in which a category is its position."""
    if isinstance(bunch.data, pd.DataFrame):
        return [series.array for _, series in bunch.data.items()]
    cells, columns = sparse.csc_matrix(bunch.data), []
    for at, name in enumerate(bunch.feature_names):
        column = pd.arrays.SparseArray.from_spmatrix(cells[:, at : at + 1])  # type: ignore[attr-defined]
        if categories := bunch.categories.get(name):
            column = pd.Categorical.from_codes(np.nan_to_num(np.asarray(column), nan=-1).astype(np.intp), categories)
        columns.append(column)
    return columns


def _targets(bunch: Any) -> list[Any]:
    return [] if bunch.target is None else [series.array for _, series in pd.DataFrame(bunch.target).items()]
