"""The names that a model's numbers stand for."""

import attrs
import numpy as np
from numpy.typing import NDArray

Label = bool | int | float | str


@attrs.frozen
class Column:
    name: str
    categories: tuple[str, ...] | None = None
    """A nominal column's values as text, in the order that breaks ties. None for a numeric column."""


@attrs.frozen
class Schema:
    columns: tuple[Column, ...]
    classes: tuple[Label, ...]
    """In the order that breaks ties: the declared one, else the sorted one."""
    target: str = "class"
    has_names: bool = True
    """False if the columns came from an array, and their names are made up."""

    def category_counts(self) -> NDArray[np.intc]:
        """-1 for a numeric column."""
        return np.array([-1 if c.categories is None else len(c.categories) for c in self.columns], dtype=np.intc)
