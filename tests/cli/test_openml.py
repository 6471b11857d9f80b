"""Against a stand-in for scikit-learn's loader, which gives what that documents. Nothing is downloaded."""

import json
from pathlib import Path
from urllib.error import URLError

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.utils import Bunch

from synth import read_table
from synth.errors import SynthError


def dense():
    frame = pd.DataFrame(
        {
            "count": pd.array([1, None, 3, -9] * 5, dtype="Int64"),
            "colour": pd.Categorical(["red", "None", None, "red"] * 5, ["red", "None"]),
            "text": ["b", "a", np.nan, "a"] * 5,
        }
    )
    target = pd.Series(pd.Categorical(["01", "1"] * 10), name="class")
    return Bunch(data=frame, target=target, categories=None, feature_names=list(frame), target_names=["class"])


def sparse_set():
    cells = sparse.csr_array(np.array([[0, 1], [2.5, 0], [0, np.nan], [np.nan, 0]] * 5))
    target, categories = np.array(["yes", "no"] * 10, dtype=object), {"flag": ["off", "on"]}
    return Bunch(data=cells, target=target, categories=categories, feature_names=["word", "flag"], target_names=["y"])


def wine():
    frame = pd.read_csv(Path(__file__).parents[2] / "examples/wine.csv")
    data, target = frame.iloc[:, :-1], frame.iloc[:, -1].astype(str).astype("category")
    return Bunch(data=data, target=target, categories=None, feature_names=list(data), target_names=[target.name])


@pytest.fixture(autouse=True)
def loader(monkeypatch):
    def fetch_openml(*, data_id):
        if data_id == 4:
            raise URLError("no route")
        return {1: dense, 2: sparse_set, 3: wine}[data_id]()

    monkeypatch.setattr("sklearn.datasets.fetch_openml", fetch_openml)


def test_a_dense_set_is_read_as_a_file_is():
    X, y = read_table("openml:1", missing=-9)
    assert y.name == "class" and y[:2].tolist() == ["01", "1"]
    np.testing.assert_array_equal(X["count"][:4], [1, np.nan, 3, np.nan])
    assert X["colour"].cat.categories.tolist() == ["red", "None"] and X["colour"].cat.codes[:3].tolist() == [0, 1, -1]
    assert X["text"].cat.codes[:3].tolist() == [1, 0, -1]
    X, y = read_table("openml:1", "class", ignore="text", nominal="count")
    assert list(X) == ["count", "colour"] and X["count"].cat.categories.tolist() == ["-9", "1", "3"]


def test_a_sparse_set_stays_sparse_and_gets_its_categories_back():
    X, y = read_table("openml:2")
    assert X["word"].dtype == pd.SparseDtype(float, 0) and y[:2].tolist() == ["yes", "no"]
    np.testing.assert_array_equal(X["word"][:4], [0, 2.5, 0, np.nan])
    assert X["flag"].cat.categories.tolist() == ["off", "on"] and X["flag"].cat.codes[:4].tolist() == [1, 0, -1, 0]


@pytest.mark.parametrize(("name", "message"), [("openml:4", "could not fetch.*no route"), ("openml:iris", "number")])
def test_a_failure_names_its_cause(name, message):
    with pytest.raises(SynthError, match=f"{name}: .*{message}"):
        read_table(name)


def test_evolve_and_resume_give_what_the_file_gives(synth):
    options = "--grammar", "head_dt", "--no-estimate", "--jobs", 1, "--json", "--evaluations"
    synth("evolve", "openml:3", "--out", "run", *options, 30)
    resumed = json.loads(synth("resume", "run", "--json", "--evaluations", 60).out)
    direct = json.loads(synth("evolve", "wine.csv", *options, 60).out)
    assert (resumed["algorithm"], resumed["search_score"]) == (direct["algorithm"], direct["search_score"])


def test_a_study_takes_it_for_the_same_data_as_the_file(synth, monkeypatch):
    monkeypatch.setattr("synth.study.report.write_report", lambda results, out: "")
    Path("plan.toml").write_text('datasets = ["openml:3", "wine.csv"]\nmethods = ["j48"]\nfolds = 2')
    synth("experiment", "plan.toml", "--out", "out", "--jobs", 1)
    scores = pd.read_csv("out/results.csv").pivot(index="fold", columns="dataset", values="gmean")
    assert scores["openml:3"].equals(scores["wine"].rename("openml:3")) and scores["wine"].min() > 0.8
