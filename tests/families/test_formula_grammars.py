"""Algorithms with invented formulas keep the promises of their families."""

import numpy as np
import pytest

from synth import Learner, SynthClassifier
from synth.data.dataset import encode
from tests.families import test_contract as contract
from tests.generated import fit, mixed_data, probabilities, sampled_sentences

every_grammar = pytest.mark.parametrize("grammar", ["tree_formula", "rule_formula"])


@every_grammar
def test_drawn_formulas_fit_and_many_learn_something(grammar):
    weights = np.random.default_rng(0).uniform(0.2, 3, 80)
    samples = [encode(*mixed_data(0, missing=0)).sample, encode(*mixed_data(1), weights).sample]
    sentences = [sentence for sentence in sampled_sentences(grammar, 300) if "formula" in sentence]
    models = [fit(sentence, samples[number % 2]) for number, sentence in enumerate(sentences)]
    for model, sentence in zip(models, sentences, strict=True):
        contract.assert_distributions(probabilities(model, samples[0]), 80, 3, sentence)
    assert sum(model.size > 0 for model in models) > len(models) / 3 > 50


@every_grammar
def test_the_contract(grammar, monkeypatch, tmp_path):
    monkeypatch.setattr(contract, "algorithms", lambda name, count: sampled_sentences(name, count // 4))
    contract.test_normalising_and_spelling_keep_the_model(grammar)
    contract.test_a_fit_stops_at_its_limit_on_work_its_deadline_or_a_flag(grammar)
    contract.test_saved_and_pickled_models_predict_and_print_the_same(grammar, tmp_path)
    for case in contract.degenerate_data():
        contract.test_degenerate_data_gives_a_model(grammar, case, tmp_path)


@every_grammar
def test_a_search_invents_formulas_and_is_the_same_on_two_threads(grammar):
    X, y = mixed_data(0)
    one, two = (
        SynthClassifier(
            grammar, protocol="paper", time_limit=None, max_evaluations=150, n_jobs=jobs, random_state=0
        ).fit(X, y)
        for jobs in (1, 2)
    )
    assert one.history_["algorithm"][lambda column: column.str.contains("formula")].nunique() > 5
    assert sorted(one.history_["algorithm"]) == sorted(two.history_["algorithm"])
    assert Learner(one.algorithm_).fit(X, y).algorithm_ == two.algorithm_
