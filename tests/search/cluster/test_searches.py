"""Searches on a real scheduler with worker processes."""

import gc
import json
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

from synth import SynthClassifier, component, evolve, load_model, save_model
from synth.data.dataset import encode
from synth.errors import SynthError, SynthWarning
from synth.estimators.remote import on_cluster
from synth.language.plugins import load_components, run_file
from synth.parallel.cluster import session
from synth.search import evaluation, workers
from synth.search.cluster import remote_stage
from synth.search.cluster.dispatch import Dispatcher
from synth.search.limits import Limits
from tests.cli.conftest import synth  # noqa: F401
from tests.clusters import ROOT, Loopback, wait_until
from tests.generated import mixed_data
from tests.search.runs import FLAT, make_search
from tests.steps.columns.test_dates import tickets

pytestmark = pytest.mark.filterwarnings("error::synth.errors.SynthWarning", "ignore:The winner predicts one class")

DATA = mixed_data(0, 200)
FAMILY = """
import os, time
import numpy as np
from synth import component

@component("family")
class Mine:
    share: float = 0.5

    def fit(self, X, y):
        {action}
        return np.bincount(y) ** self.share

    def predict_proba(self, model, X):
        return np.tile(model / model.sum(), (len(X), 1))
"""
MINE = '%import prelude (real)\nstart: "mine(" "share=" real{"0","1"} ")"'


def fit(client, data=DATA, **options):
    defaults = {"grammar": FLAT, "time_limit": None, "max_evaluations": 150, "random_state": 0}
    return SynthClassifier(client=client, **defaults | options).fit(*data)


def results(search):
    history = search.history_.drop(columns="seconds").to_csv()
    front = [(row.algorithm, row.score, row.model._model.to_record()) for row in search.front_.itertuples()]
    return search.algorithm_, search.n_evaluations_, history, search.model_._model.to_record(), front


@pytest.fixture
def local_fits(monkeypatch):
    calls, evaluate = [], workers.evaluate
    monkeypatch.setattr(workers, "evaluate", lambda *arguments: calls.append(1) or evaluate(*arguments))
    return calls


@pytest.fixture
def chunks(monkeypatch):
    """The worker of each chunk. `before[n]` is called with it as the nth is about to be sent."""

    class Chunks(list):
        pass

    sent, send = Chunks(), Dispatcher._send
    sent.before, sent.dispatcher = {}, None

    def note(self, address, *rest):
        sent.append(address)
        sent.dispatcher = self
        sent.before.get(len(sent), str)(address)
        send(self, address, *rest)

    monkeypatch.setattr(Dispatcher, "_send", note)
    return sent


@pytest.fixture
def only_remote(monkeypatch):
    """Under a clock, this process would else evaluate while the data is on its way."""
    monkeypatch.setattr(Dispatcher, "_until_ready", lambda *_: iter(()))


@pytest.fixture
def level_start(monkeypatch):
    """No chunk goes out until every worker has the data, however much slower one of them is."""
    ready = Dispatcher._ready

    def all_or_none(self):
        found = ready(self)
        return found if len(found) == len(self._executor.handlers) else {}

    monkeypatch.setattr(Dispatcher, "_ready", all_or_none)


def holdings(cluster):
    def count(dask_worker):
        gc.collect()
        return len(dask_worker.data) + sum(type(each).__name__ in ("RemoteStage", "Table") for each in gc.get_objects())

    return sum(cluster.client.run(count).values())


@pytest.mark.parametrize("options", [{"ensemble": 3}, {"protocol": "paper", "metric": "log_loss", "max_size": 20}])
@pytest.mark.usefixtures("level_start")
def test_the_results_equal_a_local_run(cluster, local_fits, chunks, options):
    remote = fit(cluster.client, **options)
    assert not local_fits and set(chunks) == set(cluster.workers) and len(chunks) < 75
    assert results(remote) == results(fit(None, **options))


def test_the_default_grammars_steps_give_the_same_results_there(cluster, local_fits):
    options = {"grammar": "interpretable", "protocol": "paper", "max_evaluations": 30}
    remote = fit(cluster.client, **options)
    assert not local_fits and results(remote) == results(fit(None, **options))


