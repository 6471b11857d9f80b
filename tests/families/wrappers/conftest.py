import pytest

from synth.families.wrappers.processes import POOL


@pytest.fixture(scope="session")
def pool():
    assert POOL.is_ready(patience=120)
    return POOL
