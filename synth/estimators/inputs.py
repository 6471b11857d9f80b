"""scikit-learn's conventions for what `fit` and `predict` are given."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from synth.data.dataset import Dataset, encode
from synth.data.frames import Features
from synth.errors import SynthError


class Classifier(ClassifierMixin, BaseEstimator):
    """Takes DataFrames with text and category columns, arrays and sparse matrices, all with NaN."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _read_features(self, X: Any, *, reset: bool) -> Features:
        features = _as_features(X)
        validate_data(
            self, _header_of(X) if isinstance(X, pd.DataFrame) else features, reset=reset, skip_check_array=True
        )
        return features

    def _read_training(self, X: Any, y: Any, weights: Any, groups: Any = None) -> Dataset:
        features = self._read_features(X, reset=True)
        if y is None:
            raise SynthError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        labels = y if isinstance(y, pd.Series) else column_or_1d(y, warn=True)
        dataset = encode(features, labels, weights, groups)
        if not all(isinstance(label, str) for label in dataset.schema.classes):
            check_classification_targets(np.array(dataset.schema.classes * 3))  # repeated, or it suspects regression
        return dataset


def _header_of(frame: pd.DataFrame) -> pd.DataFrame:
    """scikit-learn walks over the names several times, which is slow while Arrow holds them."""
    return pd.DataFrame(np.empty((0, frame.shape[1])), columns=frame.columns.astype(object))


def _as_features(X: Any) -> Features:
    if isinstance(X, pd.DataFrame):
        if X.empty:
            raise SynthError(f"The data has {X.shape[0]} rows and {X.shape[1]} columns; it needs one of each.")
        if any(dtype.kind == "c" for dtype in X.dtypes.tolist()):
            raise SynthError("Complex data not supported.")
        return X
    if isinstance(X, list | tuple):
        X = np.array(X, dtype=object)  # or a row of text and numbers would become all text
    checked = check_array(X, accept_sparse="csr", dtype=None, ensure_all_finite=False)
    if isinstance(checked, np.ndarray):
        return pd.DataFrame(checked) if checked.dtype.kind in "OUSMm" else checked
    matrix = sparse.csr_array(checked, dtype=np.float64)
    try:
        matrix.check_format(full_check=True)  # the kernels index with it, and SciPy's constructors do not look
    except ValueError as error:
        raise SynthError(f"The sparse matrix is damaged: {error}.") from None
    return matrix


def seed_from(random_state: Any) -> int:
    if isinstance(random_state, Integral) and 0 <= int(random_state) < 2**32:
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))
