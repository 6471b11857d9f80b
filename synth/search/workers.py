"""Who performs evaluations: here, threads that draw from one queue. Kernels release the GIL, so they overlap."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import NamedTuple, Protocol

from synth.contract import Cache
from synth.kernels.budget import Flag
from synth.search.scoring import Terms, evaluate
from synth.search.trials import Fitted, Fold, Outcome

Task = tuple[Outcome, Fold]


class Wave(NamedTuple):
    """Evaluations that do not depend on each other. One thread at a time may draw a task or settle one."""

    tasks: Iterator[Task]
    terms: Terms
    cache: Cache
    """For those that this process performs."""
    deadline: Callable[[], float]
    """It may move as tasks are settled."""
    settle: Callable[[Outcome, Fold, Fitted], None]
    """Called once for each task drawn, complete or not. Its last argument gives the models, or () if none were kept."""


class Workers(Protocol):
    @property
    def count(self) -> int:
        """How many evaluations can run at once."""

    def run(self, wave: Wave) -> None: ...

    def close(self) -> None: ...


class Threads:
    def __init__(self, count: int, cancel: Flag) -> None:
        self.count = count
        self.cancel = cancel
        self._lock = threading.Lock()
        self._pool = ThreadPoolExecutor(max(count - 1, 1), thread_name_prefix="synth")

    def run(self, wave: Wave) -> None:
        """The calling thread is one of the workers."""
        helpers = [self._pool.submit(self._work, wave) for _ in range(self.count - 1)]
        try:
            self._work(wave)
        finally:
            wait(helpers)
        for helper in helpers:
            helper.result()

    def close(self) -> None:
        self.cancel.raised = True
        self._pool.shutdown()

    def _work(self, wave: Wave) -> None:
        try:
            while not self.cancel.raised:
                with self._lock:
                    task = next(wave.tasks, None)
                if task is None:
                    return
                self._perform(*task, wave)
        except BaseException:
            self.cancel.raised = True
            raise

    def _perform(self, outcome: Outcome, fold: Fold, wave: Wave) -> None:
        models = evaluate(outcome, fold, wave.terms, wave.cache, wave.deadline(), self.cancel)
        with self._lock:
            wave.settle(outcome, fold, lambda: models)
