from contextlib import closing
from types import SimpleNamespace

import pytest

from synth.errors import SynthWarning
from synth.search.cluster import roster
from tests.clusters import wait_until


def test_a_worker_that_restarts_at_its_address_is_judged_afresh(monkeypatch):
    present, polls, judged = {"a": 1, "b": 1}, [], []
    client = SimpleNamespace(status="running", nthreads=lambda **_: polls.append(1) or dict(present))
    monkeypatch.setattr(roster, "objections_to", lambda _, new: judged.extend(new) or dict.fromkeys(new, ""))
    with closing(roster.Roster(client, dict(present))) as workers:
        with pytest.warns(SynthWarning):
            workers.shun("a", "It failed.")
        del present["a"]
        polls.clear()
        wait_until(lambda: len(polls) > 1)
        assert workers.threads == {"b": 1}
        present["a"] = 2
        wait_until(lambda: workers.threads == present)
    assert judged == ["a"]
