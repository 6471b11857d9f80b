"""`naive(...)`, against scikit-learn and against its formulas, written out column by column."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import log_softmax, softmax
from scipy.stats import entropy, norm
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, ComplementNB, GaussianNB, MultinomialNB

from synth import Learner, load_model, save_model
from synth.contract import Algorithm, Context
from synth.data.dataset import encode
from synth.errors import SynthError
from synth.kernels.bayes.naive import mean_gaps
from synth.kernels.core.budget import Budget
from synth.kernels.data.matrix import Matrix
from synth.kernels.data.sample import Sample
from synth.kernels.data.table import Table
from synth.language.compiling import compile_sentence
from synth.render.dot import draw
from synth.render.text import describe
from tests.generated import fit, mixed_data, probabilities
from tests.kernels.test_table import columns, tall_cells

LIKELIHOODS = ["multinomial", "complement(normalise=true)", "bernoulli", "gaussian", "rounded_gaussian"]
TRANSFORMS = ["none", "log", "presence", "tf_idf", "ranks", "rounded"]
FLOOR = 1e-75


def fitted(likelihood, X, y, w=None, rest=""):
    sample = encode(X, y, w).sample
    return probabilities(fit(f"naive(likelihood={likelihood}{rest})", sample), sample)


def words(seed=0):
    random = np.random.default_rng(seed)
    y = random.choice(3, 60, p=[0.5, 0.3, 0.2])
    return random.poisson(random.uniform(0.1, 1.5, (3, 8))[y]).astype(float), y, random.uniform(0.2, 3, 60)


def mixed(seed):
    X, y = mixed_data(seed)
    return X, pd.factorize(y, sort=True)[0], np.random.default_rng(seed).uniform(0.2, 3, len(y))


def prior(y, w):
    counts = np.bincount(y, w) + 1
    return counts / counts.sum()


def indicators(X):
    """Numeric columns as they are, and a column for each category but the first."""
    blocks = []
    for _, column in X.items():
        block = pd.get_dummies(column).iloc[:, 1:] if column.dtype == "category" else column.to_frame()
        blocks.append(np.where(column.isna().to_numpy()[:, None], np.nan, block.to_numpy(float)))
    return np.hstack(blocks)


def mean_gap(x):
    return np.diff(np.unique(x[~np.isnan(x)])).mean()


def transformed(transform, X, w):
    if transform == "rounded":
        return np.rint(X / [mean_gap(x) for x in X.T])
    logs = np.sign(X) * np.log1p(np.abs(X))
    if transform == "tf_idf":
        logs *= 1 + np.log((1 + w.sum()) / (1 + w @ (X > 0)))
        lengths = np.linalg.norm(logs, axis=1, keepdims=True)
        return logs / np.where(lengths > 0, lengths, 1)
    return {"none": X, "log": logs, "presence": (X > 0) * 1.0}[transform]


def moments(x, y, w):
    """By class, over the known values: the weight, the mean and the variance."""
    result = []
    for label in range(y.max() + 1):
        own = (y == label) & ~np.isnan(x)
        mean = np.average(x[own], weights=w[own])
        result.append((w[own].sum(), mean, np.average((x[own] - mean) ** 2, weights=w[own])))
    return np.array(result).T


def table_terms(codes, n_values, y, w, alpha):
    counts = np.full((n_values, y.max() + 1), float(alpha))
    known = codes >= 0
    np.add.at(counts, (codes[known], y[known]), w[known])
    return np.log(counts / counts.sum(axis=0))[codes] * known[:, None]


def nominal_terms(column, y, w, alpha):
    return table_terms(column.cat.codes.to_numpy(), len(column.cat.categories), y, w, alpha)


def gaussian(X, y, w, pooling=0.0, smoothing=0.0):
    overall = np.array([moments(x, 0 * y, w)[2, 0] for x in X.T])
    scores = np.tile(np.log(prior(y, w)), (len(y), 1))
    for x, spread in zip(X.T, overall, strict=True):
        if spread == 0:
            continue
        weights, means, variances = moments(x, y, w)
        mix = (1 - pooling) * variances + pooling * np.average(variances, weights=weights)
        variances = mix + 1e-4 * spread + smoothing * overall.mean()
        exponents = np.maximum(-((x[:, None] - means) ** 2) / (2 * variances), np.log(FLOOR))
        scores += np.nan_to_num(exponents - np.log(variances) / 2)
    return softmax(scores, axis=1)


def assert_close(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=1e-7, atol=1e-10)


@pytest.mark.parametrize("transform", ["none", "log", "presence", "tf_idf", "rounded"])
@pytest.mark.parametrize("alpha", [0.05, 1])
def test_multinomial_is_scikit_learns(transform, alpha):
    X, y, w = words()
    X *= 1.7
    Z = transformed(transform, X, w)
    oracle = MultinomialNB(alpha=alpha, class_prior=prior(y, w)).fit(Z, y, w)
    assert_close(fitted(f"multinomial(transform={transform}, alpha={alpha})", X, y, w), oracle.predict_proba(Z))


def test_tf_idf_is_scikit_learns_on_logarithms():
    X, y, _ = words()
    Z = TfidfTransformer().fit_transform(np.log1p(X)).toarray()
    assert_close(fitted("multinomial(transform=tf_idf)", X, y), fitted("multinomial", Z, y))


def test_multinomial_counts_negative_and_missing_values_as_zero():
    X, y, w = mixed(1)
    Z = np.maximum(np.nan_to_num(indicators(X)), 0)
    oracle = MultinomialNB(class_prior=prior(y, w)).fit(Z, y, w)
    assert_close(fitted("multinomial", X, y, w), oracle.predict_proba(Z))


@pytest.mark.parametrize("normalise", [False, True])
def test_complement_is_scikit_learns_but_for_a_scale(normalise):
    X, y, w = words()
    scores = ComplementNB(alpha=0.5, norm=normalise).fit(X, y, w).predict_joint_log_proba(X)
    if normalise:
        scores *= ComplementNB(alpha=0.5).fit(X, y, w).feature_log_prob_.sum(axis=1).mean()
    likelihood = f"complement(alpha=0.5, normalise={str(normalise).lower()})"
    assert_close(fitted(likelihood, X, y, w, ", prior=uniform"), softmax(scores, axis=1))


def test_bernoulli_is_scikit_learns():
    X, y, w = words()
    oracle = BernoulliNB(alpha=0.3, class_prior=prior(y, w)).fit(X - 1, y, w)
    assert_close(fitted("bernoulli(alpha=0.3)", X - 1, y, w), oracle.predict_proba(X - 1))


def test_nominal_tables_are_scikit_learns():
    X, y, w = words()
    X = np.minimum(X, 3).astype(int)
    frame = pd.DataFrame({f"x{j}": pd.Categorical.from_codes(x, list("abcd")) for j, x in enumerate(X.T)})
    oracle = CategoricalNB(min_categories=4, class_prior=prior(y, w)).fit(X, y, w).predict_proba(X)
    assert_close(fitted("bernoulli", frame, y, w), oracle)
    assert_close(fitted("rounded_gaussian", frame, y, w), oracle)


@pytest.mark.parametrize("seed", range(3))
def test_bernoulli_skips_missing_values(seed):
    X, y, w = mixed(seed)
    terms = [
        nominal_terms(column, y, w, 0.5)
        if column.dtype == "category"
        else table_terms(np.where(column.isna(), -1, column > 0), 2, y, w, 0.5)
        for _, column in X.items()
    ]
    assert_close(fitted("bernoulli(alpha=0.5)", X, y, w), softmax(sum(terms) + np.log(prior(y, w)), axis=1))


def test_gaussian_is_scikit_learns_on_columns_of_one_variance():
    X, y, _ = words()
    X /= X.std(axis=0)
    oracle = GaussianNB(priors=prior(y, None), var_smoothing=1e-4 + 0.1).fit(X, y)
    assert_close(fitted("gaussian(smoothing=0.1)", X, y), oracle.predict_proba(X))


@pytest.mark.parametrize(("pooling", "smoothing"), [(0, 0), (0.5, 0), (1, 0), (0.5, 0.1)])
@pytest.mark.parametrize("seed", range(2))
def test_gaussian_on_mixed_columns(seed, pooling, smoothing):
    X, y, w = mixed(seed)
    ours = fitted(f"gaussian(pooling={pooling}, smoothing={smoothing})", X, y, w)
    assert_close(ours, gaussian(indicators(X), y, w, pooling, smoothing))


@pytest.mark.parametrize("transform", ["log", "presence", "tf_idf"])
def test_gaussian_transforms_signed_values(transform):
    X, y, w = words()
    X -= 1
    assert_close(fitted(f"gaussian(transform={transform})", X, y, w), gaussian(transformed(transform, X, w), y, w))


def test_ranks_are_places_among_the_values():
    """Eight equally common values, so that each has a quantile of its own."""
    random = np.random.default_rng(0)
    places = np.column_stack([random.permutation(np.repeat(np.arange(8), 8)) for _ in range(3)])
    y = (places[:, 0] + random.integers(4, size=64) > 5).astype(int)
    X, Z = np.array([-50, -1, 0, 0.1, 2, 3, 90, 1e6])[places], (places - 2) / 7
    assert_close(fitted("gaussian(transform=ranks)", X, y), gaussian(Z, y, np.ones(64)))
    assert_close(fitted("multinomial(transform=ranks)", X, y), fitted("multinomial", Z, y))


def test_gaussian_loses_nothing_to_a_large_mean_or_a_constant_column():
    X, y, w = words()
    moved = np.column_stack([X + 1e9, np.full(len(y), 0.1)])
    np.testing.assert_allclose(fitted("gaussian", moved, y, w), fitted("gaussian", X, y, w), atol=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_rounded_gaussian_is_the_mass_about_a_rounded_value(seed):
    X, y, w = mixed(seed)
    assert_close(fitted("rounded_gaussian", X, y, w), softmax(rounded_scores(X, y, w, X), axis=1))


def test_so_it_is_where_a_deviation_spans_hundreds_of_steps_and_far_into_the_tails():
    random = np.random.default_rng(0)
    y = np.arange(6000) % 3
    spreads = np.array([[1, 1.5, 1], [1, 1, 1], [1, 0.01, 1]]).T[y]
    X = pd.DataFrame(random.normal(size=(6000, 3)) * spreads + np.outer(y, [1, 2, 0]))
    X[3] = random.poisson(3 + y).astype(float)  # few values, whose masses are remembered
    sample = encode(X, y).sample
    model = fit("naive_bayes", sample)
    assert (model.scores.likelihoods.deviations.min(axis=1) >= 400).tolist() == [True, True, False, False]
    far = 4 * X
    logs = model.raw_scores(Matrix(far.to_numpy()), sample.rows, Budget())
    np.testing.assert_allclose(logs, log_softmax(rounded_scores(X, y, np.ones(6000), far), axis=1), atol=1e-9, rtol=0)


@pytest.mark.parametrize(
    ("n_values", "n_rows", "least", "most"),
    [(10**9, 8000, 1, 1.1), (5, 8000, 1, 1.1), (10**9, 400, 10, 21)],
    ids=["series", "remembered", "computed"],
)
def test_rounded_normals_count_the_work_of_plain_ones_unless_their_masses_are_computed(n_values, n_rows, least, most):
    X, y = np.random.default_rng(0).integers(1, n_values, (n_rows, 3)).astype(float), np.arange(n_rows) % 50
    sample, plain, rounded = encode(X, y).sample, Budget(), Budget()
    for likelihood, budget in (("gaussian", plain), ("rounded_gaussian", rounded)):
        fit(f"naive(likelihood={likelihood})", sample).raw_scores(sample.table.matrix, sample.rows, budget)
    assert least <= rounded.work / plain.work <= most


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("first_weight", [0, 1])
@pytest.mark.parametrize("likelihood", [*LIKELIHOODS, "multinomial(transform=tf_idf)", "gaussian(transform=log)"])
def test_an_unsorted_table_gives_the_same_model_for_the_same_work(likelihood, first_weight, layout):
    random = np.random.default_rng(0)
    X = np.column_stack([column for _ in range(2) for column in columns(random, 90)])
    X[:9, :3] = random.choice([np.inf, -np.inf, np.finfo(float).max], (9, 3))
    algorithm = compile_sentence(f"naive(likelihood={likelihood})", Algorithm)
    assert not algorithm.reads_sorted_columns
    results = []
    for sort in (True, False):
        sample, context = encode(layout(X), np.arange(90) % 3, [first_weight] + [1] * 89, sort=sort).sample, Context()
        assert sample.table.is_sorted == sort
        results.append((algorithm.fit(sample, context).to_record(), context.budget.work))
    assert results[0] == results[1]


def test_mean_gaps_are_between_the_distinct_values_of_the_sample():
    X, y = mixed_data(0)
    X = X.select_dtypes(float)
    gaps = mean_gaps(encode(X, y).sample.subset(np.arange(40)), Budget())
    np.testing.assert_allclose(gaps, [mean_gap(X[name][:40].to_numpy()) for name in X])


@pytest.mark.parametrize("sort", [True, False])
@pytest.mark.parametrize("n_rows", [1, 50, 2**15 + 1])
def test_mean_gaps_skip_infinity_and_are_charged_by_the_entry(n_rows, sort):
    random = np.random.default_rng(0)
    cells = np.column_stack([*columns(random, n_rows), *columns(random, n_rows), tall_cells(n_rows)])
    table = Table(Matrix(cells), np.full(cells.shape[1], -1, np.intc), np.zeros(n_rows, np.intc), 1, sort=sort)
    budget, work = Budget(), 0
    gaps = mean_gaps(Sample(table, np.arange(n_rows, dtype=np.intc), np.ones(n_rows)), budget)
    for column, gap in zip(cells.T, gaps, strict=True):
        known = np.where(column == np.finfo(float).max, np.inf, column)[~np.isnan(column)]
        values, counts = np.unique(known, return_counts=True)
        finite = values[np.isfinite(values)].tolist()
        n_gaps = len(finite) - 1
        assert gap == (finite[-1] / n_gaps - finite[0] / n_gaps if n_gaps > 0 else 0)
        work += 5 * (n_rows - counts.max(initial=0) + 1)
    assert budget.work == work and table.is_sorted == sort


def rounded_scores(X, y, w, new):
    scores = np.tile(np.log(prior(y, w)), (len(y), 1))
    for name, column in X.items():
        if column.dtype == "category":
            scores += nominal_terms(column, y, w, 1)
            continue
        step = mean_gap(column.to_numpy())
        x = np.rint(column.to_numpy() / step) * step
        _, means, variances = moments(x, y, w)
        distances = np.abs(np.rint(new[[name]].to_numpy() / step) * step - means)
        normal = norm(0, np.maximum(np.sqrt(variances), step / 6))
        mass = normal.sf(distances - step / 2) - normal.sf(distances + step / 2)
        scores += np.nan_to_num(np.log(np.maximum(mass, FLOOR)))
    return scores


@pytest.mark.parametrize("likelihood", LIKELIHOODS)
def test_a_uniform_prior_divides_out_the_observed_one(likelihood):
    X, y, w = mixed(0)
    divided = fitted(likelihood, X, y, w) / prior(y, w)
    assert_close(fitted(likelihood, X, y, w, ", prior=uniform"), divided / divided.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("power", [0, 0.5, 2])
@pytest.mark.parametrize("likelihood", ["bernoulli", "gaussian", "rounded_gaussian"])
def test_attribute_weights_are_powers_of_each_columns_likelihood(likelihood, power):
    X, y, w = words()
    X = (X > 0) * 1.0
    gains = np.array(
        [
            entropy(np.bincount(y, w))
            - sum(w[side].sum() / w.sum() * entropy(np.bincount(y[side], w[side])) for side in (x > 0, x == 0))
            for x in X.T
        ]
    )
    powers = gains**power / np.mean(gains**power)
    terms = [np.log(fitted(likelihood, x[:, None], y, w, ", prior=uniform")) for x in X.T]
    expected = softmax(np.tensordot(powers, terms, 1) + np.log(prior(y, w)), axis=1)
    assert_close(fitted(likelihood, X, y, w, f", attribute_weights=relevance(power={power})"), expected)


@pytest.mark.parametrize("likelihood", LIKELIHOODS + [f"multinomial(transform={name})" for name in TRANSFORMS[1:]])
def test_a_whole_weight_is_so_many_copies(likelihood):
    X, y, _ = mixed(2)
    copies = np.random.default_rng(0).integers(1, 4, len(y))
    rows = np.repeat(np.arange(len(y)), copies)
    assert_close(fitted(likelihood, X, y, copies)[rows], fitted(likelihood, X.iloc[rows], y[rows]))


@pytest.mark.parametrize("likelihood", LIKELIHOODS)
def test_sparse_input_changes_nothing(likelihood):
    X, y, w = words()
    assert_close(fitted(likelihood, sparse.csr_matrix(X), y, w), fitted(likelihood, X, y, w))


@pytest.mark.parametrize("likelihood", LIKELIHOODS)
def test_a_class_without_training_rows_is_never_predicted(likelihood):
    X, y, _ = mixed(0)
    whole = encode(X, y).sample
    shares = probabilities(fit(f"naive(likelihood={likelihood}, prior=uniform)", whole.subset(y != 1)), whole)
    assert not shares[:, 1].any()
    assert_close(shares.sum(axis=1), 1)


@pytest.mark.parametrize("likelihood", LIKELIHOODS)
def test_a_row_of_missing_values_gets_the_prior(likelihood):
    X, y, w = mixed(0)
    X.iloc[0] = np.nan
    assert_close(fitted(likelihood, X, y, w)[0], prior(y, w))


def test_gaussian_refuses_rounded_values():
    with pytest.raises(SynthError, match="rounded_gaussian"):
        fitted("gaussian(transform=rounded)", *words())


@pytest.mark.parametrize("likelihood", LIKELIHOODS + [f"gaussian(transform={name})" for name in TRANSFORMS[1:-1]])
def test_a_saved_model_predicts_the_same(likelihood, tmp_path):
    X, y = mixed_data(0)
    sentence = f"naive(likelihood={likelihood}, prior=uniform, attribute_weights=relevance, select=best(k=5))"
    learner = Learner(sentence).fit(X, y)
    save_model(learner, tmp_path / "model.json")
    np.testing.assert_array_equal(load_model(tmp_path / "model.json").predict_proba(X), learner.predict_proba(X))


DAMAGE = {
    "a column too far": ("columns", lambda old: [*old[:-1], 7]),
    "columns out of order": ("columns", lambda old: old[::-1]),
    "a scale too few": ("scales", lambda old: old[1:]),
    "a scale of zero": ("scales", lambda old: [0, *old[1:]]),
    "falling cuts": ("cuts", lambda old: [old[0][::-1], *old[1:]]),
    "cuts of a nominal column": ("cuts", lambda old: [[0.5]] * len(old)),
    "a class too few": ("means", lambda old: [row[1:] for row in old]),
    "no means": ("means", lambda _: []),
    "a slope that is no number": ("slopes", lambda old: [[None] * 3, *old[1:]]),
    "an intercept too few": ("intercepts", lambda old: old[1:]),
    "one deviation of zero": ("deviations", lambda old: [[1, 0, 1], *old[1:]]),
    "negative deviations": ("deviations", lambda old: [[-1] * 3, *old[1:]]),
    "a negative weight": ("powers", lambda old: [-1, *old[1:]]),
    "a huge weight": ("powers", lambda old: [1e300, *old[1:]]),
    "weights as text": ("powers", lambda _: "many"),
    "no training rows": ("class_weights", lambda _: [0, 0, 0]),
    "a count too many": ("class_weights", lambda old: [*old, 1]),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_model_is_refused(damage, tmp_path):
    path, (key, change) = tmp_path / "model.json", DAMAGE[damage]
    save_model(Learner("naive(likelihood=gaussian(transform=ranks))").fit(*mixed_data(0)), path)
    record = json.loads(path.read_text())
    record["model"][key] = change(record["model"][key])
    path.write_text(json.dumps(record))
    with pytest.raises(SynthError, match="damaged"):
        load_model(path)


def pets():
    X = pd.DataFrame(
        {
            "purrs": [3.0, 4, 5, 4, 0, 0, 1, 0],
            "barks": [0.0, 1, 0, 0, 4, 5, 3, 4],
            "lead": pd.Categorical(["no"] * 4 + ["yes"] * 4),
            "legs": [4.0] * 8,
        }
    )
    return encode(X, pd.Series(["cat"] * 4 + ["dog"] * 4, name="kind"))


@pytest.mark.parametrize("likelihood", LIKELIHOODS)
def test_the_text_has_a_term_for_each_telling_column(likelihood):
    data = pets()
    text = describe(fit(f"naive(likelihood={likelihood})", data.sample), data.schema)
    assert text.startswith("Naive Bayes for kind") and "\nLog odds of dog against cat = " in text
    assert all(re.search(f"\n  [-+] .*{name}", text) for name in ("purrs", "barks", "lead = yes"))


def test_the_drawing_has_an_arc_from_each_selected_column():
    data = pets()
    dot = draw(fit("naive(select=best(k=3))", data.sample), data.schema)
    assert set(re.findall(r'\n  n\d \[label="(.*)"\];', dot)) == {"purrs", "barks", "[lead = yes]"}
    assert re.findall(r"n(\d) -> n(\d)", dot) == [("0", "3"), ("1", "3"), ("2", "3")]


@pytest.mark.parametrize(
    ("likelihood", "parameters", "conditions"),
    [("multinomial", 4, 1), ("gaussian", 12, 2), ("rounded_gaussian", 11, 2)],
)
def test_size_counts_log_odds_means_deviations_and_conditions(likelihood, parameters, conditions):
    assert fit(f"naive(likelihood={likelihood})", pets().sample).size == parameters + conditions


@pytest.mark.parametrize("seed", range(5))
def test_a_category_that_no_row_has_makes_no_term_of_rounding_error(seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"x": pd.Categorical(random.choice(list("bcd"), 3000), categories=list("abcde"))})
    learner = Learner("naive(likelihood=bernoulli(alpha=0.02))")
    learner.fit(X, random.integers(2, size=3000), sample_weight=random.uniform(1, 3, 3000))
    assert set(learner.terms_["term"]) == {"intercept", "[x = b]", "[x = c]", "[x = d]", "[x is missing]"}
