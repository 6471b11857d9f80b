"""Fit and score one candidate on one fold. Local threads and a cluster's workers both do it here."""

import hashlib
import math
import time
from collections.abc import Iterator
from typing import NamedTuple

import attrs
import numpy as np

from synth.contract import Cache, Context
from synth.contract.monotone import require_monotone
from synth.data.measures import Floats, Metric, MetricError
from synth.data.splits import Split
from synth.data.trends import Monotone
from synth.kernels.core.budget import Budget, Flag, OverBudget
from synth.search.limits import WORK_PER_SECOND
from synth.search.trials import Candidate, Fold, Models, Outcome, derive_seed, pooled_score

OVER_LIMIT = "over the limit for one candidate"
OVER_SIZE = "larger than the cap on size"

_SMOOTHED = "f1_weighted"  # the metric that measured better with a Brier score beside it
_DIGITS = 9  # of a probability. Two orders of summing may differ in later ones.


class EvaluationSettings(NamedTuple):
    """All that an outcome depends on, besides its candidate and its fold. It holds on any machine."""

    metrics: tuple[Metric, ...]
    """One for each data set."""
    max_size: float
    seed: int
    seconds: float
    """The limit for one evaluation."""
    has_clock: bool
    """Whether that limit is timed. Otherwise it is counted in work."""
    monotone: tuple[Monotone, ...]
    """One for each data set."""
    is_ranking: bool = False
    """Whether the outcome will rank a race's finalists, and so needs its `brier`."""


def evaluate(
    outcome: Outcome, fold: Fold, settings: EvaluationSettings, cache: Cache, deadline: float, cancel: Flag
) -> Models:
    """Fit and score a candidate, and fill its outcome in. Being cut short by the deadline or flag is no failure."""
    begun = time.monotonic()
    work = None if settings.has_clock else int(settings.seconds * WORK_PER_SECOND)
    own_deadline = begun + settings.seconds if work is None else math.inf
    budget = Budget(work, min(own_deadline, deadline), cancel)
    context = _context(outcome.candidate, fold, settings, budget, cache)
    models, evidence, size, brier = [], [], 0, 0.0
    try:
        if any(settings.monotone):  # a grammar's witnesses do not try every combination
            require_monotone(outcome.candidate.algorithm)
        for split, metric, own_context in _tasks(fold, settings, context):
            model = outcome.candidate.algorithm.fit(split.train, own_context)
            if (own_size := model.size) > settings.max_size:
                outcome.failure = OVER_SIZE
                return ()
            probabilities = model.probabilities(split.test.table.matrix, split.test.rows, budget)
            values = metric.values(probabilities, model.decision_values)
            if settings.is_ranking and metric.name == _SMOOTHED and not metric.costs:
                brier += _half_squared_error(probabilities, split)
            evidence.append(metric.gather(values, split.test_labels, split.test.weights, own_size))
            models.append(model)
            size += own_size
    except MetricError:
        raise
    except OverBudget:
        if not cancel.raised and (work is not None or time.monotonic() >= own_deadline):
            outcome.failure = OVER_LIMIT
        return ()
    except Exception as error:  # one bad candidate must not end the search; the log keeps the cause
        outcome.failure = f"{type(error).__name__}: {error}"
        return ()
    finally:
        outcome.work, outcome.seconds = budget.work, time.monotonic() - begun
    outcome.evidence = tuple(evidence)
    outcome.score = pooled_score([outcome], fold.among(settings.metrics))
    outcome.size, outcome.brier = size / len(models), brier / len(models)
    if fold.dataset is not None:
        outcome.answers = hashlib.blake2b(values.round(_DIGITS).tobytes() + b"%d" % size, digest_size=8).hexdigest()
    return tuple(models)


def _half_squared_error(probabilities: Floats, split: Split) -> float:
    given, weights = probabilities[np.arange(len(probabilities)), split.test_labels], split.test.weights
    return float(weights @ (np.einsum("ij,ij->i", probabilities, probabilities) - 2 * given + 1) / weights.sum() / 2)


def fit_again(candidate: Candidate, fold: Fold, settings: EvaluationSettings, cache: Cache) -> Models:
    """The models of an evaluation that was completed in another process."""
    context = _context(candidate, fold, settings, Budget(), cache)
    return tuple(candidate.algorithm.fit(split.train, own) for split, _, own in _tasks(fold, settings, context))


def _tasks(fold: Fold, settings: EvaluationSettings, context: Context) -> Iterator[tuple[Split, Metric, Context]]:
    """Each of the fold's splits, with the metric and the context of its data set."""
    parts = zip(fold.splits, fold.among(settings.metrics), fold.among(settings.monotone), strict=True)
    for split, metric, monotone in parts:
        own = attrs.evolve(
            context, classes=metric.classes, monotone=monotone, dates=split.dates, timeline=split.timeline
        )
        yield split, metric, own


def _context(candidate: Candidate, fold: Fold, settings: EvaluationSettings, budget: Budget, cache: Cache) -> Context:
    common_seed = derive_seed(settings.seed, fold.name)
    seed = derive_seed(settings.seed, candidate.sentence, fold.name)
    return Context(seed, budget, cache, common_seed, is_final=False)
