"""Errors and warnings that are the user's to act on."""

from collections.abc import Iterable
from difflib import get_close_matches


class SynthError(ValueError):
    """A mistake in a sentence, grammar, file or option. The message names the cause and its place."""


class SynthWarning(UserWarning):
    """The work went on, but not quite as the user may assume."""


def suggest(name: str, known: Iterable[str]) -> str:
    """Say what an unknown name may have meant: its near matches, else the choices if they are few."""
    choices = sorted(known)
    if near := get_close_matches(name, choices):
        return f"Did you mean {' or '.join(map(repr, near))}?"
    shown = ", ".join(choices[:25]) + (f" and {len(choices) - 25:,} more" if len(choices) > 25 else "")
    return f"The choices are: {shown}." if choices else "There is nothing to choose from."
