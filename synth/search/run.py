"""One search, from its options to its refitted winner."""

import math
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from typing import TYPE_CHECKING

import attrs

from synth.contract import Algorithm
from synth.contract.monotone import require_monotone
from synth.data.costs import CostSource
from synth.data.dataset import Dataset
from synth.errors import SynthError, SynthWarning
from synth.language.checking import load_checked
from synth.language.compiling import compile_sentence
from synth.language.excluding import without, without_if_possible
from synth.language.loading import Source
from synth.language.witnesses import witnesses
from synth.metrics.lookup import MetricSource, metric_for
from synth.parallel.cluster.requirements import Requirements, users_modules
from synth.parallel.cluster.session import Session
from synth.search import ensemble
from synth.search.cluster.dispatch import Dispatcher
from synth.search.evaluation import Evaluator
from synth.search.inventory import kinds_in
from synth.search.limits import Limits
from synth.search.log import Log
from synth.search.monotone import monotone_part
from synth.search.proposals import candidate_of
from synth.search.refitting import Refitter, cautions_about
from synth.search.result import Finalist, Result, front_of
from synth.search.scoring import OVER_LIMIT
from synth.search.settings import compile_settings
from synth.search.smoke_test import require_saveable
from synth.search.space import Space, derivation_of, users_starters
from synth.search.trials import derive_seed
from synth.search.workers import Threads, Workers
from synth.search.writing import WINNER_WRITINGS, writing_seconds

if TYPE_CHECKING:
    from distributed import Client

ALL_ROWS = "all"
"""The stage that holds no rows out."""

_BEFORE_ENSEMBLE, _AFTER_ENSEMBLE = 0.75, 0.93  # shares of the run
_LATER_SCORES = 450  # about how many the cut-offs and the interval take, after the search
_MOST_SCORING = 0.5  # the share of a search that may be kept for those
_BRIEF_WRITING = 0.1  # seconds. A front that is written in less is kept whole, however late the run is.


