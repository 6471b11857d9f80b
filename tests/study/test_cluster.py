import json
from types import SimpleNamespace

import attrs
from threadpoolctl import threadpool_info, threadpool_limits

from synth.data.dataset import encode
from synth.study.cells import Cell
from synth.study.cluster import Cluster, run_cell
from synth.study.folds import pack
from synth.study.measuring import Measurer
from synth.study.methods import fixed
from tests.generated import mixed_data


def test_a_worker_holds_its_libraries_to_one_thread_as_a_local_process_does(monkeypatch):
    monkeypatch.setattr(Measurer, "rows_of", lambda *_: {pool["num_threads"] for pool in threadpool_info()})
    cell = Cell(dataset="a", name="j48", method=fixed("j48"), time_limits=(None,), seed=0, fold=0)
    packed = pack(encode(*mixed_data(0, 40)), 2, shuffle=True)
    with threadpool_limits(2):
        assert run_cell("study", json.dumps(attrs.asdict(cell)), packed) <= {1}


def test_a_worker_that_restarts_at_its_address_is_prepared_again(monkeypatch):
    polls, prepared = iter(["ab", "ab", "b", "ab"]), []
    client = SimpleNamespace(
        status="running",
        submit=lambda *_, **__: None,
        nthreads=lambda **_: dict.fromkeys(next(polls), 1),
        run=lambda *_, workers, **__: prepared.extend(workers) or dict.fromkeys(workers),
    )
    monkeypatch.setattr("synth.study.cluster.objections_to", lambda _, new: dict.fromkeys(new, ""))
    cluster = Cluster(client, SimpleNamespace(methods={}))
    assert ["".join(cluster._workers()) for _ in range(3)] == ["ab", "b", "ab"] and prepared == [*"aba"]
