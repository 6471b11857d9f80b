"""One run's use of a cluster: its data there, and the tasks that it pins to workers."""

import asyncio
import concurrent.futures
import operator
import pickle
import threading
import uuid
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from synth.data.dataset import Dataset
from synth.errors import SynthError, SynthWarning
from synth.search.cluster.bench import Tables, cancel_benches
from synth.search.cluster.connecting import require_workers
from synth.search.cluster.needs import Needs
from synth.search.cluster.roster import Roster

if TYPE_CHECKING:
    from distributed import Client, Future

_CANCEL_SECONDS = 0.5


class Session:
    """On construction, the workers that are there get ready, or the cause is raised. It leaves the client open."""

    def __init__(self, client: "Client", needs: Needs) -> None:
        threads = require_workers(client)
        for address, error in client.run(_meet, needs, workers=list(threads), on_error="return").items():
            if error and not isinstance(error, OSError):  # which means that it has just gone
                raise SynthError(objection_to(address, error))
        self.roster = Roster(client, threads)
        self._client = client
        self._needs = needs
        self._data: Future[bytes] | None = None
        self._tables: dict[str, Future[Any]] = {}
        self._has_warned = False
        self._cancellers: list[threading.Thread] = []

    def ship(self, datasets: Sequence[Dataset]) -> None:
        """Only the first call sends anything: a run's later stages use other rows of the same tables."""
        if self._data is None:
            schemas, tables = zip(*((dataset.schema, dataset.sample.table) for dataset in datasets), strict=True)
            self._data = self.post(pickle.dumps(Tables(self._needs, schemas, tables), pickle.HIGHEST_PROTOCOL))

    def post(self, parcel: bytes) -> "Future[bytes]":
        """As a task, which the scheduler can run again for any worker. Scattered data would die with its holder."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._submit("data", None, bytes, parcel)

    def set_up(self, address: str, rows: "Future[bytes]") -> "Future[Any]":
        """A worker's bench. Each has its own, since Dask drops the spare copies of a shared result."""
        if address not in self._tables:
            self._tables[address] = self._submit("tables", address, pickle.loads, self._data)
        return self._submit("bench", address, operator.call, self._tables[address], rows)

    def send(self, address: str, bench: "Future[Any]", batch: bytes) -> "Future[bytes]":
        return self._submit("batch", address, operator.call, bench, batch)

    def fetch(self, task: "Future[bytes]") -> "concurrent.futures.Future[bytes]":
        """Its result, without a thread that waits. To give up on it, release the task."""
        return asyncio.run_coroutine_threadsafe(_result_of(task), self._client.loop.asyncio_loop)

    def cancel(self, benches: "dict[str, Future[Any]]") -> None:
        """Stop their batches, and release them. The refit does not wait for a worker that may not answer."""

        def tell() -> None:
            keys = [bench.key for bench in benches.values()]
            with suppress(Exception):  # a batch that does not hear of it ends by itself
                self._client.run(
                    cancel_benches, keys, workers=list(benches), on_error="ignore", callback_timeout=_CANCEL_SECONDS
                )
            release(*benches.values())

        self._cancellers.append(threading.Thread(target=tell, daemon=True))
        self._cancellers[-1].start()

    def forget(self, address: str) -> None:
        if tables := self._tables.pop(address, None):
            release(tables)

    def warn_of_desertion(self) -> None:
        if not self._has_warned:
            self._has_warned = True
            message = "The cluster has no workers left. The search goes on in this process until one joins."
            warnings.warn(message, SynthWarning, stacklevel=1)

    def close(self) -> None:
        self.roster.close()
        for thread in self._cancellers:
            thread.join(_CANCEL_SECONDS)
        release(*self._tables.values(), *filter(None, [self._data]))

    def _submit(self, kind: str, address: str | None, function: Callable[..., Any], *values: Any) -> "Future[Any]":
        key, workers = f"synth-{kind}-{uuid.uuid4().hex}", address and [address]
        try:
            return self._client.submit(function, *values, key=key, workers=workers)
        except Exception as error:  # Dask's errors for a client that is closing have no common base
            if self._client.status == "running" and not any(map(_is_cancelled, values)):
                raise
            raise ConnectionError(f"the scheduler has dropped the search's data, or is gone: {error}") from None


def release(*tasks: "Future[Any]") -> None:
    for task in tasks:
        with suppress(AttributeError, RuntimeError):  # a closed client has no loop
            task.release()


def objection_to(address: str, error: BaseException | None) -> str:
    cause = error if isinstance(error, SynthError) else f"failed ({type(error).__name__}: {error})."
    return f"The worker at {address} {cause}"


def _is_cancelled(value: Any) -> bool:
    return not isinstance(value, bytes) and bool(value.cancelled())


async def _meet(needs: Needs) -> None:
    await asyncio.to_thread(needs.meet)  # imports must not hold up the worker's heartbeat


async def _result_of(task: "Future[bytes]") -> bytes:
    return bytes(await task)
