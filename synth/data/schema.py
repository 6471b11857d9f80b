"""The names that a model's numbers stand for."""

from typing import Literal

import attrs
import numpy as np
from numpy.typing import NDArray

Label = bool | int | float | str
Kind = Literal["numeric", "nominal", "date"]


@attrs.frozen
class Column:
    name: str
    categories: tuple[str, ...] | None = None
    """A nominal column's values as text, in the order that breaks ties. None for a numeric column."""
    date: bool = False
    """Whether the numbers are milliseconds since 1970, in UTC."""

    @property
    def kind(self) -> Kind:
        return "nominal" if self.categories is not None else "date" if self.date else "numeric"


@attrs.frozen
class Spelling:
    """How the training file wrote its cells. It settles what a later file leaves open. None is unknown."""

    missing: tuple[str, ...] = ()
    """Markers of a missing value, besides the usual ones."""
    decimal_comma: bool | None = None
    day_first: bool | None = None
    encoding: str | None = None


@attrs.frozen
class Schema:
    columns: tuple[Column, ...]
    classes: tuple[Label, ...]
    """In the order that breaks ties: the declared one, else the sorted one."""
    target: str = "class"
    has_names: bool = True
    """False if the columns came from an array, and their names are made up."""
    spelling: Spelling = Spelling()

    def category_counts(self) -> NDArray[np.intc]:
        """-1 for a numeric column."""
        return np.array([-1 if c.categories is None else len(c.categories) for c in self.columns], dtype=np.intc)
