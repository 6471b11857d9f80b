import base64
import json
from random import Random

import pytest

from synth import Learner, load_model, save_model
from synth.errors import SynthError
from synth.estimators.storage import record_of
from synth.families.wrappers.archive import pack
from tests.estimators.fuzzing import damaged, mutate, opens, places
from tests.fixtures.make_models import FOLDER, SENTENCES
from tests.generated import mixed_data
from tests.thorough import sample_count


def saved(name):
    return json.loads((FOLDER / f"{name}.json").read_text())


@pytest.mark.parametrize("name", SENTENCES)
def test_a_file_damaged_at_random_is_refused_or_is_a_sound_model(name, tmp_path):
    assert opens(saved(name), tmp_path / "model.json")
    assert sum(opens(damaged(name, seed), tmp_path / "model.json") for seed in range(20)) < 15


@pytest.mark.parametrize("name", SENTENCES)
@pytest.mark.thorough
def test_a_file_of_version_2_damaged_at_random_is_refused_or_is_a_sound_model(name, tmp_path):
    text = json.dumps(record_of(Learner(SENTENCES[name]).fit(*mixed_data(3, 40))))
    assert opens(json.loads(text), tmp_path / "model.json")
    for seed in range(sample_count(10)):
        record = json.loads(text)
        mutate(record["model"], Random(f"{name} {seed}"))
        opens(record, tmp_path / "model.json")


@pytest.mark.parametrize("name", ["tree_fitted_leaves", "rule_list", "naive_ranks", "network", "pipeline"])
def test_no_whole_number_may_be_a_fraction_a_boolean_or_text(name, tmp_path):
    record = saved(name)
    whole = {route: (container, key) for route, container, key in places(record) if type(container[key]) is int}
    assert len(whole) >= 3
    for route, (container, key) in whole.items():
        value = container[key]
        for container[key] in (value + 0.5, bool(value), str(value)):
            assert not opens(record, tmp_path / "model.json"), route
        container[key] = value


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("tree", {"counts": 5e-324}),
        ("tree", {"counts": 1.7e308}),
        ("tree", {"has_missing_branch": "no"}),
        ("tree_missing_branch", {"threshold": float("nan")}),
        ("naive_rounded", {"deviations": 5e-324}),
        ("naive_counts", {"weights": 1e150, "slopes": 1e150}),
        ("linear", {"coefficients": 1.7e308}),
        ("boosting", {"says": 1.7e308}),
        ("pipeline", {"means": -1.7e308}),
        ("pipeline", {"divisors": 5e-324}),
        ("vote", {"categories": "same"}),
        ("vote", {"classes": None}),
    ],
    ids=str,
)
def test_values_that_would_spoil_a_prediction_are_refused(name, changes, tmp_path):
    record = saved(name)
    for route, container, key in places(record):
        if (field := [each for each in route if each][-1]) in changes and not isinstance(container[key], list):
            container[key] = changes[field]
    assert not opens(record, tmp_path / "model.json")


@pytest.mark.parametrize(
    "text",
    ["[" * 100_000, json.dumps(saved("vote") | {"algorithm": "vote(members=[" * 5000}), '{"format": "synth-model"}'],
    ids=["nested lists", "a nested sentence", "no version"],
)
def test_other_files_are_refused(text, tmp_path):
    (tmp_path / "model.json").write_text(text)
    with pytest.raises(SynthError, match=r"model\.json"):
        load_model(tmp_path / "model.json")


@pytest.mark.parametrize("offset", [6, 8, 10], ids=["version", "encryption", "compression"])
def test_a_damaged_directory_in_a_scikit_learn_part_is_refused(offset, tmp_path):
    save_model(Learner("knn").fit(mixed_data(0)[0], ["one class, so no worker is started"] * 80), tmp_path / "m.json")
    record, archive = json.loads((tmp_path / "m.json").read_text()), bytearray(base64.b64decode(pack({"a": 1})))
    archive[archive.rindex(b"PK\1\2") + offset] = 0xC1
    record["model"]["skops"] = base64.b64encode(archive).decode()
    assert not opens(record, tmp_path / "m.json")
