"""A fitted linear model."""

from typing import Any

import attrs
import cattrs
import numpy as np
from numpy.typing import NDArray

from synth.contract import Model
from synth.data.schema import Schema
from synth.errors import SynthError
from synth.families import wording
from synth.families.linear.design import Encoding, widths_of
from synth.families.linear.scaling import FeatureScaling, Floats
from synth.kernels import logistic
from synth.kernels.budget import Budget
from synth.kernels.matrix import Matrix

_MOST_TERMS = 15  # printed for each class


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
        encoding, classes = self.encoding, list(map(wording.name, schema.classes))
        lines = [f"Logistic regression for {wording.name(schema.target)}, with {wording.counted(self.size, 'weight')}"]
        if encoding.log:
            lines.append("Each number x stands for log(1 + |x|), with the sign of x.")
        if encoding.unit_rows:
            lines.append("Each row is first weighted by TF-IDF, and brought to length 1.")
        titles = [f"Score of {label}" for label in classes]
        if self.n_classes == 2:
            titles = [f"Log odds of {classes[1]} against {classes[0]}"]
        names = self._feature_names(schema)
        for title, (*weights, intercept) in zip(titles, self.coefficients.T, strict=True):
            order = np.argsort(-np.abs(weights) * self.deviations, kind="stable")
            terms = [place for place in order if weights[place]]
            lines += ["", f"{title} = {intercept:.4g}"]
            for place in terms[:_MOST_TERMS]:
                weight = weights[place] * (1 if encoding.unit_rows else encoding.factors[place])
                lines.append(f"  {'-' if weight < 0 else '+'} {abs(weight):.4g} * {names[place]}")
            if len(terms) > _MOST_TERMS:
                lines.append(f"  and {wording.counted(len(terms) - _MOST_TERMS, 'lesser term')}")
        return "\n".join(lines)

    def _feature_names(self, schema: Schema) -> list[str]:
        names = []
        for column in map(schema.columns.__getitem__, self.encoding.columns.tolist()):
            name, categories = wording.name(column.name), column.categories or ()
            indicated = categories if len(categories) > 2 else categories[1:]
            names += [f"[{name} = {wording.name(category)}]" for category in indicated] or [name]
        return names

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
    saved = cattrs.structure(record, _Record)
    if not saved.columns or saved.columns != sorted(set(saved.columns) & set(range(len(schema.columns)))):
        raise SynthError("its columns are not among the data's")
    categories, n_classes = schema.category_counts(), len(schema.classes)
    columns = np.array(saved.columns, dtype=np.intc)
    count = widths_of(categories[columns]).sum()
    by_feature, coefficients = np.array([saved.factors, saved.fills, saved.deviations]), np.array(saved.coefficients)
    if by_feature.shape != (3, count) or coefficients.shape != (count + 1, 1 if n_classes == 2 else n_classes):
        raise SynthError("its weights do not fit its columns and classes")
    if not (np.isfinite(by_feature).all() and np.isfinite(coefficients).all()):
        raise SynthError("its weights are not finite")
    encoding = Encoding(categories, columns, by_feature[0], by_feature[1], scaling.log, scaling.unit_rows)
    return LinearModel(encoding, coefficients, by_feature[2], n_classes)
