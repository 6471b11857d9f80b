"""Naive Bayes and networks in plain Python, which is copied into exports. See `synth.export.standalone`."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from synth.export.standalone import Row, Terms, add_up, clipped, damped, softmax

LEAST_LIKELIHOOD = 1e-75  # so that one outlier cannot decide


class Feature(NamedTuple):
    """A numeric column, or an indicator of one `category`. Its log likelihood, by class, counts `weight` times.

    That is the intercept, plus a normal's if there are `deviations`, and else the value times the slope.
    """

    column: str
    category: str | None = None
    scale: float = 1.0
    cuts: Sequence[float] = ()
    weight: float = 1.0
    intercepts: Sequence[float] = ()
    slopes: Sequence[float] = ()
    means: Sequence[float] = ()
    deviations: Sequence[float] = ()

    def read(self, row: Row, transform: str, signed: bool) -> float | None:
        if (value := row[self.column]) is None:
            return None
        if self.category is not None:
            return self.scale if value == self.category else 0.0
        if transform == "presence":
            value = float(value > 0)
        elif transform == "rounded":
            value = float(round(clipped(value / self.scale)))
        elif transform == "ranks":
            value = (bisect_left(self.cuts, value) - bisect_left(self.cuts, 0)) / max(len(self.cuts), 1)
        elif transform in ("logarithm", "tf_idf"):
            value = damped(value) * self.scale
        return clipped(value if signed else max(value, 0.0))

    def log_likelihoods(self, value: float, rounded: bool) -> list[float]:
        if self.deviations:
            logs = [
                log_normal(value - mean, spread, rounded)
                for mean, spread in zip(self.means, self.deviations, strict=True)
            ]
        else:
            logs = [value * slope for slope in self.slopes]
        return [self.weight * (log + base) for log, base in zip(logs, self.intercepts or [0] * len(logs), strict=True)]


def log_normal(offset: float, deviation: float, rounded: bool) -> float:
    """The log mass of the unit interval about a rounded value; else the exponent of the density."""
    if not rounded:
        distance = offset / deviation
        return max(-0.5 * distance * distance, math.log(LEAST_LIKELIHOOD))
    distance, scale = abs(offset), math.sqrt(0.5) / deviation
    mass = (math.erfc((distance - 0.5) * scale) - math.erfc((distance + 0.5) * scale)) / 2
    return math.log(max(mass, LEAST_LIKELIHOOD))


class NaiveBayes(NamedTuple):
    """A missing value adds nothing. Unless `signed`, a negative one counts as zero."""

    log_prior: list[float]
    transform: str
    signed: bool
    features: list[Feature]

    def __call__(self, row: Row) -> list[float]:
        return softmax(self.weigh(row)[0])

    def weigh(self, row: Row) -> tuple[list[float], Terms]:
        """Each class's log joint probability, and its terms."""
        values = [feature.read(row, self.transform, self.signed) for feature in self.features]
        length = math.sqrt(sum(value * value for value in values if value)) if self.transform == "tf_idf" else 1
        terms: Terms = [
            ((feature.column,), feature.log_likelihoods(value / (length or 1), self.transform == "rounded"))
            for feature, value in zip(self.features, values, strict=True)
            if value is not None and (value or feature.intercepts or feature.deviations)
        ]
        return add_up(self.log_prior, terms), terms


class Variable(NamedTuple):
    """A column's code is its category's position, or how many `cuts` lie below it, or `fill` if it is missing."""

    fill: int | None
    cuts: Sequence[float] = ()
    categories: Sequence[str] = ()

    def code(self, value: float | str | None) -> int | None:
        if value is None:
            return self.fill
        return self.categories.index(value) if isinstance(value, str) else bisect_left(self.cuts, value)


class Factor(NamedTuple):
    """Log probabilities by class: `joint` at the codes of the columns, less `given` at those of all but the last.

    Codes that a table lacks add nothing to it.
    """

    columns: tuple[str, ...]
    joint: dict[tuple[int | None, ...], list[float]]
    given: dict[tuple[int | None, ...], list[float]]


class Networks(NamedTuple):
    """The mean of the joint probabilities under some Bayesian networks. A factor with an unknown code is skipped."""

    log_prior: list[float]
    variables: dict[str, Variable]
    networks: list[list[Factor]]

    def __call__(self, row: Row) -> list[float]:
        return softmax(self.weigh(row)[0])

    def weigh(self, row: Row) -> tuple[list[float], Terms]:
        """Each class's log joint probability, and the terms of the mean of its logarithms."""
        codes = {name: variable.code(row[name]) for name, variable in self.variables.items()}
        by_network = [self.terms(factors, codes) for factors in self.networks]
        joints = [add_up([0.0] * len(self.log_prior), terms) for terms in by_network]
        scores = [prior + log_sum(logs) for prior, *logs in zip(self.log_prior, *joints, strict=True)]
        return scores, [(names, [log / len(joints) for log in logs]) for terms in by_network for names, logs in terms]

    def terms(self, factors: list[Factor], codes: dict[str, int | None]) -> Terms:
        terms, zeros = [], [0.0] * len(self.log_prior)
        for factor in factors:
            key = tuple(codes[name] for name in factor.columns)
            if None not in key:
                pairs = zip(factor.joint.get(key, zeros), factor.given.get(key[:-1], zeros), strict=True)
                terms.append((factor.columns, [joint - given for joint, given in pairs]))
        return terms


def log_sum(logs: Sequence[float]) -> float:
    top = max(logs)
    return top + math.log(sum(math.exp(log - top) for log in logs))
