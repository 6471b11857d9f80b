"""Rank the finalists on fresh repeated cross-validation, and choose among those that tie."""

import math
import statistics
from collections.abc import Callable, Sequence

from synth.data.measures import Metric
from synth.search.racing.ladder import FOLDS
from synth.search.racing.race import Entrant, Race
from synth.search.trials import Fold, Outcome, draw_folds, pooled_score

_ROWS = 10_000  # to score on, repeats counted
_MOST_REPEATS = 10
_LEAST_FOLDS = 3
# Standard errors. The best of a long search is also its luckiest, so it must clearly beat the best classic.
_CLASSIC_MARGIN = 1.0
_SMALLER_MARGIN = 0.2


def count_repeats(rows: int) -> int:
    return min(math.ceil(_ROWS / rows), _MOST_REPEATS)


def cross_validate(race: Race, finalists: Sequence[Entrant], repeats: int) -> dict[Entrant, list[Outcome]]:
    """The outcomes on the folds that every finalist that never failed has completed, unless those are too few."""
    evaluator, alive = race.evaluator, list(finalists)
    folds: list[Fold] = []
    for repeat in range(repeats):
        if evaluator.is_spent:
            break
        fresh = draw_folds(evaluator.datasets, FOLDS, f"final {repeat + 1}", evaluator.seed)
        outcomes = evaluator.run([(entrant.candidate, fold) for fold in fresh for entrant in alive], race.keep_models)
        failed = {outcome.candidate for outcome in outcomes if outcome.failure}
        alive = [entrant for entrant in alive if entrant.candidate not in failed]
        folds += fresh
    common = [
        fold for fold in folds if all((o := fold.outcomes.get(entrant.candidate)) and o.evidence for entrant in alive)
    ]
    if len(common) < _LEAST_FOLDS:
        return {}
    return {entrant: [fold.outcomes[entrant.candidate] for fold in common] for entrant in alive}


def paired_error(first: Sequence[Outcome], second: Sequence[Outcome], metric: Metric) -> float:
    """The standard error of the difference between two pooled scores.

    The jackknife gives each fold's part in it. Repeats reuse the same rows, so their variance does not shrink to
    nothing: Nadeau and Bengio's correction allows for that.
    """
    count = len(first)
    gaps = [a - b for a, b in zip(_jackknife(first, metric), _jackknife(second, metric), strict=True)]
    return (count - 1) * statistics.stdev(gaps) * math.sqrt(1 / count + 1 / (FOLDS - 1))


def _jackknife(outcomes: Sequence[Outcome], metric: Metric) -> list[float]:
    totals = [sum(folds[1:], folds[0]) for folds in zip(*(outcome.evidence for outcome in outcomes), strict=True)]
    return [
        statistics.fmean(metric.score(total - own) for total, own in zip(totals, outcome.evidence, strict=True))
        for outcome in outcomes
    ]


def choose(scores: dict[Entrant, float], error: Callable[[Entrant, Entrant], float]) -> Entrant:
    """The best classic unless it is clearly beaten; else the smallest that is as good as the best."""
    ranked = sorted(scores, key=lambda entrant: (-scores[entrant], entrant.size))
    best = ranked[0]

    def ties(entrant: Entrant, margin: float) -> bool:
        return scores[best] - scores[entrant] <= margin * error(best, entrant)

    classic = next((entrant for entrant in ranked if entrant.is_classic), None)
    if classic and ties(classic, _CLASSIC_MARGIN):
        return classic
    return min((entrant for entrant in ranked if ties(entrant, _SMALLER_MARGIN)), key=lambda entrant: entrant.size)


def scores_of(outcomes: dict[Entrant, list[Outcome]], metric: Metric) -> dict[Entrant, float]:
    return {entrant: pooled_score(own, metric) for entrant, own in outcomes.items()}
