"""The three examples of docs/extending.md."""

import pytest
from sklearn.model_selection import train_test_split

from synth import Learner, SynthClassifier, load_model, read_table, save_model
from synth.language.plugins import load_components


@pytest.fixture
def search(examples, tmp_path):
    """On two threads. The winner is saved, and must do well on rows that the search never saw."""

    def run(grammar):
        X, y = read_table(examples / "wine.csv")
        X, unseen, y, labels = train_test_split(X, y, stratify=y, random_state=0)
        options = {"time_limit": None, "max_evaluations": 80, "protocol": "paper", "n_jobs": 2, "random_state": 0}
        found = SynthClassifier(examples / grammar, **options).fit(X, y)
        assert found.history_["failure"].isna().all()
        save_model(found, tmp_path / "model.json")
        assert load_model(tmp_path / "model.json").score(unseen, labels) > 0.8
        return found

    return run


def test_narrowing_a_family(search):
    assert search("small_trees.lark").history_["size"].max() == 7


def test_adding_a_criterion(search, examples):
    load_components([examples / "tsallis.py"])
    assert 0.25 < search("tsallis.lark").history_["algorithm"].str.contains("tsallis").mean() < 0.75
    X, y = read_table(examples / "wine.csv")
    mine, gini = (Learner(f"tree(criterion={name})").fit(X, y) for name in ("tsallis(order=2)", "gini"))
    assert mine.describe() == gini.describe()


def test_adding_a_family(search, examples):
    load_components([examples / "nearest.py"])
    assert search("nearest.lark").model_.describe().startswith("A vote of the")
    assert sum(len(path.read_text().splitlines()) for path in examples.glob("nearest.*")) < 60


def test_the_tutorial_shows_the_examples_as_they_are(examples):
    tutorial = (examples.parent / "docs" / "extending.md").read_text(encoding="utf-8")
    for name in ("small_trees.lark", "tsallis.py", "tsallis.lark", "nearest.py", "nearest.lark"):
        assert (examples / name).read_text(encoding="utf-8") in tutorial, name
