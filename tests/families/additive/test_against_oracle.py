"""The additive kernels against slow, obvious arithmetic."""

import itertools

import attrs
import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from synth.contract import Algorithm, Context
from synth.data.dataset import encode
from synth.families.additive.assembly import assemble
from synth.families.additive.problem import pose
from synth.kernels.additive.product_terms import FactorKind, FactorRecord
from synth.kernels.additive.screening import Screen
from synth.kernels.core.budget import Budget
from synth.kernels.data.sample import Sample
from synth.language.compiling import compile_sentence
from tests.families.additive.oracle import Objective, log_ratio, term_values
from tests.generated import fit, mixed_data, probabilities

pytestmark = pytest.mark.usefixtures("each_instruction_set")
RIDGE = 0.7
EVERY_KIND = f"additive(terms=[linear, logarithm, step, hinge], degree=3, evidence=0, ridge={RIDGE}, size=60)"


def mixed_problem(seed, n_rows=150):
    X, y = mixed_data(seed, n_rows, n_classes=2 + seed % 3)
    random = np.random.default_rng(seed)
    X["income"] = np.exp(random.normal(y.factorize()[0] + 2))
    X.loc[:5, ["real", "income"]] = [[np.inf, -np.inf], [-np.inf, np.inf]] * 3
    X.loc[(y == y[0]) & (random.random(n_rows) < 0.3), "income"] = np.nan
    sample = encode(X, y, random.uniform(0.5, 2, n_rows)).sample
    return pose(sample, 32, 3.0, Context())


def selected(problem, sentence=EVERY_KIND):
    algorithm = compile_sentence(sentence, Algorithm)
    return algorithm.path(problem, Context()).weights_at(algorithm.size)


@pytest.mark.parametrize("seed", range(9))
def test_a_final_model_is_the_optimum_for_its_terms_and_its_form_says_the_same(seed):
    problem = mixed_problem(seed)
    weights = selected(problem)
    objective = Objective(problem, weights, RIDGE)
    model = assemble(problem.refit(weights, RIDGE, Context()), problem)
    np.testing.assert_allclose(
        probabilities(model, problem.sample), objective.probabilities(objective.minimum()), atol=2e-5
    )
    assert 55 <= model.size <= 60


def test_those_models_have_every_kind_of_factor():
    terms = [factors for seed in range(9) for factors, _, _ in selected(mixed_problem(seed))]
    assert {factor.kind for factors in terms for factor in factors} == set(FactorKind)
    assert {len(factors) for factors in terms} == {0, 1, 2, 3}


@pytest.mark.parametrize("seed", range(3))
def test_soft_labels_and_offsets_are_fitted(seed):
    problem, random = mixed_problem(seed), np.random.default_rng(seed)
    noise = random.dirichlet(np.ones(len(problem.classes)), len(problem.targets))
    hard, targets, offsets = problem.sample, 0.7 * problem.targets + 0.3 * noise, random.normal(size=noise.shape)
    sample = Sample(hard.table, hard.rows, hard.weights, None, targets, offsets)
    problem = attrs.evolve(problem, targets=targets, offsets=offsets)
    objective = Objective(problem, selected(problem), problem.widened(RIDGE))
    found = softmax(np.log(probabilities(fit(EVERY_KIND, sample), sample)) + offsets, axis=1)
    np.testing.assert_allclose(found, objective.probabilities(objective.minimum()), atol=2e-5)


@pytest.mark.parametrize("seed", range(3))
def test_the_tableau_gives_newtons_step_and_the_loss_of_dropping_each_weight(seed):
    problem = mixed_problem(seed, 700)  # more rows than the Hessian takes at a time
    weights = [(factors, label, value / 2) for factors, label, value in selected(problem)]
    values = np.array([value for _, _, value in weights])
    gradient, hessian = Objective(problem, weights, RIDGE).derivatives(values)
    inverse = np.linalg.inv(hessian)
    best = values - inverse @ gradient
    found = np.array(problem.working_set(weights, RIDGE, Budget()).effects())
    np.testing.assert_allclose(found[:, 0], best, atol=1e-3)
    np.testing.assert_allclose(found[:, 1], best**2 / (2 * np.diag(inverse)), rtol=5e-3, atol=1e-3)


def word_problem(n_classes, n_rows):
    """Columns 0 to 19 are counts, 20 to 39 are 0 or 1, 40 to 59 have two categories, and 60 is dense."""
    random = np.random.default_rng(n_classes)
    y = np.arange(n_rows) % n_classes
    counts = random.poisson(3, (n_rows, 60)) * (random.random((n_rows, 60)) < random.uniform(0, 0.4, (9, 60))[y])
    cells = np.column_stack([counts[:, :20], counts[:, 20:] > 0, random.normal(size=n_rows)]).astype(float)
    X = pd.DataFrame(cells).astype(dict.fromkeys(range(40, 60), "category")).rename(columns=str)
    return cells, pose(encode(X, y, random.uniform(0.5, 2, n_rows)).sample, 32, 3.0, Context(), log_ratios=True)


