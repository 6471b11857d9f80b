"""Fitted rules as standalone ones, and the rules that a row matches."""

from collections.abc import Sequence

import attrs

from synth.data.schema import Schema
from synth.export.standalone import Row
from synth.families import wording
from synth.families.rules import records
from synth.families.rules.standalone import Condition, Rule, Rules

_MOST_CITED = 3


def unfold(rules: Sequence[records.Rule], estimates: Sequence[list[float]], votes: bool, schema: Schema) -> Rules:
    conditions = ([_named(condition, schema) for condition in rule.conditions] for rule in rules)
    return Rules(list(map(Rule, conditions, estimates)), votes)


def _named(condition: records.Condition, schema: Schema) -> Condition:
    column = schema.columns[condition.column]
    value: float | str | None = None
    if condition.operator != "is missing":
        value = column.categories[int(condition.value)] if column.categories else condition.value
    return Condition(column.name, condition.operator, value, condition.missing_share)


@attrs.frozen
class RuleExplainer:
    """The rule that decides. Of several that share a row, those that give its class most."""

    model: Rules
    lines: Sequence[str]

    def __call__(self, row: Row, label: int) -> str:
        shares = dict(self.model.matching(row))
        if len(shares) == 1:
            (number,) = shares
            return f"Rule {number + 1}: {self.lines[number]}"
        total = sum(shares.values())
        ranked = sorted(shares, key=lambda number: -shares[number] * self.model.rules[number].probabilities[label])
        cited = [f"Rule {at + 1}, for {wording.percent(shares[at] / total)}: {self.lines[at]}" for at in ranked]
        rest = [f"and {len(cited) - _MOST_CITED} more"] * (len(cited) > _MOST_CITED)
        return "; ".join(cited[:_MOST_CITED] + rest)
