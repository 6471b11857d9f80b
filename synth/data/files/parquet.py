"""The columns of a Parquet file, which declares their types."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from synth.data.files.columns import Mask, Values, Words
from synth.data.files.file import File
from synth.data.files.text import tidy
from synth.data.files.typist import BLANK, Typist
from synth.data.frames import as_text
from synth.data.limits import MOST_BYTES, MOST_CELLS, MOST_COLUMNS, require_within
from synth.data.schema import Kind, Spelling
from synth.errors import SynthError

try:
    import pyarrow as pa
    from pyarrow import parquet
except ImportError:
    raise SynthError("reading Parquet needs pyarrow: pip install 'algosynth[parquet]'. Or save it as CSV.") from None


class Parquet(File):
    def __init__(self, data: bytes, spelling: Spelling) -> None:
        with _refusing_damage():
            file = parquet.ParquetFile(pa.BufferReader(data))
            metadata, schema = file.metadata, file.schema_arrow
            require_within(metadata.num_columns, MOST_COLUMNS, "columns")
            require_within(metadata.num_rows * metadata.num_columns, MOST_CELLS, "cells", "Take a sample.")
            size = sum(metadata.row_group(at).total_byte_size for at in range(metadata.num_row_groups))
            require_within(size, MOST_BYTES, "bytes", "Take a sample.")
            # A long text that every row repeats is then held once.
            texts = [field.name for field in schema if field.type in (pa.string(), pa.large_string())]
            table = parquet.ParquetFile(pa.BufferReader(data), read_dictionary=texts).read()
            table.validate(full=True)
            # pandas writes its index last, where it would be taken for the target.
            index = (schema.pandas_metadata or {}).get("index_columns", [])
            names = schema.names
        order = sorted(range(len(names)), key=lambda at: names[at] not in index)
        order = [at for at in order if not (names[at] in index and names[at].startswith("__index_level_"))]
        self._columns = [table.column(at) for at in order]
        self._declared = [pa.types.is_dictionary(schema.field(at).type) for at in order]
        super().__init__([tidy(names[at]) for at in order], np.arange(1, table.num_rows + 1), Typist(spelling), "row")

    def values(self, index: int, kind: Kind | None, rows: Mask | None = None) -> Values:
        with _refusing_damage():
            values = self._values(index, kind)
        return values if rows is None else values[rows]

    def labels(self, index: int) -> "pd.Categorical[str]":
        self._kind(index)
        with _refusing_damage():
            return self._nominal(index)

    def declares_categories(self, index: int) -> bool:
        return bool(self._declared[index])

    def _values(self, index: int, kind: Kind | None) -> Values:
        column, own = self._columns[index], self._kind(index)
        if (kind or own) == "nominal":
            return self._nominal(index)
        if kind not in (None, own):
            words = self._words(index)
            return self.typist.values(words.place, [words.words[code] for code in words.codes.tolist()], kind)
        if own == "date":
            return np.asarray(column.cast(pa.timestamp("ms"), safe=False).to_numpy(), dtype="M8[ms]")
        if pa.types.is_duration(column.type):
            return np.asarray(column.to_numpy() / np.timedelta64(1, "ms"))
        numbers = self.typist.unmarked(np.array(_widened(column).cast(pa.float64(), safe=False), dtype=np.float64))
        if (infinite := np.isinf(numbers)).any():
            row = int(infinite.argmax())
            raise self._place(index).error(
                row, str(numbers[row]), "is infinite. Correct it, or name it with --missing."
            )
        return numbers

    def _kind(self, index: int) -> Kind:
        type_, is_ = self._columns[index].type, pa.types
        if is_.is_integer(type_) or is_.is_floating(type_) or is_.is_decimal(type_) or is_.is_duration(type_):
            return "numeric"
        if is_.is_timestamp(type_) or is_.is_date(type_):
            return "date"
        if is_.is_nested(type_) or isinstance(type_, pa.BaseExtensionType):
            raise SynthError(
                f"column {self.names[index]!r} holds {type_}, which is not a number, a date or a category. "
                "Flatten it, or name it with --ignore."
            )
        return "nominal"

    def _nominal(self, index: int) -> "pd.Categorical[str]":
        column = self._words(index)
        texts = [None if word in BLANK or word in self.typist.markers else word for word in column.words]
        declared = [text for text in dict.fromkeys(texts) if text is not None] if self._declared[index] else []
        return column.nominal(texts, declared)

    def _words(self, index: int) -> Words:
        column = _widened(self._columns[index])
        if pa.types.is_null(column.type) or not len(column):
            return Words(self._place(index), [""], np.zeros(len(column), dtype=np.intp))
        encoded = column.dictionary_encode().unify_dictionaries().combine_chunks()
        words = [*map(_text, encoded.dictionary.to_pylist()), ""]
        codes = encoded.indices.cast(pa.int64()).fill_null(len(words) - 1)
        return Words(self._place(index), words, np.asarray(codes, dtype=np.intp))


def _widened(column: Any) -> Any:
    """Short floats and decimals go through their text, so that 0.7 is the number that a CSV file would give."""
    if pa.types.is_float16(column.type):
        column = column.cast(pa.float32())
    if pa.types.is_float32(column.type) or pa.types.is_decimal(column.type):
        return column.cast(pa.string()).cast(pa.float64())
    return column


def _text(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    text = value.decode(errors="backslashreplace") if isinstance(value, bytes) else as_text(value)
    return tidy(text).replace("\0", "")


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (SynthError, MemoryError):
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise SynthError(f"the Parquet file is truncated or damaged ({str(error).strip()}).") from None
