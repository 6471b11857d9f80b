"""Graphviz's DOT language."""

import re
from collections.abc import Iterable

# Quoted text is matched only so that it is passed over.
_NAMES = re.compile(r'"(?:[^"\\]|\\.)*"|\b(n(?=[0-9])|cluster_)')


def graph(name: str, statements: Iterable[str]) -> str:
    return "\n  ".join([f"digraph {name} {{", *statements]) + "\n}"


def side_by_side(titles: Iterable[str], drawings: Iterable[str]) -> str:
    """Several drawings in one, each in a frame. Their nodes must be named n0, n1, ..., and the titles be our own."""
    statements = []
    for number, (title, drawing) in enumerate(zip(titles, drawings, strict=True), 1):
        body = _renamed(drawing[drawing.index("{") + 1 : drawing.rindex("}")], number).strip("\n").split("\n")
        statements += [f"subgraph cluster_{number} {{", f'  label="{title}";', *body, "}"]
    return graph("ensemble", statements)


def _renamed(body: str, number: int) -> str:
    return _NAMES.sub(lambda found: f"{found[1]}{number}_" if found[1] else found[0], body)
