"""Naive Bayes on counts and on real values. On discrete tables it is a network: see `network`."""

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from synth.contract import Algorithm, Context, Model
from synth.data.schema import Schema
from synth.export.rows import Explainer
from synth.families import wording
from synth.families.bayes import display, export, picture
from synth.families.bayes.arrays import Floats, Ints, read_class_counts, read_floats, require
from synth.families.bayes.features import Features
from synth.families.bayes.likelihoods import Likelihood, Multinomial, Terms
from synth.families.bayes.standalone import NaiveBayes
from synth.families.bayes.weighting import (
    AttributeWeights,
    ClassPrior,
    EqualWeights,
    Observed,
    count_classes,
    posterior,
)
from synth.families.evidence import EvidenceExplainer
from synth.families.preparation import AllColumns, ClassWeights, NoClassWeights, Selection, prepare
from synth.kernels.budget import Budget
from synth.kernels.matrix import Matrix
from synth.kernels.naive_inference import log_likelihoods
from synth.kernels.sample import Sample
from synth.language.components import component

_PYTHON_WORK = 50_000


@attrs.frozen(eq=False)
class NaiveModel(Model):
    features: Features
    terms: Terms
    weights: Floats
    """By feature, the power to which its likelihood is raised."""
    class_counts: Floats
    log_prior: Floats

    @property
    def size(self) -> int:
        """A normal feature has a mean and a deviation for each class, and any other has a slope."""
        return int(np.count_nonzero(self.terms.slopes != 0) + 2 * np.count_nonzero(self.terms.deviations != 0))

    def probabilities(self, matrix: Matrix, rows: Ints, budget: Budget) -> Floats:
        scores = log_likelihoods(self.features, self.terms, self.weights, matrix, rows, budget)
        return posterior(scores + self.log_prior, self.class_counts)

    def describe(self, schema: Schema) -> str:
        columns = np.unique(self.features.columns)
        names = display.node_names(columns, schema)
        evidence = display.list_evidence(*self._evidence(schema), self.class_counts, schema)
        arcs = display.list_arcs(display.naive_parents(columns), names)
        return "\n".join([f"Naive Bayes for {names[0]}", "", *arcs, "", *evidence])

    def _evidence(self, schema: Schema) -> tuple[Floats, Callable[[int, int], str]]:
        shifts = _centred(self.terms.means, self.class_counts)

        def phrase(feature: int, label: int) -> str:
            position = self.features.columns[feature]
            column, is_high = schema.columns[position], shifts[feature, label] > 0
            if column.categories is None:
                return f"{'high' if is_high else 'low'} {wording.name(column.name)}"
            if len(column.categories) == 2:
                return f"{wording.name(column.name)} = {wording.name(column.categories[int(is_high)])}"
            category = column.categories[feature - self.features.starts[position] + 1]
            return f"{wording.name(column.name)} {'=' if is_high else '!='} {wording.name(category)}"

        return self._strengths(shifts), phrase

    def _strengths(self, shifts: Floats) -> Floats:
        """How far a class's mean value, against the mean of all classes, moves the log odds toward it."""
        strengths = shifts * _centred(self.terms.slopes, self.class_counts)
        if self.terms.deviations.size:
            spreads = self.terms.deviations.mean(axis=1, keepdims=True)
            strengths += np.square(shifts / np.where(spreads > 0, spreads, np.inf))
        return strengths * self.weights[:, None] * (self.class_counts > 0)

    def draw(self, schema: Schema) -> str:
        columns = np.unique(self.features.columns)
        return display.draw_arcs(display.naive_parents(columns), display.node_names(columns, schema))

    def picture(self, schema: Schema) -> str:
        columns = np.unique(self.features.columns)
        arcs = picture.picture_arcs([display.naive_parents(columns)], display.node_names(columns, schema))
        return picture.picture_bayes("Naive Bayes", arcs, self._evidence(schema), self.class_counts, schema)

    def standalone(self, schema: Schema) -> NaiveBayes:
        return export.unfold_naive(self, schema)

    def explainer(self, schema: Schema) -> Explainer:
        return EvidenceExplainer(self.standalone(schema).weigh, schema)

    def to_record(self) -> dict[str, Any]:
        terms = {key: array.tolist() for key, array in attrs.asdict(self.terms).items()}
        counts = self.class_counts.tolist()
        return {**self.features.to_record(), **terms, "weights": self.weights.tolist(), "class_counts": counts}


def _centred(by_class: Floats, class_counts: Floats) -> Floats:
    return by_class - np.mean(by_class[:, class_counts > 0], axis=1, keepdims=True, dtype=np.float64)


def _require_finite_scores(features: Features, terms: Terms, weights: Floats) -> None:
    """Each saved number is finite, but their products and quotients must be too. No fit comes near these bounds."""
    require((weights <= 1e15).all() and (features.scales[~features.is_numeric] <= 1e15).all(), "weights")
    if len(terms.deviations):
        require(
            ((terms.deviations == 0) | (terms.deviations >= 1e-130 * (abs(terms.means) + 1e-100))).all(), "deviations"
        )


@component(name="naive")
class NaiveAlgorithm(Algorithm):
    """Naive Bayes: the attributes are independent given the class, each with this `likelihood`."""

    likelihood: Likelihood = Multinomial()
    prior: ClassPrior = Observed()
    attribute_weights: AttributeWeights = EqualWeights()
    class_weights: ClassWeights = NoClassWeights()
    select: Selection = AllColumns()

    outline = """
        ?weigh the classes: {class_weights}
        ?keep these columns: {select}
        for each class and attribute, fit a likelihood: {likelihood}
        to predict:
            for each class, multiply its prior ({prior}) by each attribute's likelihood
            ?raise each likelihood to its attribute's weight: {attribute_weights}
    """

    def fit(self, sample: Sample, context: Context) -> NaiveModel:
        sample = prepare(sample, self.class_weights, self.select, context)
        moments = self.likelihood.reading.moments(sample, self.likelihood.signed, context)
        context.budget.charge(_PYTHON_WORK + self.likelihood.cost * moments.means.size)
        weights = self.attribute_weights.of_columns(sample, context)[moments.features.columns]
        return self._model(moments.features, self.likelihood.estimate(moments), weights, count_classes(sample))

    def restore(self, record: dict[str, Any], schema: Schema) -> NaiveModel:
        features = Features.read(record, schema, self.likelihood.reading, self.likelihood.signed)
        shape = len(features.columns), len(schema.classes)
        terms = Terms(
            *(read_floats(record[key], shape, key) for key in ("means", "slopes")),
            *(read_floats(record[key], shape if record[key] else (0, 0), key) for key in ("intercepts", "deviations")),
        )
        require(((terms.deviations > 0).all(axis=1) | (terms.deviations == 0).all(axis=1)).all(), "deviations")
        weights = read_floats(record["weights"], shape[:1], "weights", low=0)
        _require_finite_scores(features, terms, weights)
        return self._model(features, terms, weights, read_class_counts(record["class_counts"], schema))

    def _model(self, features: Features, terms: Terms, weights: Floats, counts: Floats) -> NaiveModel:
        return NaiveModel(features, terms, weights, counts, np.log(counts + 1) + self.prior.log_factors(counts, 1))
