"""Reading model files, which are versioned JSON. This needs neither the algorithms nor scikit-learn."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import attrs

from synth.data.schema import Schema, WordColumn, table_columns
from synth.data.tokens import is_pseudo_word, is_word
from synth.errors import SynthError
from synth.models.base import Model, Record, read_model
from synth.models.widened import used_columns
from synth.records import read_record

FORMAT = "synth-model"
VERSION = 2

T = TypeVar("T")


class StoredModel(NamedTuple):
    """What a model file holds."""

    sentence: str
    schema: Schema
    model: Model
    seed: int | None


def read_model_file(path: str | os.PathLike[str], build: Callable[[Record], T]) -> T:
    """What `build` makes of a model file's record. Every fault is a `SynthError` that names the file."""
    try:
        record = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise SynthError(f"{path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise SynthError(f"{path} is not a saved model, or is damaged. It is not JSON: {error}") from None
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise SynthError(f"{path} is not a saved model.")
    if type(version := record.get("version")) is not int or version < 1:
        raise SynthError(f"{path} is damaged: it has no format version.")
    if version > VERSION:
        raise SynthError(f"{path} has format version {version}, and this synth reads {VERSION}. Upgrade synth.")
    try:
        return build(record)
    except SynthError as error:
        raise SynthError(f"{path} cannot be opened: {error}") from None
    except KeyError as error:
        raise SynthError(f"{path} is damaged: it lacks the key {error}.") from None
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError) as error:
        # A form indexes its record as it was written, so a record of another shape ends here.
        raise SynthError(f"{path} is damaged: a value has the wrong type or shape ({error}).") from None


def stored_from(record: Record) -> StoredModel:
    """The contents of a record of today's version, whose forms have been imported. The sentence is not compiled."""
    schema, sentence = _read_schema(record["schema"]), read_record(record["algorithm"], str)
    seed = None if record["seed"] is None else read_record(record["seed"], int)
    model = read_model(record["model"], schema)
    if _lacks_used_words(schema, model):
        raise SynthError("it lacks a word that its model uses")
    return StoredModel(sentence, schema, model, seed)


def _lacks_used_words(schema: Schema, model: Model) -> bool:
    """Whether the model reads a word whose place is blank, as only a damaged file would have it."""
    blank = {at for at, each in enumerate(schema.columns) if isinstance(each, WordColumn) and each.word is None}
    return bool(blank and blank & used_columns(model, len(schema.columns)))


def _read_schema(record: Any) -> Schema:
    schema = read_record(record, Schema)
    if not schema.columns or not schema.classes:
        raise SynthError("it needs columns and classes")
    if len({isinstance(label, str) for label in schema.classes}) > 1:
        raise SynthError("some of its classes are text, and some are not")
    for values in (schema.classes, *(column.texts or () for column in schema.columns)):
        if len(set(values)) < len(values):
            raise SynthError("it lists a class or a category twice")
    for column in schema.columns:
        words = [word for word in column.words or () if word is not None]
        if len(set(words)) < len(words) or not all(is_word(word) or is_pseudo_word(word) for word in words):
            raise SynthError(f"the words of {column.name!r} must be different words in lower case, or pseudo-words")
    schema = attrs.evolve(schema, columns=table_columns(schema.columns))
    for trend in schema.monotone:
        if len(schema.classes) != 2 or abs(trend.sign) != 1 or not 0 <= trend.column < len(schema.columns):
            raise SynthError("its monotone constraint does not fit its columns and classes")
    return schema
