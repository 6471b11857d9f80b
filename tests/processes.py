"""New processes that have none of synth. They are forked from one that has the libraries, which saves seconds each."""

import gc
import multiprocessing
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
