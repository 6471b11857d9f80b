"""`synth.evolve`, and the meta-test from Python and from the command line."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.metrics import fbeta_score, make_scorer, zero_one_loss

from synth import SynthError, evolve, read_table
from synth.data.dataset import encode
from synth.data.overlap import digest_of, share_their_rows
from synth.data.sources import Pair
from synth.search.limits import Limits
from synth.search.meta_test import search_and_meta_test
from tests.generated import few_categories, mixed_data
from tests.runs.test_resume import cut, outcome_of
from tests.search.runs import make_search, skewed

PAIRS = [mixed_data(seed) for seed in range(9)]
OPTIONS = {"grammar": "head_dt", "max_evaluations": 120}


def write_files(count):
    for at, (X, y) in enumerate(PAIRS[:count]):
        X.assign(label=y).to_csv(f"{at}.csv", index=False)


def test_pairs_and_paths_give_an_algorithm_with_its_models_history_and_meta_test(synth):
    run = evolve([PAIRS[0], "wine.csv"], meta_test=PAIRS[2:], metric="log_loss", **OPTIONS)
    assert [model.algorithm_ for model in run.models] == [run.algorithm] * 2
    assert run.models[1].score(*read_table("wine.csv")) > 0.8 and len(run.models[0].predict(PAIRS[0][0])) == 80
    assert run.algorithm in set(run.history["algorithm"]) and run.history["score"].min() > 0
    table, scores = run.meta_test, run.meta_test.iloc[:, :7]
    assert table.index[0] == "winner" and {"j48", "cart"} < set(table.index) and "jrip" not in table.index
    assert np.allclose(table["mean"], scores.mean(axis=1)) and table["mean"][1:].is_monotonic_increasing
    assert table["wins"]["j48"] == (scores.loc["winner"] < scores.loc["j48"]).sum()
    assert table["p"]["j48"] == pytest.approx(stats.wilcoxon(scores.loc["winner"], scores.loc["j48"]).pvalue)
    assert "Wilcoxon" in repr(run) and [path.name for path in Path().iterdir()] == ["wine.csv"]


def test_the_meta_test_sets_have_no_influence_on_the_search():
    runs = [evolve(PAIRS[:2], meta_test=unseen, estimate=False, **OPTIONS) for unseen in ([], PAIRS[2], PAIRS[3:5])]
    assert runs[0].meta_test is None and len({run.algorithm for run in runs}) == 1
    assert runs[0].history.equals(runs[1].history) and runs[0].history.equals(runs[2].history)


def test_the_command_shows_and_saves_the_meta_test_and_resumes(synth):
    write_files(4)
    command = "evolve 0.csv 1.csv --meta-test 2.csv --meta-test 3.csv --grammar head_dt --evaluations 150"
    whole = outcome_of(synth(*command.split(), "--out", "whole", "--json"), "whole")
    cut("whole", "part", 0.5)
    assert outcome_of(synth("resume", "part", "--json"), "part") == whole
    table, printed = pd.read_csv("part/meta-test.csv", index_col=0), synth("resume", "part").out
    assert table.loc["winner", ["2.csv", "3.csv"]].tolist() == pytest.approx(
        whole[0]["meta_test"]["algorithms"][0]["scores"]
    )
    for text in (printed, Path("part/report.html").read_text()):
        assert f"{table.loc['j48', '3.csv']:.3f}" in text and "Wilcoxon" in text and "no honest" not in text
    synth("evolve", "0.csv", "--evaluations", 5, "--out", "part", "--force")
    assert not Path("part/meta-test.csv").exists()
    Path("3.csv").write_text(Path("3.csv").read_text() + "\n")
    assert "3.csv has changed" in synth("resume", "whole", code=2).err


def test_a_run_of_pairs_is_extended_from_python_and_only_with_the_same_data(synth):
    whole = evolve(PAIRS[:2], **OPTIONS)
    first = evolve(PAIRS[:2], "head_dt", max_evaluations=60, out="run", resume=True)
    assert evolve(PAIRS[:2], "head_dt", out="run", resume=True).history.equals(first.history)
    assert "given in Python" in synth("resume", "run", "--evaluations", 120, code=2).err
    for data, options, message in [
        (PAIRS[:2], {}, "already holds a run"),
        (PAIRS[1:3], {"resume": True}, "another X or y"),
        (PAIRS[:2], {"resume": True, "metric": "gmean"}, "another metric"),
    ]:
        with pytest.raises(SynthError, match=message):
            evolve(data, out="run", **OPTIONS, **options)
    longer = evolve(PAIRS[:2], out="run", resume=True, **OPTIONS)
    assert longer.algorithm == whole.algorithm and longer.history.equals(whole.history)


def test_a_scorer_or_a_function_is_the_metric_of_a_run_and_of_its_meta_test():
    options = {"meta_test": PAIRS[2], "grammar": "head_dt", "max_evaluations": 10}
    accuracy = evolve(PAIRS[:2], metric="accuracy", **options).meta_test["mean"]["j48"]
    loss = evolve(PAIRS[:2], metric=make_scorer(zero_one_loss, greater_is_better=False), **options)
    assert loss.meta_test["mean"]["j48"] == pytest.approx(1 - accuracy) and "zero_one_loss" in repr(loss)
    own = evolve(PAIRS[:2], metric=lambda estimator, X, y: estimator.score(X, y), **options)
    assert own.meta_test["mean"]["j48"] == pytest.approx(accuracy)


def test_a_run_by_a_scorer_goes_on_only_with_the_same_scorer(synth):
    def run(beta, **options):
        metric = make_scorer(fbeta_score, beta=beta, average="macro")
        return evolve("wine.csv", "head_dt", metric=metric, estimate=False, **options)

    run(2, max_evaluations=10, out="run")
    assert "metric was given in Python" in synth("resume", "run", "--evaluations", 20, code=2).err
    with pytest.raises(SynthError, match="another metric"):
        run(3, max_evaluations=20, out="run", resume=True)
    assert run(2, max_evaluations=20, out="run", resume=True).history.equals(run(2, max_evaluations=20).history)


def test_a_meta_test_set_with_a_training_sets_rows_is_refused(synth):
    write_files(2)
    pd.read_csv("wine.csv").sample(frac=0.5, random_state=0).to_csv("part.tsv", sep="\t", index=False)
    for unseen in (["wine.csv"], ["part.tsv"], ["1.csv", "1.csv"]):
        said = synth("evolve", "0.csv", "wine.csv", *(f"--meta-test={path}" for path in unseen), code=2).err
        assert f"meta-test set {unseen[0]} has the rows of" in said and not Path("run").exists()
    X, y = read_table("wine.csv")
    for same in (X, X.to_numpy(), sparse.csr_array(X.to_numpy())):
        with pytest.raises(SynthError, match=r"meta-test-1 has the rows of wine\.csv"):
            evolve("wine.csv", meta_test=(same, y))


def test_costs_are_bound_to_each_sets_labels_and_checked_before_the_search():
    rare, options = (np.zeros((100, 1)), np.arange(100) < 20), {"costs": {(True, False): 9}, **OPTIONS}
    run = evolve([rare, (rare[0], np.arange(100) < 30)], meta_test=(rare[0], np.arange(100) < 40), **options)
    assert run.meta_test["mean"]["winner"] == pytest.approx(0.6) and run.models[0].predict(rare[0]).all()
    with pytest.raises(SynthError, match="which is no class"):
        evolve(rare, meta_test=PAIRS[0], **options | {"max_evaluations": 10**9})


def test_two_samples_of_a_few_categories_are_different_sets():
    first, second = (Pair(*few_categories(seed, 500)) for seed in (0, 1))
    assert not share_their_rows(first, second) and share_their_rows(first, first)


@pytest.mark.thorough
def test_a_failure_on_an_unseen_set_counts_as_a_loss(grammar_file, quick_classics):
    search = make_search(grammar_file('start: "guess(share=0.3)"'), metric="log_loss")
    _, found = search_and_meta_test(search, [skewed(0.3)], Limits(None, 10), [skewed(0.4), encode(*PAIRS[0])])
    assert list(found.failures) == [1] and found.winner.scores[0] == pytest.approx(
        0.4 * np.log(0.3) + 0.6 * np.log(0.7)
    )
    assert found.classics and all(row.test.losses >= 1 and row.test.minus >= 2 for row in found.classics)


def test_several_small_sets_are_estimated_by_one_hold_out(synth):
    write_files(6)
    summary = json.loads(
        synth("evolve", *(f"{at}.csv" for at in range(6)), "--grammar", "head_dt", "--evaluations", 60, "--json").out
    )
    assert [(each["method"], each["rows"]) for each in summary["estimates"]] == [("holdout", 20)] * 6


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([], {}, "needs a data set"),
        ([PAIRS[0][0]], {}, "not a DataFrame"),
        ([(PAIRS[0][0], PAIRS[0][1][:5])], {}, "80 rows, and 5 labels"),
        ([(PAIRS[0][0], np.linspace(0, 1, 80))], {}, "continuous"),
        (PAIRS[0], {"time_limit": 0}, "time_limit must be"),
        (PAIRS[0], {"resume": True}, "resume goes with out"),
    ],
)
def test_bad_input_is_refused(data, options, message):
    with pytest.raises(ValueError, match=message):
        evolve(data, **OPTIONS | options)


def test_a_dense_array_of_many_blocks_has_the_digest_of_its_sparse_form():
    random = np.random.default_rng(0)
    X, y = random.choice([0, -0.0, 1.5, 2, np.nan], size=(20_001, 5)), pd.Series(random.integers(2, size=20_001))
    assert digest_of(Pair(X, y)) == digest_of(Pair(sparse.csr_array(X), y)) != digest_of(Pair(X[::-1], y))
