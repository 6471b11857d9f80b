"""Fitted scikit-learn objects as text in a model's record, through skops. Nothing is ever unpickled."""

import base64
import zlib
from collections.abc import Callable
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile

from synth.errors import SynthError

# Beyond scikit-learn's estimators and NumPy's arrays, which skops trusts by itself.
_TRUSTED = [
    "scipy.sparse._csr.csr_array",
    "scipy.sparse._csr.csr_matrix",
    "sklearn._loss._loss.CyHalfBinomialLoss",
    "sklearn._loss._loss.CyHalfMultinomialLoss",
    "sklearn._loss.link.Interval",
    "sklearn._loss.link.LogitLink",
    "sklearn._loss.link.MultinomialLogit",
    "sklearn._loss.loss.HalfBinomialLoss",
    "sklearn._loss.loss.HalfMultinomialLoss",
    "sklearn.ensemble._hist_gradient_boosting.binning._BinMapper",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.tree._tree.Tree",
]


def load_skops() -> Any:
    try:
        import skops.io
    except ImportError:
        raise SynthError("Saving or opening a model with scikit-learn parts needs skops: pip install skops") from None
    return skops.io


def pack(estimator: Any) -> str:
    return base64.b64encode(load_skops().dumps(estimator, compression=ZIP_DEFLATED, compresslevel=1)).decode()


def unpack(text: str, n_features: int, trusts: Callable[[str], bool] | None = None) -> Any:
    """`trusts` says which further types it may hold."""
    try:
        data = base64.b64decode(text, validate=True)
        further = filter(trusts, load_skops().get_untrusted_types(data=data)) if trusts else []
        estimator = load_skops().loads(data, trusted=[*_TRUSTED, *further])
    except (BadZipFile, zlib.error, EOFError, RuntimeError, AttributeError, ImportError, TypeError) as error:
        raise SynthError(
            f"its scikit-learn part is damaged, or from another version. Fit its algorithm again. {error}"
        ) from None
    if getattr(estimator, "n_features_in_", n_features if trusts else None) != n_features:
        raise SynthError("its scikit-learn part was fitted on other columns")
    return estimator
