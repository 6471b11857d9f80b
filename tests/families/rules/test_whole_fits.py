"""Whole models against the oracles for covering and for partial trees."""

import math

import numpy as np
import pytest

from synth.contract import Algorithm
from synth.data.dataset import encode
from synth.language.compiling import compile_sentence
from tests.families.rules import oracle, oracle_partial_trees
from tests.families.rules.oracle_covering import Coverer
from tests.families.tree.oracle_growth import Grower
from tests.generated import mixed_data
from tests.vectors import fit_with_each_instruction_set

PRUNINGS = [
    "drop_any(n=1, by=laplace)",
    "drop_any(n=2, by=information_gain)",
    "drop_last(by=confidence)",
    "drop_final_run(by=m_estimate)",
    "drop_final_run(by=laplace, or_all=true)",
]
MODELS = ["rule_list", "rule_set(conflicts=ls_content)", "rule_list(prepend=true)", "class_by_class(order=declared)"]
LONG_RULES = "find=beam(heuristic=information_gain)"


def tightest(conditions):
    bounds = {}
    for column, sign, value in conditions:
        bounds[column, sign] = (min if sign == "<=" else max)(value, bounds.get((column, sign), value))
    return bounds


def assert_same(rules, expected):
    assert len(rules) == len(expected)
    for rule, (conditions, label, counts) in zip(rules, expected, strict=True):
        assert tightest(oracle.conditions_of(rule)) == pytest.approx(tightest(conditions))
        assert rule.label == label
        np.testing.assert_allclose(rule.weights, counts, atol=1e-9)


def check_covering(sentence, data, seed):
    rules = fit_with_each_instruction_set(sentence, data.sample, seed).rules
    assert_same(rules, Coverer(compile_sentence(sentence, Algorithm).induce, data, seed).learn())
    return rules


def check_arguments(arguments, seed):
    return check_covering(f"rules(induce=covering({arguments}))", oracle.data(seed, 60), seed)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("prune", PRUNINGS)
def test_each_new_rule_is_pruned_as_plainly(prune, seed):
    resplit = "true" if seed in (1, 2) else "false"
    check_arguments(f"model={MODELS[seed]}, resplit={resplit}, loop=repeat({LONG_RULES}, prune={prune})", seed)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("step", ["drop_rules", *(f"each_rule(prune={prune})" for prune in PRUNINGS)])
@pytest.mark.crossed
def test_a_model_is_post_processed_as_plainly(step, seed):
    check_arguments(f"model={MODELS[seed]}, loop=repeat({LONG_RULES}), post_process={step}", seed + 4)


def test_no_rule_is_dropped_without_rows_to_judge_by():
    sample = encode(np.array([[0.0], [1.0]]), ["a", "b"]).sample
    assert len(fit_with_each_instruction_set("rules(induce=covering(post_process=drop_rules))", sample).rules) > 1


@pytest.mark.parametrize("seed", [1, 3, 5, 7])
def test_a_cap_keeps_the_rules_that_are_right_by_most(seed):
    assert len(check_arguments(f"model={MODELS[seed % 4]}, max_rules=3", seed)) == 4


@pytest.mark.parametrize("seed", range(6))
def test_jrip_is_plain_ripper(seed):
    assert len(check_covering("jrip", oracle.data(seed, 100), seed)) > 1


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("layout", ["rule_set(", "class_by_class(order=commonest_first,"])
def test_revision_works_without_the_rest_of_ripper(layout, seed):
    check_arguments(f"model={layout}optimise=1), loop=repeat({LONG_RULES})", seed)


@pytest.mark.parametrize("seed", range(2))
def test_the_description_length_stops_the_learning_of_noise(seed):
    data = oracle.data(2 * seed, 130, n_classes=2, noise=1)
    sentence = "rules(induce=covering(model=class_by_class(description_length={})))"
    stopped = check_covering(sentence.format("true"), data, seed)
    assert len(stopped) < len(fit_with_each_instruction_set(sentence.format("false"), data.sample).rules)


@pytest.mark.parametrize("seed", range(16))
def test_partial_trees_give_the_rules_of_plain_part(seed):
    confidence, least = (0.25, 0.05, 0.5)[seed % 3], 2 + seed // 6
    most_rules, longest = 3 * (seed % 5 == 3), 2 * (seed % 5 == 4)
    X, y = mixed_data(seed, 80, n_classes=2 + seed % 3, missing=0.15 * (seed % 4 > 0))
    dataset = encode(X, y, np.random.default_rng(seed).uniform(0.3, 2.5, 80) if seed % 2 else None)
    train = dataset.sample.subset(np.arange(70))
    grower = Grower(compile_sentence("j48", Algorithm), dataset, train)
    grower.least, grower.limits = least, grower.limits._replace(most_depth=longest)
    caps = f"max_rules={most_rules}, max_conditions={longest}"
    sentence = f"rules(induce=partial_trees(confidence={confidence}, min_rows={least}, least_gap=1e-5, {caps}))"
    expected = oracle_partial_trees.learn(grower, confidence, most_rules or math.inf)
    assert_same(fit_with_each_instruction_set(sentence, train).rules, expected)
