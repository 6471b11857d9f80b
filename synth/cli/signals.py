"""Ctrl-C and SIGTERM end a search with the best so far."""

import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TypeVar

from synth.search.log import Log

T = TypeVar("T")

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def stop_on_signal(log: Log) -> Iterator[list[int]]:
    """Gives a list that will hold the signal. A second Ctrl-C ends the program, which the journal makes safe."""
    received: list[int] = []

    def interrupt(number: int, _: object) -> None:
        received.append(number)
        log.interrupt()
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        print("Interrupted: saving the best so far. Ctrl-C again to quit at once.", file=sys.stderr)

    previous = {number: signal.signal(number, interrupt) for number in _SIGNALS}
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def wait_for(work: Callable[[], T]) -> T:
    """Work in another thread. Python handles signals in the main one, and cannot while that is in a kernel."""
    with ThreadPoolExecutor(1, thread_name_prefix="search") as pool:
        future = pool.submit(work)
        while not future.done():
            wait([future], timeout=0.1)  # a signal that another thread received does not end the wait
        return future.result()
