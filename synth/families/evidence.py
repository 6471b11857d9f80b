"""The evidence in models that add up a score for each class, such as linear and Bayesian ones."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import attrs

from synth.data.schema import Column, Schema
from synth.export import html
from synth.export.standalone import Row, Terms
from synth.families import wording

_MOST_CITED = 3
_LEAST_CITED = 0.005  # which would be written as 0
_OPEN_CARDS = 6


@attrs.frozen
class EvidenceExplainer:
    """The values that add most to the log odds of a row's class against the runner-up."""

    weigh: Callable[[Row], tuple[list[float], Terms]]
    """Gives each class's score, and the terms that are evidence."""
    schema: Schema
    _columns: dict[str, Column] = attrs.field(init=False)

    @_columns.default
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.schema.columns}

    def __call__(self, row: Row, label: int) -> str:
        scores, terms = self.weigh(row)
        rivals = [other for other in range(len(scores)) if other != label]
        if not rivals:
            return "There is no other class"
        rival, odds = max(rivals, key=scores.__getitem__), dict[tuple[str, ...], float]()
        for columns, added in terms:
            odds[columns] = odds.get(columns, 0) + added[label] - added[rival]
        strong = sorted((key for key in odds if key and odds[key] >= _LEAST_CITED), key=lambda key: -odds[key])
        cited = "; ".join(f"{self._values(row, names)} (+{odds[names]:.2f})" for names in strong[:_MOST_CITED])
        return f"Against {wording.name(self.schema.classes[rival])}: {cited or 'the prior alone'}"

    def _values(self, row: Row, names: Sequence[str]) -> str:
        """The last column, given the others."""
        *given, own = (_value(self._columns[name], row[name]) for name in names)
        return f"{own} given {', '.join(given)}" if given else own


def _value(column: Column, value: float | str | None) -> str:
    name = wording.name(column.name)
    if value is None:
        return f"{name} is missing"
    return f"{name} = {wording.name(value) if isinstance(value, str) else wording.value(column, value)}"


class Bar(NamedTuple):
    text: str
    strength: float
    label: int | None
    """The class that it speaks for, if there is one."""
    note: str = ""


class Card(NamedTuple):
    label: int
    title: str
    bars: list[Bar]
    footnote: str = ""


def picture_cards(cards: Sequence[Card]) -> str:
    """A small bar chart for each class, all on one scale."""
    longest = max((bar.strength for card in cards for bar in card.bars), default=0) or 1
    charts = [
        f"<p><b>{html.swatch(card.label, card.title)}</b></p>"
        + html.table(
            (),
            (
                [
                    *[html.tag("span", bar.note)] * bool(bar.note),
                    html.tag("code", bar.text),
                    html.bar(bar.strength / longest, bar.label),
                ]
                for bar in card.bars
            ),
        )
        + html.tag("small", card.footnote)
        for card in cards
    ]
    rest = charts[_OPEN_CARDS:]
    folded = html.folded(wording.counted(len(rest), "more class", "more classes"), html.cards(rest)) if rest else ""
    return html.cards(charts[:_OPEN_CARDS]) + folded
