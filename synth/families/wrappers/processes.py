"""Run a fit that cannot poll a deadline, in a worker process that can be killed."""

import atexit
import json
import math
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection, Pipe, wait
from pathlib import Path
from typing import NamedTuple, TypeVar, cast

from synth.families.wrappers.nursery import import_estimators
from synth.families.wrappers.threads import one_quiet_core
from synth.kernels.budget import Budget
from synth.language.plugins import FILES

T = TypeVar("T")

_POLL_SECONDS = 0.01
_SECONDS_PER_WORK = 1e-9
_BRIEF_SECONDS = 0.5
_START_SECONDS = 30
_IN_NURSERY = "SYNTH_IN_NURSERY"
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")

_MODULES: dict[str, None] = {}
"""Those of users' classifiers and families, in order. The nursery loads them, so that no worker has to."""


class _Worker(NamedTuple):
    channel: Connection
    lifeline: Connection

    def kill(self) -> None:
        self.lifeline.close()
        self.channel.close()


class Pool:
    """The nursery and its workers. Nothing starts until it is needed, and threads share it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._nursery: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._idle: list[_Worker] = []

    def is_ready(self, patience: float = 0) -> bool:
        """The nursery sends one byte when its imports are done. It is never read, so it stays as the sign."""
        with self._lock:
            control = self._control()
        return bool(wait([control], patience))

    def call(self, task: Callable[[], T], budget: Budget) -> T:
        while not self.is_ready(_POLL_SECONDS):
            budget.check()
        worker = None
        try:
            worker = self._take()
            worker.channel.send(task)
            while not worker.channel.poll(_POLL_SECONDS):
                budget.check()
            answer = worker.channel.recv()
            self._idle.append(worker)
            worker = None
        except (EOFError, ConnectionError):
            raise RuntimeError("the process that ran scikit-learn died, perhaps for lack of memory") from None
        finally:
            if worker:
                worker.kill()
        if isinstance(answer, Exception):
            raise answer
        return cast(T, answer)

    def close(self) -> None:
        """End the nursery, which ends its workers. One that is still importing has none, and is not waited for."""
        if self._nursery:
            process, control = self._nursery
            if not wait([control], 0):
                process.kill()
            self.disown()
            process.wait()

    def disown(self) -> None:
        """Close this process's sockets. In a forked copy, that leaves the nursery to the original."""
        while self._idle:
            self._idle.pop().kill()
        if self._nursery:
            self._nursery[1].close()
        self._nursery = None

    def after_fork(self) -> None:
        self._lock = threading.Lock()
        self.disown()

    def _control(self) -> socket.socket:
        if self._nursery and self._nursery[0].poll() is not None:
            self.disown()
        self._nursery = self._nursery or _start_nursery()
        return self._nursery[1]

    def _take(self) -> _Worker:
        with self._lock:
            if self._idle:
                return self._idle.pop()
            (channel, far_channel), (lifeline, far_lifeline) = Pipe(), Pipe()
            with far_channel, far_lifeline:
                socket.send_fds(self._control(), [b"?"], [far_channel.fileno(), far_lifeline.fileno()])
            return _Worker(channel, lifeline)


def _start_nursery() -> tuple[subprocess.Popen[bytes], socket.socket]:
    """A fresh interpreter never imports the user's script, and with one thread it can fork safely."""
    control, far_end = socket.socketpair()
    modules = json.dumps({name: FILES.get(name) for name in _MODULES})
    with far_end:
        process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("nursery.py"), str(far_end.fileno()), modules],
            env=os.environ
            | dict.fromkeys((*_THREAD_VARIABLES, _IN_NURSERY), "1")
            | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[far_end.fileno()],
            start_new_session=True,  # Ctrl-C is for the search to handle
        )
    return process, control


POOL = Pool()
# A user's module may run a search as the nursery loads it, which must not start a nursery that loads it again.
_CAN_FORK = hasattr(os, "fork") and _IN_NURSERY not in os.environ
if _CAN_FORK:
    atexit.register(POOL.close)
    os.register_at_fork(after_in_child=POOL.after_fork)


def run(task: Callable[[], T], work: float, budget: Budget, *, here: bool = False) -> T:
    """Charge the estimated work, then do the task: in a worker if there is a deadline, unless it must be here."""
    budget.charge(int(min(work, 2**60)))
    budget.check()
    seconds_left = budget.deadline - time.monotonic()
    # The nursery takes longer to start than a candidate may last, so until then brief tasks run here.
    is_brief = work * _SECONDS_PER_WORK < min(seconds_left, _BRIEF_SECONDS)
    if _CAN_FORK and not here and math.isfinite(seconds_left) and (POOL.is_ready() or not is_brief):
        return POOL.call(task, budget)
    with one_quiet_core():
        return task()


def preload(module: str) -> None:
    """Have the workers know a module as it is now. A script cannot be imported without running it again."""
    if module != "__main__":
        _MODULES[module] = None
        POOL.close()


def start_workers() -> None:
    """Do the imports, here and in the nursery side by side, that would else count against the first candidates."""
    if _CAN_FORK:
        POOL.is_ready()
    import_estimators()
    if _CAN_FORK:
        POOL.is_ready(_START_SECONDS)
