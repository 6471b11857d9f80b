"""Derived columns that give the month, the weekday and the hour of each date."""

import numpy as np

from synth.contract import Context
from synth.kernels.data.sample import Sample
from synth.language.components import component
from synth.models.date_parts import DAY, DatePart, Part
from synth.steps.columns.shortlist import cells_of
from synth.steps.columns.slot import NewColumns

_CYCLES: dict[Part, int] = {"month": 366 * DAY, "weekday": 7 * DAY, "hour": DAY}


@component
class DateParts(NewColumns):
    """The `month`, `weekday` and `hour` of each date column, in UTC, if they vary and the dates span their cycle."""

    month: bool = True
    weekday: bool = True
    hour: bool = True

    outline = """
        of each date, {month:take|leave} the month, {weekday:take|leave} the weekday and {hour:take|leave} the hour
    """

    @property
    def most_size(self) -> int:
        return self.month + self.weekday + self.hour

    def choose(self, sample: Sample, context: Context) -> list[DatePart]:
        """Within one cycle a part is only the date again, and the future would bring values that it never had."""
        chosen = []
        for column in context.dates.with_parts:
            (cells,) = cells_of(sample, np.array([column], dtype=np.intc))
            span = np.fmax.reduce(cells) - np.fmin.reduce(cells)
            parts = (DatePart(part, (column,)) for part in _CYCLES if getattr(self, part) and span >= _CYCLES[part])
            for part in parts:
                values = part.values([cells])
                if np.fmin.reduce(values) < np.fmax.reduce(values):
                    chosen.append(part)
        return chosen