def test_workers_split_in_time_and_know_the_dates(cluster, local_fits, grammar_file):
    X, y = tickets(200)
    grammar = grammar_file('start: "j48" | "with_columns(new=date_parts, then=calibrate(of=cart))"')
    options = {"data": (X, y, None, None, "opened"), "grammar": grammar, "max_evaluations": 30}
    remote = fit(cluster.client, **options)
    assert not local_fits and "weekday(opened)" in remote.model_.describe()
    assert results(remote) == results(fit(None, **options))


def test_a_race_over_data_sets_equals_a_local_one(cluster, local_fits):
    data, options = [mixed_data(seed) for seed in range(3)], {"max_evaluations": 200, "estimate": False}
    remote = evolve(data, "head_dt", client=cluster.client, **options)
    assert not local_fits and remote.history.equals(evolve(data, "head_dt", **options).history)


def test_sparse_rows_with_weights_and_groups(cluster):
    random = np.random.default_rng(0)
    X = sparse.random_array((90, 30), density=0.2, format="csr", rng=random)
    data = X, X[:, :10].sum(axis=1) > 1, random.integers(3, size=90), np.arange(90) // 3
    options = {"grammar": "head_dt", "max_evaluations": 40}
    assert results(fit(cluster.address, data, **options)) == results(fit(None, data, **options))


