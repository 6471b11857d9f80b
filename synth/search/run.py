"""One search, from its options to its refitted winner."""

import math
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import Protocol, TypeVar, cast

import attrs

from synth.contract import Algorithm, Cache, Context
from synth.data.dataset import Dataset
from synth.data.measures import METRICS
from synth.errors import SynthError, SynthWarning, suggest
from synth.kernels.budget import Budget, OverBudget
from synth.language.checking import check
from synth.language.grammar import Grammar
from synth.language.loading import load_grammar
from synth.search import ensemble
from synth.search.evaluation import OVER_LIMIT, Evaluator
from synth.search.limits import Limits
from synth.search.log import Log
from synth.search.paper import PaperProtocol
from synth.search.proposals import MakeStrategy
from synth.search.racing import RacingProtocol
from synth.search.result import Finalist, Result, pareto_front
from synth.search.strategies import STRATEGIES
from synth.search.trials import derive_seed
from synth.search.workers import Workers


class Validation(Protocol):
    def run(self) -> Result | None: ...


PROTOCOLS: dict[str, Callable[[Evaluator, Grammar, MakeStrategy], Validation]] = {
    "racing": RacingProtocol,
    "paper": PaperProtocol,
}

_BEFORE_ENSEMBLE, _AFTER_ENSEMBLE = 0.75, 0.93  # shares of the run

T = TypeVar("T")


class Search:
    """Everything that can be checked without the data is checked on construction."""

    def __init__(
        self,
        *,
        grammar: str | os.PathLike[str],
        strategy: str,
        protocol: str,
        metric: str,
        seed: int,
        jobs: int,
        max_size: int | None = None,
        ensemble: int | None = None,
    ) -> None:
        self.metric = _look_up("metric", metric, METRICS)
        self._strategy = _look_up("search", strategy, STRATEGIES)
        self._protocol = _look_up("protocol", protocol, PROTOCOLS)
        self.grammar = load_grammar(grammar)
        self._examples = cast(tuple[Algorithm, ...], check(self.grammar, Algorithm))
        self.seed = seed
        self._jobs = jobs
        self._max_size = math.inf if max_size is None else max_size
        self._ensemble = ensemble
        self.log = Log()

    def get_ready(self) -> None:
        """For a run that saves its winner: fail now, and not after the search, if that cannot be done."""
        for algorithm in self._examples:
            algorithm.get_ready()

    def run(self, datasets: Sequence[Dataset], limits: Limits) -> Result:
        return self.finish(self.choose(datasets, limits), datasets, limits)

    def choose(self, datasets: Sequence[Dataset], limits: Limits) -> Result:
        """Search, leaving time to refit. The result's models are those of splits."""
        if limits.evaluations is not None and limits.evaluations < len(datasets):
            raise SynthError(f"One candidate takes {len(datasets)} evaluations, one for each data set.")
        self.log.phase = "searching"
        with closing(Workers(self._jobs)) as workers:

            def evaluator(start: float, end: float) -> Evaluator:
                part = limits.part(start, end)
                return Evaluator(datasets, self.metric, part, self._max_size, self.seed, workers, self.log)

            searching = evaluator(0, _BEFORE_ENSEMBLE if self._ensemble else 1)
            result = self._protocol(searching, self.grammar, self._strategy).run()
            if result is None:
                raise SynthError(self._why_nothing())
            if not self._ensemble:
                return result
            self.log.phase = "choosing the ensemble"
            combined = ensemble.combine(result, evaluator(_BEFORE_ENSEMBLE, _AFTER_ENSEMBLE), self._ensemble)
        if combined is None:
            warnings.warn("No budget was left to choose an ensemble.", SynthWarning, stacklevel=1)
        return combined or result

    def refit(self, finalist: Finalist, datasets: Sequence[Dataset], deadline: float) -> Finalist | str:
        """The finalist with models of all these rows, or else the reason why not."""
        seed = derive_seed(self.seed, finalist.candidate.sentence, "all")
        context = Context(seed, Budget(deadline=deadline), Cache())
        try:
            models = tuple(finalist.candidate.algorithm.fit(dataset.sample, context) for dataset in datasets)
        except OverBudget:
            return "No time was left to refit the winner on all rows"
        if max(model.size for model in models) > self._max_size:
            return "Refitted on all rows, the winner would be larger than the cap on size"
        return attrs.evolve(finalist, models=models, seed=seed)

    def finish(self, result: Result, datasets: Sequence[Dataset], limits: Limits) -> Result:
        """Refit the winner, and then the front while time lasts."""
        self.log.phase = "refitting"
        winner = self.refit(result.winner, datasets, limits.last_moment)
        if isinstance(winner, str):
            warnings.warn(f"{winner}, so its model is one that was fitted on part of them.", SynthWarning, stacklevel=1)
            winner = result.winner
        points = [winner]
        for finalist in _front([other for other in result.finalists if other.candidate != winner.candidate]):
            refitted = self.refit(finalist, datasets, limits.deadline)
            points.append(finalist if isinstance(refitted, str) else refitted)
        return Result(winner, _front(points), result.scored_on)

    def _why_nothing(self) -> str:
        failures = self.log.failures
        if self.log.interrupted:
            return "The run was interrupted before any candidate was scored."
        lines = ["No candidate was scored." if failures else "The time ran out before any candidate was scored."]
        lines += [f"  {count} failed: {cause}" for cause, count in failures.most_common(10)]
        if not failures or OVER_LIMIT in failures:
            lines.append("Give the run, or each candidate, more time.")
        return "\n".join(lines)


def _front(finalists: Sequence[Finalist]) -> list[Finalist]:
    return pareto_front(finalists, lambda finalist: finalist.score, lambda finalist: finalist.size)


def _look_up(option: str, name: str, choices: Mapping[str, T]) -> T:
    if str(name) not in choices:
        raise SynthError(f"Unknown {option} {name!r}. {suggest(str(name), choices)}")
    return choices[name]
