"""Labelled data, encoded once for any number of fits."""

from typing import Any

import attrs
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from synth.data.frames import Features, infer_columns, to_matrix
from synth.data.schema import Schema
from synth.errors import SynthError
from synth.kernels.sample import Sample
from synth.kernels.table import Table


@attrs.frozen(eq=False)
class Dataset:
    schema: Schema
    sample: Sample
    """Every row that has any weight."""
    groups: NDArray[np.intp] | None = None
    """For each of the sample's rows, a number that it shares with those that a split must keep together."""


def encode(
    features: Features, labels: ArrayLike, weights: ArrayLike | None = None, groups: ArrayLike | None = None
) -> Dataset:
    n_rows = features.shape[0]
    classes, codes = _encode_labels(labels)
    row_weights = np.ones(n_rows) if weights is None else np.asarray(weights, dtype=np.float64)
    for name, values in (("labels", codes), ("weights", row_weights), ("groups", groups)):
        if values is not None and np.shape(values) != (n_rows,):
            raise SynthError(f"There are {n_rows} rows, but the {name} have the shape {np.shape(values)}.")
    if not (np.isfinite(row_weights).all() and row_weights.min() >= 0):
        raise SynthError("Row weights must be finite and not negative.")
    if not row_weights.any():
        raise SynthError("Every row's weight is zero.")

    columns = infer_columns(features)
    has_names = isinstance(features, pd.DataFrame) and all(isinstance(name, str) for name in features.columns)
    target = labels.name if isinstance(labels, pd.Series) and isinstance(labels.name, str) else "class"
    schema = Schema(columns, tuple(classes), target, has_names)
    table = Table(to_matrix(features, columns), schema.category_counts(), codes, len(classes))
    rows = np.flatnonzero(row_weights).astype(np.intc)
    return Dataset(
        schema,
        Sample(table, rows, row_weights[rows]),
        None if groups is None else pd.factorize(np.asarray(groups)[rows], use_na_sentinel=False)[0],
    )


def _encode_labels(labels: Any) -> tuple[list[Any], NDArray[np.intc]]:
    """The classes that occur, in their declared order, else sorted."""
    is_declared = isinstance(getattr(labels, "dtype", None), pd.CategoricalDtype)
    codes, classes = pd.factorize(labels if is_declared else np.asarray(labels), sort=True)
    if (codes < 0).any():
        raise SynthError(f"The label is missing in {np.count_nonzero(codes < 0)} rows. Leave those rows out.")
    plain = [label.item() if isinstance(label, np.generic) else label for label in classes]
    return plain, codes.astype(np.intc)
