import gc
import os
import sys
from contextlib import closing
from functools import cache
from pathlib import Path

import pytest

import tests.toy  # noqa: F401  (so that the registry is the same whichever files are collected)
from synth import steps  # noqa: F401
from synth.extensions import definitions
from synth.families.wrappers import processes
from synth.kernels.core.simd import instruction_sets
from synth.language import components, loading, plugins
from synth.language.piecewise import compile_argument
from synth.search.classics import classics_of
from synth.search.trials import candidate_for
from tests.clusters import Loopback
from tests.search.runs import DEFAULT_IF_THOROUGH, FLAT
from tests.thorough import THOROUGH, spare_combinations
from tests.vectors import using


def pytest_configure(config):
    config.addinivalue_line("markers", "thorough: `make thorough` runs it at full size (see tests/thorough.py)")
    config.addinivalue_line("markers", "crossed: only `make thorough` runs every combination of its parameters")
    gc.set_threshold(100_000)  # as the command does


def pytest_collection_modifyitems(config, items):
    if not THOROUGH:
        deselected = spare_combinations([item for item in items if item.get_closest_marker("crossed")])
        items[:] = [item for item in items if item not in deselected]
        config.hook.pytest_deselected(items=list(deselected))


def pytest_collection_finish():
    """The modules and the tests last to the end, so no garbage collection need go through them."""
    gc.freeze()


def pytest_sessionfinish():
    """pytest would else collect the garbage five times, for seconds."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def own_registry():
    """What a test defines or loads goes with it: others list the registry, and clusters load every file again."""
    before = {slot: dict(named) for slot, named in components._SLOTS.items()}
    yield
    if before != components._SLOTS:
        components._SLOTS.clear()
        components._SLOTS.update(before)
        candidate_for.cache_clear()
        compile_argument.cache_clear()
    if processes.POOL.modules != list(processes.ESTIMATOR_MODULES):
        processes.POOL.modules = list(processes.ESTIMATOR_MODULES)
        processes.POOL.close()
    for name in plugins.FILES:
        del sys.modules[name]
    for record in (plugins.FILES, definitions._OWN_SLOTS):
        record.clear()


@pytest.fixture(autouse=True, scope="session")
def flat_grammar_read_once():
    """As a shipped grammar is. Reading and checking it takes longer than most of the searches that use it."""
    read, read_once = loading._read, cache(loading._read)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(loading, "_read", lambda path: read_once(path) if path == Path(FLAT) else read(path))
        yield


@pytest.fixture(scope="session")
def data_dir():
    """The folder of real data sets. `reference/` and `inputs/` lie beside it."""
    if not os.environ.get("SYNTH_DATA"):
        pytest.skip("SYNTH_DATA does not name the folder of real data sets")
    return Path(os.environ["SYNTH_DATA"]).absolute()


@pytest.fixture(params=instruction_sets())
def each_instruction_set(request):
    with using(request.param):
        yield


@pytest.fixture
def quick_classics(monkeypatch):
    """For a grammar without classics. The default grammar's, which it would borrow, take seconds."""
    monkeypatch.setattr("synth.search.baselines._DEFAULT_GRAMMAR", DEFAULT_IF_THOROUGH)


@pytest.fixture
def untaught_classics(monkeypatch):
    """For a run that needs the default grammar. Beside its estimate, the taught classics take most of its time."""

    def untaught(grammar):
        return {name: each for name, each in classics_of(grammar).items() if "distil(" not in each.text}

    if not THOROUGH:
        monkeypatch.setattr("synth.search.baselines.classics_of", untaught)


@pytest.fixture
def grammar_file(tmp_path):
    def write(text, name="mine"):
        path = tmp_path / f"{name}.lark"
        path.write_text(text, encoding="utf-8")
        return path

    return write


@pytest.fixture(scope="module")
def _loopback(tmp_path_factory):
    """Its workers keep what they load, and its scheduler's thread would share other files' clocks and memory."""
    pytest.importorskip("distributed")
    with closing(Loopback(tmp_path_factory.mktemp("dask"))) as loopback:
        yield loopback


@pytest.fixture
def cluster(_loopback):
    """A scheduler with two workers of one thread. A file's tests share it, and workers that one killed are replaced."""
    _loopback.fill()
    return _loopback
