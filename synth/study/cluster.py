"""Run a study's cells on a Dask cluster. It is sent text and arrays, and the names of the functions at the end."""

import json
import threading
import time
import uuid
import warnings
from collections import Counter, deque
from collections.abc import Generator, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

import attrs
import cattrs

from synth.errors import SynthError
from synth.search.cluster.connecting import objections_to
from synth.study.cells import Cell, Row
from synth.study.folds import Folded, Packed
from synth.study.measuring import Measurer
from synth.study.methods import digest_of
from synth.study.plan import Plan

if TYPE_CHECKING:
    from distributed import Client, Future

_ATTEMPTS = 2  # a worker may die of something else once
_POLL_SECONDS = 0.5
_PATIENCE = 60  # seconds without any worker


class Cluster:
    """Each worker process runs one cell at a time, whatever its threads, so that no search slows another."""

    def __init__(self, client: "Client", plan: Plan) -> None:
        self._client = client
        self._study = uuid.uuid4().hex
        self._files = {str(path): digest_of(path) for path in plan.users_files()}
        self._components = list(map(str, plan.components))
        self._checked: set[str] = set()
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
        if cell.dataset not in self._shipped:
            # As a task and not scattered, so that the scheduler can restore it when the worker that holds it dies.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self._shipped[cell.dataset] = self._client.submit(dict, data[cell.dataset], pure=False)
        text = json.dumps(attrs.asdict(cell))
        return self._client.submit(
            run_cell, self._study, text, self._shipped[cell.dataset], workers=[address], pure=False
        )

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
        """Each new one is checked first."""
        try:
            present = set(self._client.nthreads()) if self._client.status == "running" else None
        except OSError:
            present = None
        if present is None:
            raise SynthError("The scheduler no longer answers. Once it does, the same command goes on.")
        if new := sorted(present - self._checked):
            objections = objections_to(self._client, new)
            for objection in filter(None, objections.values()):
                raise SynthError(objection)
            if self._files and objections:
                self._require_files(list(objections))
            self._checked |= objections.keys()
        return sorted(present & self._checked)

    def _require_files(self, addresses: list[str]) -> None:
        answers = self._client.run(file_problem, self._files, self._components, workers=addresses, on_error="ignore")
        for address, problem in answers.items():
            if problem:
                raise SynthError(f"The worker at {address} {problem}")


_ONE_AT_A_TIME = threading.Lock()
_LOADED: dict[str, str] = {}
"""The digest of each file of components that this worker has taken on. A process loads a file only once."""


def file_problem(digests: dict[str, str], components: list[str]) -> str:
    """Code is never sent, so a worker must have the user's files itself."""
    for name, digest in digests.items():
        if not Path(name).is_file() or digest_of(Path(name)) != digest:
            return f"needs its own copy of {name}, at that path and with the same content."
        if name in components and _LOADED.setdefault(name, digest) != digest:
            return f"has loaded an earlier version of {name}. Restart it."
    return ""


def run_cell(study: str, cell: str, packed: Packed) -> list[Row]:
    with _ONE_AT_A_TIME:
        return _measurer(study).rows_of(cattrs.structure(json.loads(cell), Cell), Folded(packed))


@lru_cache(maxsize=4)
def _measurer(study: str) -> Measurer:
    """One for each study, since a grammar's file may change between two."""
    return Measurer()
