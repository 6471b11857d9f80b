"""The data that a command names, with its columns of weights and groups set apart."""

import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synth.data.files import read_columns, read_table
from synth.data.frames import infer_columns
from synth.errors import SynthError, SynthWarning, suggest


class Source(NamedTuple):
    features: pd.DataFrame
    labels: "pd.Series[Any]"
    weights: NDArray[np.float64]
    groups: "pd.Series[Any] | None"


def read_training(path: Path, target: str | None, weights: str | None, groups: str | None = None) -> Source:
    return _set_apart(path, *read_table(path, target, return_weights=True), weights, groups)


def read_test(path: Path, training: Source, weights: str | None, groups: str | None) -> Source:
    """Read with the training data's types, by name."""
    target = str(training.labels.name)
    nominal = {column.name: column.categories is not None for column in infer_columns(training.features)}
    roles = {name: kind for name, kind in ((target, True), (groups, True), (weights, False)) if name is not None}
    frame = read_columns(path, nominal | roles)
    labelled = frame[frame[target].notna()]
    if labelled.empty:
        raise SynthError(f"{path}: no row has a label in {target!r}.")
    if len(labelled) < len(frame):
        message = f"{path}: rows without a label are left out ({len(frame) - len(labelled)})."
        warnings.warn(message, SynthWarning, stacklevel=1)
    if unknown := sorted(set(labelled[target]) - set(training.labels)):
        message = f"{path}: labels that the training data lacks count as errors: {', '.join(map(repr, unknown[:5]))}."
        warnings.warn(message, SynthWarning, stacklevel=1)
    return _set_apart(path, labelled.drop(columns=target), labelled[target], np.ones(len(labelled)), weights, groups)


def _set_apart(
    path: Path,
    features: pd.DataFrame,
    labels: "pd.Series[Any]",
    row_weights: NDArray[np.float64],
    weights: str | None,
    groups: str | None,
) -> Source:
    roles = {option: name for option, name in (("--weights", weights), ("--groups", groups)) if name is not None}
    for option, name in roles.items():
        if name == labels.name:
            raise SynthError(f"{path}: {option} names {name!r}, which is the target. Name another with --target.")
        if name not in features:
            raise SynthError(f"{path}: {option} names no column: {name!r}. {suggest(name, features.columns)}")
        if gaps := int(np.sum(features[name].isna().to_numpy())):
            raise SynthError(f"{path}: the {option} column {name!r} lacks a value in {gaps} of its rows.")
    if weights is not None:
        if features[weights].dtype.kind != "f" or features[weights].min() < 0:
            raise SynthError(f"{path}: the --weights column {weights!r} must hold numbers that are not negative.")
        row_weights = row_weights * features[weights].to_numpy()
    rest = features.drop(columns=list(roles.values())) if roles else features
    if rest.columns.empty:
        raise SynthError(f"{path}: no column is left to learn from.")
    return Source(rest, labels, row_weights, None if groups is None else features[groups])
