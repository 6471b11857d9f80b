"""The lists of categories without which a reader could not tell an unseen one from one that the text leaves unnamed."""

from collections import defaultdict
from collections.abc import Iterable

import attrs

from synth.data.schema import Column


@attrs.define
class NamedCategories:
    """What a model's conditions have said of each nominal column so far."""

    _named: defaultdict[str, set[str]] = attrs.Factory(lambda: defaultdict(set))
    _sensitive: dict[str, tuple[str, ...]] = attrs.Factory(dict)
    """All the categories of each column in which an unnamed one and a missing value fare differently."""

    def add(self, column: Column, named: Iterable[str], *, others_as_missing: bool) -> None:
        """`others_as_missing` is whether the condition treats the categories that it does not name as a missing one."""
        self._named[column.name].update(named)
        if not others_as_missing:
            self._sensitive[column.name] = column.categories or ()

    def to_list(self) -> dict[tuple[str, ...], list[str]]:
        """Each list that the reader needs, with the names of the columns that have it."""
        columns = defaultdict(list)
        for name, categories in self._sensitive.items():
            if len(self._named[name]) < len(categories):
                columns[categories].append(name)
        return columns
