"""Models as versioned JSON. Opening one never runs code."""

import json
import os
from pathlib import Path
from typing import Any

import cattrs
from cattrs.preconf.json import make_converter
from sklearn.utils.validation import check_is_fitted

from synth.contract import Algorithm
from synth.data.files.writing import write_text
from synth.data.schema import Schema
from synth.errors import SynthError
from synth.estimators.learner import Learner, fitted_learner
from synth.estimators.synth_classifier import SynthClassifier
from synth.language.compiling import compile_sentence

FORMAT = "synth-model"
VERSION = 1

_CONVERTER = make_converter()


def save_model(estimator: Learner | SynthClassifier, path: str | os.PathLike[str]) -> None:
    """Write a fitted `Learner`, or a fitted search's winner, as JSON."""
    if not isinstance(estimator, Learner | SynthClassifier):
        raise SynthError(f"Only a Learner or a SynthClassifier can be saved, not a {type(estimator).__name__}.")
    check_is_fitted(estimator, "algorithm_")
    learner = estimator.model_ if isinstance(estimator, SynthClassifier) else estimator
    record = {
        "format": FORMAT,
        "version": VERSION,
        "algorithm": learner.algorithm_,
        "seed": learner._seed,
        "schema": _CONVERTER.unstructure(learner._schema),
        "model": learner._model.to_record(),
    }
    write_text(Path(path), json.dumps(record, allow_nan=False) + "\n")


def load_model(path: str | os.PathLike[str]) -> Learner:
    """Read a saved model, as a fitted `Learner`."""
    try:
        record = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise SynthError(f"{path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise SynthError(f"{path} is not a saved model, or is damaged. It is not JSON: {error}") from None
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise SynthError(f"{path} is not a saved model.")
    if record.get("version") != VERSION:
        raise SynthError(
            f"{path} has format version {record.get('version')}, and this synth reads {VERSION}. Upgrade synth."
        )
    try:
        return _restore(record)
    except SynthError as error:
        raise SynthError(f"{path} cannot be opened: {error}") from None
    except (cattrs.BaseValidationError, LookupError, TypeError, ValueError, OverflowError) as error:
        raise SynthError(f"{path} is damaged: {cattrs.transform_error(error)[0]}") from None


def _restore(record: dict[str, Any]) -> Learner:
    schema = _CONVERTER.structure(record["schema"], Schema)
    if not schema.columns or not schema.classes or len(set(schema.classes)) < len(schema.classes):
        raise SynthError("it needs columns, and distinct classes")
    model = compile_sentence(record["algorithm"], Algorithm).restore(record["model"], schema)
    return fitted_learner(record["algorithm"], schema, model, record["seed"])
