"""The study's protocol: one hold-out, redrawn every five generations, then a cross-validation of the bests."""

import attrs

from synth.search.evaluation import Evaluator
from synth.search.proposals import Proposals
from synth.search.result import Winner
from synth.search.strategies.base import GENERATION
from synth.search.trials import Candidate, Fold, Models, Outcome, draw_folds, pooled_score

_PERIOD = 5 * GENERATION
_HOLDOUT_FOLDS = 4  # one of four folds is the study's 25%
_FINAL_FOLDS = 5
_MOST_RESERVED = 0.3  # of the time
_REFIT_COST = 2  # a fit on all rows against one on 75%, with room to spare


@attrs.frozen
class _Best:
    outcome: Outcome
    models: Models


class PaperProtocol:
    def __init__(self, evaluator: Evaluator, proposals: Proposals) -> None:
        self.evaluator = evaluator
        self.proposals = proposals
        self.best_set: dict[Candidate, _Best] = {}
        self.leader: _Best | None = None
        """The best on the present hold-out."""

    def run(self) -> Winner | None:
        evaluator = self.evaluator
        period = 0
        while not evaluator.is_spent and not self.proposals.is_exhausted:
            period += 1
            (fold,) = draw_folds(evaluator.datasets, _HOLDOUT_FOLDS, f"holdout {period}", evaluator.seed, only=1)
            self._search(fold)
            if self.leader is None:
                break
            self.best_set.pop(self.leader.outcome.candidate, None)
            self.best_set[self.leader.outcome.candidate], self.leader = self.leader, None
            evaluator.spare_jobs = _FINAL_FOLDS * (len(self.best_set) + 1)
        return self._choose() if self.best_set else None

    def _search(self, fold: Fold) -> None:
        left = _PERIOD
        while left > 0 and not self.evaluator.is_spent and not self.proposals.is_exhausted:
            jobs = ((candidate, fold) for candidate in self.proposals.draw(left))
            outcomes = self.evaluator.run(jobs, self._notice)
            self.proposals.strategy.tell([outcome.score for outcome in outcomes])
            left -= len(outcomes)
            if self.leader is None:
                return

    def _notice(self, outcome: Outcome, models: Models) -> None:
        if self.leader is None or outcome.rank > self.leader.outcome.rank:
            self.leader = _Best(outcome, models)
            self.evaluator.log.leader = outcome.candidate.sentence, outcome.score
            self._reserve_time([self.leader, *self.best_set.values()])

    def _reserve_time(self, finalists: list[_Best]) -> None:
        limits = self.evaluator.limits
        if limits.seconds is not None:
            costs = [best.outcome.cold_seconds for best in finalists]
            ranking = 1.2 * _FINAL_FOLDS * sum(costs) / self.evaluator.workers.count if len(costs) > 1 else 0
            reserved = min(ranking + _REFIT_COST * max(costs), _MOST_RESERVED * limits.seconds)
            self.evaluator.deadline = limits.deadline - reserved - 0.01 * limits.seconds

    def _choose(self) -> Winner:
        """The latest finalists go first, so they are the ones ranked if the budget ends early."""
        evaluator = self.evaluator
        finalists = list(reversed(self.best_set.values()))
        best = finalists[0]
        score, scored_on = best.outcome.score, "the rows held out for the search"
        if len(finalists) > 1:
            evaluator.log.phase = "ranking the finalists"
            evaluator.spare_jobs = 0
            refit = _REFIT_COST * max(finalist.outcome.cold_seconds for finalist in finalists)
            evaluator.deadline = evaluator.limits.deadline - refit
            folds = draw_folds(evaluator.datasets, _FINAL_FOLDS, "final", evaluator.seed)
            jobs = [(finalist.outcome.candidate, fold) for finalist in finalists for fold in folds]
            evaluator.run(jobs, lambda outcome, models: None)
            ranked = [(self._rank(finalist, folds), finalist) for finalist in finalists]
            if scored := [(rank, finalist) for rank, finalist in ranked if rank]:
                (score, _), best = max(scored, key=lambda pair: pair[0])
                scored_on = f"a {len(folds)}-fold cross-validation of the rows searched"
        return Winner(best.outcome.candidate, score, scored_on, best.models)

    def _rank(self, finalist: _Best, folds: list[Fold]) -> tuple[float, float] | None:
        found = [fold.outcomes.get(finalist.outcome.candidate) for fold in folds]
        outcomes = [outcome for outcome in found if outcome and outcome.evidence]
        if len(outcomes) < len(folds):
            return None
        return pooled_score(outcomes, self.evaluator.metric), -sum(outcome.size for outcome in outcomes)
