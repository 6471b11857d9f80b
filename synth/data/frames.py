"""DataFrames, arrays and sparse matrices to the numbers that kernels read."""

import warnings
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from synth.data.schema import Column
from synth.errors import SynthError, SynthWarning
from synth.kernels.matrix import Matrix

Features: TypeAlias = pd.DataFrame | NDArray[Any] | sparse.csr_array

_SPARSE_BELOW = 0.25  # the share of non-zero cells under which rows are kept as lists of entries
_NUMERIC_KINDS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")


def as_text(value: object) -> str:
    """A category's spelling. Whole numbers lose their `.0`, which a gap in a column of integers adds."""
    return str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value)


def infer_columns(features: Features) -> tuple[Column, ...]:
    if not isinstance(features, pd.DataFrame):
        return tuple(Column(f"x{position}") for position in range(features.shape[1]))
    names = [name if isinstance(name, str) else f"x{at}" for at, name in enumerate(features.columns)]
    return tuple(
        Column(name, None if _holds_numbers(dtype) else _categories(features.iloc[:, at]))
        for at, (name, dtype) in enumerate(zip(names, features.dtypes, strict=True))
    )


def _holds_numbers(dtype: Any) -> bool:
    return bool(dtype.kind in "iufmM")


def _categories(series: "pd.Series[Any]") -> tuple[str, ...] | None:
    if isinstance(series.dtype, pd.CategoricalDtype):
        return tuple(dict.fromkeys(map(as_text, series.dtype.categories)))
    if pd.api.types.infer_dtype(series, skipna=True) in _NUMERIC_KINDS:
        return None
    return tuple(sorted(set(map(as_text, series.dropna().to_numpy(dtype=object)))))


def to_matrix(features: Features, columns: Sequence[Column]) -> Matrix:
    """Read by position. A category that the columns do not list is missing."""
    if not isinstance(features, pd.DataFrame) and any(column.categories is not None for column in columns):
        if isinstance(features, np.ndarray):
            features = pd.DataFrame(features)
        else:
            raise SynthError("This model has nominal columns, which a sparse matrix cannot hold.")
    cells = _frame_cells(features, columns) if isinstance(features, pd.DataFrame) else features
    if isinstance(cells, np.ndarray):
        cells = np.asarray(cells, dtype=np.float64)
        if np.count_nonzero(cells) < _SPARSE_BELOW * cells.size:
            cells = sparse.csr_array(cells)
    elif not cells.has_canonical_format:
        cells = cells.copy()
        cells.sum_duplicates()
    _refuse_infinity(cells, columns)
    return Matrix(cells)


def _refuse_infinity(cells: NDArray[np.float64] | sparse.csr_array, columns: Sequence[Column]) -> None:
    infinite = np.isinf(cells if isinstance(cells, np.ndarray) else cells.data)
    if infinite.any():
        first = int(infinite.argmax())
        at = first % len(columns) if isinstance(cells, np.ndarray) else cells.indices[first]
        raise SynthError(f"Column {columns[at].name!r} holds infinity. Use NaN for a missing value.")


def _frame_cells(frame: pd.DataFrame, columns: Sequence[Column]) -> NDArray[np.float64] | sparse.csr_array:
    dtypes = list(frame.dtypes)
    if all(column.categories is None for column in columns) and all(
        isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in dtypes
    ):
        return frame.to_numpy(dtype=np.float64)
    pairs = zip((series for _, series in frame.items()), columns, strict=True)
    if not any(isinstance(dtype, pd.SparseDtype) for dtype in dtypes):
        cells = np.empty(frame.shape)
        for at, (series, column) in enumerate(pairs):
            cells[:, at] = _numbers(series, column)
        return cells
    rows, values = zip(*(_entries(series, column) for series, column in pairs), strict=True)
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csc_array((np.concatenate(values), np.concatenate(rows), starts), shape=frame.shape).tocsr()


def _entries(series: "pd.Series[Any]", column: Column) -> tuple[NDArray[Any], NDArray[np.float64]]:
    array: Any = series.array
    if isinstance(array, pd.arrays.SparseArray) and column.categories is None and array.fill_value == 0:
        return array.sp_index.indices, array.sp_values.astype(np.float64)
    numbers = _numbers(series, column)
    rows = np.flatnonzero(numbers)
    return rows, numbers[rows]


def _numbers(series: "pd.Series[Any]", column: Column) -> NDArray[np.float64]:
    if column.categories is not None:
        return _positions(series, column.name, column.categories)
    if series.dtype.kind in "mM":
        origin: Any = pd.Timedelta(0) if series.dtype.kind == "m" else pd.Timestamp(0, tz=series.dt.tz)
        series = (series - origin) / pd.Timedelta(milliseconds=1)
    try:
        return series.to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise SynthError(f"Column {column.name!r} must hold numbers, as it did in training: {error}") from None


def _positions(series: "pd.Series[Any]", name: str, categories: Sequence[str]) -> NDArray[np.float64]:
    array = series.array
    if isinstance(array, pd.Categorical):
        codes, distinct = array.codes, array.categories.tolist()
    else:
        codes, found = pd.factorize(series.map(as_text, na_action="ignore") if series.dtype == object else series)
        distinct = found.tolist()
    known: dict[str | float, int] = {category: position for position, category in enumerate(categories)}
    texts = list(map(as_text, distinct))
    if not known.keys() >= set(texts):
        known = {_meaning(category): position for position, category in enumerate(categories)} | known
    # A missing value has the code -1, and so takes the last.
    places = [*(known[text] if text in known else known.get(_meaning(text), np.nan) for text in texts), np.nan]
    positions = np.array(places, dtype=np.float64).take(codes)
    if (codes >= 0).any() and np.isnan(positions).all():
        example = texts[codes[codes >= 0][0]]
        message = f"No value of column {name!r}, such as {example!r}, was seen in training. They all count as missing."
        warnings.warn(message, SynthWarning, stacklevel=1)
    return positions


def _meaning(text: str) -> str | float:
    """What is left of a category after a program has rewritten it: 2 as 2.0, or True as TRUE or 1."""
    try:
        return float({"true": "1", "false": "0"}.get(text.lower(), text))
    except ValueError:
        return text
