"""Rules in plain Python, which is copied into exports. See `synth.export.standalone`."""

import operator
from collections.abc import Iterator
from typing import Any, NamedTuple

from synth.export.standalone import Row, mix

COMPARISONS = {"<=": operator.le, "<": operator.lt, ">": operator.gt, ">=": operator.ge, "=": operator.eq}


class Condition(NamedTuple):
    """`if_missing` is the share of a row that passes when its value is missing."""

    column: str
    sign: str
    value: Any = None
    if_missing: float = 0.0

    def passing(self, row: Row) -> float:
        found = row[self.column]
        if found is None:
            return self.if_missing
        return float(self.sign != "is missing" and COMPARISONS[self.sign](found, self.value))


class Rule(NamedTuple):
    conditions: list[Condition]
    probabilities: list[float]


class Rules(NamedTuple):
    """The first rule that matches decides, and passes on any share of the row that it does not match.

    With `vote`, all that match decide together, and the last rule counts only if no other does.
    """

    rules: list[Rule]
    vote: bool = False

    def __call__(self, row: Row) -> list[float]:
        matches = [(share, self.rules[number].probabilities) for number, share in self.matching(row)]
        total = sum(share for share, _ in matches)
        return [share / total for share in mix(matches)]

    def matching(self, row: Row) -> Iterator[tuple[int, float]]:
        """Each matching rule's position, and its share of the row."""
        taken = 0.0
        for number, rule in enumerate(self.rules):
            if (taken > 0 and not rule.conditions) if self.vote else taken >= 1:
                return
            share = 1.0 if self.vote else 1 - taken
            for condition in rule.conditions:
                share = share and share * condition.passing(row)
            if share > 0:
                taken += share
                yield number, share
