"""One search, from its options to its refitted winner."""

import os
import warnings
from collections.abc import Mapping, Sequence
from contextlib import closing
from random import Random
from typing import TypeVar

import attrs

from synth.contract import Algorithm
from synth.data.dataset import Dataset
from synth.data.measures import METRICS
from synth.errors import SynthError, SynthWarning, suggest
from synth.language.checking import check
from synth.language.loading import load_grammar
from synth.search.evaluation import OVER_LIMIT, Evaluator
from synth.search.limits import Limits
from synth.search.log import Log
from synth.search.paper import PaperProtocol
from synth.search.proposals import Proposals
from synth.search.result import Winner
from synth.search.strategies import STRATEGIES
from synth.search.workers import Workers

PROTOCOLS = {"paper": PaperProtocol}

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
    ) -> None:
        self.metric = _look_up("metric", metric, METRICS)
        self._strategy = _look_up("search", strategy, STRATEGIES)
        self._protocol = _look_up("protocol", protocol, PROTOCOLS)
        self._grammar = load_grammar(grammar)
        check(self._grammar, Algorithm)
        self._seed = seed
        self._jobs = jobs
        self.log = Log()

    def run(self, datasets: Sequence[Dataset], limits: Limits) -> Winner:
        if limits.evaluations is not None and limits.evaluations < len(datasets):
            raise SynthError(f"One candidate takes {len(datasets)} evaluations, one for each data set.")
        proposals = Proposals(self._strategy(self._grammar, Random(self._seed)))
        with closing(Workers(self._jobs)) as workers:
            evaluator = Evaluator(datasets, self.metric, limits, self._seed, workers, self.log)
            winner = self._protocol(evaluator, proposals).run()
            if winner is None:
                raise SynthError(self._why_nothing())
            self.log.phase = "refitting"
            # A little over the limit is better than a model of fewer rows.
            refitted = evaluator.refit(winner.candidate, limits.deadline + 0.05 * (limits.seconds or 0) + 0.5)
        if refitted is None:
            message = "No time was left to refit the winner on all rows, so its model comes from one split."
            warnings.warn(message, SynthWarning, stacklevel=3)
            return winner
        return attrs.evolve(winner, models=refitted[0], seed=refitted[1])

    def _why_nothing(self) -> str:
        failures = self.log.failures
        lines = ["No candidate was scored." if failures else "The time ran out before any candidate was scored."]
        lines += [f"  {count} failed: {cause}" for cause, count in failures.most_common(10)]
        if not failures or OVER_LIMIT in failures:
            lines.append("Give the run, or each candidate, more time.")
        return "\n".join(lines)


def _look_up(option: str, name: str, choices: Mapping[str, T]) -> T:
    if name not in choices:
        raise SynthError(f"Unknown {option} {name!r}. {suggest(name, choices)}")
    return choices[name]
