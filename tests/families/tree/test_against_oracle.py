"""Whole trees from the kernels against the oracle's: the same nodes, and the same predictions."""

import itertools

import numpy as np
import pytest

from synth.contract import Algorithm
from synth.data.dataset import encode
from synth.families.tree.missing import MissingPredict, MissingScore, MissingTrain
from synth.kernels.tree.pruning import estimated_errors
from synth.language.compiling import compile_sentence, spell
from synth.language.components import entries
from tests.families.tree import oracle_pruning
from tests.families.tree.oracle_criteria import NAMES
from tests.families.tree.oracle_growth import Grower
from tests.generated import mixed_data, probabilities, sampled_sentences
from tests.thorough import sample_count
from tests.vectors import fit_with_each_instruction_set

SAMPLED = sampled_sentences("tree", sample_count(100))
LEAF_MODELS = ["naive_bayes", "decision_stump", "logistic", "sparse_logistic"]


def assert_same_nodes(nodes, position, expected, note):
    node = nodes[position]
    np.testing.assert_allclose(node.weights, expected.counts, atol=1e-8, err_msg=note)
    assert node.column == (expected.test and expected.test.column), note
    if node.branches and (threshold := node.branches[0].condition.threshold) is not None:
        assert threshold == pytest.approx(expected.test.threshold), note
    for branch, expected_child in zip(node.branches, expected.children, strict=True):
        assert_same_nodes(nodes, branch.child, expected_child, note)


def check(sentence, seed, missing=0.15, weighted=False):
    X, y = mixed_data(seed, 70, n_classes=2 + seed % 3, missing=missing)
    dataset = encode(X, y, np.random.default_rng(seed).uniform(0.3, 2.5, 70) if weighted else None)
    algorithm = compile_sentence(sentence, Algorithm)
    train = dataset.sample.subset(np.arange(55))
    grown_on, held = train.hold_out(algorithm.prune.held_out_share, seed)
    grower = Grower(algorithm, dataset, grown_on)
    expected, is_fitted = grower.grow(), algorithm.leaves.name == "fitted"
    if is_fitted:
        oracle_pruning.fit_nodes(expected, grower, grower.rows, dataset.sample, seed)
    expected = oracle_pruning.pruned(expected, grower, dict(zip(held.rows, held.weights, strict=True)))
    if is_fitted:
        every_row = dict(zip(train.rows, train.weights, strict=True))
        oracle_pruning.fit_nodes(expected, grower, every_row, dataset.sample, seed)

    model = fit_with_each_instruction_set(sentence, train, seed)
    note = f"seed {seed}: {sentence}"
    assert_same_nodes(model.nodes, 0, expected, note)
    smoothing = algorithm.leaves.name == "laplace", getattr(algorithm.leaves, "m", 0)
    shares = oracle_pruning.predict(expected, grower.cells, algorithm.missing_predict.name, *smoothing)
    np.testing.assert_allclose(probabilities(model, dataset.sample), shares, atol=1e-8, err_msg=note)
    assert model.tree.n_conditions == len(list(expected.leaves())) - 1
    assert model.size - model.tree.size == sum(leaf.fitted_size for leaf in expected.leaves())


@pytest.mark.parametrize("criterion", NAMES)
def test_criteria_and_branchings(criterion):
    for seed, branching in enumerate(["multiway", "binary", "one_against_rest"]):
        sentence = f"tree(criterion={criterion}, branching={branching}, stop=max_depth(n=4))"
        check(sentence, seed, missing=0)
        check(sentence, seed + 3, missing=0.1 * seed, weighted=True)


@pytest.mark.parametrize(("score", "train"), list(itertools.product(entries(MissingScore), entries(MissingTrain))))
def test_missing_values(score, train):
    seed = len(score) * 7 + len(train)
    criterion = ["gain_ratio", "gini", "chi_squared", "twoing"][seed % 4]
    predict = list(entries(MissingPredict))[seed % 3]
    strategies = f"missing_score={score}, missing_train={train}, missing_predict={predict}"
    check(f"tree(criterion={criterion}, stop=min_rows(n=3), {strategies})", seed, 0.25, weighted=seed % 2)


@pytest.mark.parametrize("missing_predict", entries(MissingPredict))
@pytest.mark.parametrize(
    "prune",
    [
        "reduced_error(holdout=0.3)",
        "reduced_error(holdout=0.2, backfit=true)",
        "pessimistic(se=0.5)",
        "minimum_error(m=4)",
        "cost_complexity(se=0.5, holdout=0.3)",
        "error_based(confidence=0.25)",
        "error_based(confidence=0.05, raising=false)",
    ],
)
@pytest.mark.crossed
def test_pruning(prune, missing_predict):
    for seed in range(len(missing_predict), len(missing_predict) + 3):
        sentence = f"tree(criterion=gini, prune={prune}, missing_predict={missing_predict})"
        check(sentence, seed, missing=0.15 * (seed % 3 > 0), weighted=seed % 2)


@pytest.mark.parametrize("missing_predict", entries(MissingPredict))
@pytest.mark.parametrize(
    "prune", ["none", "error_based", "reduced_error", "reduced_error(backfit=true)", "cost_complexity(se=0)"]
)
@pytest.mark.crossed
def test_fitted_leaves(prune, missing_predict):
    for seed, model in enumerate(LEAF_MODELS, len(prune) + len(missing_predict)):
        leaves = f"fitted(model={model}, min_rows={4 + seed % 5}, max_leaves={(0, 4, 6)[seed % 3]})"
        missing = f"missing_train={('spread', 'drop', 'own_branch')[seed % 3]}, missing_predict={missing_predict}"
        sentence = f"tree(criterion=gini, stop=min_rows(n=4), prune={prune}, {missing}, leaves={leaves})"
        check(sentence, seed, weighted=seed % 2)


@pytest.mark.parametrize("seed", range(10))
def test_j48_on_complete_data_where_raising_takes_its_short_cut(seed):
    check("j48(prune=error_based(confidence=0.4), numeric=cuts(at_value=true))", seed, missing=0)


def test_a_wide_least_gap():
    for seed in range(3):
        check("tree(criterion=gini, numeric=cuts(least_gap=0.25))", seed, missing=0.1 * seed)


@pytest.mark.parametrize(("seed", "sentence"), list(enumerate(SAMPLED)), ids=range(len(SAMPLED)))
@pytest.mark.thorough
def test_sampled_combinations(seed, sentence):
    plain = compile_sentence("tree", Algorithm)
    untouched = {key: getattr(plain, key) for key in ("attributes", "class_weights", "select")}
    check(spell(compile_sentence(sentence, Algorithm).changed(**untouched)), seed, weighted=seed % 2)


@pytest.mark.parametrize(
    ("weight", "errors", "added"), [(6, 0, 1.237797), (16, 1, 1.475715), (14, 5, 1.761120), (10, 0.5, 1.353528)]
)
def test_error_estimates_are_wekas(weight, errors, added):
    assert estimated_errors(0.25, np.array([weight - errors, errors], dtype=float)) == pytest.approx(errors + added)
