"""Hold scikit-learn to one core, and silence its warnings, while it runs in this process."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from typing import Any


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    import_module("sklearn")  # a controller sees only the libraries that are loaded
    return ThreadpoolController()


class _ProcessSettings:
    """BLAS's limit and the warning filters are global, so the first thread in sets them and the last out resets."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._undo = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._undo.enter_context(_controller().select(user_api="blas").limit(limits=1))
                self._undo.enter_context(warnings.catch_warnings())
                warnings.filterwarnings("ignore", module="sklearn")
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._undo.close()


_SETTINGS = _ProcessSettings()


@contextmanager
def one_quiet_core() -> Iterator[None]:
    with _SETTINGS, _controller().select(user_api="openmp").limit(limits=1):  # OpenMP's limit is per thread
        yield
