import os
from pathlib import Path

import pytest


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
