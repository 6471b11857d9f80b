"""No run is ever lost."""

import errno
import json
import os
import shutil
import signal
from pathlib import Path

import pytest

from synth import load_model
from synth.runs.history import read_history
from synth.runs.journal import Journal, read_lines
from synth.search import workers
from synth.search.log import Log
from tests.clusters import wait_until
from tests.generated import mixed_data
from tests.processes import start_synth
from tests.search.runs import FLAT

NARROW = "%import head_dt (start, criterion)\n%import .part (more)\n%extend criterion: more\n"
EVOLVE = "evolve", "wine.csv", "--grammar", "tree"  # far quicker than the default grammar
RELEASED = Path(__file__).parents[1] / "fixtures" / "runs"


def outcome_of(printed, folder):
    """All that a run gives, but for its time and its folder's name."""
    summary = json.loads(printed.out.replace(f'"{folder}/', '"'))
    files = {path.name: path.read_text() for path in Path(folder).rglob("*.json")}
    return summary | {"seconds": None}, files


def copy_released_run():
    """A run of the first release, as `run`, which goes on with the grammar of `EVOLVE`."""
    shutil.copytree(RELEASED / "version-1", "run")
    journal = Path("run/journal.jsonl")
    journal.write_text(journal.read_text().replace('"grammar": "interpretable"', '"grammar": "tree"'))


def cut(folder, copy, share):
    """As a crash leaves it: part of the journal, with a torn line at its end, and no results."""
    header, rest = Path(folder, "journal.jsonl").read_bytes().split(b"\n", 1)
    Path(copy).mkdir()
    Path(copy, "journal.jsonl").write_bytes(header + b"\n" + rest[: int(share * len(rest))])


@pytest.fixture
def fits(monkeypatch):
    calls, evaluate = [], workers.evaluate
    monkeypatch.setattr(workers, "evaluate", lambda *arguments: calls.append(1) or evaluate(*arguments))
    return calls


@pytest.mark.parametrize(
    "options",
    [
        "wine.csv",
        "large.csv --ensemble 3",
        "large.csv --protocol paper --search ggp",
        "wine.csv large.csv --no-estimate",
    ],
)
def test_a_run_cut_anywhere_ends_as_an_unbroken_one_and_repeats_no_fit(synth, fits, options):
    X, y = mixed_data(0, 420)
    X.assign(label=y).to_csv("large.csv", index=False)
    options = [*options.split(), "--grammar", FLAT, "--evaluations", 300]
    whole = outcome_of(synth("evolve", *options, "--out", "whole", "--json"), "whole")
    n_fits = len(fits)
    for share in (0, 0.3, 0.7, 0.999):
        cut("whole", folder := f"cut{share}", share)
        recorded = sum("outcome" in line for line in read_lines(Path(folder, "journal.jsonl")))
        fits.clear()
        assert outcome_of(synth("resume", folder, "--jobs", 1, "--json"), folder) == whole
        assert len(fits) == n_fits - recorded


def test_an_extended_run_is_the_run_of_the_larger_budget(synth):
    whole = outcome_of(synth(*EVOLVE, "--evaluations", 300, "--out", "whole", "--json"), "whole")
    first = synth(*EVOLVE, "--evaluations", 120, "--json").out
    assert "has ended" in (again := synth("resume", "run", "--json")).err and again.out == first
    assert "total for the whole run" in synth("resume", "run", "--evaluations", 50, code=2).err
    assert outcome_of(synth("resume", "run", "--evaluations", 300, "--json"), "run") == whole