@pytest.mark.usefixtures("level_start")
def test_commands_ship_the_data_once_and_leave_nothing(cluster, synth, local_fits, chunks, monkeypatch):  # noqa: F811
    def run(command, folder, *options):
        summary = json.loads(synth(*command, folder, "--json", *options).out.replace(f'"{folder}/', '"'))
        return summary | {"seconds": 0}, Path(folder, "model.json").read_text()

    tasks, submit = Counter(), session.Session._submit
    monkeypatch.setattr(session.Session, "_submit", lambda *given: tasks.update([given[1]]) or submit(*given))
    evolve = "evolve", "wine.csv", "--grammar", "head_dt", "--evaluations", 100, "--out"
    remote = run(evolve, "remote", "--scheduler", cluster.address)
    assert remote[0]["estimates"][0]["method"] == "nested"  # so there were six stages
    assert (tasks["data"], tasks["copy"], tasks["call"] - len(chunks)) == (1 + 6, 2, 2 * 6)

    lines = Path("remote/journal.jsonl").read_text().splitlines(keepends=True)
    Path("cut").mkdir()
    Path("cut/journal.jsonl").write_text("".join(lines[: len(lines) * 3 // 4]))
    before = len(chunks)
    assert run(["resume"], "cut", "--scheduler", cluster.address) == remote
    assert 0 < len(chunks) - before < before / 2 and not local_fits
    assert run(evolve, "local") == remote
    wait_until(lambda: not holdings(cluster))


def test_the_estimator_keeps_to_the_conventions(cluster, chunks, tmp_path):
    search = SynthClassifier("head_dt", time_limit=None, max_evaluations=10, client=cluster.client, random_state=0)
    assert clone(search).client is cluster.client
    scores = cross_val_score(search, *DATA, cv=2, error_score="raise")
    assert chunks and list(scores) == list(cross_val_score(clone(search).set_params(client=None), *DATA, cv=2))
    predicted = search.fit(*DATA).predict(DATA[0])
    copy = pickle.loads(pickle.dumps(search))
    assert copy.client == cluster.address and search.client is cluster.client and cluster.client.status == "running"
    save_model(search, tmp_path / "model.json")
    assert list(copy.predict(DATA[0])) == list(load_model(tmp_path / "model.json").predict(DATA[0])) == list(predicted)
    with pytest.raises(SynthError, match="client must be"):
        fit(2)


def test_a_local_run_never_imports_dask(tmp_path):
    code = """if True:
        import pickle, sys, sklearn.base, synth, synth.cli.app
        search = synth.SynthClassifier("head_dt", max_evaluations=5).fit(*synth.read_table(sys.argv[1]))
        pickle.dumps(sklearn.base.clone(search))
        options = ["evolve", sys.argv[1], "--grammar", "head_dt", "--evaluations", "5", "--out", sys.argv[2]]
        synth.cli.app.app(options, standalone_mode=False)
        assert not {"dask", "distributed"} & sys.modules.keys()
    """
    subprocess.run([sys.executable, "-c", code, ROOT / "examples/wine.csv", tmp_path / "run"], check=True)


def test_users_components_are_loaded_and_follow_edits(cluster, grammar_file, tmp_path, local_fits):
    path, options = tmp_path / "edited.py", {"grammar": grammar_file(MINE), "max_evaluations": 8}
    path.write_text(FAMILY.format(action="pass"))
    load_components([path])
    remote = fit(cluster.client, **options)
    assert not local_fits and results(remote) == results(fit(None, **options))
    path.write_text(FAMILY.format(action="raise KeyError('edited')"))
    run_file(path, "edited")
    with pytest.raises(SynthError, match="KeyError: 'edited'"):
        fit(cluster.client, **options)


def test_a_component_that_workers_cannot_load_is_named(cluster, grammar_file, tmp_path, monkeypatch, request):
    (tmp_path / "only_here.py").write_text("import synth\n@synth.component('criterion')\ndef odd(counts): pass")
    monkeypatch.syspath_prepend(tmp_path)
    __import__("only_here")
    request.addfinalizer(lambda: sys.modules.pop("only_here"))

    def unsaved(counts):
        pass

    unsaved.__module__ = "__main__"
    component("criterion")(unsaved)
    for name, message in [("odd", "cannot load the component 'odd' .*only_here"), ("unsaved", "lacks the component")]:
        with pytest.raises(SynthError, match=f"The worker at tcp://127.0.0.1:[0-9]+ {message}"):
            fit(cluster.client, grammar=grammar_file(f'start: "tree(criterion={name})"', name))
    assert fit(cluster.client, grammar="head_dt", max_evaluations=2).n_evaluations_  # it needs neither


def test_dear_models_come_back_and_are_not_fitted_again(cluster, grammar_file, monkeypatch):
    options = {"grammar": grammar_file('start: "random_forest(trees=5)" | "svm"'), "max_evaluations": 4}
    data = mixed_data(0, 600)  # enough that both are dear by their work, however fast the machine is
    local = fit(None, data, **options)
    monkeypatch.setattr(evaluation, "fit_again", None)
    remote = fit(cluster.client, data, **options)
    assert remote.history_["score"].equals(local.history_["score"]) and remote.algorithm_ == local.algorithm_


@pytest.mark.usefixtures("only_remote")
def test_a_clock_or_an_interruption_stops_a_fit_in_a_daemonic_worker(cluster, grammar_file, tmp_path, chunks):
    """In one test, since each worker starts its pool again for each new file."""
    started = tmp_path / "started"
    action = f"open({str(started)!r}, 'w'); time.sleep(600)"
    (tmp_path / "endless.py").write_text(FAMILY.format(action=action).replace("Mine", "Endless"))
    load_components([tmp_path / "endless.py"])
    search = make_search(grammar_file('start: "endless" | "svm"'), protocol="paper")
    with on_cluster(search, cluster.client, has_clock=True):
        result = search.choose([encode(*DATA)], Limits(300, None, 3))
    assert result.winner.candidate.sentence.startswith("support_vectors") and chunks
    assert search.log.failures == {"over the limit for one candidate": 1}

    started.unlink()
    chunks.clear()
    search = make_search(grammar_file('start: "endless"'), protocol="paper")
    threading.Thread(target=lambda: wait_until(started.exists) or search.log.interrupt()).start()
    with on_cluster(search, cluster.client, has_clock=True), pytest.raises(SynthError, match="interrupted"):
        search.run([encode(*DATA)], Limits(3600))
    assert chunks
    wait_until(lambda: not any(cluster.client.run(lambda dask_worker: dask_worker.state.executing_count).values()))


def test_an_interruption_gives_the_best_so_far_and_frees_the_workers(cluster, chunks):
    search = make_search("head_dt", protocol="paper")
    chunks.before[5] = lambda _: search.log.interrupt()
    with on_cluster(search, cluster.client, has_clock=True), pytest.warns(SynthWarning, match="was interrupted"):
        result = search.run([encode(*DATA)], Limits(3600))
    assert result.winner.seed is not None and search.log.evaluations > 0 and len(chunks) <= 6
    wait_until(lambda: not any(cluster.client.processing().values()))


def test_a_chunk_that_keeps_being_lost_is_performed_here(cluster, monkeypatch, local_fits):
    monkeypatch.setattr(Dispatcher, "_receive", lambda self, reply, batch: self._retry(reply.label, batch))
    options = {"grammar": "head_dt", "max_evaluations": 6}
    remote = fit(cluster.client, **options)
    assert len(local_fits) == len(remote.history_) and results(remote) == results(fit(None, **options))


def test_a_worker_that_fails_is_done_without(cluster, chunks, local_fits):
    def spoil(dask_worker):
        for held in dask_worker.data.values():
            if isinstance(held, remote_stage.RemoteStage):
                held._fold = None

    options = {"grammar": "head_dt", "max_evaluations": 40}
    chunks.before[3] = lambda address: cluster.client.run(spoil, workers=[address])
    with pytest.warns(SynthWarning, match="failed .TypeError.* goes on without it"):
        remote = fit(cluster.client, **options)
    assert not local_fits and results(remote) == results(fit(None, **options))


def test_the_time_limit_holds_when_the_workers_freeze(cluster, chunks, monkeypatch):
    pids, deadlines = cluster.client.run(os.getpid).values(), [time.monotonic() + 3600]

    def freeze(_):
        """The time runs out a moment later, however long it took to come this far."""
        for pid in pids:
            os.kill(pid, signal.SIGSTOP)
        deadlines.append(time.monotonic() + 0.3)

    chunks.before[5] = freeze
    deadline = property(lambda _: deadlines[-1], lambda *_: None)
    monkeypatch.setattr(evaluation.Evaluator, "deadline", deadline, raising=False)
    try:
        assert fit(cluster.client, grammar="head_dt", time_limit=3600, max_evaluations=None).n_evaluations_
        assert time.monotonic() < deadlines[-1] + 60  # a bound on hanging: Dask drops a frozen worker after 300 s
    finally:
        for pid in pids:
            os.kill(pid, signal.SIGCONT)
    assert len(chunks) >= 5


def test_a_race_outlives_a_worker_and_takes_on_a_newcomer(cluster, chunks, local_fits):
    def replace(address):
        cluster.kill_worker(address)
        cluster.start_worker()

    def await_newcomer(_):
        cluster.fill()
        wait_until(lambda: sorted(chunks.dispatcher._ready()) == cluster.workers)

    firsts = set(cluster.workers)
    chunks.before = {6: replace, 12: await_newcomer}
    remote = fit(cluster.client, max_evaluations=300)
    assert not local_fits and len(set(chunks) - firsts) == 1
    assert results(remote) == results(fit(None, max_evaluations=300))


def test_the_paper_protocol_outlives_every_worker(cluster, chunks, local_fits):
    options = {"grammar": "head_dt", "protocol": "paper", "max_evaluations": 400}
    chunks.before = {2: cluster.kill_worker, 6: lambda _: cluster.kill_worker()}
    with pytest.warns(SynthWarning, match="no workers left"):
        remote = fit(cluster.client, **options)
    assert 0 < len(local_fits) < 400 and results(remote) == results(fit(None, **options))


def test_a_search_outlives_its_scheduler(tmp_path, chunks):
    pytest.importorskip("distributed")
    options = {"grammar": "head_dt", "max_evaluations": 60}
    with closing(Loopback(tmp_path, size=1)) as own:
        own.fill()
        chunks.before[3] = lambda _: own.stop_scheduler()
        with pytest.warns(SynthWarning):
            remote = fit(own.address, **options)
    assert results(remote) == results(fit(None, **options))


def test_a_cluster_takes_a_lambda_as_its_metric_and_hands_its_error_back(cluster):
    options = {"grammar": "head_dt", "max_evaluations": 30}
    there, here = (
        fit(client, metric=lambda y_true, y_pred, size: np.mean(y_true == y_pred) - size / 1000, **options)
        for client in (cluster.client, None)
    )
    assert there.history_["score"].tolist() == here.history_["score"].tolist()
    with pytest.raises(SynthError, match="returned NaN"):
        fit(cluster.client, metric=lambda y_true, y_pred, size: np.nan if size > 2 else 0.0, **options)
