"""A real Dask scheduler with worker processes, on free ports of the loopback interface."""

import asyncio
import gc
import os
import sys
import time
from pathlib import Path

from tests.processes import FORKS

ROOT = Path(__file__).parents[1]


class Loopback:
    """The scheduler is a thread of this process. The workers are daemonic, as those of `dask worker` are."""

    def __init__(self, folder, size=2):
        from distributed import Client, LocalCluster

        self.folder, self.size = folder, size
        self._cluster = LocalCluster(
            n_workers=0,
            host="127.0.0.1",
            protocol="tcp://",
            scheduler_port=0,
            dashboard_address="127.0.0.1:0",  # with None, its HTTP server would still take the port 8787
            scheduler_kwargs={"dashboard": False},
        )
        self.address = self._cluster.scheduler_address
        self.client = Client(self.address, set_as_default=False)
        self._processes = {}

    @property
    def workers(self):
        """Their addresses."""
        return sorted(self.client.nthreads())

    def start_worker(self):
        """Returns at once, so the worker joins late."""
        process = FORKS.Process(target=_work, args=(self.address, self.folder), daemon=True)
        process.start()
        self._processes[process.pid] = process

    def kill_worker(self, address=None):
        """With SIGKILL, and nothing restarts it. The next test gets a full cluster again."""
        address = address or self.workers[0]
        process = self._processes.pop(self.client.run(os.getpid, workers=[address])[address])
        process.kill()
        process.join()
        wait_until(lambda: address not in self.workers)

    def fill(self):
        self._processes = {pid: process for pid, process in self._processes.items() if process.is_alive()}
        while len(self._processes) < self.size:
            self.start_worker()
        wait_until(lambda: len(self.workers) == len(self._processes))

    def stop_scheduler(self):
        self.client.close()
        self._cluster.close()

    def close(self):
        for process in self._processes.values():
            process.kill()
            process.join()
        self.stop_scheduler()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)


def _work(address, folder):
    from distributed import Worker

    async def serve():
        options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "dashboard": False, "death_timeout": 30}
        async with Worker(address, nthreads=1, memory_limit=0, local_directory=folder, **options) as worker:
            await worker.finished()

    os.chdir(ROOT)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
    gc.freeze()
    gc.set_threshold(100_000)
    asyncio.run(serve())
