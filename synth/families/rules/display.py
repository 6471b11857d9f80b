"""Rules in the data's own names."""

from collections.abc import Sequence

from synth.data.schema import Schema
from synth.families import wording
from synth.families.rules.records import Condition, Rule


def phrase(condition: Condition, schema: Schema) -> str:
    column = schema.columns[condition.column]
    test = f"{wording.name(column.name)} {condition.operator}"
    if condition.operator == "is missing":
        return test
    value = condition.value + 0.0  # a negative zero would print as -0
    return f"{test} {wording.name(column.categories[int(value)]) if column.categories else wording.exact(value)}"


def verdict(rule: Rule, schema: Schema) -> str:
    """A rule's class, with the training weight that it covered and the share of that which is of its class."""
    weight = sum(rule.counts)
    accuracy = f", {rule.counts[rule.label] / weight:.1%} right" if weight else ""
    return f"{wording.name(schema.classes[rule.label])} (covers {wording.weight(weight)}{accuracy})"


def listing(rules: Sequence[Rule], votes: bool, schema: Schema) -> str:
    lines = [
        f"IF {' AND '.join(phrase(condition, schema) for condition in rule.conditions)} THEN {verdict(rule, schema)}"
        for rule in rules[:-1]
    ]
    reading = "the matching rules vote" if votes else "the first that matches decides"
    title = f"{wording.counted(len(rules), 'rule')} for {wording.name(schema.target)}; {reading}"
    return "\n".join([title, "", *lines, f"{'OTHERWISE' if lines else 'ALWAYS'} {verdict(rules[-1], schema)}"])
