"""Run a study's cells in long-lived processes of this machine."""

import multiprocessing
import os
import signal
import threading
import warnings
from collections import deque
from collections.abc import Generator, Iterable, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection, wait

from threadpoolctl import threadpool_limits

from synth.errors import SynthError, SynthWarning
from synth.study.cells import Cell, Row
from synth.study.folds import Folded, Packed
from synth.study.measuring import Measurer


def run_in_processes(
    cells: Iterable[Cell], data: Mapping[str, Packed], jobs: int
) -> Generator[tuple[Cell, list[Row]], None, None]:
    """Each cell as it ends. One that kills its process fails, and a new process goes on. Closing kills them all."""
    waiting = deque(cells)
    jobs = min(jobs, len(waiting))
    workers: list[_Worker] = []
    try:
        while waiting or workers:
            while waiting and len(workers) < jobs:
                workers.append(_Worker())
            ready = wait([worker.channel for worker in workers])
            for worker in [worker for worker in workers if worker.channel in ready]:
                cell, rows = worker.cell, worker.receive()
                if cell:
                    yield cell, rows or cell.failed(f"The process that ran it died ({worker.end()}).")
                elif rows is None:
                    raise SynthError(f"A process for the study's cells ended as it started ({worker.end()}).")
                if rows is not None and waiting:
                    worker.send(waiting.popleft(), data)
                else:
                    worker.end()
                    workers.remove(worker)
    finally:
        for worker in workers:
            worker.end()


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.channel, far_end = context.Pipe()
        self.cell: Cell | None = None
        self._process = context.Process(target=_serve, args=(far_end,))
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # which it inherits: Ctrl-C is for this process
        try:
            self._process.start()
        finally:
            signal.signal(signal.SIGINT, handler)
        far_end.close()

    def send(self, cell: Cell, data: Mapping[str, Packed]) -> None:
        """Cells come set by set, so a process is sent each set once, and keeps only the latest."""
        has_data = self.cell is not None and self.cell.dataset == cell.dataset
        self.cell = cell
        with suppress(OSError):  # it has died, as `receive` will find
            self.channel.send((cell, None if has_data else data[cell.dataset]))

    def receive(self) -> list[Row] | None:
        """None if it has died."""
        try:
            rows: list[Row] = self.channel.recv()
        except (EOFError, OSError):
            self._process.join(1)
            return None
        return rows

    def end(self) -> str:
        """Kill it if it lives, and say how it ended."""
        self._process.kill()
        self._process.join()
        self.channel.close()
        code = self._process.exitcode or 0
        return f"signal {-code}, perhaps for lack of memory" if code < 0 else f"exit code {code}"


def _serve(channel: Connection) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    warnings.simplefilter("ignore", SynthWarning)  # checking the plan has shown them
    threadpool_limits(1)
    measurer = Measurer()
    with suppress(EOFError, ConnectionError):
        channel.send([])
        while True:
            cell, packed = channel.recv()
            if packed:
                data = Folded(packed)
            channel.send(measurer.rows_of(cell, data))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
