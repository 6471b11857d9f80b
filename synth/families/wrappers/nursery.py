"""A process that imports scikit-learn once, and forks a worker whenever it is asked. It runs as a script.

A request is two sockets: the worker's channel, and its lifeline. The worker is killed when the far end of its
lifeline closes, which also happens if the process that holds that end dies.
"""

import gc
import os
import signal
import socket
import sys
import warnings
from importlib import import_module
from multiprocessing.connection import Connection, wait

_PRELOADED = ("ensemble", "svm", "neighbors", "neural_network", "discriminant_analysis", "kernel_approximation")


def _answer(channel: Connection) -> None:
    task = channel.recv()
    try:
        answer = task()
    except Exception as error:
        answer = error
    channel.send(answer)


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
    for _module in _PRELOADED:
        import_module(f"sklearn.{_module}")
    warnings.simplefilter("ignore")
    gc.freeze()  # or a worker's first collection would copy every page
    _serve(socket.socket(fileno=int(sys.argv[1])))
