"""Threads that draw tasks from one queue. Kernels release the GIL, so the threads run side by side."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from synth.kernels.budget import Flag

T = TypeVar("T")


class Workers:
    def __init__(self, count: int, cancel: Flag) -> None:
        self.count = count
        self.cancel = cancel
        self.lock = threading.Lock()
        """Held while a task is drawn. Tasks take it to touch anything shared."""
        self._pool = ThreadPoolExecutor(max(count - 1, 1), thread_name_prefix="synth")

    def run(self, tasks: Iterator[T], perform: Callable[[T], None]) -> None:
        """Perform every task. The calling thread is one of the workers."""

        def work() -> None:
            try:
                while not self.cancel.raised:
                    with self.lock:
                        task = next(tasks, None)
                    if task is None:
                        return
                    perform(task)
            except BaseException:
                self.cancel.raised = True
                raise

        helpers = [self._pool.submit(work) for _ in range(self.count - 1)]
        try:
            work()
        finally:
            wait(helpers)
        for helper in helpers:
            helper.result()

    def close(self) -> None:
        self.cancel.raised = True
        self._pool.shutdown()
