"""A fitted linear model."""

from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from synth.contract import Model
from synth.contract.records import read_record
from synth.data.schema import Schema
from synth.errors import SynthError
from synth.export.rows import Explainer
from synth.families.linear import display, export
from synth.families.linear.design import Encoding, widths_of
from synth.families.linear.scaling import FeatureScaling, Floats
from synth.families.linear.standalone import Logistic
from synth.kernels import logistic
from synth.kernels.budget import Budget
from synth.kernels.matrix import Matrix

_LARGEST = 1e150  # a product of two saved numbers stays finite


@attrs.frozen(eq=False)
class LinearModel(Model):
    encoding: Encoding
    coefficients: Floats
    """A row for each feature, then the intercepts. Two classes have one column, the second's."""
    deviations: Floats
    """Of the scaled features in training. They put the terms in order of importance."""
    n_classes: int

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.coefficients))

    def probabilities(self, matrix: Matrix, rows: NDArray[np.intc], budget: Budget) -> Floats:
        return logistic.predict(self.encoding.features, self.coefficients, self.n_classes, matrix, rows, budget)

    def describe(self, schema: Schema) -> str:
        return display.listing(display.preamble(self.encoding, self.size, schema), self._scores(schema))

    def picture(self, schema: Schema) -> str:
        return display.picture_scores(display.preamble(self.encoding, self.size, schema), self._scores(schema))

    def draw(self, schema: Schema) -> str:
        return display.drawing(self._scores(schema))

    def standalone(self, schema: Schema) -> Logistic:
        return export.unfold(self.encoding, self.coefficients, schema)

    def explainer(self, schema: Schema) -> Explainer:
        return export.explainer(self.standalone(schema), schema)

    def _scores(self, schema: Schema) -> list[display.Score]:
        return list(display.list_scores(self.encoding, self.coefficients, self.deviations, schema))

    def to_record(self) -> dict[str, Any]:
        encoding = self.encoding
        arrays = encoding.columns, encoding.factors, encoding.fills, self.deviations, self.coefficients
        return attrs.asdict(_Record(*(array.tolist() for array in arrays)), recurse=False)


@attrs.frozen
class _Record:
    columns: list[int]
    factors: list[float]
    fills: list[float]
    deviations: list[float]
    coefficients: list[list[float]]


def read_model(record: dict[str, Any], schema: Schema, scaling: FeatureScaling) -> LinearModel:
    saved = read_record(record, _Record)
    if not saved.columns or saved.columns != sorted(set(saved.columns) & set(range(len(schema.columns)))):
        raise SynthError("its columns are not among the data's")
    categories, n_classes = schema.category_counts(), len(schema.classes)
    columns = np.array(saved.columns, dtype=np.intc)
    count = widths_of(categories[columns]).sum()
    by_feature, coefficients = np.array([saved.factors, saved.fills, saved.deviations]), np.array(saved.coefficients)
    if by_feature.shape != (3, count) or coefficients.shape != (count + 1, 1 if n_classes == 2 else n_classes):
        raise SynthError("its weights do not fit its columns and classes")
    factors, fills, deviations = by_feature
    if max(np.abs(array).max() for array in (coefficients, factors, deviations)) > _LARGEST or deviations.min() < 0:
        raise SynthError("its weights are out of range")
    encoding = Encoding(categories, columns, factors, fills, scaling.log, scaling.unit_rows)
    return LinearModel(encoding, coefficients, deviations, n_classes)
