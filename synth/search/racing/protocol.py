"""The phases of a race, and their budgets."""

import math
from random import Random

import attrs

from synth.errors import SynthError
from synth.language.components import component
from synth.search.evaluation import Evaluator
from synth.search.protocol import Protocol
from synth.search.racing import choosing, proposing, seeding
from synth.search.racing.families import PARENTS, make_families
from synth.search.racing.halving import Entrant, Race
from synth.search.racing.over_sets.protocol import RacingOverSets
from synth.search.racing.settings import RaceSettings
from synth.search.result import Result
from synth.search.space import Space
from synth.search.strategies import Strategy

_REDRAW_EVERY = 0.2  # of the run
_REDRAW_AFTER = 1000  # evaluations. Racing the leaders again must be cheap beside what the old folds served.
_REDRAW_BY = 50_000  # evaluations. Folds remember their outcomes, so this bounds the memory of a long run.
_KEPT_SEEDS = 6
_MOST_IDLE_BATCHES = 50


@component
class Racing(RaceSettings, Protocol):
    """Successive halving on repeats of `folds` folds. The best share `promote` goes on, if within `leniency` standard
    errors. The share `newcomers` of each batch is random, and the last share `tune` of the run mutates the leaders.
    Several data sets are raced set by set, and the last `aside` of them serve only to choose among the finalists.
    With `random_start`, neither the portfolio nor any classic is tried."""

    def run(self, evaluator: Evaluator, space: Space) -> Result | None:
        if self.aside >= (count := len(evaluator.datasets)):
            raise SynthError(f"racing(aside={self.aside}) needs more data sets than that, and there are {count}.")
        if not self.random_start and any(dataset.schema.dates.with_parts for dataset in evaluator.datasets):
            space = attrs.evolve(space, starters=(*space.starters, *seeding.with_date_parts(space.grammar)))
        tuning_from = 1 - self.tune if self.tune and _is_tuned(space.strategy) else math.inf
        return (RacingProtocol if count == 1 else RacingOverSets)(evaluator, space, self, tuning_from).run()

    def check(self, strategy: Strategy) -> None:
        usual = RaceSettings()
        if not _is_tuned(strategy) and self.tune not in (0, usual.tune):
            why = "is a control" if strategy.is_control() else "has a number of generations"
            raise SynthError(f"racing tunes nothing after {strategy.name}, which {why}. Leave out tune={self.tune:g}.")
        if strategy.is_control() and self.newcomers != usual.newcomers:
            raise SynthError(f"Every proposal of {strategy.name} is random. Leave out newcomers={self.newcomers:g}.")


def _is_tuned(strategy: Strategy) -> bool:
    """Tuning would breed beside a control, and would cut short a number of generations."""
    return not strategy.is_control() and strategy.most_generations() is None


class RacingProtocol:
    def __init__(self, evaluator: Evaluator, space: Space, settings: RaceSettings, tuning_from: float) -> None:
        self.evaluator = evaluator
        self.is_control = space.strategy.is_control()
        self.tuning_from = tuning_from
        self.random = Random(evaluator.seed)
        self.families, self.starters = make_families(space, self.random, evaluator)
        self.race = Race(evaluator, settings, number=1)
        self.standings: list[Entrant] = []
        """The entrants that can still matter, best first."""

    def run(self) -> Result | None:
        evaluator = self.evaluator
        choosing.reserve_budget(self.race, [])
        seeding.seed(self.race, self.starters, self.families)
        self._update_standings()
        for family in self.families:
            family.learn([], [], self.standings, self.race)
        idle, drawn_at, drawn_after = 0, 0.0, 0
        while not evaluator.is_spent and idle < _MOST_IDLE_BATCHES:
            progress, before = evaluator.progress, evaluator.started
            served = before - drawn_after
            if served >= _REDRAW_AFTER and (progress >= drawn_at + _REDRAW_EVERY or served >= _REDRAW_BY):
                self._redraw_folds()
                drawn_at, drawn_after = progress, before
            if not self.is_control and (variants := proposing.smaller(self.families, self.standings, self.race)):
                self.race.enter(variants)
                self.race.log(variants)
                self._update_standings()
            elif progress >= self.tuning_from and self.standings:
                evaluator.log.phase = "tuning"
                self._enter(proposing.tuned(self.families, self.standings, self.race, self.random))
            elif due := proposing.next_family(self.families, self.standings, self.race):
                batch = proposing.bred(due, self.race)
                due.learn(batch, self._enter(batch), self.standings, self.race)
            else:
                break
            idle = idle + 1 if evaluator.started == before else 0
        return choosing.conclude(self.race, self._finalists()) if self.standings else None

    def _enter(self, batch: list[Entrant]) -> list[Entrant]:
        entrants = self.race.enter(batch, proposing.first_fit_seconds(self.standings, self.race))
        self.race.log(batch)
        self._update_standings()
        return entrants

    def _redraw_folds(self) -> None:
        old, self.race = self.race, Race(self.evaluator, self.race.settings, self.race.number + 1)
        self.race.spent = old.spent
        self.race.enter(attrs.evolve(entrant, scores=[], is_out=False) for entrant in self.standings)
        if self.evaluator.is_spent:
            self.race = old  # the new one has not scored them all
        self._update_standings()

    def _update_standings(self) -> None:
        """Keep the entrants that can still matter: as parents, as finalists, or on the front."""
        self.standings = everyone = self.race.standings()
        kept = set(self._finalists())
        for family in self.families:
            kept.update([entrant for entrant in everyone if entrant.family == family.number][:PARENTS])
        kept.update([entrant for entrant in everyone if entrant.is_seed][:_KEPT_SEEDS])
        self.standings = [entrant for entrant in everyone if entrant in kept]
        self.race.keep_only(self.standings)
        if finalists := self._finalists():
            self.evaluator.log.lead([entrant.candidate.sentence for entrant in finalists], everyone[0].scores[-1])
        choosing.reserve_budget(self.race, finalists)

    def _finalists(self) -> list[Entrant]:
        return choosing.finalists_among(self.standings, self.starters, self.race)
