import math

import numpy as np
import pytest

from synth.kernels.data.sample import Sample
from synth.kernels.rules.heuristics import HeuristicKind, evaluate
from synth.kernels.rules.pruning import exception_bits, rule_bits
from synth.kernels.rules.refinement import best_conditions
from synth.kernels.rules.seeding import typicality
from synth.kernels.rules.structure import Operator
from tests.families.rules import oracle
from tests.families.rules.oracle import COUNTS, conditions_of
from tests.generated import fit, probabilities, sampled_sentences

pytestmark = pytest.mark.usefixtures("each_instruction_set")
BUILT_IN = [formula for formula in HeuristicKind if formula != HeuristicKind.CALCULATED]
every_formula = pytest.mark.parametrize("formula", BUILT_IN, ids=lambda formula: formula.name)


@every_formula
def test_a_heuristic_follows_its_formula_and_is_defined_for_empty_counts(formula):
    heuristic = {"formula": formula, "parameter": 2.0}
    for steps in np.random.default_rng(0).uniform(0.1, 30, (50, 3, 2)):
        counts = [*steps.cumsum(axis=0).ravel(), 3]
        found = evaluate(heuristic, dict(zip(COUNTS, counts, strict=True)))
        assert found == pytest.approx(oracle.worth(formula.name, *counts))
    for counts in ([0, 0, 0, 0, 0, 0, 2], [0, 1, 0, 2, 0, 3, 2], [1, 0, 1, 0, 1, 0, 2], [0, 0, 1, 1, 1, 1, 2]):
        assert not math.isnan(evaluate(heuristic, dict(zip(COUNTS, counts, strict=True))))


@every_formula
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.crossed
def test_the_best_refinements_are_those_of_a_full_listing(formula, seed):
    data, target, at_value = oracle.data(seed + formula), seed % 3 - 1, seed < 3
    minimums = {"accuracy": 0.5 * (formula % 2), "positive_weight": seed % 3, "likelihood_ratio": 3.0 * (seed % 4)}
    # In this order the sums are built, moved, and got from a few rows.
    rules = [[], [(6, Operator.AT_MOST, 80)], [(6, Operator.ABOVE, 75)], [(3, Operator.EQUALS, 1)], []]
    whole = data.counts(slice(None))
    found = best_conditions(data.sample, rules, target, {"formula": formula, "parameter": 2}, minimums, 5, at_value)
    for rule, picks in zip(rules, found, strict=True):
        rows = data.passing([(column, oracle.SIGNS[code], value) for column, code, value in rule])
        expected = {}
        for condition, label, counts in oracle.candidates(data, rows, target, at_value):
            if (
                counts[label] >= max(minimums["accuracy"] * counts.sum(), minimums["positive_weight"])
                and oracle.likelihood_ratio(counts, whole, target) >= minimums["likelihood_ratio"] - 1e-9
            ):
                sides = [x for c in (counts, data.counts(rows), whole) for x in (c[label], c.sum() - c[label])]
                score = oracle.worth(formula.name, *sides, len(whole) if target < 0 else 2)
                expected[*condition, label] = score
        assert [score for *_, score in picks] == pytest.approx(sorted(expected.values(), reverse=True)[:5])
        for (column, code, value), label, score in picks:
            pick = column, oracle.SIGNS[code], pytest.approx(value, rel=1e-11), label
            assert (pick, pytest.approx(score)) in list(expected.items())


@pytest.mark.parametrize(("seed", "width"), [(0, 1), (1, 1), (2, 1), (3, 3), (4, 2)])
def test_a_rule_list_is_what_plain_covering_learns(seed, width):
    data = oracle.data(seed, 45)
    rules = fit(f"rules(induce=covering(loop=repeat(find=beam(width={width}))))", data.sample).rules
    left = np.ones(len(data.y), dtype=bool)
    for rule in rules:
        covered = left & data.passing(oracle.laplace_rule(data, left, -1, width))
        np.testing.assert_array_equal(left & data.passing(conditions_of(rule)), covered)
        assert rule.weights == tuple(data.counts(covered))
        left &= ~covered
    assert len(rules) > 2


