"""The contract of a family, on few enough algorithms for scikit-learn's pace."""

import base64
import json
import pickle
import sys
import time
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import skops.io
from scipy import sparse

from synth import Learner, load_model, save_model
from synth.contract import Algorithm, Cache, Context
from synth.data.dataset import encode
from synth.errors import SynthError
from synth.families.wrappers.encoding import encode_sample
from synth.families.wrappers.scaling import Standard
from synth.kernels.core.budget import Budget, OverBudget
from synth.language.compiling import compile_sentence
from synth.language.components import entries
from synth.language.loading import load_grammar
from synth.language.matching import match
from tests.families.test_contract import assert_distributions, degenerate_data
from tests.generated import fit, mixed_data, probabilities, sampled_sentences
from tests.thorough import sample_count

KINDS = [
    "forest(trees=3)",
    "gradient_trees(rounds=3, min_rows=2, rate=0.5)",
    "svm",
    "linear_svm",
    "knn",
    "perceptron(units=8, epochs=20, rate=0.05)",
    "lda",
    "discriminant(quadratic=true)",
    "bagging(base=j48, n=3, column_share=0.7)",
    "boosting(base=decision_stump, n=4)",
    "stacking(members=[j48, lda], meta=logistic)",
    "pipeline(scale=min_max, then=j48)",
    "pipeline(project=principal_components(n=3), then=knn)",
    "pipeline(project=random_projection(n=8), then=j48)",
    "pipeline(project=kernel_features(n=20), then=logistic)",
]
every_kind = pytest.mark.parametrize("sentence", KINDS)


def with_arguments(sentence, arguments):
    return f"{sentence[:-1]}, {arguments})" if "(" in sentence else f"{sentence}({arguments})"


@pytest.fixture(scope="module")
def words():
    """Counts that are mostly zeros, with a few missing."""
    random = np.random.default_rng(0)
    y = random.integers(3, size=200)
    X = random.poisson(random.gamma(0.3, 0.15, (3, 800))[y]).astype(float)
    X[random.random(X.shape) < 0.001] = np.nan
    return X, y


def test_cash_holds_every_preset_but_the_composed_ones_and_names_its_families():
    grammar = load_grammar("cash")
    presets = [name for name, entry in entries(Algorithm).items() if entry.is_classic]
    assert {"j48", "random_forest", "extra_trees", "gradient_boosting", "svm"} < set(presets)
    lacking = {name for name in presets if not match(grammar, compile_sentence(name, Algorithm))}
    assert lacking == {"stepwise", "gam", "rule_ensemble", "hinges", "scorecard", "taught_tree", "quick_teacher"}
    assert all(option.symbols == option.children for option in grammar.start.alternatives)


@pytest.mark.parametrize("grammar", ["cash", "pipeline"])
@pytest.mark.thorough
def test_sampled_algorithms_fit_or_stop_at_their_limit(grammar):
    fitted = 0
    for seed, sentence in enumerate(sampled_sentences(grammar, sample_count(50))):
        X, y = mixed_data(seed, n_classes=2 + seed % 3)
        whole = encode(X, y, np.random.default_rng(seed).uniform(0.2, 3, 80) if seed % 2 else None).sample
        try:
            model = compile_sentence(sentence, Algorithm).fit(whole.subset(np.arange(60)), Context(0, Budget(10**8)))
        except OverBudget:
            continue
        assert_distributions(probabilities(model, whole), 80, whole.table.n_classes, sentence)
        fitted += 1
    assert fitted > sample_count(30)


@pytest.mark.parametrize("case", list(degenerate_data()), ids=lambda case: case[0])
def test_degenerate_data_gives_a_model(case):
    _, X, y = case
    for sentence in KINDS:
        for weights in (None, np.geomspace(0.01, 100, len(y))):
            learner = Learner(sentence).fit(X, y, weights)
            assert_distributions(learner.predict_proba(X), X.shape[0], len(set(y)), sentence)
            assert learner.describe()


@every_kind
@pytest.mark.parametrize("n_classes", [2, 3])
def test_saved_and_pickled_models_predict_and_print_the_same(sentence, n_classes, tmp_path):
    X, y = mixed_data(1, n_classes=n_classes)
    learner = Learner(sentence).fit(X, y)
    save_model(learner, tmp_path / "model.json")
    fresh, _ = mixed_data(2)
    for copy in (load_model(tmp_path / "model.json"), pickle.loads(pickle.dumps(learner))):
        np.testing.assert_allclose(copy.predict_proba(fresh), learner.predict_proba(fresh), atol=1e-12)
        assert (copy.describe(), copy.size_) == (learner.describe(), learner.size_)


@every_kind
def test_sparse_and_dense_input_give_the_same_model(sentence, words, tmp_path):
    X, y = words
    dense, kept = Learner(sentence).fit(X, y), Learner(sentence).fit(sparse.csr_array(X), y)
    save_model(kept, tmp_path / "model.json")
    found = load_model(tmp_path / "model.json").predict_proba(sparse.csr_array(X[:30]))
    np.testing.assert_allclose(found, dense.predict_proba(X[:30]), atol=1e-6)


