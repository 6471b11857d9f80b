"""Hear whether a grammar's tokens spell a given formula, with whatever brackets the grammar likes to add."""

from functools import lru_cache
from typing import NamedTuple, Self

import attrs

from synth.language.expressions import FUNCTIONS, NEGATE, Expression, Operation, needs_brackets
from synth.language.sentences import MOST_NESTING, read_literal


@attrs.define(eq=False)
class Script:
    """A formula's tokens without any bracket, and the stretches of them that may be in brackets."""

    tokens: list[str | float] = attrs.Factory(list)
    stretches: set[tuple[int, int]] = attrs.Factory(set)
    required: dict[int, set[int]] = attrs.Factory(dict)
    """By their end, the starts of those that must be."""

    def write(self, expression: Expression, bracketed: bool = False) -> None:
        start = len(self.tokens)
        if not isinstance(expression, Operation):
            self.tokens.append(expression)
        elif expression.operator in FUNCTIONS:
            self.tokens.append(expression.operator)
            self.write(expression.operands[0])
            for operand in expression.operands[1:]:
                self.tokens.append(",")
                self.write(operand)
            self.end_stretch(start + 1, True)
        else:
            *before, last = expression.operands
            for operand in before:
                self.write(operand, needs_brackets(expression, 0))
            self.tokens.append("-" if expression.operator == NEGATE else expression.operator)
            self.write(last, needs_brackets(expression, len(before)))
        self.end_stretch(start, bracketed)

    def end_stretch(self, start: int, bracketed: bool) -> None:
        self.stretches.add((start, len(self.tokens)))
        if bracketed:
            self.required.setdefault(len(self.tokens), set()).add(start)


class Reading(NamedTuple):
    """How much of a script has been heard."""

    script: Script
    heard: int = 0
    opened: tuple[int, ...] = ()
    """Where each open bracket is."""
    closed: frozenset[int] = frozenset()
    """Where the brackets began that have just been closed."""

    @property
    def is_complete(self) -> bool:
        return self.heard == len(self.script.tokens) and not self.opened and self._may_go_on

    @property
    def _may_go_on(self) -> bool:
        return self.closed.issuperset(self.script.required.get(self.heard, ()))

    def hear(self, token: str) -> Self | None:
        if token == "(":
            return self._replace(opened=(*self.opened, self.heard)) if len(self.opened) < MOST_NESTING else None
        if token == ")":
            if not self.opened or (self.opened[-1], self.heard) not in self.script.stretches:
                return None
            return self._replace(opened=self.opened[:-1], closed=self.closed | {self.opened[-1]})
        if self.heard == len(self.script.tokens) or not self._may_go_on:
            return None
        wanted = self.script.tokens[self.heard]
        heard = read_literal(token) if isinstance(wanted, float) and token[0] in ".0123456789" else token
        return self._replace(heard=self.heard + 1, closed=frozenset()) if heard == wanted else None

    def numbers(self) -> list[float]:
        """Those that could come next."""
        match self.script.tokens[self.heard : self.heard + 2]:
            case [float() as value, *_]:
                return [value]
            case ["-", float() as value]:
                return [-value]
        return []


@lru_cache(maxsize=256)
def start_reading(expression: Expression) -> Reading:
    """The same each time, so that a matcher knows a state that it has met."""
    script = Script()
    script.write(expression)
    return Reading(script)
