import sys
from pathlib import Path
from textwrap import dedent

import pytest

import synth.families  # noqa: F401
from synth.extensions import definitions
from synth.families.wrappers import processes
from synth.language import components, plugins

HEADER = "from typing import Annotated\nimport numpy as np\nfrom synth import component\n"


@pytest.fixture(autouse=True)
def own_registry():
    """Other tests list the registry, so what a test defines must go with it."""
    before = {slot: dict(named) for slot, named in components._SLOTS.items()}
    yield
    components._SLOTS.clear()
    components._SLOTS.update(before)
    for name in plugins.FILES:
        del sys.modules[name]
    for record in (plugins.FILES, processes._MODULES, definitions._OWN_SLOTS):
        record.clear()


@pytest.fixture
def load(tmp_path):
    """Write a file of components, whose fourth line is the text's first, and load it."""

    def write_and_load(text, name="mine"):
        path = tmp_path / f"{name}.py"
        path.write_text(HEADER + dedent(text).lstrip("\n"), encoding="utf-8")
        plugins.load_components([path])
        return path

    return write_and_load


@pytest.fixture
def examples():
    return Path(__file__).parents[2] / "examples"
