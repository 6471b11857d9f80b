"""A file to the DataFrames that training and prediction need."""

import os
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, overload

import numpy as np
import pandas as pd

from synth.data.files.arff import Arff
from synth.data.files.columns import Floats
from synth.data.files.delimited import Delimited
from synth.data.files.text import read_text
from synth.errors import SynthError, SynthWarning, suggest

_ARFF_START = re.compile(r"(?:\s|%.*)*+@relation\b", re.IGNORECASE)


@overload
def read_table(
    path: str | os.PathLike[str], target: str | None = None, *, return_weights: Literal[False] = False
) -> "tuple[pd.DataFrame, pd.Series[str]]": ...
@overload
def read_table(
    path: str | os.PathLike[str], target: str | None = None, *, return_weights: Literal[True]
) -> "tuple[pd.DataFrame, pd.Series[str], Floats]": ...
@overload
def read_table(
    path: str | os.PathLike[str], target: str | None = None, *, return_weights: bool
) -> "tuple[pd.DataFrame, pd.Series[str]] | tuple[pd.DataFrame, pd.Series[str], Floats]": ...
def read_table(
    path: str | os.PathLike[str], target: str | None = None, *, return_weights: bool = False
) -> "tuple[pd.DataFrame, pd.Series[str]] | tuple[pd.DataFrame, pd.Series[str], Floats]":
    """Read an ARFF, CSV or TSV file, gzipped or not, as `(X, y)` or `(X, y, weights)`.

    `target` names the column of labels, which is the last by default. Numeric columns are float64 with
    NaN for missing values, and sparse if the file is. Nominal columns and `y` are categoricals of text.
    A row weighs 1 unless an ARFF file says otherwise. Rows without a label are left out, with a warning.
    A file that cannot be read raises a ValueError that names the cause and its place.
    """
    with _naming(path):
        file = _open(Path(path), keep_gaps=False)
        if isinstance(file, Delimited):
            file.require_header()
        positions = _positions(file.names, file.names)
        target = file.names[-1] if target is None else target
        if target not in positions:
            raise SynthError(f"there is no column {target!r} to be the target. {suggest(target, file.names)}")
        if not len(file.lines):
            raise SynthError("there are no rows below the header.")
        if len(positions) == 1:
            raise SynthError(f"{target!r} is the only column. Separate columns by commas, semicolons, tabs or bars.")
        labels = file.labels(positions.pop(target))
        X = pd.DataFrame({name: file.values(index) for name, index in positions.items()}, copy=False)
        labelled = labels.codes >= 0
        classes = labels.categories[np.unique(labels.codes[labelled])]
        if len(classes) < 2:
            found = f"only one class, {classes[0]!r}" if len(classes) else "no labels"
            raise SynthError(f"the target {target!r} has {found}. Classification needs two classes or more.")
    if len(left_out := file.lines[~labelled]):
        warnings.warn(
            f"{os.fspath(path)}: left out {len(left_out)} of {len(labelled)} rows without a label in "
            f"{target!r}, the first on line {left_out[0]}.",
            SynthWarning,
            stacklevel=2,
        )
        X = X[labelled].reset_index(drop=True)
    y = pd.Series(labels[labelled], name=target)
    return (X, y, file.weights[labelled]) if return_weights else (X, y)


def read_columns(path: str | os.PathLike[str], nominal: Mapping[str, bool]) -> pd.DataFrame:
    """Read every row of the named columns, in the mapping's order, as categoricals (True) or numbers."""
    with _naming(path):
        file = _open(Path(path), keep_gaps=True)
        positions = _positions(file.names, list(nominal))
        if absent := [name for name in nominal if name not in positions]:
            more = f" (and {len(absent) - 1} more)" if len(absent) > 1 else ""
            unused = [name for name in file.names if name not in nominal]
            hint = f" {suggest(absent[0], unused)}" if unused else ""
            raise SynthError(f"the model needs the column {absent[0]!r}{more}, which is absent.{hint}")
        columns = {name: file.values(positions[name], bool(kind)) for name, kind in nominal.items()}
    return pd.DataFrame(columns, index=pd.RangeIndex(len(file.lines)), copy=False)


@contextmanager
def _naming(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except SynthError as error:
        raise SynthError(f"{os.fspath(path)}: {error}") from None


def _open(path: Path, *, keep_gaps: bool) -> Arff | Delimited:
    text = read_text(path)
    if path.name.lower().endswith((".arff", ".arff.gz")) or _ARFF_START.match(text):
        return Arff(text)
    return Delimited(text, keep_gaps=keep_gaps)


def _positions(names: list[str], wanted: list[str]) -> dict[str, int]:
    """Where each name is. A wanted one must occur only once."""
    counts = Counter(names)
    for name in wanted:
        if counts[name] > 1:
            places = " and ".join(str(at) for at, other in enumerate(names, 1) if other == name)
            raise SynthError(f"columns {places} have the same name, {name!r}. Give each its own.")
    return {name: at for at, name in enumerate(names)}
