"""Free text as sparse columns, one for each word's count, and which words are too rare to use."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple, Self

import attrs
import numpy as np
import scipy
from numpy.typing import NDArray

from synth.data.inference.arrays import unboxed, words_of
from synth.data.inference.cells import Mask, Place
from synth.data.markers import NO_VALUE
from synth.data.repeats import Numbers
from synth.data.schema import Column, WordColumn
from synth.data.tokens import pseudo_words_in, words_in
from synth.kernels.data.sample import Sample

LEAST_DOCUMENTS = 5
"""A word is rare, and could identify someone, if fewer different documents have it, or fewer groups."""


class Bags(NamedTuple):
    """A text column as bags of words."""

    words: list[Counter[str]]
    """By distinct text, with its pseudo-words."""
    texts: NDArray[np.integer]
    """By row."""
    documents: Numbers
    """By row. Rows with the same words hold copies of one document. Pseudo-words tell apart only those with no word."""

    @classmethod
    def of(cls, name: str, array: Any, markers: Iterable[str]) -> Self:
        """A missing text has no words."""
        column = words_of(Place(name, range(len(array)), "position"), unboxed(array))
        missing, numbers = NO_VALUE.union(markers), dict[frozenset[str], int]()
        bags, documents = [], []
        for text in ("" if text.strip() in missing else text for text in column.words):
            words, pseudo_words = words_in(text), pseudo_words_in(text)
            documents.append(numbers.setdefault(frozenset(words or pseudo_words), len(numbers)))
            words.update(pseudo_words)
            bags.append(words)
        return cls(bags, column.codes, np.array(documents, dtype=np.intc)[column.codes])

    def cells(self, vocabulary: Sequence[str | None]) -> scipy.sparse.csr_array:
        """How often each row has each word of the vocabulary."""
        places = {word: place for place, word in enumerate(vocabulary)}
        found = [sorted((places[word], count) for word, count in bag.items() if word in places) for bag in self.words]
        columns, counts = np.array(list(chain.from_iterable(found)), dtype=np.intc).reshape(-1, 2).T
        entries = counts.astype(np.float64), columns.copy(), np.cumsum([0, *map(len, found)])
        return scipy.sparse.csr_array(entries, shape=(len(found), len(vocabulary)))[self.texts]

    def vocabulary(self, rows: NDArray[np.intp], groups: NDArray[np.integer] | None) -> tuple[str, ...]:
        """The words that are not rare in these rows, sorted. `groups` has a number for every row."""
        words = sorted(frozenset[str]().union(*self.words))
        is_common = _are_common(self.cells(words)[rows], self.documents[rows], None if groups is None else groups[rows])
        return tuple(words[place] for place in np.flatnonzero(is_common).tolist())


def _are_common(cells: scipy.sparse.csr_array, documents: Numbers, groups: NDArray[np.integer] | None) -> Mask:
    """For each column of words, whether enough documents and groups have it."""
    counts = [_count_units(cells, units) for units in (documents, groups) if units is not None]
    return np.asarray(np.min(counts, axis=0) >= LEAST_DOCUMENTS)


def _count_units(cells: scipy.sparse.csr_array, units: NDArray[np.integer]) -> NDArray[np.intp]:
    """For each column, how many different units have a row with a count in it."""
    members = scipy.sparse.csr_array((np.ones(len(units)), (units, np.arange(len(units)))))
    return np.bincount(scipy.sparse.csr_array(members @ cells).indices, minlength=cells.shape[1])


@attrs.frozen(eq=False)
class Documents:
    """Which document each row of a table holds, so that words can be counted in any part of its rows."""

    spans: tuple[slice, ...]
    """For each text column, the table's columns of its words."""
    numbers: Numbers
    """By row and text column."""
    groups: NDArray[np.integer] | None
    """The user's, by row."""

    @classmethod
    def of(cls, columns: Sequence[Column], numbers: Numbers, groups: NDArray[np.integer] | None) -> Self:
        ends = {
            each.text: (at - each.number, at + 1) for at, each in enumerate(columns) if isinstance(each, WordColumn)
        }
        return cls(tuple(slice(*pair) for pair in ends.values()), numbers, groups)

    def without_rare_words(self, sample: Sample) -> Sample:
        """The sample without the columns of the words that are rare in its own rows."""
        rows, is_usable = sample.rows, np.ones(sample.table.n_columns, dtype=np.bool_)
        cells, groups = sample.table.matrix.source[rows], None if self.groups is None else self.groups[rows]
        for span, numbers in zip(self.spans, self.numbers[rows].T, strict=True):
            is_usable[span] = _are_common(scipy.sparse.csr_array(cells[:, span]), numbers, groups)
        return sample.with_columns(sample.columns[is_usable[sample.columns]])
