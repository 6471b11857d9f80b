"""A tree in the data's own names."""

from collections.abc import Container, Sequence

from synth.data.schema import Schema
from synth.export import dot
from synth.families import wording
from synth.families.tree.records import Node


def conditions(node: Node, schema: Schema) -> list[str]:
    """What sends a row down each branch."""
    if node.column is None:
        return []
    column = schema.columns[node.column]
    name = wording.name(column.name)
    if node.threshold is not None:
        tests = [f"{name} {operator} {wording.value(column, node.threshold)}" for operator in ("<=", ">")]
    else:
        groups: list[list[str]] = [[] for _ in range(len(node.children) - node.has_missing_branch)]
        for category, branch in zip(column.categories or (), node.routes or (), strict=True):
            if branch >= 0:
                groups[branch].append(wording.name(category))
        tests = [f"{name} = {g[0]}" if len(g) == 1 else f"{name} in {{{', '.join(g)}}}" for g in groups]
    return tests + [f"{name} is missing"] * node.has_missing_branch


def verdict(node: Node, label: int, schema: Schema) -> str:
    """A leaf's class, with its training weight and how much of that is of other classes."""
    wrong = wording.weight(max(node.weight - node.counts[label], 0))
    counts = wording.weight(node.weight) + ("" if wrong == "0" else f", {wrong} wrong")
    return f"{wording.name(schema.classes[label])} ({counts})"


def model_numbers(nodes: Sequence[Node], fitted: Container[int]) -> dict[int, int]:
    """Number the leaves that hold a model, in the order that the outline has them."""
    numbers: dict[int, int] = {}
    stack = [0]
    while stack:
        position = stack.pop()
        if position in fitted:
            numbers[position] = len(numbers) + 1
        stack.extend(reversed(nodes[position].children))
    return numbers


def heading(nodes: Sequence[Node], schema: Schema) -> str:
    leaves = wording.counted(sum(not node.children for node in nodes), "leaf", "leaves")
    return f"Decision tree for {wording.name(schema.target)}, with {leaves}"


def outline(nodes: Sequence[Node], verdicts: Sequence[str], schema: Schema) -> str:
    """A line for each branch, indented by depth. `verdicts` has what each node would say as a leaf."""
    lines = []
    stack = [(0, -1, "always")]
    while stack:
        position, depth, condition = stack.pop()
        node = nodes[position]
        line = "|   " * depth + condition
        if not node.children:
            lines.append(f"{line}: {verdicts[position]}")
        elif position:
            lines.append(line)
        branches = zip(node.children, conditions(node, schema), strict=True)
        stack.extend(reversed([(child, depth + 1, test) for child, test in branches]))
    return "\n".join([heading(nodes, schema), "", *lines])


def drawing(nodes: Sequence[Node], verdicts: Sequence[str], schema: Schema) -> str:
    lines = []
    for position, node in enumerate(nodes):
        if node.column is None:
            text = wording.dot_text(verdicts[position])
            lines.append(f"n{position} [shape=box, label={text}];")
            continue
        name = wording.name(schema.columns[node.column].name)
        lines.append(f"n{position} [label={wording.dot_text(name)}];")
        for child, test in zip(node.children, conditions(node, schema), strict=True):
            lines.append(f"n{position} -> n{child} [label={wording.dot_text(test[len(name) + 1 :])}];")
    return dot.graph("tree", lines)
