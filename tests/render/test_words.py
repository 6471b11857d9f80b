"""Models of free text, in every output but SQL."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import BernoulliNB

from synth import Learner, load_model, save_model
from synth.contract import Algorithm, Context
from synth.data.dataset import encode
from synth.data.frames import to_matrix
from synth.data.tokens import is_pseudo_word
from synth.kernels.core.budget import Budget
from synth.language.compiling import compile_sentence
from synth.render.dot import draw
from tests.render import cases
from tests.render.explained import explanations
from tests.render.test_python import assert_same_model
from tests.texts import (
    AWKWARD,
    DECOMPOSED,
    DECOMPOSED_SIGNS,
    PUNCTUATED,
    REPEATED,
    messages,
    punctuated,
    repetitions,
    rows_with,
)

X, Y = messages()
NEW = rows_with([*AWKWARD, *DECOMPOSED, *REPEATED, *messages(20, seed=1)[0]["message"]])
READABLE = ["j48", "cart", "lmt", "jrip", "part", "stepwise", "rule_ensemble", "scorecard", "logistic", "naive_bayes"]
READABLE += [
    "naive(likelihood=bernoulli)",
    "multinomial_nb",
    "naive(likelihood=multinomial(transform=tf_idf))",
    "tan",
    "bagging(base=jrip)",
    "with_columns(new=[ratios], then=j48)",
]
OPAQUE = ["pipeline(then=j48, select=best(k=5))", "random_forest(select=best(k=5))"]


def words_kept(learner):
    return set(learner._schema.inputs[1].words) - {None}


@pytest.mark.parametrize("sentence", READABLE + OPAQUE)
def test_dropping_the_unused_words_changes_no_prediction(sentence):
    dataset = encode(X, Y)
    model = compile_sentence(sentence, Algorithm).fit(dataset.sample, Context(0, classes=dataset.schema.classes))
    whole = model.probabilities(to_matrix(NEW, dataset.schema.columns), np.arange(len(NEW), dtype=np.intc), Budget())
    learner = Learner(sentence).fit(X, Y)
    np.testing.assert_allclose(learner.predict_proba(NEW), whole, atol=1e-12)
    assert sentence in READABLE or len(words_kept(learner)) <= 5


@pytest.mark.parametrize("sentence", READABLE)
def test_the_outputs_have_the_words_in_use_and_no_other(sentence, tmp_path):
    save_model(Learner(sentence).fit(X, Y), tmp_path / "m.json")
    learner = load_model(tmp_path / "m.json")
    text = learner.describe()
    shown = re.findall(r'(?:message has |message lacks |count\()(?:"(.+?)"|(?:a )?(\d\S* ?digit number))', text)
    assert set(map("".join, shown)) == words_kept(learner) != set()
    assert not re.search(r'" (=|!=|or missing|is missing)', text)
    for output in (text, learner._picture(), draw(learner._model, learner._schema), cases.python_of(learner)):
        assert "count(word" not in output
    assert_same_model(learner, NEW)


@pytest.mark.parametrize("sentence", ["j48", "jrip", "stepwise", "naive_bayes", "tan"])
def test_an_explanation_cites_the_word(sentence):
    learner = Learner(sentence).fit(X[["message"]], Y)
    (line,) = explanations(learner, rows_with(["Claim it!"])[["message"]])
    assert re.search(r'message has "claim"|OTHERWISE spam', line)


def test_an_explanation_says_how_often():
    learner = Learner("stepwise").fit(*repetitions())
    (line,) = explanations(learner, rows_with(["Claim, claim, claim!"]))
    assert 'message has "claim" 3 times' in line


@pytest.mark.parametrize("sentence", ["j48", "jrip", "scorecard", "bayes_net"])
def test_only_the_cut_at_zero_reads_as_has(sentence):
    frame, labels = repetitions()
    text = Learner(sentence).fit(frame, labels).describe()
    assert re.search(r'count\("claim" in message\) [<>]=? [12]', text) and 'has "claim"' not in text
    text = Learner(sentence).fit(frame, frame["message"].str.contains("claim")).describe()
    assert re.search(r'message (has|lacks) "claim"', text) and not re.search(r"message\) [<>]", text)


@pytest.mark.parametrize("sentence", ["stepwise", "gam", "hinges", "multinomial_nb", "naive(likelihood=bernoulli)"])
def test_the_terms_as_written_give_the_log_odds(sentence):
    frame, labels = repetitions()
    learner = Learner(sentence).fit(frame[["message"]], labels)
    texts = ["", "claim", "we claim the claim", "claim " * 9]
    for text, (ham, spam) in zip(texts, learner.predict_proba(pd.DataFrame({"message": texts})), strict=True):
        names, total = {"log": np.log, "count": text.split().count, "intercept": 1}, 0
        for term, label, weight, if_missing in learner.terms_.itertuples(index=False):
            code = re.sub(r'message has ("\w+")', r"count(\1) > 0", term.replace(" in message", ""))
            code = re.sub(r'message lacks ("\w+")', r"count(\1) == 0", code)
            value = float(eval(code.replace("[", "(").replace("]", ")"), names))
            total += (1 if label == "spam" else -1) * weight * value
            assert text or np.isnan(if_missing) or if_missing == pytest.approx(value)
        assert total == pytest.approx(np.log(spam / ham))


@pytest.mark.parametrize(
    "sentence", ["naive(likelihood=bernoulli)", "with_columns(new=[ratios], then=naive(likelihood=bernoulli))"]
)
def test_naive_bayes_has_no_term_for_a_missing_word(sentence):
    terms = Learner(sentence).fit(X, Y).terms_["term"]
    assert (
        "[amount is missing]" in set(terms)
        and not terms.str.fullmatch(r'\[count\("\w+" in message\) is missing\]').any()
    )


def test_bernoulli_naive_bayes_on_words_is_scikit_learns_and_has_the_size_that_it_prints():
    frame, labels = repetitions()
    learner = Learner("naive(likelihood=bernoulli)").fit(frame[["message"]], labels)
    counts = CountVectorizer(min_df=5).fit_transform(frame["message"])
    prior = (np.unique(labels, return_counts=True)[1] + 1) / (len(labels) + 2)
    expected = BernoulliNB(class_prior=prior).fit(counts, labels).predict_proba(counts)
    np.testing.assert_allclose(learner.predict_proba(frame[["message"]]), expected)
    assert learner.size_ == 1 + 2 * learner.describe().count("[message has") == 1 + 2 * counts.shape[1]


def test_a_count_costs_only_its_weight():
    learner = Learner("stepwise").fit(X[["message"]], Y)
    assert learner.size_ == 1 + sum(word is not None for word in learner._schema.inputs[0].words) > 10


@pytest.mark.parametrize("sentence", ["j48", "jrip", "stepwise", "multinomial_nb", "with_columns(then=cart)"])
def test_signs_and_numbers_are_saved_and_exported(sentence, tmp_path):
    save_model(Learner(sentence).fit(*punctuated()), tmp_path / "m.json")
    learner = load_model(tmp_path / "m.json")
    assert any(map(is_pseudo_word, words_kept(learner))) and learner._picture()
    assert_same_model(learner, rows_with(PUNCTUATED + DECOMPOSED_SIGNS))


def test_signs_and_numbers_read_plainly():
    frame, labels = punctuated()
    text = Learner("multinomial_nb").fit(frame, labels).describe()
    for shown in ('count("?" in message)', r'count("\"" in message)', "count(5+ digit numbers in message)"):
        assert shown in text
    assert all(f"A {kind}" in text for kind in ("word is", "sign counts", "number is"))
    dated = frame.assign(message=[text.replace("2024", str(1000 + row)) for row, text in enumerate(frame["message"])])
    learner = Learner("j48").fit(dated, frame["message"].str.contains("2024"))
    assert "message has a 4-digit number: True" in learner.describe()
    assert "message lacks a 4-digit number" in explanations(learner, rows_with(["in 999"]))[0]
