"""An algorithm in words: as pseudo-code, and against the nearest classic.

A component's `outline` is its pseudo-code, with a `{field}` for each argument. A line that begins with ? is left out
while its arguments are at their defaults. An argument with an outline of its own is set out below its line.
"""

from collections.abc import Iterator
from string import Formatter
from textwrap import dedent, fill
from typing import Any, NamedTuple

from synth.contract import Algorithm
from synth.language.compiling import abridge, spell
from synth.language.components import Component, entries, parameters, slot_of

_INDENT = "    "


class _Difference(NamedTuple):
    place: str
    ours: Any
    theirs: Any


def explanation(algorithm: Algorithm) -> str:
    meanings: dict[tuple[str, str], None] = {}
    code = list(_block(algorithm, meanings))
    glossary = [fill(f"{name}: {text}", 110, initial_indent="  ", subsequent_indent="      ") for name, text in meanings]
    return "\n".join([*code, "", "where", *glossary, "", *_comparison(algorithm)])


def _arguments(component: Component) -> dict[str, Any]:
    return {key: getattr(component, key) for key in parameters(type(component))}


def _block(component: Component, meanings: dict[tuple[str, str], None]) -> Iterator[str]:
    entry, arguments = entries(slot_of(type(component)))[component.name], _arguments(component)
    meanings[component.name, entry.summary] = None
    lines = dedent(component.outline).strip("\n").splitlines() or ["fit it to the rows"]
    mentioned = {key for line in lines for key in _fields(line)}
    yield f"{component.name}:"
    for line in [*lines, *(f"with {key} = {{{key}}}" for key in arguments if key not in mentioned)]:
        text, keys = line.lstrip(), _fields(line)
        if text.startswith("?") and all(arguments[key] == entry.defaults.get(key) for key in keys):
            continue
        margin = _INDENT + line[: len(line) - len(text)]
        below = {key: _blocks_in(arguments[key]) for key in keys}
        words = {key: "the following" if below[key] else _inline(arguments[key], meanings) for key in keys}
        yield margin + text.removeprefix("?").format(**words)
        for part in (part for parts in below.values() for part in parts):
            yield from (margin + _INDENT + inner for inner in _block(part, meanings))


def _fields(line: str) -> list[str]:
    return [key for _, key, _, _ in Formatter().parse(line) if key]


def _blocks_in(value: Any) -> list[Component]:
    parts = value if isinstance(value, tuple) else (value,)
    return [part for part in parts if isinstance(part, Algorithm) or (isinstance(part, Component) and part.outline)]


def _inline(value: Any, meanings: dict[tuple[str, str], None]) -> str:
    waiting = [value]
    for part in waiting:
        if isinstance(part, Component):
            meanings[part.name, entries(slot_of(type(part)))[part.name].summary] = None
            waiting += _arguments(part).values()
        elif isinstance(part, tuple):
            waiting += part
    return spell(value)


def _comparison(algorithm: Algorithm) -> list[str]:
    classics = {
        name: list(_differences(algorithm.normalised(), entry.kind(**entry.defaults).normalised(), ""))  # type: ignore[attr-defined]
        for name, entry in entries(Algorithm).items()
        if entry.is_preset and entry.kind is type(algorithm)
    }
    if not classics:
        return [f"No classic is a {algorithm.name}, so there is none to compare it with."]
    name = min(classics, key=lambda name: sum(_weight(each) for each in classics[name]))
    title = f"{name} ({entries(Algorithm)[name].summary.rstrip('.')})"
    if not classics[name]:
        return [f"This is the classic {title}."]
    lines = [f"  {each.place} is {abridge(each.ours)}, and not {abridge(each.theirs)}" for each in classics[name]]
    return [f"The nearest classic is {title}. This differs in that:", *lines]


def _differences(ours: Any, theirs: Any, place: str) -> Iterator[_Difference]:
    if isinstance(ours, Component) and type(ours) is type(theirs):
        for key, value in _arguments(ours).items():
            yield from _differences(value, getattr(theirs, key), f"{place}.{key}".lstrip("."))
    elif ours != theirs:
        yield _Difference(place, ours, theirs)


def _weight(difference: _Difference) -> int:
    """Another component counts for more than another number, and a large one for all its parts."""
    if not isinstance(difference.ours, Component):
        return 1
    return 3 + max(spell(side).count("=") for side in (difference.ours, difference.theirs))
