"""What reading a grammar turns up. Reading goes on past a mistake, so that all can be reported at once."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import attrs

from synth.errors import SynthError

HOLE = "\ufffd"
"""Stands in the grammar's text for a part whose mistake is already noted."""

_MOST_SHOWN = 50


@attrs.define
class Findings:
    problems: list[str] = attrs.Factory(list)
    """Each begins with its file and line."""
    unused: list[str] = attrs.Factory(list)
    """Problems that do a search no harm."""
    doubts: list[str] = attrs.Factory(list)
    """What may be meant, and so is only a warning."""
    files: list[Path] = attrs.Factory(list)

    @contextmanager
    def noting(self) -> Iterator[None]:
        try:
            yield
        except PastLimit:
            raise
        except SynthError as error:
            self.problems.append(str(error))


class PastLimit(SynthError):
    """The grammar is too large to read on."""


def refuse(problems: Iterable[str]) -> None:
    """Raise one error for them all, in the order of their lines, if there are any."""
    ordered = sorted(dict.fromkeys(problems), key=_position)
    if len(ordered) > 1:
        more = [f"... and {len(ordered) - _MOST_SHOWN} more."] * (len(ordered) > _MOST_SHOWN)
        raise SynthError("\n".join([f"The grammar has {len(ordered)} problems.", *ordered[:_MOST_SHOWN], *more]))
    if ordered:
        raise SynthError(ordered[0])


def _position(problem: str) -> tuple[str, int]:
    found = re.match(r"(.*?), line ([0-9]+)", problem)
    return (found[1], int(found[2])) if found else (problem, 0)
