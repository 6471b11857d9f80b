"""What every family promises. A package of `synth.families` joins by having a shipped grammar of its name."""

import pickle
import time
from pkgutil import iter_modules
from random import Random

import numpy as np
import pandas as pd
import pytest
from lark import Lark
from scipy import sparse

from synth import Learner, families, load_model, save_model
from synth.contract import Algorithm, Cache, Context
from synth.data.dataset import encode
from synth.kernels.core.budget import Budget, Flag, OverBudget
from synth.language.checking import load_checked
from synth.language.compiling import compile_sentence, spell
from synth.language.components import entries
from synth.language.derivation import sample
from synth.language.linking import SHIPPED
from synth.language.loading import load_grammar, shipped_names
from synth.language.matching import match
from tests.generated import fit, mixed_data, probabilities, sampled_sentences
from tests.thorough import sample_count

PUBLISHED = {"tree": "head_dt", "rules": "ggp_ri", "bayes": "hhea_bnc"}
"""The published grammar that a family's own widens, where there is one."""


def classics_in(package):
    presets = {name: entry.kind.__module__ for name, entry in entries(Algorithm).items() if entry.is_preset}
    return [name for name, module in presets.items() if module.startswith(f"synth.families.{package}.")]


# By each family's widest grammar, its classics.
FAMILIES = {name: classics_in(name) for _, name, _ in iter_modules(families.__path__) if name in shipped_names()}

every_family = pytest.mark.parametrize("grammar", FAMILIES)


def algorithms(grammar, count):
    return FAMILIES[grammar] + sampled_sentences(grammar, sample_count(count))


def assert_distributions(shares, n_rows, n_classes, sentence):
    assert shares.shape == (n_rows, n_classes), sentence
    assert np.isfinite(shares).all() and shares.min() >= 0, sentence
    np.testing.assert_allclose(shares.sum(axis=1), 1, err_msg=sentence)


def test_the_families_and_their_classics_are_found():
    assert {"tree", "rules", "bayes", "linear", "additive"} <= set(FAMILIES) and all(FAMILIES.values())
    assert {"j48", "cart", "lmt"} <= set(FAMILIES["tree"])


@pytest.mark.parametrize("name", shipped_names())
@pytest.mark.thorough
def test_plain_lark_parses_the_sentences_of_a_shipped_grammar(name):
    parser = Lark.open(str(SHIPPED / f"{name}.lark"), import_paths=[str(SHIPPED)])
    load_checked(name, Algorithm, strict=True)
    for sentence in sampled_sentences(name, sample_count(5)):  # Earley takes a tenth of a second for each
        assert parser.parse(sentence).data == "start"


@every_family
def test_the_wide_grammar_holds_the_published_one_and_the_classics(grammar):
    wide = load_grammar(grammar)
    for sentence in FAMILIES[grammar] + sampled_sentences(PUBLISHED.get(grammar, grammar), 50):
        algorithm = compile_sentence(sentence, Algorithm)
        derivation = match(wide, algorithm)
        assert derivation, sentence
        assert compile_sentence(derivation.text, Algorithm) == algorithm


@pytest.mark.parametrize("grammar", sorted({*FAMILIES, *PUBLISHED.values()}))
@pytest.mark.thorough
def test_2000_sampled_algorithms_fit_and_predict(grammar):
    samples = []
    for seed in range(10):
        X, y = mixed_data(seed, n_classes=2 + seed % 4, missing=0.05 * (1 + seed % 5))
        weights = np.random.default_rng(seed).uniform(0.2, 3, len(y)) if seed % 2 else None
        samples.append(encode(X, y, weights).sample)
    for number, sentence in enumerate(sampled_sentences(grammar, sample_count(2000))):
        whole = samples[number % 10]
        model = fit(sentence, whole.subset(np.arange(60)), seed=number)
        assert_distributions(probabilities(model, whole), 80, whole.table.n_classes, sentence)
        assert model.size >= 0


@every_family
def test_an_unsorted_table_is_refused_or_gives_the_same_model(grammar):
    X, y = mixed_data(0, 30)
    for sentence in algorithms(grammar, 25):
        try:
            model = fit(sentence, encode(X, y, sort=False).sample)
        except ValueError as error:
            assert "not sorted" in str(error) and compile_sentence(sentence, Algorithm).reads_sorted_columns, sentence
        else:
            assert model.to_record() == fit(sentence, encode(X, y).sample).to_record(), sentence


def degenerate_data():
    random = np.random.default_rng(0)
    X, y = mixed_data(0, 30)
    yield "one row", X[:1], y[:1]
    yield "one class", X, ["only"] * 30
    yield "a class of one row", X, ["rare", *y[1:]]
    yield "a class for every row", X[:12], [f"c{row}" for row in range(12)]
    yield "constant columns", pd.DataFrame({"a": [1.0] * 30, "b": ["x"] * 30, "c": [0.0] * 30}), y
    yield "no values", pd.DataFrame({"a": [np.nan] * 30, "b": pd.Categorical([None] * 30)}), y
    yield "an identifier", X.assign(key=[f"row {row}" for row in range(30)]), y
    yield "wide", random.poisson(0.2, (6, 300)).astype(float), [0, 1, 2] * 2
    yield "extreme values", random.choice([-1e300, -1e15, 0, 5e-324, 1e-5, 1e15, 1e300], (30, 3)), y
    yield "empty sparse", sparse.csr_array((30, 4)), y