@pytest.mark.parametrize("protocol", ["racing", "paper", "challenge"])
def test_a_run_with_a_clock_goes_on_from_the_leaders_of_each_stage(synth, monkeypatch, protocol):
    options = "--grammar", "head_dt", "--protocol", protocol, "--evaluations", 200, "--time", "1h", "--json"
    before = json.loads(synth("evolve", "wine.csv", *options).out)
    *_, last = (line["checkpoint"] for line in read_lines(Path("run/journal.jsonl")) if "checkpoint" in line)
    firsts, add = {}, Log.add

    def note(self, outcome, *rest):
        firsts.setdefault(self.stages[-1], outcome.candidate.sentence)
        return add(self, outcome, *rest)

    monkeypatch.setattr(Log, "add", note)
    after = json.loads(synth("resume", "run", "--time", "1h", "--evaluations", 500, "--json").out)
    assert firsts == {stage: leaders[0] for stage, leaders in last["leaders"].items()} and len(firsts) == 6
    assert firsts["all"] == before["algorithm"] and before["evaluations"] < after["evaluations"] <= 500
    cut("run", "cut", 0.2)
    assert json.loads(synth("resume", "cut", "--json").out)["algorithm"] == load_model("cut/model.json").algorithm_


def test_too_short_an_extension_keeps_the_saved_model(synth):
    synth(*EVOLVE, "--evaluations", 100)
    saved = Path("run/model.json").read_text()
    synth("resume", "run", "--time", "0.001ms", code=2)
    assert Path("run/model.json").read_text() == saved and synth("resume", "run").out


@pytest.mark.parametrize("changed", ["wine.csv", "test.csv", "mine.lark", "part.lark", "own.py"])
def test_a_changed_or_missing_file_is_refused(synth, changed):
    shutil.copy("wine.csv", "test.csv")
    Path("mine.lark").write_text(NARROW)
    Path("part.lark").write_text('more: "hellinger"\n')
    Path("own.py").write_text("")
    synth("evolve", "wine.csv", "--test=test.csv", "--grammar=mine.lark", "--components=own.py", "--evaluations=20")
    Path(changed).write_text(Path(changed).read_text() + "\n")
    assert f"{changed} has changed" in synth("resume", "run", "--evaluations", 40, code=2).err
    Path(changed).unlink()
    assert f"{changed}, which is no longer there" in synth("resume", "run", "--evaluations", 40, code=2).err


def test_a_run_goes_on_from_another_folder_and_after_it_moves(synth, monkeypatch):
    synth(*EVOLVE, "--evaluations", 20)
    Path("far/away").mkdir(parents=True)
    shutil.copytree("run", "far/away/alone")
    synth("resume", "far/away/alone", "--evaluations", 30)
    for name in ("run", "wine.csv"):
        shutil.move(name, "far")
    monkeypatch.chdir("far/away")
    assert json.loads(synth("resume", "../run", "--evaluations", 40, "--json").out)["evaluations"] > 20