@pytest.mark.parametrize("seed", range(3))
def test_a_rule_set_is_what_plain_covering_learns_strongest_first(seed):
    data, expected = oracle.data(seed, 45), set()
    for label in np.unique(data.y):
        left = np.ones(len(data.y), dtype=bool)
        while (left & (data.y == label)).any() and (rule := oracle.laplace_rule(data, left, label, 1)):
            expected.add((label, data.passing(rule).tobytes()))
            left &= ~(data.passing(rule) & (data.y == label))
    rules = fit("rules(induce=covering(model=rule_set))", data.sample).rules[:-1]
    assert {(rule.label, data.passing(conditions_of(rule)).tobytes()) for rule in rules} == expected
    strengths = [(rule.weights[rule.label] + 1) / (sum(rule.weights) + 2) for rule in rules]
    assert strengths == sorted(strengths, reverse=True)


@pytest.mark.parametrize("seed", range(6))
def test_removal_generalises_a_rule_as_a_plain_search_does(seed):
    data = oracle.data(seed)
    sentence = "rules(induce=covering(max_rules=1, loop=repeat(find=beam(start=typical_example, refine={}))))"
    (start, _), (end, _) = (
        fit(sentence.format(refine), data.sample).rules
        for refine in ("when(test=shorter_than(n=1), then=remove, otherwise=add)", "remove")
    )
    seed_row = oracle.typicality(data).argmax()
    assert data.passing(conditions_of(end))[seed_row]
    assert set(end.conditions) < set(start.conditions)
    everything = np.ones(len(data.y), dtype=bool)
    rule = tuple(conditions_of(end))
    assert oracle.laplace_rule(data, everything, -1, 1, adds=False, start=rule) == rule


@pytest.mark.parametrize("seed", range(6))
def test_typicality_is_that_of_comparing_every_pair(seed):
    data = oracle.data(seed)
    np.testing.assert_allclose(typicality(data.sample), oracle.typicality(data))


def test_description_lengths_follow_their_formulas():
    def subset(t, k, p):
        return -k * math.log2(p) - (t - k) * math.log2(1 - p)

    assert rule_bits(0, 50) == 0
    assert rule_bits(1, 50) == pytest.approx(subset(50, 1, 1 / 50) / 2)
    assert rule_bits(4, 50) == pytest.approx((2 + 2 + subset(50, 4, 4 / 50)) / 2)
    base = math.log2(101)
    assert exception_bits(70, 30, 6, 4, 0.3) == pytest.approx(base + subset(70, 6, 3 / 70) + subset(30, 4, 4 / 30))
    assert exception_bits(30, 70, 6, 4, 0.3) == pytest.approx(base + subset(30, 6, 6 / 30) + subset(70, 4, 7 / 70))
    assert exception_bits(100, 0, 0, 0, 0.5) == pytest.approx(base)


@pytest.mark.parametrize("seed", range(10))
def test_one_r_gets_as_much_right_as_the_best_column(seed):
    data = oracle.data(seed)
    predicted = probabilities(fit("one_r", data.sample), data.sample).argmax(axis=1)
    assert data.w[predicted == data.y].sum() == max(oracle.one_r_right(data, column, 6) for column in range(7))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("groups", [None, np.arange(100) % 7])
def test_a_patient_table_finds_the_best_columns(seed, groups):
    data, nominal = oracle.data(seed, groups=groups), [3, 4, 5]
    sample = Sample(data.sample.table, data.sample.rows, data.sample.weights, np.array(nominal, dtype=np.intc))
    rules = fit("rules(induce=lookup_table(patience=20))", sample).rules
    chosen = {condition.column for condition in rules[0].conditions}
    assert oracle.left_out_right(data, chosen) == max(oracle.left_out_right(data, s) for s in oracle.subsets(nominal))
    for rule in rules[:-1]:
        assert rule.weights == tuple(data.counts(data.passing(conditions_of(rule))))
    assert not any(rules[-1].weights)


def test_prediction_reads_the_rules_as_they_are_recorded():
    for seed, sentence in enumerate(["part", "part", "decision_table", "one_r", *sampled_sentences("rules", 40)]):
        data = oracle.data(seed % 5, 50)
        model = fit(sentence, data.sample)
        rules = model.rules
        expected = [oracle.predict(rules, row, model.book.votes) for row in data.X]
        np.testing.assert_allclose(probabilities(model, data.sample), expected, atol=1e-5, err_msg=sentence)
