import os
from contextlib import closing
from pathlib import Path

import pytest

from tests.clusters import Loopback


@pytest.fixture(scope="session")
def data_dir():
    """The folder of real data sets. `reference/` and `inputs/` lie beside it."""
    if not os.environ.get("SYNTH_DATA"):
        pytest.skip("SYNTH_DATA does not name the folder of real data sets")
    return Path(os.environ["SYNTH_DATA"])


@pytest.fixture
def grammar_file(tmp_path):
    def write(text, name="mine"):
        path = tmp_path / f"{name}.lark"
        path.write_text(text, encoding="utf-8")
        return path

    return write


@pytest.fixture(scope="session")
def _loopback(tmp_path_factory):
    pytest.importorskip("distributed")
    with closing(Loopback(tmp_path_factory.mktemp("dask"))) as loopback:
        yield loopback


@pytest.fixture
def cluster(_loopback):
    """A scheduler with two workers of one thread. All tests share it, and workers that one killed are replaced."""
    _loopback.fill()
    return _loopback
