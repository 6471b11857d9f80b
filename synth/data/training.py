"""Makes features ready to learn from: gives each column its type, finds words, and leaves out identifiers."""

import warnings
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from numbers import Integral
from operator import is_
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from synth.data.frame_arrays import FrameArrays, arrays_of
from synth.data.frames import Features, columns_of, infer_columns, names_of
from synth.data.inference.arrays import inferred, is_typed, needs_reading, unboxed, words_of
from synth.data.inference.cells import Place, has_long_numbers
from synth.data.inference.foreign import frame_of
from synth.data.inference.identifiers import find_identifiers, left_out_message, nothing_left_message
from synth.data.inference.parser import CellParser
from synth.data.notes import kept_in, left_out_of, spelling_of, text_in
from synth.data.reading import EVERY_COLUMN
from synth.data.repeats import Numbers
from synth.data.schema import Column, LeftOut, Spelling, table_columns
from synth.data.words import LEAST_DOCUMENTS, Bags
from synth.errors import SynthError, SynthWarning, suggest

Keep = str | int | Iterable[str | int] | None

_SAMPLED_WORDS, _SAMPLED_PER_COLUMN = 50_000, 1000


class Prepared(NamedTuple):
    """Features that are ready to encode, with their columns' types."""

    features: Features
    columns: tuple[Column, ...]
    spelling: Spelling
    left_out: tuple[LeftOut, ...]
    documents: Numbers | None = None
    """By row and text column, a number that only copies of a document share."""
    arrays: FrameArrays | None = None
    """Those of the features, if they are a frame."""


def prepare(
    features: Features,
    labels: NDArray[np.integer],
    weights: NDArray[np.float64],
    groups: NDArray[np.integer] | None = None,
    keep: Keep = (),
    text: Keep = (),
) -> Prepared:
    """Type the features, find the words of free text, and leave out identifiers. `labels` and `groups` are numbers.

    `keep` lists columns to take as they are, and `text` those to take as free text.
    """
    names, spelling = names_of(features), spelling_of(features)
    kept, forced = _chosen(features, names, keep, text)
    if isinstance(features, np.ndarray) and (forced or (features.dtype.kind in "iu" and has_long_numbers(features))):
        features = pd.DataFrame(features)
    if not isinstance(features, pd.DataFrame):
        if forced:
            raise SynthError("A sparse matrix cannot hold text.")
        return Prepared(features, infer_columns(features), spelling, ())

    given = FrameArrays(arrays_of(features))
    arrays, spelling = _typed(names, given, spelling, forced)
    typed = given if all(map(is_, arrays, given.arrays)) else FrameArrays(arrays)
    found = find_identifiers(features.columns.tolist(), typed, labels, weights, kept | forced)
    columns, documents = list(columns_of(names, typed)), []
    for at in sorted(forced.union(at for at, reason in found.items() if reason == "free text")):
        bags, found[at] = Bags.of(names[at], arrays[at], spelling.missing), "free text"
        if words := bags.vocabulary(np.flatnonzero(weights), groups):
            columns[at] = Column(names[at], kind="text", words=words)
            documents.append(bags.documents)
            del found[at]
    dropped = [LeftOut(names[at], reason, at) for at, reason in sorted(found.items())]
    _tell_of(dropped, is_all=len(dropped) == len(names))
    earlier = [each for each in left_out_of(features) if each.name not in names]
    if dropped or typed is not given:
        used = [at for at in range(len(names)) if at not in found]
        features = frame_of([names[at] for at in used], [arrays[at] for at in used], len(features))
        columns, typed = [columns[at] for at in used], FrameArrays(arrays_of(features))
    numbers = np.column_stack(documents) if documents else None
    return Prepared(features, table_columns(columns), spelling, (*dropped, *earlier), numbers, typed)


def kept_names(features: Features, keep: Keep) -> set[str]:
    """The columns that the user chose to learn from, whatever they look like."""
    names = names_of(features)
    return {names[at] for at in _chosen(features, names, keep, ())[0]}


def _chosen(features: Features, names: Sequence[str], keep: Keep, text: Keep) -> tuple[set[int], set[int]]:
    """The positions of the columns to keep, and of those of text. Arguments go before what `read_table` noted."""
    kept, forced = _positions("keep", keep, names), _positions("text", text, names)
    if (both := kept & forced) and len(kept) < len(names):
        raise SynthError(f"Column {names[min(both)]!r} cannot be both free text and kept as categories.")
    noted_kept, noted_text = set(kept_in(features)), set(text_in(features))
    if not (noted_kept or noted_text):
        return kept, forced
    forced |= {at for at, name in enumerate(names) if name in noted_text} - kept
    return kept | {at for at, name in enumerate(names) if name in noted_kept or EVERY_COLUMN in noted_kept}, forced


def _tell_of(dropped: Sequence[LeftOut], *, is_all: bool) -> None:
    """Warn of the columns that were left out, or raise if they are all that there were."""
    messages = []
    if wordless := ", ".join(repr(each.name) for each in dropped if each.reason == "free text"):
        ending = ", so no column is left to learn from." if is_all else ", so that text is left out."
        messages.append(f"No word of {wordless} is in {LEAST_DOCUMENTS} different documents and groups{ending}")
    if identifiers := [each for each in dropped if each.reason == "identifier"]:
        message = (nothing_left_message if is_all else left_out_message)(identifiers, in_python=True)
        messages.append(_sentence(message))
    if is_all:
        raise SynthError(messages[0])
    for message in messages:
        warnings.warn(message, SynthWarning, stacklevel=1)


def _typed(names: Sequence[str], given: FrameArrays, spelling: Spelling, text: set[int]) -> tuple[list[Any], Spelling]:
    """The arrays with their types, and the spelling with what their cells show of it. `text` is read as it is."""
    arrays, doubtful = list(given.arrays), given.positions_where(lambda array: not is_typed(array))
    for at in doubtful:
        arrays[at] = unboxed(arrays[at])
    unread = {
        at: words_of(Place(names[at], range(len(arrays[at])), "position"), arrays[at])
        for at in doubtful
        if at in text or needs_reading(arrays[at])
    }
    if not unread:
        return arrays, spelling
    sample = chain.from_iterable(column.words[:_SAMPLED_PER_COLUMN] for column in unread.values())
    parser = CellParser(spelling, islice(sample, _SAMPLED_WORDS), in_file=False)
    for at, column in unread.items():
        arrays[at] = parser.categories(column) if at in text else inferred(column, arrays[at], parser)
    return arrays, parser.found_spelling()


def _positions(parameter: str, listed: Keep, names: Sequence[str]) -> set[int]:
    is_several = isinstance(listed, Iterable) and not isinstance(listed, str)
    entries: Any = [] if listed is None else listed if is_several else [listed]
    positions: set[int] = set()
    for entry in entries:
        if isinstance(entry, Integral) and not isinstance(entry, bool) and 0 <= int(entry) < len(names):
            positions.add(int(entry))
        elif not isinstance(entry, str):
            raise SynthError(f"{parameter} takes the names or positions of columns, not {entry!r}.")
        elif entry == EVERY_COLUMN or entry in names:
            positions.update(at for at, name in enumerate(names) if entry in (name, EVERY_COLUMN))
        else:
            purpose = "to keep" if parameter == "keep" else "to read as text"
            raise SynthError(f"There is no column {entry!r} {purpose}. {suggest(entry, names)}")
    return positions


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:]