def test_mostly_zero_data_stays_sparse(words):
    cells = encode_sample(encode(*words).sample, Standard(), Context()).cells
    assert sparse.issparse(cells) and cells.nnz <= 2 * np.count_nonzero(words[0])


def test_the_encoding_of_numbers_categories_and_gaps():
    dataset = encode(pd.DataFrame({"x": [1, 3, np.nan, 2], "c": ["a", "b", "c", None]}), [0, 1, 0, 1])
    encoder, cells = encode_sample(dataset.sample, Standard(), Context())
    names = ["scaled x", "x is missing", "c is missing", "c is a", "c is b", "c is c"]
    assert encoder.names(dataset.schema) == names
    z = 1.5**0.5
    np.testing.assert_allclose(cells, [[-z, 0, 0, 1, 0, 0], [z, 0, 0, 0, 1, 0], [0, 1, 0, 0, 0, 1], [0, 0, 1, 0, 0, 0]])


@every_kind
def test_row_weights_class_weights_and_selection_take_effect(sentence):
    random = np.random.default_rng(0)
    y = (random.random(500) < 0.2).astype(int)
    X = random.normal(size=(500, 3)) + np.outer(y, [1, 0, 0])

    def rare_share(sentence, weights=None):
        # Rounded cells repeat, so that even a grown tree has mixed leaves for the weights to decide.
        return Learner(sentence).fit(X.round(), y, weights).predict(X.round()).mean()

    plain = rare_share(sentence)
    assert rare_share(sentence, 1 + 9 * y) > plain < rare_share(with_arguments(sentence, "class_weights=balanced"))
    learner = Learner(with_arguments(sentence, "select=best(k=1)")).fit(X, y)
    np.testing.assert_array_equal(learner.predict_proba(X * [1, 0, 0]), learner.predict_proba(X))


@every_kind
def test_rows_outside_the_sample_teach_nothing(sentence):
    X, y = mixed_data(5, 120)
    other = X.assign(real=X["real"].where(X.index < 80, 99), colour=X["colour"].where(X.index < 80, "unused"))
    whole, train = encode(X, y).sample, np.arange(80)
    first, second = (fit(sentence, sample.subset(train)) for sample in (whole, encode(other, y).sample))
    np.testing.assert_allclose(probabilities(first, whole), probabilities(second, whole), atol=1e-9)


@every_kind
def test_neither_a_cache_nor_a_worker_changes_the_model_or_the_work(sentence, pool):
    whole, algorithm, cache = encode(*mixed_data(6)).sample, compile_sentence(sentence, Algorithm), Cache()
    contexts = [
        Context(1, Budget(), cache),
        Context(1, Budget(), cache),
        Context(1, Budget(None, time.monotonic() + 600)),
    ]
    first, *others = (probabilities(algorithm.fit(whole, context), whole) for context in contexts)
    np.testing.assert_allclose(others, [first, first], atol=1e-12)
    (work,) = {context.budget.work for context in contexts}
    with pytest.raises(OverBudget):
        algorithm.fit(whole, Context(1, Budget(work - 1)))


def test_slow_prediction_stops_at_its_limit():
    random = np.random.default_rng(0)
    whole = encode(random.normal(size=(5000, 5)), random.integers(2, size=5000)).sample
    budget = Budget(10**8)
    with pytest.raises(OverBudget):
        fit("knn", whole).probabilities(whole.table.matrix, whole.rows, budget)
    assert budget.work < 2 * 10**8


def test_ensembles_beat_their_base():
    X = np.random.default_rng(0).normal(size=(1200, 6))
    y = X.sum(axis=1) > 0

    def accuracy(sentence):
        return Learner(sentence).fit(X[:400], y[:400]).score(X[400:], y[400:])

    assert accuracy("boosting(base=decision_stump, n=50)") > accuracy("decision_stump") + 0.15
    assert accuracy("bagging(base=random_tree, n=30)") > accuracy("random_tree") + 0.05
    # The grown tree is faultless on its own rows, so only held-out probabilities can expose it.
    assert accuracy("stacking(members=[random_tree, lda], meta=decision_stump)") > 0.9


def test_saving_without_skops_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "skops.io", None)
    with pytest.raises(SynthError, match="pip install skops"):
        save_model(Learner("lda").fit(*mixed_data(0)), tmp_path / "model.json")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"skops": base64.b64encode(skops.io.dumps(Fraction)).decode()}, "Untrusted"),
        ({"skops": "AAAA"}, "damaged"),
        ({"factors": [1]}, "factor"),
    ],
)
def test_a_damaged_or_foreign_record_is_refused(change, message, tmp_path):
    path = tmp_path / "model.json"
    save_model(Learner("lda").fit(*mixed_data(0)), path)
    record = json.loads(path.read_text())
    path.write_text(json.dumps(record | {"model": record["model"] | change}))
    with pytest.raises(SynthError, match=message):
        load_model(path)
