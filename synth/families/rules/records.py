"""Rules as plain values, for saving and for display."""

import math
from typing import Any

import attrs

from synth.contract.records import read_record
from synth.data.schema import Schema
from synth.errors import SynthError
from synth.kernels.rulebook import Operator, RuleBook

_OPERATORS = {
    "<=": Operator.AT_MOST,
    "<": Operator.BELOW,
    ">": Operator.ABOVE,
    ">=": Operator.AT_LEAST,
    "=": Operator.EQUALS,
    "is missing": Operator.IS_MISSING,
}
_SIGNS: dict[int, str] = {operator: sign for sign, operator in _OPERATORS.items()}


@attrs.frozen
class Condition:
    column: int
    operator: str
    value: float
    """A threshold, or a category's position."""
    missing_share: float
    """How much of a row passes if its value is missing."""


@attrs.frozen
class Rule:
    conditions: tuple[Condition, ...]
    label: int
    counts: tuple[float, ...]
    """The training weight that it covered, by class."""


def list_rules(book: RuleBook) -> list[Rule]:
    return [
        Rule(tuple(Condition(column, _SIGNS[code], *rest) for column, code, *rest in conditions), label, tuple(counts))
        for conditions, label, counts in book.export()
    ]


def read_rules(record: dict[str, Any], schema: Schema, votes: bool) -> RuleBook:
    rules = read_record(record["rules"], list[Rule])
    if not rules or rules[-1].conditions:
        raise SynthError("its rules do not end with a default rule")
    if not all(rule.conditions for rule in rules[:-1]):
        raise SynthError("it has more than one default rule")
    book = RuleBook(len(schema.classes), votes)
    for number, rule in enumerate(rules, 1):
        if not _is_sound(rule, schema):
            raise SynthError(f"rule {number} does not fit the model's columns and classes")
        conditions = [(c.column, _OPERATORS[c.operator], c.value, c.missing_share) for c in rule.conditions]
        book.append(conditions, rule.label, rule.counts)
    return book


def _is_sound(rule: Rule, schema: Schema) -> bool:
    return (
        0 <= rule.label < len(rule.counts) == len(schema.classes)
        and min(rule.counts) >= 0
        and math.isfinite(4 * sum(rule.counts))  # with room to lift the rule's own class
        and all(_fits(condition, schema) for condition in rule.conditions)
    )


def _fits(condition: Condition, schema: Schema) -> bool:
    if not (0 <= condition.column < len(schema.columns) and 0 <= condition.missing_share <= 1):
        return False
    if condition.operator not in _OPERATORS:
        return False
    categories = schema.columns[condition.column].categories
    if condition.operator == "=":
        return categories is not None and condition.value in range(len(categories))
    return categories is None or condition.operator == "is missing"
