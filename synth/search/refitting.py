"""Turn a finalist, whose models are those of one split, into models that a user can be given."""

import time
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import attrs
import numpy as np

from synth.contract import Cache, Context
from synth.contract.documents import unseen_words_caution
from synth.data.dataset import Dataset
from synth.data.measures import Metric, MetricError
from synth.data.splits import TESTED_IN_TIME, part_to_refit
from synth.kernels.core.budget import Budget, OverBudget
from synth.kernels.data.sample import Sample
from synth.models import DecisionModel
from synth.search.calibrating import Adjustment, by_cross_validation, by_training_rows, is_simple
from synth.search.growth import measured_power, next_large_share, next_share
from synth.search.log import Log
from synth.search.result import Finalist
from synth.search.trials import derive_seed

_GRACE_SECONDS = 2  # for refits after an interruption
_MOST_SETBACKS = 3
_CALIBRATION_TIME, _CALIBRATION_FITS = 0.6, 4  # its share of the time left, and about its cost in fits
_CHECKED_ROWS = 20_000
_CLEARLY_WORSE = 2  # standard errors
_NO_TIME = "No time was left to refit it on all rows"
_LEAST_GROWTH = 1.2  # in rows, for a fit to be worth making


class _Check(NamedTuple):
    """How models do on the data that they are refitted to, or on its later half if it is ordered."""

    score: float
    is_constant: bool
    """Whether every row gets the same probabilities."""
    has_one_answer: bool
    """Whether every row gets the same class."""


@attrs.frozen
class Refitter:
    metrics: Sequence[Metric]
    """One for each data set."""
    max_size: float
    seed: int
    log: Log

    def refit(self, finalist: Finalist, datasets: Sequence[Dataset], deadline: float) -> Finalist:
        """The finalist with converged, calibrated models of all the rows, or as many as time and size allow.

        If no refit succeeds, it keeps the models that it has. Its score becomes that of the models that it ends with.
        """
        if finalist.adjustments is None:
            finalist = attrs.evolve(finalist, adjustments=self._cross_validate(finalist, datasets, deadline))
        best, check, reason = finalist, self._check(finalist, datasets, deadline), _NO_TIME
        ceiling, setbacks, power = 1.0, 0, finalist.power
        while setbacks < _MOST_SETBACKS:
            deadline = min(deadline, self.log.interrupted_at + _GRACE_SECONDS)
            share = best.share_of(datasets)
            plan = next_large_share if finalist.power else next_share
            target = min(plan(share, best.seconds, power, deadline - time.monotonic()), ceiling)
            if target < ceiling and target < _LEAST_GROWTH * share and (best.is_final or target < share):
                break
            try:
                fitted = self._fit(finalist, datasets, target, setbacks, deadline)
            except OverBudget:
                break
            except MetricError:
                raise
            except Exception as error:  # more rows may take too much memory, which must not cost the run its result
                reason = f"Refitting it on all rows failed ({type(error).__name__}: {error})"
                ceiling, setbacks = (share + target) / 2, setbacks + 1
                continue
            if max(model.size for model in fitted.models) > self.max_size:
                reason = "Refitted on all rows, it would be larger than the cap on size"
                ceiling, setbacks = (share + target) / 2, setbacks + 1
                continue
            own = self._check(fitted, datasets, deadline)
            is_worse = own and check and self._is_clearly_below(own.score, min(check.score, finalist.score), datasets)
            if is_worse and (best.is_final or setbacks + 1 < _MOST_SETBACKS):
                # An unlucky hold-out can prune a whole model away. The next try has another seed.
                reason, setbacks = "Refitted on all rows, it scored clearly worse", setbacks + 1
                continue
            if best.seconds > 0 and share < target:
                power = measured_power(target / share, fitted.seconds / best.seconds) or power
            best, check = fitted, own
            if target == ceiling:
                break
        if not best.is_final:
            samples = [dataset.sample for dataset in datasets]
            counted = tuple(model.counted(sample, Budget()) for model, sample in zip(best.models, samples, strict=True))
            best = self._adjusted(attrs.evolve(best, models=counted), samples)
            check = self._check(best, datasets, deadline)
        is_whole = best.is_final and best.share_of(datasets) == 1
        best = attrs.evolve(best, seed=best.seed if is_whole else None, shortfall=None if is_whole else reason)
        return _with_own_score(best, check) if check else best

    def _cross_validate(
        self, finalist: Finalist, datasets: Sequence[Dataset], deadline: float
    ) -> tuple[Adjustment | None, ...]:
        """Each model's adjustment, unless its own training rows will serve. They cannot stand for later ones."""
        now, algorithm = time.monotonic(), finalist.candidate.algorithm
        seconds = _CALIBRATION_TIME * (min(deadline, self.log.interrupted_at + _GRACE_SECONDS) - now)
        share = finalist.share_of(datasets) * seconds / max(_CALIBRATION_FITS * finalist.seconds, 1e-6)
        seed = derive_seed(self.seed, finalist.candidate.sentence, "calibration")
        context = Context(seed, Budget(None, now + seconds, self.log.cancel_flag()), Cache())
        return tuple(
            None
            if is_simple(model, dataset.sample) and not dataset.timeline
            else by_cross_validation(algorithm, dataset, metric, context, share)
            for model, dataset, metric in zip(finalist.models, datasets, self.metrics, strict=True)
        )

    def _adjusted(self, finalist: Finalist, samples: Sequence[Sample]) -> Finalist:
        parts = zip(finalist.models, finalist.adjustments or (), samples, self.metrics, strict=True)
        models = tuple(
            (known or by_training_rows(model, rows, metric)).of(model) for model, known, rows, metric in parts
        )
        return attrs.evolve(finalist, models=models)

    def _fit(
        self, finalist: Finalist, datasets: Sequence[Dataset], share: float, attempt: int, deadline: float
    ) -> Finalist:
        begun = time.monotonic()
        seed = derive_seed(self.seed, finalist.candidate.sentence, f"attempt {attempt}" if attempt else "all")
        context = Context(seed, Budget(None, deadline, self.log.cancel_flag()), Cache())
        algorithm, samples, models = finalist.candidate.algorithm, [], []
        for dataset in datasets:
            sample, timeline = part_to_refit(dataset, share, seed)
            model = algorithm.fit(sample, context.with_data(dataset.schema, timeline))
            samples.append(sample)
            models.append(model.counted(sample, context.budget))
        fitted = attrs.evolve(
            finalist,
            models=tuple(models),
            rows=tuple(dataset.count_rows(sample) for dataset, sample in zip(datasets, samples, strict=True)),
            seconds=time.monotonic() - begun,
            is_final=True,
            seed=seed,
        )
        return self._adjusted(fitted, samples)

    def _check(self, finalist: Finalist, datasets: Sequence[Dataset], deadline: float) -> _Check | None:
        """None if there is no time for it. It may take a tenth of what is left."""
        now = time.monotonic()
        budget = Budget(None, now + (min(deadline, self.log.interrupted_at + _GRACE_SECONDS) - now) / 10)
        scores, is_constant, has_one_answer = [], True, True
        for model, dataset, metric in zip(finalist.models, datasets, self.metrics, strict=True):
            sample = dataset.timeline.latest(dataset.sample, TESTED_IN_TIME) if dataset.timeline else dataset.sample
            if len(sample.rows) > _CHECKED_ROWS:
                sample = sample.subset(np.linspace(0, len(sample.rows) - 1, _CHECKED_ROWS).astype(np.intp))
            try:
                probabilities = model.probabilities(sample.table.matrix, sample.rows, budget)
            except OverBudget:
                return None
            decided = model.decision_values(probabilities)
            values = metric.values(probabilities, model.decision_values)
            scores.append(metric.score(metric.gather(values, sample.labels, sample.weights, model.size)))
            is_constant &= bool((probabilities == probabilities[0]).all())
            has_one_answer &= not np.ptp(decided.argmax(axis=1)) and not sample.is_pure
        return _Check(sum(scores) / len(scores), is_constant, has_one_answer)

    def _is_clearly_below(self, score: float, expected: float, datasets: Sequence[Dataset]) -> bool:
        return score < expected - clear_margin(expected, datasets, self.metrics)


