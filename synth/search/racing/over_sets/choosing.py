"""The end of a race over data sets: rank the finalists on new folds, and on the sets that were kept aside."""

import math
import time
from collections.abc import Sequence

import numpy as np

from synth.contract import Model
from synth.errors import SynthError
from synth.search.evaluation import Evaluator
from synth.search.racing.over_sets.hurdles import Entrant, meet
from synth.search.racing.over_sets.scaling import Scale
from synth.search.racing.over_sets.tasks import Task, TaskPlan, draw_tasks
from synth.search.result import Finalist, Result, unranked_caution

_DRAWS = 2  # of new tasks
_MOST_FINAL, _MOST_REFIT, _SPARE = 0.2, 0.3, 0.01  # shares of the run
_WINNER_FITS = 8  # on each data set, to calibrate and refit
_SMALLER_MARGIN = 0.2  # standard errors


class Final:
    """The budget of a race's end, and the ranking that spends it. The sets from `n_searched` on were kept aside."""

    def __init__(self, evaluator: Evaluator, plan: TaskPlan, n_searched: int) -> None:
        self.evaluator, self.plan, self.n_searched = evaluator, plan, n_searched
        self._seconds = evaluator.limits.seconds or 0
        self._jobs = plan.rounds * sum(plan.widths)
        """Of one finalist, on one draw."""

    def reserve(self, finalists: Sequence[Entrant]) -> None:
        """End the race early enough to rank these finalists, and to refit the first."""
        evaluator = self.evaluator
        most_jobs = _MOST_FINAL * (evaluator.started + evaluator.jobs_left)
        evaluator.spare_jobs = int(min(_DRAWS * len(finalists) * self._jobs, most_jobs))
        ranking = min(_DRAWS * sum(map(self._ranking_seconds, finalists)), _MOST_FINAL * self._seconds)
        evaluator.deadline = self._deadline(finalists[0]) - ranking

    def conclude(self, finalists: Sequence[Entrant]) -> Result:
        """`finalists` have the best of the race first, and then the others that are most needed."""
        evaluator = self.evaluator
        evaluator.log.phase, evaluator.spare_jobs = "ranking the finalists", 0
        evaluator.deadline = self._deadline(finalists[0])
        ranked = self._rank(self._affordable(finalists))
        if not ranked:
            caution: str | None = "The finalists could not be ranked on new folds, so the best of the race wins."
            winner = self.finalist(finalists[0])
            is_alone = len(finalists) == 1 and self.n_searched == len(evaluator.datasets)
            return Result(winner, [winner], "the race's folds, scaled by set", caution=None if is_alone else caution)
        made = list(map(self.finalist, ranked))
        leader = finalists[0].candidate
        caution = None if any(each.candidate == leader for each in ranked) else unranked_caution(leader)
        scored_on = f"new folds of the {len(evaluator.datasets)} data sets, scaled by set"
        return Result(made[0], made, scored_on, caution=caution)

    def finalist(self, entrant: Entrant) -> Finalist:
        """An entrant with a model of each data set. Those that it has not kept are fitted now."""
        evaluator, models, rows, seconds = self.evaluator, list[Model](), list[int](), 0.0
        for place, dataset in enumerate(evaluator.datasets):
            begun = time.monotonic()
            if place in entrant.fits:
                outcome, fitted = entrant.fits[place]
                models += fitted()
                rows += outcome.rows
                seconds += evaluator.cost_of(outcome)
                continue
            fold = draw_tasks(evaluator, self.plan, [place], "last")[0].folds[0]
            try:
                models += evaluator.fit_again(entrant.candidate, fold)
            except Exception as error:  # a set that it has never met may hold anything
                raise SynthError(f"The best candidate fails on data set {place + 1}: {error}") from None
            if models[-1].size > evaluator.max_size:
                raise SynthError(f"The best candidate is larger than the cap on size on data set {place + 1}.")
            rows.append(dataset.count_rows(fold.splits[0].train))
            seconds += time.monotonic() - begun
        return Finalist(entrant.candidate, entrant.fitness, tuple(models), tuple(rows), seconds)

    def _ranking_seconds(self, entrant: Entrant) -> float:
        return entrant.cost * len(self.plan.widths) / self.n_searched / self.evaluator.workers.count

    def _deadline(self, leader: Entrant) -> float:
        """When the ranking must end, so that the leader can be refitted."""
        plan, places = self.plan, [at // self.plan.rounds for at in leader.costs]
        fits = [
            cost / plan.widths[at] / plan.row_shares[at] for at, cost in zip(places, leader.costs.values(), strict=True)
        ]
        refit = _WINNER_FITS * sum(fits) / plan.rounds * len(plan.widths) / self.n_searched
        return self.evaluator.limits.deadline - min(refit, _MOST_REFIT * self._seconds) - _SPARE * self._seconds

    def _affordable(self, finalists: Sequence[Entrant]) -> list[Entrant]:
        """The finalists that one draw has the budget for."""
        chosen: list[Entrant] = []
        seconds = self.evaluator.deadline - time.monotonic()
        for entrant in finalists:
            if self._ranking_seconds(entrant) <= seconds and self._jobs * (len(chosen) + 1) <= self.evaluator.jobs_left:
                chosen.append(entrant)
                seconds -= self._ranking_seconds(entrant)
        return chosen

    def _rank(self, finalists: Sequence[Entrant]) -> list[Entrant]:
        """Those that never failed, with their new fitness and the winner first. Empty if no draw was completed."""
        evaluator, tasks, ranked = self.evaluator, list[Task](), list[Entrant]()
        alive = [Entrant(each.proposed) for each in finalists]
        for draw in range(_DRAWS if alive else 0):
            fresh = draw_tasks(evaluator, self.plan, range(len(evaluator.datasets)), f"final {draw + 1}")
            meet(evaluator, alive, [*tasks, *fresh], range(len(tasks), len(tasks) + len(fresh)))
            alive = [each for each in alive if not each.has_failed]
            if not alive or any(len(each.scores) < len(tasks) + len(fresh) for each in alive):
                break
            tasks, ranked = [*tasks, *fresh], alive
        ranked = [each for each in ranked if not each.has_failed]
        return self._choose(ranked, tasks) if ranked else []

    def _choose(self, entrants: Sequence[Entrant], tasks: Sequence[Task]) -> list[Entrant]:
        """The winner is the smallest that ties with the best. The sets kept aside get at least half the weight."""
        scores = [[each.scores[at] for at in range(len(tasks))] for each in entrants]
        scale = Scale.of(scores, [task.metric for task in tasks])
        is_aside = np.array([task.dataset >= self.n_searched for task in tasks])
        weights = np.where(is_aside, max((~is_aside).sum() / max(is_aside.sum(), 1), 1), 1)
        weights = weights / weights.sum()
        scaled = dict(zip(entrants, map(scale.scaled, scores), strict=True))
        for entrant, own in scaled.items():
            entrant.fitness = scale.fitness(weights @ own)
        ranked = sorted(entrants, key=lambda each: (-each.fitness, each.size))

        def ties(entrant: Entrant) -> bool:
            gaps = scaled[ranked[0]] - scaled[entrant]
            gap = float(weights @ gaps)
            return gap <= _SMALLER_MARGIN * math.hypot(*(weights * (gaps - gap)))

        winner = min(filter(ties, ranked), key=lambda each: each.size)
        return list(dict.fromkeys([winner, *ranked]))
