"""A process that imports scikit-learn once, and forks a worker whenever it is asked. It runs as a script.

A request is two sockets: the worker's channel, and its lifeline. The worker is killed when the far end of its
lifeline closes, which also happens if the process that holds that end dies.
"""

import gc
import json
import os
import pickle
import signal
import socket
import sys
import warnings
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection, wait
from pathlib import Path

_PRELOADED = ("ensemble", "svm", "neighbors", "neural_network", "discriminant_analysis", "kernel_approximation")


def import_estimators() -> None:
    for module in _PRELOADED:
        import_module(f"sklearn.{module}")


def _answer(channel: Connection) -> None:
    task = channel.recv_bytes()
    try:
        answer = pickle.dumps(pickle.loads(task)(), pickle.HIGHEST_PROTOCOL)
    except Exception as error:
        answer = pickle.dumps(error)
    channel.send_bytes(answer)


def _load(module: str, file: str | None) -> None:
    """A user's module. If it fails, so will the tasks that need it, and they have someone to tell."""
    from synth.language.plugins import run_file

    with suppress(Exception):
        if file is None:
            import_module(module)
        elif module not in sys.modules:
            run_file(Path(file), module)


def _fork_worker(channel: int, foreign: list[int]) -> int:
    if pid := os.fork():
        os.close(channel)
        return pid
    try:
        for descriptor in foreign:
            os.close(descriptor)
        connection = Connection(channel)
        while True:
            _answer(connection)
    finally:
        os._exit(0)


def _serve(control: socket.socket) -> None:
    workers: dict[int, int] = {}

    def end(lifeline: int) -> None:
        pid = workers.pop(lifeline)
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        os.close(lifeline)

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
    finally:
        for lifeline in list(workers):
            end(lifeline)


if __name__ == "__main__":
    import_estimators()
    for _module, _file in json.loads(sys.argv[2]).items():
        _load(_module, _file)
    warnings.simplefilter("ignore")
    gc.freeze()  # or a worker's first collection would copy every page
    _serve(socket.socket(fileno=int(sys.argv[1])))
