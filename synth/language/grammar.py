"""A loaded grammar. Every choice point, inline ones and ranges too, is a rule of its own."""

import math
from functools import cached_property
from typing import TypeAlias

import attrs

from synth.errors import SynthError
from synth.language.spans import Span

_RECURSION_ROOM = 5  # levels that a derivation may add by recursion, beyond its longest path without any


@attrs.define(eq=False, repr=False)
class Rule:
    """Either alternatives or a span of numbers."""

    name: str
    place: str
    alternatives: list["Alternative"] = attrs.Factory(list)
    span: Span | None = None
    least_depth: float = math.inf

    def __repr__(self) -> str:
        return f"<rule {self.name}>"


Symbol: TypeAlias = str | Rule


@attrs.define(eq=False, slots=False)
class Alternative:
    symbols: tuple[Symbol, ...]
    place: str
    weight: float = 1.0
    least_depth: float = math.inf

    @cached_property
    def children(self) -> tuple[Rule, ...]:
        return tuple(symbol for symbol in self.symbols if isinstance(symbol, Rule))

    @cached_property
    def template(self) -> str:
        """The text, with a field for each child."""
        return "".join(
            "{}" if isinstance(symbol, Rule) else symbol.replace("{", "{{").replace("}", "}}")
            for symbol in self.symbols
        )


class Grammar:
    def __init__(self, start: Rule) -> None:
        self.start = start
        self.rules: list[Rule] = []
        """Those that the start reaches, in the order in which a sentence meets them."""
        self.is_recursive = False
        height = self._explore(start, {})
        self._find_least_depths()
        self.most_depth = height
        if self.is_recursive:
            self.most_depth = max(height, int(start.least_depth)) + _RECURSION_ROOM

    def _explore(self, rule: Rule, heights: dict[Rule, int]) -> int:
        """The longest path down from a rule that does not recur. A height is 0 while it is being found."""
        if rule in heights:
            self.is_recursive |= heights[rule] == 0
            return heights[rule]
        self.rules.append(rule)
        heights[rule] = 0
        below = [self._explore(child, heights) for option in rule.alternatives for child in option.children]
        heights[rule] = 1 + max(below, default=0)
        return heights[rule]

    def _find_least_depths(self) -> None:
        changed = True
        while changed:
            changed = False
            for rule in reversed(self.rules):
                for option in rule.alternatives:
                    option.least_depth = 1 + max((child.least_depth for child in option.children), default=0)
                least = min((option.least_depth for option in rule.alternatives), default=1)
                changed |= least < rule.least_depth
                rule.least_depth = least
        for rule in reversed(self.rules):
            if rule.least_depth == math.inf:
                raise SynthError(
                    f"{rule.place}: the rule {rule.name!r} never ends. Give it an alternative without recursion."
                )

    @cached_property
    def count(self) -> int | None:
        """The exact number of derivations, or None if recursion or a continuous range makes it infinite."""
        if self.is_recursive or any(rule.span and rule.span.count == math.inf for rule in self.rules):
            return None
        counts: dict[Rule, int] = {}

        def count(rule: Rule) -> int:
            if rule.span:
                return int(rule.span.count)
            if rule not in counts:
                counts[rule] = sum(math.prod(map(count, option.children)) for option in rule.alternatives)
            return counts[rule]

        return count(self.start)
