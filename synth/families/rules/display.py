"""Rules in the data's own names."""

from collections.abc import Sequence

from synth.data.schema import Schema
from synth.export import dot
from synth.families import wording
from synth.families.rules.records import Condition, Rule


def phrase(condition: Condition, schema: Schema) -> str:
    column = schema.columns[condition.column]
    test = f"{wording.name(column.name)} {condition.operator}"
    if condition.operator == "is missing":
        return test
    if column.categories:
        return f"{test} {wording.name(column.categories[int(condition.value)])}"
    return f"{test} {wording.value(column, condition.value, condition.operator)}"


def coverage(rule: Rule) -> str:
    """The training weight that a rule covered, and the share of that which is of its class."""
    weight = sum(rule.counts)
    accuracy = f", {wording.percent(rule.counts[rule.label] / weight)} right" if weight else ""
    return f"covers {wording.weight(weight)}{accuracy}"


def verdict(rule: Rule, schema: Schema) -> str:
    return f"{wording.name(schema.classes[rule.label])} ({coverage(rule)})"


def heading(rules: Sequence[Rule], votes: bool, schema: Schema) -> str:
    reading = "the matching rules vote" if votes else "the first that matches decides"
    return f"{wording.counted(len(rules), 'rule')} for {wording.name(schema.target)}; {reading}"


def rule_lines(rules: Sequence[Rule], schema: Schema) -> list[str]:
    lines = [
        f"IF {' AND '.join(phrase(condition, schema) for condition in rule.conditions)} THEN {verdict(rule, schema)}"
        for rule in rules[:-1]
    ]
    return [*lines, f"{'OTHERWISE' if lines else 'ALWAYS'} {verdict(rules[-1], schema)}"]


def listing(rules: Sequence[Rule], votes: bool, schema: Schema) -> str:
    return "\n".join([heading(rules, votes, schema), "", *rule_lines(rules, schema)])


def drawing(rules: Sequence[Rule], votes: bool, schema: Schema) -> str:
    """A list is a ladder of tests, each with its verdict beside it. Rules that vote point at their classes."""
    tests = ["\n".join(phrase(condition, schema) for condition in rule.conditions) for rule in rules[:-1]]
    if votes:
        return dot.graph("rules", _ballot(rules, [*tests, "no rule matches"], schema))
    lines = []
    for at, test in enumerate(tests):
        here, yes, no = f"n{2 * at}", f"n{2 * at + 1}", f"n{2 * at + 2}"
        lines += [
            f"{here} [shape=box, style=rounded, group=tests, label={wording.dot_text(test)}];",
            f"{yes} [shape=box, label={wording.dot_text(verdict(rules[at], schema))}];",
            f'{{rank=same; {here} -> {yes} [label="yes"];}}',
            f'{here} -> {no} [label="no"];',
        ]
    default = f"n{2 * len(tests)} [shape=box, group=tests, label={wording.dot_text(verdict(rules[-1], schema))}];"
    return dot.graph("rules", [*lines, default])


def _ballot(rules: Sequence[Rule], tests: Sequence[str], schema: Schema) -> list[str]:
    lines = ["rankdir=LR;"]
    for label in sorted({rule.label for rule in rules}):
        text = wording.dot_text(wording.name(schema.classes[label]))
        lines.append(f"n{len(rules) + label} [shape=box, label={text}];")
    for at, (rule, test) in enumerate(zip(rules, tests, strict=True)):
        lines.append(f"n{at} [shape=box, style=rounded, label={wording.dot_text(test)}];")
        lines.append(f"n{at} -> n{len(rules) + rule.label} [label={wording.dot_text(coverage(rule))}];")
    return lines
