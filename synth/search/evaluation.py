"""Score candidates on folds, within the run's limits."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence

from synth.contract import Cache, Context
from synth.data.dataset import Dataset
from synth.data.measures import Metric
from synth.kernels.budget import Budget, OverBudget
from synth.search.limits import WORK_PER_SECOND, Limits
from synth.search.log import Log
from synth.search.trials import Candidate, Fitted, Fold, Models, Outcome, derive_seed
from synth.search.workers import Workers

OVER_LIMIT = "over the limit for one candidate"
OVER_SIZE = "larger than the cap on size"
_OVERHEAD = 2e-4  # seconds that an evaluation spends outside the kernels, and so outside its count of work

Job = tuple[Candidate, Fold]


class Evaluator:
    def __init__(
        self,
        datasets: Sequence[Dataset],
        metric: Metric,
        limits: Limits,
        max_size: float,
        seed: int,
        workers: Workers,
        log: Log,
    ) -> None:
        self.datasets = datasets
        self.metric = metric
        self.limits = limits
        self.max_size = max_size
        self.seed = seed
        self.workers = workers
        self.log = log
        self.cache = Cache()
        self.started = 0
        """Jobs begun, whatever became of them."""
        self.deadline = limits.deadline
        """When the present phase ends. A protocol may move it at any time."""
        self.spare_jobs = 0
        """How many jobs the present phase must leave for later ones."""
        self.fit_seconds = limits.fit_seconds(sum(dataset.sample.table.n_entries for dataset in datasets))

    @property
    def jobs_left(self) -> float:
        """A job is an evaluation on each data set."""
        if self.limits.evaluations is None:
            return math.inf
        return self.limits.evaluations // len(self.datasets) - self.started

    @property
    def is_spent(self) -> bool:
        return self.jobs_left <= self.spare_jobs or time.monotonic() >= self.deadline or self.log.interrupted

    @property
    def progress(self) -> float:
        """The share of the budget that is spent."""
        by_clock = self.limits.elapsed / self.limits.seconds if self.limits.seconds else 0
        return max(by_clock, self.started / max(self.started + self.jobs_left, 1))

    def cost_of(self, outcome: Outcome) -> float:
        """About the seconds that it would take with nothing cached. Without a clock, only its work counts."""
        counted = outcome.work / WORK_PER_SECOND + _OVERHEAD
        return max(outcome.seconds, counted) if self.limits.seconds else counted

    def spent_on(self, outcome: Outcome) -> float:
        """What it took from the budget, in seconds."""
        if self.limits.seconds:
            return outcome.seconds
        # Where a kernel notices its limit depends on the cache, so such a failure is taken at a flat rate.
        return self.fit_seconds / 10 if outcome.failure == OVER_LIMIT else self.cost_of(outcome)

    def run(
        self, jobs: Iterable[Job], on_success: Callable[[Outcome, Fitted], None], cap: float = math.inf
    ) -> list[Outcome]:
        """The outcomes of the jobs, in order, up to where the phase's budget ended.

        A pair is evaluated once. `on_success` hears of each new result, from one thread at a time but in no
        fixed order, and is the only one to see the models. `cap` lowers the seconds that each may take.
        """
        outcomes: list[Outcome] = []
        seconds = min(cap, self.fit_seconds)
        journal = None if self.limits.seconds else self.log.journal  # only a run without a clock can be replayed
        unlogged: deque[tuple[Outcome, Fold]] = deque()
        ended: set[Outcome] = set()

        def fresh() -> Iterator[tuple[Outcome, Fold]]:
            for candidate, fold in jobs:
                if (outcome := fold.outcomes.get(candidate)) is None:
                    if self.is_spent:
                        return
                    outcome = fold.outcomes[candidate] = Outcome(candidate, self.started)
                    self.started += 1
                    outcomes.append(outcome)
                    unlogged.append((outcome, fold))
                    yield outcome, fold
                else:
                    outcomes.append(outcome)

        def perform(task: tuple[Outcome, Fold]) -> None:
            outcome, fold = task
            key = journal and f"{self.log.stages[-1]} {self.seed} {fold.name} {seconds} {outcome.candidate.sentence}"
            is_recalled = journal and key and journal.recall(key, outcome)
            models = () if is_recalled else self._evaluate(outcome, fold, seconds)
            with self.workers.lock:
                if is_recalled:
                    self.log.started -= outcome.seconds / self.workers.count
                elif journal and key and outcome.is_complete:
                    journal.record(key, outcome)
                ended.add(outcome)
                while unlogged and unlogged[0][0] in ended:  # in the jobs' order, so the threads leave no trace
                    first, its_fold = unlogged.popleft()
                    if first.is_complete:
                        self.log.add(first, its_fold.name)
                if outcome.evidence:
                    on_success(outcome, lambda: models or self._fit_again(outcome.candidate, fold))

        self.workers.run(fresh(), perform)
        return outcomes

    def _context(self, candidate: Candidate, fold: Fold, budget: Budget) -> Context:
        return Context(derive_seed(self.seed, candidate.sentence, fold.name), budget, self.cache)

    def _fit_again(self, candidate: Candidate, fold: Fold) -> Models:
        context = self._context(candidate, fold, Budget())
        return tuple(candidate.algorithm.fit(split.train, context) for split in fold.splits)

    def _evaluate(self, outcome: Outcome, fold: Fold, seconds: float) -> Models:
        """Fill the outcome in. One that the end of the phase cuts short is neither a result nor a failure."""
        begun = time.monotonic()
        work = None if self.limits.seconds else int(seconds * WORK_PER_SECOND)
        own_deadline = begun + seconds if work is None else math.inf
        budget = Budget(work, min(own_deadline, self.deadline), self.workers.cancel)
        context = self._context(outcome.candidate, fold, budget)
        models, evidence = [], []
        try:
            for split in fold.splits:
                model = outcome.candidate.algorithm.fit(split.train, context)
                if model.size > self.max_size:
                    outcome.failure = OVER_SIZE
                    return ()
                probabilities = model.probabilities(split.test.table.matrix, split.test.rows, budget)
                evidence.append(self.metric.gather(probabilities, split.test_labels, split.test.weights))
                models.append(model)
        except OverBudget:
            if not self.workers.cancel.raised and (work is not None or time.monotonic() >= own_deadline):
                outcome.failure = OVER_LIMIT
            return ()
        except Exception as error:  # one bad candidate must not end the search; the log keeps the cause
            outcome.failure = f"{type(error).__name__}: {error}"
            return ()
        finally:
            outcome.work, outcome.seconds = budget.work, time.monotonic() - begun
        outcome.evidence = tuple(evidence)
        outcome.score = sum(map(self.metric.score, evidence)) / len(evidence)
        outcome.size = sum([model.size for model in models]) / len(models)
        return tuple(models)