class Search:
    """Everything that can be checked without the data is checked on construction."""

    def __init__(
        self,
        *,
        grammar: Source,
        strategy: str,
        protocol: str,
        metric: MetricSource,
        seed: int,
        jobs: int,
        costs: CostSource | None = None,
        is_monotone: bool = False,
        max_size: int | None = None,
        ensemble: int | None = None,
        exclude: Sequence[str] = (),
        start_from: Sequence[str] = (),
    ) -> None:
        self.metric = metric_for(metric, costs)
        self.strategy, self.protocol = compile_settings(strategy, protocol)
        self.grammar = load_checked(grammar, Algorithm)
        if exclude:
            self.grammar = without(self.grammar, exclude, Algorithm)
        self.is_monotone = is_monotone
        """Whether its data sets have a monotone constraint, which every candidate must be able to keep."""
        if is_monotone:
            self.grammar = monotone_part(self.grammar)
            for sentence in start_from:
                require_monotone(compile_sentence(sentence, Algorithm))
        self._starters = users_starters(start_from, self.grammar, exclude)
        self.kinds = kinds_in(self.grammar, self._starters)
        """An example of each kind of algorithm that it may fit."""
        self._will_save = False
        self.seed = seed
        self.jobs = jobs
        self._cluster: Session | None = None
        self._max_size = math.inf if max_size is None else max_size
        self._ensemble = ensemble
        self.log = Log()

    def get_ready(self) -> None:
        """For a run that saves its models: keep time for that, and fail now if it cannot be done."""
        self._will_save = True
        for algorithm in self.kinds:
            algorithm.get_ready()
        require_saveable(self.grammar, self._starters)

    @contextmanager
    def using(self, client: "Client", prepare: Callable[[], object]) -> Iterator[None]:
        """For one run, which a cluster evaluates. Each of its workers calls `prepare` first."""
        examples = (candidate_of(each).sentence for each in chain(witnesses(self.grammar), self._starters))
        modules = users_modules(chain(examples, filter(str.isascii, [self.metric.name])))
        self._cluster = cluster = Session(client, Requirements(modules, prepare))
        try:
            yield
        finally:
            self._cluster = None
            cluster.close()

    def run(self, datasets: Sequence[Dataset], limits: Limits) -> Result:
        return self.finish(self.choose(datasets, limits), datasets, limits)

    def choose(self, datasets: Sequence[Dataset], limits: Limits, stage: str = ALL_ROWS) -> Result:
        """Search, leaving time to refit. The result's models are those of splits.

        The stage names the rows. A run that goes on starts from the leaders of the same stage and of no other,
        since those have seen rows that are held out of this one.
        """
        if limits.evaluations is not None and limits.evaluations < len(datasets):
            raise SynthError(f"One candidate takes {len(datasets)} evaluations, one for each data set.")
        if limits.seconds:
            scoring = _LATER_SCORES * sum(self.metric.on(dataset).seconds for dataset in datasets)
            limits = attrs.evolve(limits, seconds=limits.seconds - min(scoring, _MOST_SCORING * limits.seconds))
        self.log.begin_stage(stage)
        earlier = self.log.leaders.get(stage, [])
        has_dates = any(dataset.schema.dates.with_parts for dataset in datasets)
        grammar = self.grammar if has_dates else without_if_possible(self.grammar, "date_parts")
        starters = tuple(derivation_of(text, grammar) for text in (*earlier, *(each.text for each in self._starters)))
        seed = derive_seed(self.seed, str(self.log.evaluations)) if earlier else self.seed  # for new proposals
        with closing(self._workers(datasets)) as workers:

            def evaluator(start: float, end: float) -> Evaluator:
                part = limits.part(start, end)
                return Evaluator(datasets, self.metric, part, self._max_size, seed, workers, self.log)

            searching = evaluator(0, _BEFORE_ENSEMBLE if self._ensemble else 1)
            result = self.protocol.run(searching, Space(grammar, self.strategy, starters))
            if result is None:
                raise SynthError(self._why_nothing(limits))
            self.log.lead([result.winner.candidate.sentence], result.winner.score)
            if not self._ensemble:
                return result
            self.log.phase = "choosing the ensemble"
            combined = ensemble.combine(result, evaluator(_BEFORE_ENSEMBLE, _AFTER_ENSEMBLE), self._ensemble)
        if combined is None and len(self.log.stages) == 1:  # later stages serve the estimate, and give no winner
            warnings.warn("No budget was left to choose an ensemble.", SynthWarning, stacklevel=1)
        return attrs.evolve(combined, caution=result.caution) if combined else result

    def refit(self, finalist: Finalist, datasets: Sequence[Dataset], deadline: float) -> Finalist:
        """The finalist with models of all these rows, or of as many as can be."""
        metrics = tuple(map(self.metric.on, datasets))
        return Refitter(metrics, self._max_size, self.seed, self.log).refit(finalist, datasets, deadline)

    def finish(self, result: Result, datasets: Sequence[Dataset], limits: Limits) -> Result:
        """Refit the winner, and then the front while time lasts. Several data sets have no front."""
        self.log.phase = "refitting"
        winner = self.refit(result.winner, datasets, limits.last_moment)
        for caution in filter(None, [result.caution, *cautions_about(winner, datasets)]):
            warnings.warn(caution, SynthWarning, stacklevel=1)
        is_timed = self._will_save and limits.seconds is not None
        points, reserved = [winner], WINNER_WRITINGS * writing_seconds(winner) if is_timed else 0
        spent_writing = 0.0
        others = [other for other in result.finalists if other.candidate != winner.candidate]
        for finalist in front_of(others if len(datasets) == 1 else []):
            if spent_writing > _BRIEF_WRITING and time.monotonic() + reserved > limits.deadline:
                warnings.warn("No time was left to save the front's larger models.", SynthWarning, stacklevel=1)
                break
            point = self.refit(finalist, datasets, limits.deadline - reserved)
            has_changed_places = (finalist.score >= result.winner.score) != (point.score >= winner.score)
            points.append(attrs.evolve(point, has_changed_places=has_changed_places))
            if is_timed:
                begun = time.monotonic()
                reserved += writing_seconds(points[-1])
                spent_writing += time.monotonic() - begun
        # A refit can shrink a rival that lost for its size to just below the winner, which stays on the front.
        points = [each for each in points if each is winner or each.size > winner.size or each.score < winner.score]
        return Result(winner, front_of(points), result.scored_on, reserved, result.caution)

    def _workers(self, datasets: Sequence[Dataset]) -> Workers:
        threads = Threads(self.jobs, self.log.cancel_flag())
        return Dispatcher(self._cluster, datasets, threads) if self._cluster else threads

    def _why_nothing(self, limits: Limits) -> str:
        failures = self.log.failures
        if self.log.interrupted:
            return "The run was interrupted before any candidate was scored."
        if not failures and limits.seconds is None:
            return "The evaluations ran out before any candidate was scored. Give the run more."
        lines = ["No candidate was scored." if failures else "The time ran out before any candidate was scored."]
        lines += [f"  {count} failed: {cause}" for cause, count in failures.most_common(10)]
        if not failures or OVER_LIMIT in failures:
            lines.append("Give the run, or each candidate, more time.")
        return "\n".join(lines)
