import pytest

from synth.families.wrappers.processes import POOL


@pytest.fixture
def pool():
    """Waited for in each test: defining a component closes the pool, and until it is back brief tasks run in place."""
    assert POOL.is_ready(patience=120)
    return POOL
