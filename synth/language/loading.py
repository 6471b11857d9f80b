"""From a grammar's name or path to a `Grammar`."""

import os
from functools import cache
from pathlib import Path

from synth.errors import SynthError, suggest
from synth.language.grammar import Grammar
from synth.language.linking import SHIPPED, link
from synth.language.lowering import lower


def shipped_names() -> list[str]:
    """The shipped grammars that have a start. The others are parts for them to import."""
    return sorted(path.stem for path in SHIPPED.glob("*.lark") if "start" in link(path))


def load_grammar(source: str | os.PathLike[str]) -> Grammar:
    """A bare name is a shipped grammar, if there is one. Anything else is a path."""
    if not isinstance(source, str | os.PathLike):
        raise SynthError(f"The grammar must be a name or a path, not {source!r}.")
    path = Path(source)
    if isinstance(source, str) and source.isidentifier():
        if (SHIPPED / f"{source}.lark").is_file():
            return _load_shipped(source)
        if not path.is_file():
            raise SynthError(f"There is no shipped grammar or file {source!r}. {suggest(source, shipped_names())}")
    return _load(path)


@cache
def _load_shipped(name: str) -> Grammar:
    return _load(SHIPPED / f"{name}.lark")


def _load(path: Path) -> Grammar:
    definitions = link(path)
    if "start" not in definitions or definitions["start"].parameters:
        raise SynthError(f"{path}: there is no rule 'start'. Define it, or import it: %import tree (start)")
    try:
        return Grammar(lower(definitions))
    except RecursionError:
        raise SynthError(f"{path}: its rules or templates nest too deeply.") from None
