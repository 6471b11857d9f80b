"""The end of a race: rank the finalists on fresh repeated cross-validation, and choose among those that tie."""

import math
import time
from collections.abc import Callable, Sequence
from statistics import fmean

import attrs

from synth.search.growth import is_large, seconds_for_all
from synth.search.racing.halving import LEADERS, Entrant, Race
from synth.search.result import SMALL_SIZE, Result, unranked_caution
from synth.search.trials import Fold, Outcome, draw_folds, paired_error, pooled_score

_MOST_FINAL, _MOST_REFIT, _SPARE = 0.22, 0.3, 0.01  # shares of the run
_MOST_LARGE_REFIT = 0.5  # the share of the run that one fit to all the rows of large data may claim
_WINNER_FITS, _FRONT_FITS = 8, 4  # about what it costs to calibrate and refit one
_SEED_FINALISTS = 3
_ROWS = 10_000  # to score on, repeats counted
_MOST_REPEATS = 10
_LEAST_FOLDS = _LEAST_FINALISTS = 3
# Standard errors. The best of a long search is also its luckiest, so it must clearly beat the best seed.
_SEED_MARGIN = 1.0
_MARGIN_PER_HALVING, _MOST_MARGIN = 0.1, 0.5  # for a smaller model to tie

Scores = dict[Entrant, float]
Reasons = dict[Entrant, str]


def finalists_among(standings: Sequence[Entrant], starters: Sequence[Entrant], race: Race) -> list[Entrant]:
    """The leaders, the best seeds, the best small one, the first starter and the front. The most needed come first."""
    leaders = standings[:LEADERS]
    seeds = [entrant for entrant in standings if entrant.is_seed][:_SEED_FINALISTS]
    started = [entrant for entrant in standings if starters and entrant.candidate == starters[0].candidate]
    small = [entrant for entrant in standings if entrant.size <= SMALL_SIZE][:1]
    front = race.front(standings)
    return list(dict.fromkeys([*leaders[:1], *seeds[:1], *started, *small, *leaders, *seeds, *reversed(front)]))


def reserve_budget(race: Race, finalists: Sequence[Entrant]) -> None:
    """End the race early enough to rank these finalists, and to refit them."""
    evaluator, reserved = race.evaluator, _MOST_FINAL * race.seconds
    evaluator.spare_jobs = int(_MOST_FINAL * min(evaluator.started + evaluator.jobs_left, 10**4))
    if finalists:
        folds = _count_repeats(race.rows) * race.settings.folds if _has_final(race, finalists) else 0
        evaluator.spare_jobs = min(evaluator.spare_jobs, folds * len(finalists))
        ranking = min(folds * sum(entrant.cost for entrant in finalists) / evaluator.workers.count, reserved)
        reserved = ranking + _refit_seconds(race, finalists)
    evaluator.deadline = evaluator.limits.deadline - reserved - _SPARE * race.seconds


def conclude(race: Race, finalists: Sequence[Entrant]) -> Result:
    evaluator, metrics = race.evaluator, race.evaluator.metrics
    if is_large(evaluator.datasets) and race.ladder[0].row_share < 1:
        finalists = without_close_cuts(finalists)
    evaluator.log.phase, evaluator.spare_jobs, evaluator.is_ranking = "ranking the finalists", 0, True
    evaluator.deadline = evaluator.limits.deadline - _refit_seconds(race, finalists) - _SPARE * race.seconds
    has_final = _has_final(race, finalists) and len(finalists) > 1
    outcomes = _cross_validate(race, _affordable(race, finalists)) if has_final else {}
    if outcomes:
        scores = {entrant: pooled_score(own, metrics) for entrant, own in outcomes.items()}
        merits = {entrant: scores[entrant] - fmean(each.brier for each in own) for entrant, own in outcomes.items()}
        scored_on = f"{len(next(iter(outcomes.values())))} fresh cross-validation folds of the rows searched"
    else:
        scores = merits = {entrant: race.estimate(entrant) for entrant in finalists}
        scored_on = "the validation rows of the race"

    def error(best: Entrant, other: Entrant) -> float:
        if outcomes:
            return paired_error(outcomes[best], outcomes[other], metrics, race.settings.folds)
        rows = min(race.rows, race.ladder[len(finalists[0].scores) - 1].test_rows)
        return evaluator.standard_error(scores[best], rows) / 2

    (winner, reasons), made = choose(scores, merits, error), {}
    if evaluator.limits.seconds and _refit_need(race, winner) > _MOST_LARGE_REFIT * race.seconds:
        needs = {entrant: _refit_need(race, entrant) for entrant in merits}
        winner, reasons = quickest_of_ties(winner, reasons, merits, error, needs)
    for entrant, score in scores.items():
        outcome, fitted = race.models[entrant.candidate]
        finalist = evaluator.finalist(outcome, score, fitted)
        made[entrant] = attrs.evolve(finalist, why_not=reasons.get(entrant, ""), power=race.power(entrant))
    leaders = sorted(finalists, key=race.estimate, reverse=True)[:LEADERS]
    caution = unranked_caution(leaders[0].candidate) if made.keys().isdisjoint(leaders) else None
    return Result(made[winner], list(made.values()), scored_on, caution=caution)


def without_close_cuts(finalists: Sequence[Entrant]) -> list[Entrant]:
    """Without the smaller variants that are over half the size of their original, if that is among the finalists.

    They save little, and a size that was enough for a sample may cramp a fit to all the rows.
    """
    whole = {entrant.derivation.text: entrant.size for entrant in finalists if not entrant.is_cut}
    return [each for each in finalists if not each.is_cut or 2 * each.size <= whole.get(each.derivation.text, math.inf)]


