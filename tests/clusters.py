"""A real Dask scheduler with worker processes, on free ports of the loopback interface."""

import os
import subprocess
import sys
import time
from pathlib import Path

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
        process = subprocess.Popen(
            [sys.executable, "-c", _WORKER, self.address, self.folder], cwd=ROOT, stderr=subprocess.DEVNULL
        )
        self._processes[process.pid] = process

    def kill_worker(self, address=None):
        """With SIGKILL, and nothing restarts it. The next test gets a full cluster again."""
        address = address or self.workers[0]
        process = self._processes.pop(self.client.run(os.getpid, workers=[address])[address])
        process.kill()
        process.wait()
        wait_until(lambda: address not in self.workers)

    def fill(self):
        self._processes = {pid: process for pid, process in self._processes.items() if process.poll() is None}
        while len(self._processes) < self.size:
            self.start_worker()
        wait_until(lambda: len(self.workers) == len(self._processes))

    def stop_scheduler(self):
        self.client.close()
        self._cluster.close()

    def close(self):
        for process in self._processes.values():
            process.kill()
            process.wait()
        self.stop_scheduler()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)


_WORKER = """
import asyncio, multiprocessing, sys
from distributed import Worker

async def serve(address, folder):
    options = dict(host="127.0.0.1", dashboard_address="127.0.0.1:0", dashboard=False, death_timeout=30)
    async with Worker(address, nthreads=1, memory_limit=0, local_directory=folder, **options) as worker:
        await worker.finished()

multiprocessing.current_process().daemon = True
asyncio.run(serve(*sys.argv[1:]))
"""
