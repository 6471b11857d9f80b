"""New processes that have none of synth. They are forked from one that has the libraries, which saves seconds each."""

import gc
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from io import BytesIO, TextIOWrapper

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["distributed", "lark", "pandas", "sklearn.base"])


def python_output(code, *arguments):
    """What the code prints, as under `python -c`. What it raises is raised here."""
    with ProcessPoolExecutor(1, FORKS) as pool:
        return pool.submit(_run, code, list(map(str, arguments))).result()


def synth_output(*arguments):
    """What the command prints. It must succeed."""
    return python_output("import synth.__main__", *arguments)


def start_synth(*arguments):
    """The command's process, which the caller must end. It prints to out.txt and err.txt."""
    process = FORKS.Process(target=_command, args=list(map(str, arguments)))
    process.start()
    return process


def _command(*arguments):
    sys.argv[1:] = arguments
    for name, stream in [("out.txt", sys.stdout), ("err.txt", sys.stderr)]:
        os.dup2(os.open(name, os.O_WRONLY | os.O_CREAT), stream.fileno())
    import synth.__main__  # noqa: F401


def _run(code, arguments):
    assert "synth" not in sys.modules
    gc.set_threshold(100_000)
    sys.argv[1:] = arguments
    sys.path.insert(0, "")
    with redirect_stdout(TextIOWrapper(BytesIO(), "utf-8")) as printed:
        try:
            exec(code, {"__name__": "__main__"})
        except SystemExit as stop:
            assert not stop.code, f"it ended with {stop.code}"
    return printed.detach().getvalue().decode()