def clear_margin(score: float, datasets: Sequence[Dataset], metrics: Sequence[Metric]) -> float:
    """How far another score must be from this one to be clearly worse, or better."""
    rows = min(_CHECKED_ROWS, *(len(dataset.sample.rows) for dataset in datasets))
    return _CLEARLY_WORSE * fmean(metric.standard_error(score, rows) for metric in metrics)


def cautions_about(winner: Finalist, datasets: Sequence[Dataset]) -> list[str]:
    """What a user must know of a refitted winner."""
    unseen = (unseen_words_caution(winner.candidate.algorithm, dataset) for dataset in datasets)
    cautions = list(dict.fromkeys(filter(None, unseen)))
    if winner.shortfall:
        rows, total = sum(winner.rows), sum(dataset.count_rows() for dataset in datasets)
        cautions.append(f"The winner learnt from {rows:,} of the {total:,} rows. {winner.shortfall}.")
    if winner.has_one_answer and any(isinstance(model, DecisionModel) and model.costs for model in winner.models):
        cautions.append("With these costs, the winner predicts one class for every row.")
    elif winner.has_one_answer:
        cautions.append(
            "The winner predicts one class for every row. If the rare classes matter, search by the metric "
            "balanced_accuracy, or find more of their rows."
        )
    return cautions


def _with_own_score(finalist: Finalist, check: _Check) -> Finalist:
    """The search scored the algorithm, and this fit may differ from those that it saw.

    A model does no better on new rows than on its training rows, and one that ignores the columns does just as well.
    """
    score = check.score if check.is_constant else min(finalist.score, check.score)
    return attrs.evolve(finalist, score=score, has_one_answer=check.has_one_answer)
