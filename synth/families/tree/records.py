"""A tree's nodes as plain values, for saving and for display."""

from typing import Any

import attrs

from synth.contract import Algorithm, Model
from synth.contract.records import read_record
from synth.data.schema import Schema
from synth.errors import SynthError
from synth.kernels.tree import Tree

_LIGHTEST, _HEAVIEST = 1e-150, 1e150  # between them, weights can be summed and shared out


@attrs.frozen
class Node:
    counts: tuple[float, ...]
    column: int | None = None
    children: tuple[int, ...] = ()
    has_missing_branch: bool = False
    threshold: float | None = None
    routes: tuple[int, ...] | None = None
    """For each category, its branch, or -1 if it counts as missing."""

    @property
    def weight(self) -> float:
        return sum(self.counts)


def list_nodes(tree: Tree) -> list[Node]:
    return [Node(**fields) for fields in tree.export()]


def leaf_positions(tree: Tree) -> list[int]:
    return [position for position, node in enumerate(list_nodes(tree)) if not node.children]


def read_models(record: dict[str, Any], tree: Tree, algorithm: Algorithm, schema: Schema) -> dict[int, Model]:
    models, vacant = {}, set(leaf_positions(tree))
    for entry in record.get("models", []):
        position = entry["node"]
        if type(position) is not int or position not in vacant:
            raise SynthError(f"node {position!r} has a model, but is not a leaf or has one already")
        vacant.remove(position)
        models[position] = algorithm.restore(entry["model"], schema)
    return models


def read_tree(record: dict[str, Any], schema: Schema) -> Tree:
    nodes = read_record(record["nodes"], list[Node])
    children = sorted(child for node in nodes for child in node.children)
    if not nodes or children != list(range(1, len(nodes))):
        raise SynthError("its nodes do not form a tree")
    tree = Tree(len(schema.classes))
    for position, node in enumerate(nodes):
        if not _is_sound(node, position, schema):
            raise SynthError(f"node {position} does not fit the model's columns and classes")
        if 0 < sum(nodes[child].weight for child in node.children) < _LIGHTEST:
            raise SynthError(f"the branches of node {position} have almost no weight")
        tree.append(**attrs.asdict(node))
    return tree


def _is_sound(node: Node, position: int, schema: Schema) -> bool:
    if len(node.counts) != len(schema.classes) or min(node.counts) < 0 or node.weight > _HEAVIEST:
        return False
    if node.column is None:
        return node == Node(node.counts)
    n_known = len(node.children) - node.has_missing_branch
    if not 0 <= node.column < len(schema.columns) or n_known < 2:
        return False
    first = node.children[0]
    if first <= position or node.children != tuple(range(first, first + len(node.children))):
        return False
    categories = schema.columns[node.column].categories
    if categories is None:
        return node.routes is None and node.threshold is not None and n_known == 2
    return (
        node.threshold is None
        and node.routes is not None
        and len(node.routes) == len(categories)
        and all(-1 <= branch < n_known for branch in node.routes)
    )
