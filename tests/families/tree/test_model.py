import numpy as np
import pandas as pd
import pytest

from benchmarks.agreement import compare, table
from synth import Learner
from synth.data.dataset import encode
from tests.generated import fit, mixed_data

GROWN = "tree(criterion=information_gain, stop=min_rows(n=1))"


def test_j48_agrees_with_weka(data_dir, each_instruction_set):
    agreement = table("j48")["agreement"]
    assert len(agreement) == 15 and agreement.mean() >= 0.98 and agreement.min() >= 0.95
    assert compare("j48", "oh0.wc").agreement >= 0.98


def test_rep_tree_is_as_accurate_as_wekas(data_dir):
    means = table("rep_tree").mean()
    assert means["accuracy"] == pytest.approx(means["weka_accuracy"], abs=0.015)


def test_lmt_is_nearly_as_accurate_as_wekas(data_dir):
    """Weka's boosts its models, and cross-validates both them and the pruning. Ours has one ridge and one hold-out."""
    results = table("lmt")
    assert len(results) == 15 and results["accuracy"].mean() >= results["weka_accuracy"].mean() - 0.02


def test_decision_stump_agrees_with_weka(data_dir):
    assert table("decision_stump")["agreement"].mean() >= 0.98


def test_a_tree_prints_in_the_datas_names():
    X = pd.DataFrame({"sky": ["sun"] * 4 + ["rain"] * 3 + [None] * 2, "wind": [0.2, 0.2, 0.4, 0.4, 0, 0, 0, 0, 0]})
    y = pd.Series(["yes", "yes", "no", "no", "stay", "stay", "yes", "ask", "ask"], name="play")
    learner = Learner("tree(criterion=gini, missing_score=own_branch, missing_train=own_branch)").fit(X, y)
    assert learner.describe().split("\n\nHow to read it")[0].splitlines() == [
        "Decision tree for play, with 4 leaves",
        "",
        "sky = rain: stay (3, 1 wrong)  [stay 2, yes 1]",
        "sky = sun",
        "|   wind <= 0.3: yes (2)",
        "|   wind > 0.3: no (2)",
        "sky is missing: ask (2)",
    ]


@pytest.mark.parametrize("low", [1e-5, 1e15, -1e300, 0.1 + 0.2, 5e-324])
def test_neighbouring_values_are_separated_and_the_printed_threshold_does_the_same(low):
    high = np.nextafter(low, np.inf)
    learner = Learner(GROWN).fit([[low], [high]], [0, 1])
    assert list(learner.predict([[low], [high]])) == [0, 1]
    assert low <= float(learner.describe().split("<= ")[1].split(":")[0]) < high


def test_a_weight_counts_as_so_many_rows():
    X, y = mixed_data(0)
    weights = np.random.default_rng(0).integers(0, 4, len(y))
    repeated = np.repeat(np.arange(len(y)), weights)
    sentence = "tree(criterion=gini, prune=error_based)"
    expected = Learner(sentence).fit(X.iloc[repeated], y.iloc[repeated]).predict_proba(X)
    np.testing.assert_allclose(Learner(sentence).fit(X, y, weights).predict_proba(X), expected, atol=1e-12)


def test_copying_missing_rows_keeps_growth_bounded():
    random = np.random.default_rng(0)
    X = np.where(random.random((300, 40)) < 0.6, np.nan, random.normal(size=(300, 40)))
    model = fit("tree(missing_train=copy, stop=min_rows(n=1))", encode(X, random.integers(2, size=300)).sample)
    leaves = [sum(node["counts"]) for node in model.to_record()["nodes"] if "column" not in node]
    assert 300 < sum(leaves) <= 16 * 300 + 1e-6


def test_a_tree_thousands_deep_is_pruned_and_printed():
    X, y = np.arange(3000.0)[:, None], np.arange(3000) % 2
    learner = Learner(GROWN[:-1] + ", prune=error_based(confidence=0.5))").fit(X, y, np.full(3000, 50))
    assert learner.score(X, y) == 1 and "|   " * 2000 in learner.describe()


def test_a_random_tree_depends_on_its_seed_alone_and_fits_its_rows():
    X, y = mixed_data(0, missing=0)
    first, again, other = (Learner("random_tree", random_state=seed).fit(X, y) for seed in (1, 1, 2))
    assert first.describe() == again.describe() != other.describe()
    assert first.score(X, y) == 1


def test_random_columns_do_not_depend_on_rows_outside_the_sample():
    random = np.random.default_rng(0)
    X, y = (random.random((200, 12)) < 0.45).astype(float), random.integers(2, size=200)
    records = []
    for outside in (0, 1):  # this decides each column's commonest value
        X[150:] = outside
        records.append(fit("tree(attributes=random_log)", encode(X, y).sample.subset(np.arange(150))).to_record())
    assert records[0] == records[1]
