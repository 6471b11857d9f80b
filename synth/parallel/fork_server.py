"""The fork server: a process that imports modules once, and then forks a worker whenever its pool asks.

A request is two sockets. The worker takes tasks on the first, its channel. The second is its lifeline: once the pool
writes to that or closes it, as the pool's death also does, the server kills the worker and sends back its exit code.
"""

import gc
import json
import os
import pickle
import signal
import socket
import sys
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection, wait
from pathlib import Path

from synth.language.plugins import run_file


def serve_tasks(channel: Connection) -> None:
    """A worker's life: call each task that it is sent, and send back the result or the exception."""
    with suppress(EOFError, ConnectionError):
        while True:
            task = channel.recv_bytes()
            try:
                answer = pickle.dumps(pickle.loads(task)(), pickle.HIGHEST_PROTOCOL)
            except Exception as error:
                answer = pickle.dumps(error)
            channel.send_bytes(answer)


def _fork_worker(channel: int, foreign: list[int]) -> int:
    if pid := os.fork():
        os.close(channel)
        return pid
    try:
        for descriptor in foreign:
            os.close(descriptor)
        serve_tasks(Connection(channel))
    finally:
        os._exit(1)


def _serve_requests(control: socket.socket) -> None:
    workers: dict[int, int] = {}

    def end(lifeline: int) -> None:
        pid = workers.pop(lifeline)
        os.kill(pid, signal.SIGKILL)
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        with Connection(lifeline) as pool, suppress(EOFError, ConnectionError):
            if pool.poll():
                pool.recv()  # a socket that is closed with unread data resets its peer
                pool.send(code)

    try:
        control.send(b"!")
        while True:
            ready = wait([control, *workers])
            for lifeline in [lifeline for lifeline in workers if lifeline in ready]:
                end(lifeline)
            if control in ready:
                if not (request := socket.recv_fds(control, 1, 2)[1]):
                    return
                channel, lifeline = request
                workers[lifeline] = _fork_worker(channel, [control.fileno(), lifeline, *workers])
    except ConnectionError:  # the pool has gone
        return
    finally:
        for lifeline in list(workers):
            end(lifeline)


def _preload(module: str, file: str | None) -> None:
    """Import a module, or run its file. If that fails, so will the tasks that need it, and they report the cause."""
    with suppress(Exception, SystemExit):
        if file is None:
            import_module(module)
        elif module not in sys.modules:
            run_file(Path(file), module)


if __name__ == "__main__":
    gc.disable()  # imports leave little garbage, and looking for it takes a sixth of their time
    for _module, _file in json.loads(sys.argv[2]).items():
        _preload(_module, _file)
    sys.stderr.flush()
    os.dup2(sys.stdout.fileno(), sys.stderr.fileno())  # so far it went to a file, to explain a crash
    gc.freeze()  # or a worker's first collection would copy every page
    gc.enable()
    _serve_requests(socket.socket(fileno=int(sys.argv[1])))