def _has_final(race: Race, finalists: Sequence[Entrant]) -> bool:
    """Data that needs row samples has rows enough to rank by. A final with time for too few would say less."""
    evaluator = race.evaluator
    seconds = race.settings.folds * sum(each.cost for each in finalists[:_LEAST_FINALISTS]) / evaluator.workers.count
    return race.ladder[0].row_share == 1 and seconds <= _MOST_FINAL * (evaluator.limits.seconds or math.inf)


def _refit_seconds(race: Race, finalists: Sequence[Entrant]) -> float:
    costs = [entrant.cost / race.ladder[len(entrant.scores) - 1].row_share for entrant in finalists]
    usual = _WINNER_FITS * max(costs[:LEADERS], default=0) + _FRONT_FITS * sum(costs[LEADERS:])
    large = max((_refit_need(race, entrant) for entrant in finalists[:LEADERS]), default=0)
    return max(min(usual, _MOST_REFIT * race.seconds), min(large, _MOST_LARGE_REFIT * race.seconds))


def _refit_need(race: Race, entrant: Entrant) -> float:
    """On large data, the seconds for its fit to all the rows, which is worth more than further candidates. Else 0."""
    if not is_large(race.evaluator.datasets):
        return 0
    share = race.ladder[len(entrant.scores) - 1].row_share * (1 - 1 / race.settings.folds)
    return seconds_for_all(share, entrant.cost, race.power(entrant))


def _affordable(race: Race, finalists: Sequence[Entrant]) -> list[Entrant]:
    """The finalists that one whole cross-validation has the budget for."""
    evaluator, chosen = race.evaluator, list[Entrant]()
    seconds = (evaluator.deadline - time.monotonic()) * evaluator.workers.count
    for entrant in finalists:
        fits = (
            race.settings.folds * entrant.cost <= seconds
            and race.settings.folds * (len(chosen) + 1) <= evaluator.jobs_left
        )
        if fits or len(chosen) < 2:
            chosen.append(entrant)
            seconds -= race.settings.folds * entrant.cost
    return chosen


def _count_repeats(rows: int) -> int:
    return min(math.ceil(_ROWS / rows), _MOST_REPEATS)


def _cross_validate(race: Race, finalists: Sequence[Entrant]) -> dict[Entrant, list[Outcome]]:
    """The outcomes on the folds that every finalist that never failed has completed, unless those are too few."""
    evaluator, alive = race.evaluator, list(finalists)
    folds: list[Fold] = []
    for repeat in range(_count_repeats(race.rows)):
        if evaluator.is_spent:
            break
        fresh = draw_folds(evaluator.datasets, race.settings.folds, f"final {repeat + 1}", evaluator.seed)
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


def choose(scores: Scores, merits: Scores, error: Callable[[Entrant, Entrant], float]) -> tuple[Entrant, Reasons]:
    """The winner, and why each of the others lost. `merits` are the scores, or smoother ones to rank by.

    The leader is the best seed, unless that is clearly beaten. The smallest entrant that ties with the leader wins,
    but never one that another matches in score at no greater size.
    """
    ranked = sorted(merits, key=lambda entrant: (-merits[entrant], entrant.size))
    best = ranked[0]
    leader = next((entrant for entrant in ranked if entrant.is_seed), best)
    if merits[best] - merits[leader] > _SEED_MARGIN * error(best, leader):
        leader = best

    def ties(entrant: Entrant, by: Scores) -> bool:
        halvings = math.log2((leader.size + 1) / (entrant.size + 1))
        margin = min(_MARGIN_PER_HALVING * halvings, _MOST_MARGIN) * error(leader, entrant)
        return entrant is leader or (halvings > 0 and by[leader] - by[entrant] <= margin)

    size = min(entrant.size for entrant in ranked if ties(entrant, merits))
    winner = max((each for each in ranked if each.size <= size), key=lambda each: (scores[each], -each.size))

    def why_not(loser: Entrant) -> str:
        if loser.size < winner.size:
            is_close = ties(loser, scores)
            return "its probabilities were too poor for a tie" if is_close else "it was too far behind for a tie"
        if scores[loser] < scores[winner]:
            return "it scored worse than the winner"
        return "its lead was small enough to be chance, and it was no smaller than the winner"

    return winner, {entrant: why_not(entrant) for entrant in ranked if entrant is not winner}


def quickest_of_ties(
    slow: Entrant, reasons: Reasons, merits: Scores, error: Callable[[Entrant, Entrant], float], seconds: Scores
) -> tuple[Entrant, Reasons]:
    """In place of a winner that is too `slow` to learn from all the rows, the quickest within a standard error.

    One that climbed higher may also tie on the slow one's last rung, since each rung tests on other rows.
    """
    level = len(slow.scores) - 1

    def gap(rival: Entrant) -> float:
        on_same_rows = slow.scores[level] - rival.scores[level] if len(rival.scores) > level + 1 else math.inf
        return min(merits[slow] - merits[rival], on_same_rows)

    ties = [entrant for entrant in merits if entrant is slow or gap(entrant) <= error(slow, entrant)]
    winner = min(ties, key=seconds.__getitem__)
    reasons = reasons | dict.fromkeys(ties, "it tied with the winner, which is quicker to fit to all the rows")
    return winner, {entrant: reason for entrant, reason in reasons.items() if entrant is not winner}
