"""Deal a stage's evaluations out to a cluster's workers, in batches.

An outcome does not depend on who computes it, so whatever the cluster loses is done again: there if it can be,
and else by this process's own threads.
"""

import concurrent.futures
import math
import pickle
import time
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from synth.data.dataset import Dataset
from synth.search.cluster.bench import BATCH_SECONDS, pack_batch, pack_rows, unpack_models
from synth.search.cluster.session import Session, objection_to, release
from synth.search.trials import Outcome
from synth.search.workers import Task, Threads, Wave

if TYPE_CHECKING:
    from distributed import Future

_POLL_SECONDS = 0.02
_GRACE_SECONDS = 0.1  # for the reports of batches that the deadline ended
_MOST_LOSSES = 2  # of one evaluation, which may be what kills its workers


class _Batch(NamedTuple):
    address: str
    tasks: list[Task]
    future: "Future[bytes]"


class Dispatcher:
    def __init__(self, session: Session, datasets: Sequence[Dataset], local: Threads) -> None:
        self._session = session
        self._local = local
        self._rows: Future[bytes] | None = None
        with suppress(ConnectionError):
            session.ship(datasets)
            self._rows = session.post(pack_rows(datasets))
        self._benches: dict[str, Future[Any]] = {}
        self._waiting: deque[Task] = deque()
        self._sent: dict[concurrent.futures.Future[bytes], _Batch] = {}
        self._losses: Counter[Outcome] = Counter()
        self._seconds_each = BATCH_SECONDS / 50
        self._has_abandoned = False

    @property
    def count(self) -> int:
        return sum(self._session.roster.threads.values()) or self._local.count

    def run(self, wave: Wave) -> None:
        self._waiting.extend(wave.tasks)
        while (self._waiting or self._sent) and not self._local.cancel.raised:
            seconds_left = wave.deadline() - time.monotonic()
            if seconds_left <= (-_GRACE_SECONDS if self._sent else 0):
                break
            ready = self._ready()
            for answer in [answer for answer, batch in self._sent.items() if batch.address not in self._benches]:
                self._lose(self._sent.pop(answer), wave)
            if ready and seconds_left > 0:
                self._deal(ready, wave)
            if self._sent:
                done, _ = concurrent.futures.wait(self._sent, _POLL_SECONDS, concurrent.futures.FIRST_COMPLETED)
                for answer in done:
                    self._receive(answer, wave)
            elif not ready and (wave.terms.has_clock or not self._benches):
                self._local.run(wave._replace(tasks=self._until_ready(wave)))
            elif self._waiting:
                time.sleep(_POLL_SECONDS / 4)
        self._abandon()
        while self._waiting:
            wave.settle(*self._waiting.popleft(), tuple)

    def close(self) -> None:
        self._abandon()
        if self._has_abandoned:
            self._session.cancel(self._benches)
        else:
            release(*self._benches.values())
        if self._rows:
            release(self._rows)
        self._local.close()

    def _ready(self) -> dict[str, int]:
        """The threads of the workers that have the data. It is sent on to any that has joined."""
        session = self._session
        present = session.roster.threads if self._rows else {}
        for address in self._benches.keys() - present.keys():
            release(self._benches.pop(address))
            session.forget(address)
        for address in present:
            try:
                if address not in self._benches and self._rows:
                    self._benches[address] = session.set_up(address, self._rows)
                if self._benches[address].status in ("error", "cancelled"):
                    self._benches[address].result()
            except Exception as error:
                session.roster.shun(address, objection_to(address, error))
        if not present:
            session.warn_of_desertion()
        return {address: present[address] for address, bench in self._benches.items() if bench.status == "finished"}

    def _until_ready(self, wave: Wave) -> Iterator[Task]:
        while self._waiting and time.monotonic() < wave.deadline() and not self._ready():
            yield self._waiting.popleft()

    def _deal(self, ready: dict[str, int], wave: Wave) -> None:
        """A batch for each idle thread: its even share, or as many as it is likely to finish."""
        size = math.ceil(min(len(self._waiting) / sum(ready.values()), BATCH_SECONDS / self._seconds_each))
        busy = Counter(batch.address for batch in self._sent.values())
        idle = sorted((rank, address) for address, threads in ready.items() for rank in range(busy[address], threads))
        for _, address in idle:
            if tasks := [self._waiting.popleft() for _ in range(min(size, len(self._waiting)))]:
                self._send(address, tasks, wave)

    def _send(self, address: str, tasks: list[Task], wave: Wave) -> None:
        packed = pack_batch(tasks, wave.terms, wave.deadline() - time.monotonic())
        try:
            future = self._session.send(address, self._benches[address], packed)
        except ConnectionError as error:
            self._session.roster.shun(address, objection_to(address, error))
            self._waiting.extendleft(reversed(tasks))
        else:
            self._sent[self._session.fetch(future)] = _Batch(address, tasks, future)

    def _receive(self, answer: "concurrent.futures.Future[bytes]", wave: Wave) -> None:
        batch = self._sent.pop(answer)
        try:
            reports = pickle.loads(answer.result())
        except Exception as error:  # never a candidate's own, which is in its report
            if batch.address in self._session.roster.threads:
                self._session.roster.shun(batch.address, objection_to(batch.address, error))
            self._lose(batch, wave)
            return
        release(batch.future)
        self._waiting.extendleft(reversed(batch.tasks[len(reports) :]))
        for (outcome, fold), report in zip(batch.tasks, reports, strict=False):
            report.fill(outcome)
            self._seconds_each += (outcome.seconds - self._seconds_each) / 20
            wave.settle(outcome, fold, partial(unpack_models, report.models))

    def _lose(self, batch: _Batch, wave: Wave) -> None:
        release(batch.future)
        self._losses.update(outcome for outcome, _ in batch.tasks)
        suspects = deque(task for task in batch.tasks if self._losses[task[0]] >= _MOST_LOSSES)
        self._waiting.extendleft(task for task in reversed(batch.tasks) if self._losses[task[0]] < _MOST_LOSSES)
        self._local.run(wave._replace(tasks=(suspects.popleft() for _ in range(len(suspects)))))
        self._waiting.extend(suspects)  # if the run was interrupted

    def _abandon(self) -> None:
        for batch in self._sent.values():
            self._has_abandoned = True
            release(batch.future)
            self._waiting.extend(batch.tasks)
        self._sent.clear()
        self._losses.clear()
