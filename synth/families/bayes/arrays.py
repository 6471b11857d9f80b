"""Arrays for the kernels, and their checked reading from a saved model."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from synth.data.schema import Schema
from synth.errors import SynthError

Ints = NDArray[np.intc]
Floats = NDArray[np.float64]

_LARGEST = 1e150  # a product of two saved numbers stays finite


def starts_of(sizes: NDArray[Any]) -> Ints:
    """Where each of consecutive runs starts, and where the last ends."""
    starts = np.zeros(len(sizes) + 1, dtype=np.intc)
    np.cumsum(sizes, out=starts[1:])
    return starts


def categories_of(schema: Schema) -> Ints:
    """As a table has them: -1 for a numeric column, and at least 1 for a nominal one."""
    sizes = [-1 if column.categories is None else max(len(column.categories), 1) for column in schema.columns]
    return np.array(sizes, dtype=np.intc)


def require(condition: object, what: str) -> None:
    if not condition:
        raise SynthError(f"its {what} do not fit the model's columns and classes")


def read_floats(values: Any, shape: tuple[int, ...], what: str, low: float = -_LARGEST) -> Floats:
    array = np.array(values, dtype=np.float64)
    require(array.shape == shape or array.size == 0 == shape[0], what)
    require(((low <= array) & (array <= _LARGEST)).all(), what)
    return array.reshape(shape)


def read_ints(values: Any, low: int, high: int | Ints, what: str) -> Ints:
    """A list of whole numbers, each at least `low` and below `high`."""
    require(isinstance(values, list) and all(type(value) is int for value in values), what)
    array = np.array(values, dtype=np.intc)
    require(np.shape(high) in ((), array.shape) and ((low <= array) & (array < high)).all(), what)
    return array


def read_columns(values: Any, schema: Schema) -> Ints:
    columns = read_ints(values, 0, len(schema.columns), "columns")
    require((np.diff(columns) > 0).all(), "columns")
    return columns


def read_class_counts(values: Any, schema: Schema) -> Floats:
    counts = read_floats(values, (len(schema.classes),), "class counts", low=0)
    require(counts.any(), "class counts")
    return counts