@pytest.mark.parametrize(("n_classes", "n_rows"), [(2, 60), (5, 60), (3, 244)])
def test_penalties_are_those_of_columns_scaled_by_their_log_ratios(n_classes, n_rows):
    cells, problem = word_problem(n_classes, n_rows)
    power = min(1, 61 / n_rows)
    for place, column in enumerate(cells.T[:60]):
        scale = 0.5 * (0.1 + log_ratio(problem, column > 0))
        plain, logged = (problem.scales.of(place, is_logged)[0] for is_logged in (False, True))
        assert plain["penalty"] == pytest.approx((scale / (4 if place < 40 else 1)) ** (-2 * power))
        if logged["spread"]:
            assert logged["penalty"] == pytest.approx((scale * logged["unit"]) ** (-2 * power))
    assert problem.scales.of(60, False)[0]["penalty"] == 1


@pytest.mark.parametrize("n_classes", [2, 5])
def test_a_model_with_log_ratios_is_the_optimum_for_its_terms(n_classes):
    _, problem = word_problem(n_classes, 60)
    weights = selected(problem, "stepwise(size=40, evidence=0)")
    objective = Objective(problem, weights, RIDGE)
    model = assemble(problem.refit(weights, RIDGE, Context()), problem)
    assert len(set(objective.penalties)) > 10
    np.testing.assert_allclose(
        probabilities(model, problem.sample), objective.probabilities(objective.minimum()), atol=2e-5
    )


def test_the_screen_gives_each_word_its_own_penalty():
    _, problem = word_problem(2, 60)
    offer = {"linear": True, "logarithm": True, "step": False, "hinge": False, "degree": 1}
    model = problem.working_set(problem.intercepts(), RIDGE, Budget())
    shortlist = Screen(model, offer, [], 0).shortlist(40, 0)
    assert {factor.kind for _, (factor,), _ in shortlist} == {
        FactorKind.LINEAR,
        FactorKind.LOGARITHM,
        FactorKind.IN_SET,
    }
    for worth, factors, _ in shortlist:
        objective = Objective(problem, [*problem.intercepts(), (factors, 1, 0)], RIDGE)
        gradient, hessian = objective.derivatives(objective.start)
        size = 1 + (factors[0].kind == FactorKind.IN_SET)
        if factors[0].place < 60:  # a dense column's bins only approximate it
            assert size * worth == pytest.approx(gradient @ np.linalg.solve(hessian, gradient) / 2, rel=1e-4)


def every_factor(problem, place, kind):
    for cut, flipped in itertools.product(problem.scales.bins.cuts(place), (False, True)):
        for takes_missing in (False, True) if kind == FactorKind.STEP else (False,):
            yield FactorRecord(place, kind, cut, flipped, takes_missing)


@pytest.mark.parametrize("kind", [FactorKind.STEP, FactorKind.HINGE])
@pytest.mark.parametrize("seed", range(4))
def test_the_screen_finds_the_best_cut_beside_the_columns_other_terms(seed, kind):
    random = np.random.default_rng(seed)
    x = random.integers(12, size=500).astype(float)  # a bin for each value makes the screen exact
    y = random.random(500) < random.uniform(0.1, 0.9, 12)[x.astype(int)]
    x[random.random(500) < 0.1 * (seed % 2)] = np.nan
    problem = pose(encode(x[:, None], y).sample, 32, 3.0, Context())
    terms = [(), (FactorRecord(0, FactorKind.LINEAR),), (FactorRecord(0, FactorKind.STEP, 4.5),)]
    objective = Objective(problem, [(factors, 1, 0) for factors in terms], RIDGE)
    values = objective.minimum()
    shares = objective.probabilities(values)[:, 1]
    weights, design = problem.sample.weights, objective.design[:, 1]
    slopes, roots = weights * (problem.targets[:, 1] - shares), np.sqrt(weights * shares * (1 - shares))

    def gain(factor):
        own = term_values(problem, (factor,))
        new = own * roots - design * roots[:, None] @ np.linalg.lstsq(design * roots[:, None], own * roots)[0]
        return (slopes @ own) ** 2 / (2 * (new @ new + RIDGE))

    model = problem.working_set(
        [(factors, 1, value) for factors, value in zip(terms, values, strict=True)], RIDGE, Budget()
    )
    offer = {"linear": False, "logarithm": False, "step": True, "hinge": True, "degree": 1}
    ((worth, factor),) = [
        (worth, factor) for worth, (factor,), _ in Screen(model, offer, [], 0).shortlist(10, 0) if factor.kind == kind
    ]
    assert gain(factor) == pytest.approx(max(map(gain, every_factor(problem, 0, kind))), rel=1e-6)
    assert 2 * worth == pytest.approx(gain(factor), rel=1e-4)


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_selection_finds_the_best_subset_where_adding_alone_does_not(direction):
    random = np.random.default_rng(0)
    X = random.normal(size=(1500, 7))
    X[:, 2] = X[:, 0] + X[:, 1] + 0.7 * X[:, 2]  # the best alone, and of no use beside those two
    y = random.logistic(size=1500) < X[:, 0] + X[:, 1] + 0.4 * X[:, 3]
    problem = pose(encode(X, y).sample, 32, 3.0, Context())

    def loss(places):
        terms = [(), *((FactorRecord(place, FactorKind.LINEAR),) for place in places)]
        objective = Objective(problem, [(factors, 1, 0) for factors in terms], 1.0)
        return objective(objective.minimum())

    def chosen(options):
        weights = selected(problem, f"additive(terms=[linear], size=4, evidence=0, ridge=1, {options})")
        return tuple(sorted(factors[0].place for factors, _, _ in weights if factors))

    best = min(itertools.combinations(range(5), 3), key=loss)
    assert chosen(f"direction={direction}") == best != chosen("swaps=false")
