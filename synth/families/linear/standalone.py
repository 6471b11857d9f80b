"""Logistic regression in plain Python, which is copied into exports. See `synth.export.standalone`."""

import math
from typing import NamedTuple

from synth.export.standalone import Row, Terms, add_up, clipped, damped, softmax


class Input(NamedTuple):
    """A column's number, or 1 if it has this `category`, or `fill` if it is missing; times `factor`."""

    column: str
    weights: list[float]
    factor: float
    fill: float = 0.0
    category: str | None = None

    def read(self, row: Row, log: bool) -> float:
        value = row[self.column]
        if value is None:
            value = self.fill
        elif self.category is not None:
            value = float(value == self.category)
        elif log:
            value = damped(value)
        return clipped(value * self.factor)


class Logistic(NamedTuple):
    """Weights and intercepts are by class. With `unit_rows`, a row's inputs are first brought to length 1."""

    intercepts: list[float]
    inputs: list[Input]
    log: bool = False
    unit_rows: bool = False

    def __call__(self, row: Row) -> list[float]:
        return softmax(add_up(self.intercepts, self.terms(row)))

    def terms(self, row: Row) -> Terms:
        values = [each.read(row, self.log) for each in self.inputs]
        length = (math.sqrt(sum(value * value for value in values)) or 1) if self.unit_rows else 1
        return [
            ((each.column,), [weight * value / length for weight in each.weights])
            for each, value in zip(self.inputs, values, strict=True)
            if value
        ]
