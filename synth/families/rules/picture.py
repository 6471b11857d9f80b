"""Rules in HTML: a table, whose later rows fold."""

from collections.abc import Sequence

from synth.data.schema import Schema
from synth.export import html
from synth.families import wording
from synth.families.rules.display import coverage, heading, phrase
from synth.families.rules.records import Rule

_OPEN_RULES, _MOST_RULES = 25, 5000
_TITLES = ("", "If", "Then", "Training rows")


def picture_rules(rules: Sequence[Rule], votes: bool, schema: Schema) -> str:
    def cells(number: int) -> list[str]:
        rule = rules[number - 1]
        tests = " and ".join(html.tag("code", phrase(condition, schema)) for condition in rule.conditions)
        return [
            f"<small>{number}</small>",
            tests or ("otherwise" if number > 1 else "always"),
            html.swatch(rule.label, wording.name(schema.classes[rule.label])),
            html.shares(rule.counts) + html.tag("small", coverage(rule)),
        ]

    title, count = html.tag("p", heading(rules, votes, schema)), len(rules)
    if count <= 2 * _OPEN_RULES:
        return html.figure(title, html.table(_TITLES, map(cells, range(1, count + 1))))
    later = html.table(_TITLES, map(cells, range(_OPEN_RULES + 1, min(count, _MOST_RULES + 1))))
    return html.figure(
        title,
        html.table(_TITLES, map(cells, range(1, _OPEN_RULES + 1))),
        html.folded(f"Rules {_OPEN_RULES + 1} to {count - 1:,}", later + html.left_out(count - 1 - _MOST_RULES)),
        html.table((), [cells(count)]),
    )
