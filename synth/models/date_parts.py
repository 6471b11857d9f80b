"""The month, the weekday and the hour of a date, in UTC, as derived columns."""

from collections.abc import Sequence
from typing import Literal, Self

import attrs
import numpy as np

from synth.data.schema import Schema
from synth.models.arrays import Floats, require
from synth.models.base import Record
from synth.models.formulas import ComputedColumn, as_operand
from synth.records import read_record

Part = Literal["month", "weekday", "hour"]

HOUR, DAY = 3_600_000, 86_400_000
FIRST_MOMENT, END_MOMENT = -62_135_596_800_000, 253_402_300_800_000
"""The years 1 to 9999, in milliseconds. Outside them a date has no parts."""

CATEGORIES: dict[Part, tuple[str, ...] | None] = {
    "month": ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
    "hour": None,
}
FIRST_WEEKDAY = 3  # 1970 began on a Thursday


@attrs.frozen
class DatePart:
    """One part of the date in the only one of `columns`.

    With no column it is false, and holds the place of a part that a model does not use, as None does for a formula.
    """

    part: Part
    columns: tuple[int, ...]

    def __bool__(self) -> bool:
        return bool(self.columns)

    @property
    def categories(self) -> tuple[str, ...] | None:
        return CATEGORIES[self.part]

    def values(self, cells: Sequence[Floats]) -> Floats:
        """The hour, or the position among `categories`, or NaN."""
        known = (cells[0] >= FIRST_MOMENT) & (cells[0] < END_MOMENT)
        moments = np.floor(np.where(known, cells[0], 0)).astype(np.int64)
        if self.part == "month":
            values = moments.astype("M8[ms]").astype("M8[M]").astype(np.int64) % 12
        else:
            values = moments // HOUR % 24 if self.part == "hour" else (moments // DAY + FIRST_WEEKDAY) % 7
        return np.where(known, values, np.nan)

    def described(self, schema: Schema) -> "DatePartColumn":
        source = as_operand(schema.columns[self.columns[0]]) if self else "unused"
        return DatePartColumn(f"{self.part}({source})", self.categories, sources=self.columns)

    def to_record(self) -> Record:
        return {"part": self.part, "columns": list(self.columns)}

    @classmethod
    def from_record(cls, record: Record, schema: Schema) -> Self:
        part = read_record(record, cls)
        dates = schema.dates.with_parts
        require(len(part.columns) <= 1 and all(column in dates for column in part.columns), "formulas")
        return part


@attrs.frozen
class DatePartColumn(ComputedColumn):
    """A date part's place in a schema."""

    @property
    def operand(self) -> str:
        return self.name
