"""Fit a calibration by maximum likelihood: temperature scaling (Guo and others 2017), with class offsets.

A temperature never changes which class is likeliest. Offsets can, so they are added only where the rows call for
them: first a multiple of the log prior, which undoes class weights, and then one for each class.
"""

from typing import NamedTuple

import attrs
import numpy as np

from synth.calibration.unseen import ScoredRows
from synth.kernels.data.matrix import Matrix
from synth.kernels.data.repeats import number_rows
from synth.models.arrays import Floats
from synth.models.calibration import Calibration

_FLOORS = (0.001, 0.01, 0.04, 0.15)
_LEAST_POWER, _MOST_POWER = 1e-4, 50
_RIDGE = 0.5  # pulls the power towards 1, and the multiple of the prior towards 0
_PRICE = 1.5  # in log likelihood, of each offset
_MOST_STEPS, _CLOSE_ENOUGH = 30, 1e-3
_ROUNDS = 5
_LEAST_SHARE = 1e-12


class _Fit(NamedTuple):
    loss: float
    features: Floats
    """By parameter, class and row. NumPy is slow to sum along a short last axis."""
    parameters: Floats
    """The power, and perhaps the multiple of the log prior."""
    log_probabilities: Floats
    """By class and row."""


def fit_calibration(rows: ScoredRows) -> Calibration:
    rows = _merged(rows)
    log_prior = np.log(np.maximum(rows.prior, _LEAST_SHARE))
    needs_floor = not rows.is_additive and rows.scores.min() < np.log(_FLOORS[0])
    fits = []
    for floor in _FLOORS if needs_floor else (0.0,):
        scores = np.log(np.exp(rows.scores) + floor) if floor else rows.scores
        features = np.array([scores.T, np.broadcast_to(log_prior, scores.shape).T], order="C")
        plain, shifted = (_minimise(features[:count], rows) for count in (1, 2))
        fits += [(plain.loss, floor, plain), (shifted.loss + _PRICE, floor, shifted)]
    _, floor, best = min(fits, key=lambda each: each[0])
    freed, own = best, np.zeros(len(log_prior))
    for _ in range(_ROUNDS):  # the offsets and the other parameters, in turn
        own = own + _class_offsets(freed.log_probabilities, rows)
        freed = _minimise(freed.features, rows, own[:, None])
        if freed.loss > best.loss - _PRICE * (len(np.unique(rows.labels)) - 1):
            freed, own = best, np.zeros(len(log_prior))
            break
    offsets = log_prior * freed.parameters[1:].sum() + own
    offsets = np.clip(offsets - offsets[0], -100, 100)
    return Calibration(_rounded(freed.parameters[0]), tuple(map(_rounded, offsets)), floor)


def _merged(rows: ScoredRows) -> ScoredRows:
    """Rows of the same scores and class as one, since trees give few. A heavy row stays one observation."""
    cells = np.ascontiguousarray(np.column_stack([rows.scores, rows.labels]))
    numbers = number_rows(Matrix(cells), np.arange(len(cells), dtype=np.intc))
    firsts = np.unique(numbers, return_index=True)[1]
    weights = np.bincount(numbers, rows.weights) / max(rows.weights.mean(), 1)
    return attrs.evolve(rows, scores=rows.scores[firsts], labels=rows.labels[firsts], weights=weights)


def _minimise(features: Floats, rows: ScoredRows, offsets: Floats | float = 0.0) -> _Fit:
    """Newton's method on a softmax of `features`. The loss is convex."""
    identity, weights, own_class = np.eye(len(features)), rows.weights, (rows.labels, np.arange(len(rows.labels)))
    start, true = identity[0], features[:, *own_class]

    def fit_at(parameters: Floats) -> _Fit:
        parameters[0] = min(max(parameters[0], _LEAST_POWER), _MOST_POWER)
        logs = _log_softmax(np.einsum("pcr,p->cr", features, parameters) + offsets)
        loss = _RIDGE / 2 * np.square(parameters - start).sum() - (weights * logs[own_class]).sum()
        return _Fit(float(loss), features, parameters, logs)

    # Far from the optimum the curvature vanishes, so start from the best of a few powers.
    best = min((fit_at(start * power) for power in (1, 0.2, 0.02)), key=lambda fit: fit.loss)
    for _ in range(_MOST_STEPS):
        probabilities = np.exp(best.log_probabilities)
        means = np.einsum("cr,pcr->pr", probabilities, features)
        centred = features - means[:, None]
        gradient = np.einsum("r,pr->p", weights, means - true) + _RIDGE * (best.parameters - start)
        curvature = np.einsum("pcr,qcr->pq", centred * (probabilities * weights), centred)
        step = np.linalg.solve(curvature + _RIDGE * identity, gradient)
        trials = (fit_at(best.parameters - step / 2**halvings) for halvings in range(12))
        earlier, best = best, next((trial for trial in trials if trial.loss < best.loss), best)
        if earlier.loss - best.loss < _CLOSE_ENOUGH:
            break
    return best


def _class_offsets(log_probabilities: Floats, rows: ScoredRows) -> Floats:
    """Offsets that match each class's mean probability to its share, by iterative scaling."""
    weights = rows.weights
    counts = np.bincount(rows.labels, weights, len(rows.prior))
    offsets, logs = np.zeros(len(counts)), log_probabilities
    for _ in range(_MOST_STEPS):
        step = np.log((counts + 1) / ((weights * np.exp(logs)).sum(axis=1) + 1))
        offsets += step
        logs = _log_softmax(log_probabilities + offsets[:, None])
        if np.abs(step).max() < _CLOSE_ENOUGH:
            break
    return offsets


def _log_softmax(scores: Floats) -> Floats:
    """In place, by class and row. SciPy's checks cost more than the arithmetic does on a few hundred rows."""
    scores -= scores.max(axis=0)
    scores -= np.log(np.exp(scores).sum(axis=0))
    return scores


def _rounded(number: float) -> float:
    return float(f"{number:.3g}") + 0.0
