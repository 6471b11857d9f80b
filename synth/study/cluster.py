"""Run a study's cells on a Dask cluster. It is sent text and arrays, and the names of the functions at the end."""

import asyncio
import json
import operator
import pickle
import threading
import time
import uuid
import warnings
from collections import Counter, deque
from collections.abc import Generator, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, cast

import attrs
import cattrs
from threadpoolctl import threadpool_limits

from synth.errors import SynthError
from synth.language.components import slots
from synth.language.loading import users_files
from synth.search.cluster.connecting import objections_to
from synth.search.cluster.needs import Needs, UsersModule, users_modules
from synth.study.cells import Cell, Row
from synth.study.folds import Folded, Packed
from synth.study.measuring import Measurer
from synth.study.methods import digest_of
from synth.study.plan import Plan

if TYPE_CHECKING:
    from distributed import Client, Future

_ATTEMPTS = 2  # a worker may die of something else once
_POLL_SECONDS = 0.5
_PATIENCE = 60  # seconds for an answer, or without any worker
_ONE_AT_A_TIME = threading.Lock()


class Cluster:
    """Each worker process runs one cell at a time, whatever its threads, so that no search slows another."""

    def __init__(self, client: "Client", plan: Plan) -> None:
        self._client = client
        self._study = uuid.uuid4().hex
        grammars = {method.grammar for method in plan.methods.values() if not method.algorithm}
        digests = {str(path): digest_of(path) for grammar in grammars for path in users_files(grammar)}
        self._needs = json.dumps([list(map(attrs.asdict, users_modules(()))), digests])
        self._ready: set[str] = set()
        self._run_cell = client.submit(resolve_name, f"{__name__}:{run_cell.__name__}", pure=False)
        self._shipped: dict[str, Future[Packed]] = {}
        self.size = len(self._workers())

    def run(self, cells: Iterable[Cell], data: Mapping[str, Packed]) -> Generator[tuple[Cell, list[Row]], None, None]:
        """Each cell as it ends. Workers may come and go. A cell whose worker goes is sent to another."""
        from distributed import KilledWorker

        waiting, losses, news = deque(cells), Counter[Cell](), threading.Event()
        running: dict[str, tuple[Cell, Future[list[Row]]]] = {}
        while waiting or running:
            workers = self._await_workers()
            for address, (cell, future) in list(running.items()):
                if future.status == "error" and not isinstance(error := future.exception(), KilledWorker):
                    raise SynthError(f"The worker at {address} cannot run a cell. {type(error).__name__}: {error}")
                if address in workers and not future.done():
                    continue
                del running[address]
                if rows := self._collect(future, address in workers):
                    yield cell, rows
                    continue
                losses[cell] += 1
                if losses[cell] < _ATTEMPTS:
                    waiting.appendleft(cell)
                else:
                    yield cell, cell.failed(f"{_ATTEMPTS} workers died as they ran it.")
            for address in workers:
                if waiting and address not in running:
                    running[address] = waiting[0], self._submit(waiting.popleft(), data, address)
                    running[address][1].add_done_callback(lambda _: news.set())
            if running:
                news.wait(_POLL_SECONDS)
                news.clear()

    def _submit(self, cell: Cell, data: Mapping[str, Packed], address: str) -> "Future[list[Row]]":
        """The scheduler unpickles every task, and may lack synth. So the tasks' functions are Python's own."""
        submit = partial(self._client.submit, pure=False)
        if cell.dataset not in self._shipped:
            # As a task and not scattered, so that the scheduler can restore it when the worker that holds it dies.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self._shipped[cell.dataset] = submit(pickle.loads, pickle.dumps(data[cell.dataset]))
        text = json.dumps(attrs.asdict(cell) | {"components": []})  # it has loaded them
        return submit(operator.call, self._run_cell, self._study, text, self._shipped[cell.dataset], workers=[address])

    def _collect(self, future: "Future[list[Row]]", has_worker: bool) -> list[Row] | None:
        """None if the rows went with their worker. Dask would wait for ever for that one to make them again."""
        if has_worker and future.status == "finished":
            with suppress(TimeoutError):
                gather = partial(self._client.gather, future, asynchronous=True)
                return cast(list[Row], self._client.sync(gather, callback_timeout=_PATIENCE))
        future.cancel()
        return None

    def _await_workers(self) -> list[str]:
        deadline = time.monotonic() + _PATIENCE
        while not (workers := self._workers()):
            if time.monotonic() > deadline:
                raise SynthError("The cluster has no workers left. Start some, and the same command goes on.")
            time.sleep(_POLL_SECONDS)
        return workers

    def _workers(self) -> list[str]:
        """Each new one is checked and prepared first."""
        try:
            if self._client.status != "running":
                raise ConnectionError
            present = set(self._client.nthreads(callback_timeout=_PATIENCE))
            self._ready &= present  # one that comes back at the same address has loaded nothing
            if new := sorted(present - self._ready):
                self._prepare(new)
        except OSError:
            raise SynthError("The cluster no longer answers. Once it does, the same command goes on.") from None
        return sorted(self._ready)

    def _prepare(self, addresses: list[str]) -> None:
        """One that goes meanwhile is left out."""
        objections = objections_to(self._client, addresses)
        for objection in filter(None, objections.values()):
            raise SynthError(objection)
        answers = self._client.run(_meet, self._needs, workers=list(objections), on_error="return")
        for address, error in answers.items():
            if error is None:
                self._ready.add(address)
            elif not isinstance(error, OSError):
                raise SynthError(f"The worker at {address} {error}")


async def _meet(needs: str) -> None:
    """Code is never sent, so a worker must have the user's files itself. An error goes on from "The worker"."""
    modules, grammars = cattrs.structure(json.loads(needs), tuple[tuple[UsersModule, ...], dict[str, str]])
    for name, digest in grammars.items():
        if not Path(name).is_file() or digest_of(Path(name)) != digest:
            raise SynthError(f"needs its own copy of {name}, at that path and with the same content.")
    await asyncio.to_thread(Needs(modules, slots).meet)  # imports must not hold up the worker's heartbeat


def run_cell(study: str, cell: str, packed: Packed) -> list[Row]:
    with _ONE_AT_A_TIME, threadpool_limits(1):
        return _measurer(study).rows_of(cattrs.structure(json.loads(cell), Cell), Folded(packed))


@lru_cache(maxsize=4)
def _measurer(study: str) -> Measurer:
    """One for each study, since a grammar's file may change between two."""
    return Measurer()
