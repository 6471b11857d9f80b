from random import Random

import numpy as np
import pytest

from synth.families.programs import assemble
from synth.families.rules.formula import RuleMerit
from synth.language.expressions import FUNCTIONS, NEGATE, apply, calculate, spell_expression
from synth.language.formula_reading import formula
from synth.language.simplifying import simplify
from tests.formulas import evaluate, random_expression

VARIABLES = ("p", "n", "P")
AWKWARD = [0, 1, -1, 2, -2, 3, 0.5, -2.5, 1e-13, -1e-13, 1e-6, 32767, 32768, 800, 1e100, -1e100]


def run(expression, inputs):
    return assemble([expression], VARIABLES).machine().calculate(np.ascontiguousarray(inputs, dtype=float))[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *[(text, 0) for text in ("p / n", "n / n", "log(n)", "log2(-p)", "sqrt(-p)", "n^-1", "(-p)^0.5", "p / 1e-13")],
        ("n^0", 1),
        ("(-p)^3", -8),
        ("exp(P)", 1e100),
        ("-P^P", -1e100),
        ("exp(P) - exp(P)", 0),
        ("exp(P) * exp(P) * n", 0),
        ("p - n - P + 2 * -p^2^3 / 4", -1126),
    ],
)
def test_what_is_undefined_or_overflows_has_its_stated_result(text, expected):
    assert run(formula(RuleMerit, text).expression, [[2], [0], [1000]]) == [expected]


@pytest.mark.parametrize("operator", [*"+-*/^", NEGATE, *sorted(FUNCTIONS.keys() - {"sum"})])
def test_each_operation_is_the_oracles_and_folds_to_the_same_bits(operator):
    count = FUNCTIONS.get(operator, 1 if operator == NEGATE else 2)
    inputs = np.array([(x, y, 0) for x in AWKWARD for y in AWKWARD])  # more than one batch
    operation = apply(operator, *VARIABLES[:count])
    found = run(operation, inputs.T)
    expected = [evaluate(spell_expression(operation), {"p": x, "n": y}) for x, y, _ in inputs]
    np.testing.assert_allclose(found, expected, rtol=1e-14)
    if operator == "^":
        found = np.where(inputs[:, 1] == 2, run(apply("^", "p", 2.0), inputs.T), found)
    assert found.tolist() == [calculate(operator, *row[:count]) for row in inputs.tolist()]


def test_random_formulas_are_the_oracles():
    random, inputs = Random(0), np.random.default_rng(0).uniform(0.1, 5, (3, 3))
    for _ in range(500):
        text = spell_expression(expression := random_expression(random, VARIABLES, 3, [0.0, 1.0, 2.0, 0.5]))
        expected = [evaluate(text, dict(zip(VARIABLES, values, strict=True))) for values in inputs.T]
        np.testing.assert_allclose(run(expression, inputs), expected, rtol=1e-9, atol=1e-12, err_msg=text)


def test_simplifying_changes_no_bit_of_a_result_and_has_nothing_left_to_do():
    random, inputs, shortened = Random(1), np.random.default_rng(1).choice(AWKWARD, (3, 300)), 0
    for _ in range(1500):
        expression = random_expression(random, VARIABLES[: random.randint(1, 3)], 4)
        simpler, text = simplify(expression, VARIABLES), spell_expression(expression)
        results = run(expression, inputs)
        assert np.isfinite(results).all() and np.array_equal(run(simpler, inputs), results), text
        assert simplify(simpler, VARIABLES) == simpler == formula(RuleMerit, spell_expression(simpler)).expression
        shortened += len(spell_expression(simpler)) < len(text)
    assert shortened > 400
