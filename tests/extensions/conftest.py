from pathlib import Path
from textwrap import dedent

import pytest

from synth.language import plugins

HEADER = "from typing import Annotated\nimport numpy as np\nfrom synth import component\n"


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