@pytest.mark.parametrize(("owner", "method", "good"), [(Journal, "append", 30), (Path, "replace", 2)])
def test_a_run_goes_on_after_a_full_disk(synth, monkeypatch, owner, method, good):
    whole = outcome_of(synth(*EVOLVE, "--evaluations", 100, "--out", "whole", "--json"), "whole")
    calls, real = iter(range(good)), getattr(owner, method)

    def fill(*arguments, **options):
        if next(calls, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(owner, method, fill)
        message = synth(*EVOLVE, "--evaluations", 100, code=2).err
    assert "No space left on device" in message and "synth resume run" in message
    assert outcome_of(synth("resume", "run", "--json"), "run") == whole


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_loses_nothing_and_a_live_run_keeps_its_folder(synth, number):
    process, journal = start_synth(*EVOLVE, "--time", "1h", "--jobs", 1), Path("run/journal.jsonl")
    try:
        wait_until(lambda: journal.exists() and '"checkpoint"' in journal.read_text())
        assert "Another process" in synth("resume", "run", code=2).err
        assert "Another process" in synth("evolve", "wine.csv", "--out", "run", "--force", code=2).err
    finally:
        os.kill(process.pid, number)
    process.join(120)
    printed, advice = Path("out.txt").read_text(), Path("err.txt").read_text()
    if number != signal.SIGKILL:
        assert process.exitcode == 128 + number and "synth resume run" in advice
        assert load_model("run/model.json").describe() in printed and Path("run/report.html").exists()
    assert "synth resume" in synth("evolve", "wine.csv", "--out", "run", code=2).err
    *_, last = (line["checkpoint"] for line in read_lines(Path("run/journal.jsonl")) if "checkpoint" in line)
    total = last["evaluations"] + sum(last["failures"].values()) + 300
    assert json.loads(synth("resume", "run", "--evaluations", total, "--json").out)["evaluations"] > last["evaluations"]


def test_a_forced_run_that_finds_nothing_leaves_the_earlier_one(synth):
    synth(*EVOLVE, "--evaluations", 20)
    before = {path: path.read_bytes() for path in Path("run").rglob("*.*")}
    synth(*EVOLVE, "--evaluations", 9, "--candidate-time", "0.000001ms", "--force", code=2)
    assert {path: path.read_bytes() for path in Path("run").rglob("*.*")} == before


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: "", "not a run's journal"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "format version 3"),
        (lambda text: text.replace('"plan"', '"plot"'), "is damaged"),
        (lambda text: text + '{"checkpoint": 3}\n', "is damaged"),
        (lambda text: text.replace('"work":', '"wark":'), "is damaged"),
    ],
)
def test_a_damaged_journal_is_refused_by_name(synth, damage, message):
    synth(*EVOLVE, "--evaluations", 20)
    Path("run/journal.jsonl").write_text(damage(Path("run/journal.jsonl").read_text()))
    assert message in synth("resume", "run", "--evaluations", 30, code=2).err
    assert "holds no run" in synth("resume", ".", code=2).err


@pytest.mark.parametrize("released", sorted(RELEASED.iterdir()), ids=lambda path: path.name)
@pytest.mark.usefixtures("untaught_classics")
@pytest.mark.thorough
def test_a_released_run_folder_opens_and_goes_on(synth, released):
    shutil.copytree(released, "run")
    assert Path("run/algorithm.txt").read_text().strip() == load_model("run/model.json").algorithm_
    assert all(load_model(path).size_ == int(path.stem[5:]) for path in Path("run/front").iterdir())
    earlier = json.loads(synth("resume", "run", "--json").out)["evaluations"]
    assert json.loads(synth("resume", "run", "--evaluations", 100, "--json").out)["evaluations"] > earlier


@pytest.mark.parametrize("released", sorted(RELEASED.glob("release-*")), ids=lambda path: path.name)
def test_a_later_releases_run_keeps_its_whole_plan_and_its_history(synth, released):
    shutil.copytree(released, "run")
    header, *lines = read_lines(Path("run/journal.jsonl"))
    history, _ = read_history(Path("run/journal.jsonl"))
    assert json.loads(json.dumps(history.header())) == header
    assert synth("resume", "run").out.strip() == lines[-1]["ending"]["text"]
    assert synth("history", "run").out.count("\n") > 1


@pytest.mark.usefixtures("untaught_classics")
@pytest.mark.thorough
def test_a_released_run_goes_on_with_its_costs_its_constraint_its_order_and_its_text(synth):
    shutil.copytree(RELEASED / "release-0.2.0-decisions", "run")
    printed = synth("resume", "run", "--time", "1h", "--evaluations", 60).out
    for said in ("is yes costs 5", "never falls as debt rises", "ordered by opened"):
        assert said in printed
    assert load_model("run/model.json")._schema.inputs[-1].kind == "text"


def test_each_line_of_the_journal_is_parsed_once(synth, monkeypatch):
    synth(*EVOLVE, "--evaluations", 20)
    lines = Path("run/journal.jsonl").read_bytes().splitlines(keepends=True)
    parsed, loads = [], json.loads
    monkeypatch.setattr(json, "loads", lambda text, **options: parsed.append(text) or loads(text, **options))
    synth("resume", "run", "--evaluations", 30)
    assert [text for text in parsed if text in lines] == lines
