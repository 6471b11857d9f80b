"""A column as the file spells it, before it has a type."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from attrs import frozen
from numpy.typing import NDArray

from synth.errors import SynthError

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.intp]
Texts: TypeAlias = NDArray[np.object_]
Values: TypeAlias = "Floats | pd.Categorical[str] | pd.arrays.SparseArray"


@frozen(eq=False)
class Column:
    """Cell `i` is `words[codes[i]]`, on line `lines[i]`. So each distinct word is interpreted once."""

    name: str
    words: list[str]
    codes: Integers
    lines: Integers

    @classmethod
    def of(cls, name: str, cells: Texts, lines: Integers) -> Self:
        codes, words = pd.factorize(cells)
        return cls(name, words.tolist(), codes, lines)

    def error(self, word: str, problem: str) -> SynthError:
        """An error at the first cell that holds the word."""
        line = self.lines[np.argmax(self.codes == self.words.index(word))]
        shown = word if len(word) <= 60 else word[:60] + "..."
        return SynthError(f"line {line}, column {self.name!r}: {shown!r} {problem}")

    def numeric(self, numbers: Floats | Sequence[float]) -> Floats:
        """The cells, given the number that each word stands for."""
        if (infinite := np.isinf(numbers)).any():
            raise self.error(self.words[infinite.argmax()], "is infinite. Write ? for a missing value.")
        return np.asarray(numbers, dtype=np.float64)[self.codes]

    def nominal(self, texts: Sequence[str | None], declared: Sequence[str] = ()) -> "pd.Categorical[str]":
        """The cells, given each word's text or None. Undeclared categories come last, sorted."""
        categories = (*declared, *sorted({text for text in texts if text is not None}.difference(declared)))
        positions: dict[str | None, int] = {text: code for code, text in enumerate(categories)}
        codes = np.array([positions.get(text, -1) for text in texts], dtype=np.intp)
        return pd.Categorical.from_codes(codes[self.codes], dtype=_dtype(categories))


@lru_cache(maxsize=8)
def _dtype(categories: tuple[str, ...]) -> "pd.CategoricalDtype[Any]":
    # Thousands of flag columns share their categories, and a dtype costs more than a short column.
    return pd.CategoricalDtype(pd.Index(categories, dtype=str))


def plain_numbers(words: Sequence[str]) -> Floats | None:
    """The words as numbers, or None unless all are in a programmer's notation."""
    try:
        numbers = np.fromiter(map(float, words), np.float64, len(words))
    except ValueError:
        return None
    # To float(), the code 1_2 is twelve.
    return None if "_" in "".join(words) else numbers


def refuse_measurements(name: str, labels: "pd.Categorical[str]") -> None:
    """Refuse a target of numbers that seldom repeat."""
    distinct, rows = len(labels.categories), int((labels.codes >= 0).sum())
    if distinct > max(3, 0.8 * rows) or distinct > max(20, 0.5 * rows):
        raise SynthError(
            f"the target {name!r} has {distinct} different numbers in {rows} rows, so it is a measurement "
            "or an identifier. Classification needs a few classes: name another target."
        )


def wrong_width(line: int, found: int, names: Sequence[str], advice: str) -> SynthError:
    where = f"ends before column {names[found]!r}" if found < len(names) else f"runs past column {names[-1]!r}"
    return SynthError(f"line {line}: expected {len(names)} values, found {found}. The row {where}. {advice}")