@every_family
@pytest.mark.parametrize("case", list(degenerate_data()), ids=lambda case: case[0])
@pytest.mark.thorough
@pytest.mark.crossed
def test_degenerate_data_gives_a_model(grammar, case, tmp_path):
    _, X, y = case
    for sentence in algorithms(grammar, 15):
        learner = Learner(sentence).fit(X, y)
        assert_distributions(learner.predict_proba(X), X.shape[0], len(set(y)), sentence)
        assert learner.describe()
        save_model(learner, tmp_path / "model.json")
        np.testing.assert_array_equal(load_model(tmp_path / "model.json").predict(X), learner.predict(X))


@every_family
@pytest.mark.thorough
def test_saved_and_pickled_models_predict_and_print_the_same(grammar, tmp_path):
    X, y = mixed_data(1)
    fresh, _ = mixed_data(2)
    for sentence in algorithms(grammar, 40):
        learner = Learner(sentence).fit(X, y)
        save_model(learner, tmp_path / "model.json")
        for copy in (load_model(tmp_path / "model.json"), pickle.loads(pickle.dumps(learner))):
            np.testing.assert_array_equal(copy.predict_proba(fresh), learner.predict_proba(fresh), sentence)
            assert (copy.describe(), copy.size_) == (learner.describe(), learner.size_)


@every_family
@pytest.mark.thorough
def test_sparse_and_dense_input_give_the_same_model(grammar):
    random = np.random.default_rng(3)
    y = random.integers(3, size=70)
    X = random.poisson(random.uniform(0.05, 1.2, (3, 9))[y]).astype(float)
    X[random.random(X.shape) < 0.03] = np.nan
    for sentence in algorithms(grammar, 40):
        dense, kept = Learner(sentence).fit(X, y), Learner(sentence).fit(sparse.csr_array(X), y)
        np.testing.assert_allclose(kept.predict_proba(sparse.csr_array(X)), dense.predict_proba(X), 0, 1e-9, sentence)


@every_family
@pytest.mark.filterwarnings("ignore:No value of column")
@pytest.mark.thorough
def test_an_unseen_category_counts_as_missing(grammar):
    X, y = mixed_data(4)
    for sentence in algorithms(grammar, 15):
        learner = Learner(sentence).fit(X, y)
        unseen = learner.predict_proba(X.assign(colour="violet", flag="maybe"))
        np.testing.assert_array_equal(unseen, learner.predict_proba(X.assign(colour=None, flag=None)), sentence)


@every_family
@pytest.mark.thorough
def test_rows_outside_the_sample_teach_nothing(grammar):
    X, y = mixed_data(5, 120, missing=0.1)
    other, other_y = X.copy(), y.copy()
    other_y[80:] = y[80:].to_numpy()[::-1]
    for column in ("real", "noise"):
        other.loc[80:, column] = 3 * other.loc[80:, column] + 0.123
    train = np.arange(80)
    first, second = encode(X, y).sample.subset(train), encode(other, other_y).sample.subset(train)
    for sentence in algorithms(grammar, 60):
        expected = probabilities(fit(sentence, first), encode(X, y).sample)
        found = probabilities(fit(sentence, second), encode(X, y).sample)
        np.testing.assert_allclose(found, expected, atol=1e-9, err_msg=sentence)


@every_family
@pytest.mark.thorough
def test_a_cache_changes_neither_the_model_nor_the_work(grammar):
    whole = encode(*mixed_data(6)).sample
    loaded, random = load_grammar(grammar), Random(0)
    roomy, tight = Cache(), Cache(capacity=20_000)
    for _ in range(sample_count(100)):
        algorithm = compile_sentence(sample(loaded, random).text, Algorithm)
        results = []
        for seed, cache in ((1, Cache(0)), (2, roomy), (1, roomy), (1, tight)):
            context = Context(seed, Budget(), cache)
            model = algorithm.fit(whole, context)
            results.append((model.to_record(), context.budget.work))
        assert results[0] == results[2] == results[3], spell(algorithm)
    assert 0 < tight.nbytes <= 20_000 or roomy.nbytes == 0


@every_family
@pytest.mark.thorough
def test_normalising_and_spelling_keep_the_model(grammar):
    whole = encode(*mixed_data(7)).sample
    for sentence in algorithms(grammar, 100):
        algorithm = compile_sentence(sentence, Algorithm)
        assert compile_sentence(spell(algorithm), Algorithm) == algorithm
        expected = probabilities(fit(sentence, whole), whole)
        np.testing.assert_array_equal(probabilities(fit(spell(algorithm.normalised()), whole), whole), expected)


@every_family
@pytest.mark.thorough
def test_a_fit_stops_at_its_limit_on_work_its_deadline_or_a_flag(grammar):
    whole = encode(*mixed_data(8, 300)).sample
    raised = Flag()
    raised.raised = True
    for sentence in algorithms(grammar, 20):
        algorithm, context = compile_sentence(sentence, Algorithm), Context()
        algorithm.fit(whole, context)
        work = context.budget.work
        algorithm.fit(whole, Context(budget=Budget(work)))
        for budget in (Budget(work - 1), Budget(deadline=time.monotonic() - 1), Budget(cancel=raised)):
            with pytest.raises(OverBudget):
                algorithm.fit(whole, Context(budget=budget))
