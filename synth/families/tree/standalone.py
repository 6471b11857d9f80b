"""A tree in plain Python, which is copied into exports. See `synth.export.standalone`."""

from collections.abc import Iterator
from typing import NamedTuple

from synth.export.standalone import Predictor, Row, mix


class Cut(NamedTuple):
    """A test of a number. If that is missing, the row is shared between the nodes in `otherwise`, by weight."""

    column: str
    threshold: float
    at_most: int
    above: int
    otherwise: dict[int, float]

    def child(self, row: Row) -> int | None:
        value = row[self.column]
        return None if value is None else self.at_most if value <= self.threshold else self.above


class Choice(NamedTuple):
    """A test of a category. If that has no branch, the row is shared between the nodes in `otherwise`, by weight."""

    column: str
    branches: dict[str, int]
    otherwise: dict[int, float]

    def child(self, row: Row) -> int | None:
        return self.branches.get(row[self.column])


class Tree(NamedTuple):
    """Node 0 is the root. A leaf is each class's probability, or a model."""

    nodes: dict[int, Cut | Choice | list[float] | Predictor]

    def __call__(self, row: Row) -> list[float]:
        return mix((share, shares) for _, share, shares in self.leaves_reached(row))

    def leaves_reached(self, row: Row) -> Iterator[tuple[int, float, list[float]]]:
        """Each leaf's number, its share of the row, and its probabilities."""
        visits = [(0, 1.0)]
        for number, share in visits:
            node = self.nodes[number]
            if not isinstance(node, Cut | Choice):
                yield number, share, node if isinstance(node, list) else node(row)
            elif (child := node.child(row)) is not None:
                visits.append((child, share))
            else:
                total = sum(node.otherwise.values())
                visits += [(child, share * weight / total) for child, weight in node.otherwise.items()]
