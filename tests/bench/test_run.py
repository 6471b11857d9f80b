import gc

import numpy as np
import pandas as pd
import pytest

from synth.bench import fit_cases, timing
from synth.bench.plan import plan_for
from synth.bench.run import run
from synth.bench.workloads import from_table, generated
from synth.errors import SynthError
from tests.generated import mixed_data

X, Y = mixed_data(0, n_rows=40, n_classes=4)
WORDS = pd.DataFrame(np.random.default_rng(0).poisson(0.1, (40, 30))).astype(pd.SparseDtype(float, 0))


def run_once(monkeypatch, only, workload, limit=60):
    monkeypatch.setitem(timing.EFFORTS, "once", timing.Effort(1, 1e-9, 1e-9, limit))
    monkeypatch.setattr(fit_cases, "_EVALUATIONS", 12)
    return run(plan_for(only), [workload], "once", lambda message: None)


def workload_of(features, weight=1.0):
    return from_table("data", features, Y[: len(features)], np.full(len(features), weight))


@pytest.mark.parametrize(
    ("workload", "left_out"),
    [
        (workload_of(X), set()),
        (workload_of(X, 1.5), {"joint_counts/grid"}),
        (workload_of(X[["flag", "colour", "shape"]]), {"discretisation"}),
        (workload_of(X[["real"]][:10]), {"joint_counts/grid", "joint_counts/tallies", "scoring/network"}),
        (workload_of(WORDS), set()),
    ],
    ids=["missing", "weighted", "nominal", "tiny", "words"],
)
def test_every_case_is_timed_or_says_why_not(monkeypatch, workload, left_out):
    results = run_once(monkeypatch, ["kernels,fit,search"], workload)
    assert {omission.case for omission in results.omissions} == left_out
    assert {timing.case for timing in results.timings} == {case.name for case in plan_for([]).cases} - left_out
    assert all(timing.entries > 0 for timing in results.timings)


def test_a_file_scales_down_along_one_axis_at_a_time(monkeypatch):
    results = run_once(monkeypatch, ["partition", "scaling/rows,scaling/columns,scaling/classes"], workload_of(X))
    assert [(own.axis, own.data.rows, own.data.columns, own.data.classes) for own in results.timings] == [
        (None, 40, 7, 4),
        *(("rows", 10, 7, len(set(Y[np.random.default_rng(0).permutation(40)[:10]]))), ("rows", 40, 7, 4)),
        *(("columns", 40, 1, 4), ("columns", 40, 7, 4)),
        *(("classes", 40, 7, 2), ("classes", 40, 7, 4)),
    ]


def test_a_search_does_the_same_work_on_any_threads():
    workload = workload_of(X)
    assert {fit_cases.search_case("head_dt", count).set_up(workload, 60).entries for count in (1, 2)} == {100}


def test_what_passes_the_limit_is_left_out(monkeypatch):
    results = run_once(monkeypatch, ["partition,fit/jrip,search/head_dt"], generated()[0], limit=0)
    assert [timing.case for timing in results.timings] == ["partition"]
    assert [omission.reason[:17] for omission in results.omissions] == ["it takes over 0 s"] * 2


def test_a_digest_follows_the_content_alone():
    assert [workload.digest for workload in generated()] == [workload.digest for workload in generated()]
    assert workload_of(X).digest == workload_of(X.add_prefix("renamed ")).digest
    others = workload_of(X), workload_of(X, 2.0), workload_of(X.assign(real=X["real"] + 1)), workload_of(X[:39])
    assert len({workload.digest for workload in others}) == 4


def test_groups_pick_their_cases():
    plan = plan_for(["pruning", "fit/j48, scaling/rows"])
    assert {case.name.partition("/")[0] for case in plan.cases} == {"pruning", "fit"}
    assert (plan.axes, plan.scaled) == (["rows"], plan.cases)
    assert not plan_for(["scaling"]).cases
    assert len(plan_for(["scaling"]).scaled) == len(plan_for([]).scaled) == 5


def test_collections_during_a_run_skip_older_objects():
    older, is_walked = [[]], []

    def look(message):
        is_walked.append(any(found is older for found in gc.get_objects()))

    run(plan_for(["partition"]), [from_table("mixed", X, pd.Series(Y), np.ones(40))], "quick", look)
    look("afterwards")
    assert is_walked == [False, True]


def test_too_few_rows_are_blamed_on_their_weights():
    with pytest.raises(SynthError, match="there are 8 with a weight above 0"):
        from_table("mixed", X, pd.Series(Y), (np.arange(40) < 8).astype(float))
