import json
import pickle
import re
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from synth import Learner, SynthClassifier, evolve, load_model, read_table, save_model
from synth.data.dataset import encode
from synth.data.schema import WordColumn
from synth.data.tokens import bag_of, is_pseudo_word, is_word, pseudo_words_in, words_in
from synth.errors import SynthError, SynthWarning
from synth.search.trials import draw_folds, draw_holdout
from synth.study.folds import Folded, pack
from tests.texts import AWKWARD, CLUES, FILLERS, messages, rows_with

X, Y = messages()


def words_of(schema, sample=None):
    columns = schema.columns if sample is None else [schema.columns[at] for at in sample.columns]
    return {column.word for column in columns if isinstance(column, WordColumn)} - {None}


def test_the_tokens_are_those_of_scikit_learn():
    tokenise = CountVectorizer().build_tokenizer()
    for text in filter(None, [*AWKWARD, *X["message"]]):
        assert words_in(text) == Counter(token.lower() for token in tokenise(text))
        assert all(map(is_word, words_in(text)))
    assert words_in("cafe\u0301") == {"café": 1}


def test_signs_and_the_lengths_of_numbers_are_pseudo_words():
    found = pseudo_words_in("Why?? £1.50 on 2024_x7, call 0123456 or 98765 =\u0338 😀\ufe0f\0 ٣ e\u0301\u0301")
    numbers = {"1-digit number": 2, "2-digit number": 1, "4-digit number": 1, "5+ digit number": 2}
    assert found == {"?": 2, "£": 1, ".": 1, ",": 1, "≠": 1, "😀": 1} | numbers
    assert all(map(is_pseudo_word, found)) and not any(map(is_word, found))


def test_rare_numbers_teach_by_their_length_and_are_not_kept():
    texts = [f"{text} ref {10 ** (2 + 4 * (row % 2)) + row}" for row, text in enumerate(X["message"])]
    learner = Learner("stepwise").fit(X.assign(message=texts), np.arange(len(X)) % 2)
    assert learner.predict(rows_with(["ref 555", "ref 5555555"])).tolist() == [0, 1]
    assert not any(map(str.isdigit, words_of(learner._schema)))


@pytest.mark.parametrize("n_documents", [4, 5])
def test_a_sign_counts_once_for_each_document_that_has_it_in_any_copy(n_documents):
    texts = [*X["message"], *(f"{X['message'][row % n_documents]} {'§' * (row + 1)}" for row in range(20))]
    assert ("§" in words_of(encode(rows_with(texts), np.arange(len(texts)) % 2).schema)) == (n_documents == 5)


def test_texts_with_no_word_teach_by_their_signs():
    texts = [f"{mood}{sign}" for sign in "!.,*£%" for mood in "😀😡"] * 5
    learner = Learner("stepwise", text="message").fit(rows_with(texts), ["glad", "cross"] * 30)
    assert learner.predict(rows_with(["😡", "😀"])).tolist() == ["cross", "glad"]


def test_a_text_becomes_sparse_columns_in_its_place():
    dataset, vectoriser = encode(X, Y), CountVectorizer(min_df=5, analyzer=lambda text: bag_of(text).elements())
    expected, cells = vectoriser.fit_transform(X["message"]), dataset.sample.table.matrix.source
    shown = [f"{word}s" if " " in word else f'"{word}"' for word in vectoriser.get_feature_names_out()]
    names = [f"count({word} in message)" for word in shown]
    assert [column.name for column in dataset.schema.columns] == ["amount", *names, "channel"]
    assert sparse.issparse(cells) and not (cells[:, 1:-1] != expected).nnz and expected.max() > 1
    np.testing.assert_array_equal(cells[:, [0]].toarray().ravel(), X["amount"])


def test_every_kind_of_table_gives_one_model(tmp_path):
    X.assign(label=Y).to_csv(tmp_path / "d.csv", index=False)
    X.assign(label=Y).to_parquet(tmp_path / "d.parquet")
    tables = [pl.from_pandas(X), pa.table(X), X.astype({"message": "category"}), X.to_numpy()]
    tables += [read_table(tmp_path / name)[0] for name in ("d.csv", "d.parquet")]
    expected = Learner("stepwise").fit(X, Y)
    assert 'min(count("claim" in message), 1)' in expected.terms_["term"].tolist()
    for table in tables:
        np.testing.assert_allclose(Learner("stepwise").fit(table, Y).predict_proba(table), expected.predict_proba(X))


@pytest.mark.parametrize("n_documents", [4, 5])
def test_copies_groups_and_rows_without_weight_do_not_make_a_word_common(n_documents):
    def said(word, rows):
        return np.where(np.isin(np.arange(len(X)), rows), f" {word}", "")

    texts = X["message"] + said("plain", range(n_documents)) + said("grouped", range(11 + n_documents))
    texts += said("weighed", range(20, 30))
    groups, weights = np.maximum(np.arange(len(X)), 11), np.ones(len(X))
    weights[20 + n_documents : 30] = 0
    copied = [f"{'Copied ' * (row + 1)}{FILLERS[row % n_documents]}{'!' * row}" for row in range(20)]
    frame = X.assign(message=[*texts[:-20], *copied])
    for options, words in (
        ({}, {"plain", "copied"}),
        ({"groups": groups}, {"grouped"}),
        ({"weights": weights}, {"weighed"}),
    ):
        assert words_of(encode(frame, Y, **options).schema) & words == (words if n_documents == 5 else set())


@pytest.mark.parametrize("groups", [None, np.arange(len(X)) // 2])
def test_held_out_rows_do_not_make_a_word_common(groups):
    frame = X.assign(message=[f"{text} tag{row % 40}" for row, text in enumerate(X["message"])])
    dataset = encode(frame, Y, groups=groups)

    def expected(rows):
        return words_of(encode(frame.iloc[rows], Y[rows], groups=None if groups is None else groups[rows]).schema)

    folds = [*draw_folds([dataset], 4, "folds", 0), draw_holdout([dataset], 0.3, "holdout", 0)]
    for train in (fold.splits[0].train for fold in folds):
        assert words_of(dataset.schema, train) == expected(train.rows) < words_of(dataset.schema)
    assert folds[0].thinned(0.5, 0).splits[0].train.columns.tolist() == folds[0].splits[0].train.columns.tolist()
    packed = pack(dataset, 4, shuffle=True)
    train, _ = Folded(packed).split(0)
    assert words_of(train.schema, train.sample) == expected(np.flatnonzero(packed["folds"]))


def test_a_search_copes_with_folds_in_which_every_word_is_rare():
    frame = pd.DataFrame({"message": [f"a{row} b{row} {'hello' * (row < 5)}" for row in range(30)]})
    search = SynthClassifier(text="message", time_limit=None, max_evaluations=60, random_state=0)
    search.fit(frame, np.arange(30) % 2)
    assert search.history_["failure"].isna().all()


def test_a_text_of_only_rare_words_is_left_out():
    frame = X.assign(message=[" ".join(chr(0x4E00 + row) + letter for letter in "abcde") for row in range(len(X))])
    with pytest.warns(SynthWarning, match="No word of 'message' is in 5 different documents"):
        assert Learner(text="message").fit(frame, Y).feature_importances_[1] == 0
    with pytest.raises(SynthError, match=r"No word of 'message' .* no column is left"):
        Learner(text="message").fit(frame[["message"]], Y)


def test_text_and_keep_override_the_guess(tmp_path):
    short = X.assign(message=[" ".join(text.split()[-4:]) for text in X["message"]])
    short.assign(label=Y).to_csv(path := tmp_path / "d.csv", index=False)
    run = evolve([(short, Y)], "additive", text="message", max_evaluations=10, estimate=False)
    for learner in (*run.models, Learner(text=1).fit(short, Y), Learner().fit(*read_table(path, text="message"))):
        assert "claim" in words_of(learner._schema)
    X.assign(label=Y).to_csv(path, index=False)
    from_file = read_table(path)[0]
    for learner in (Learner(keep="message").fit(from_file, Y), Learner().fit(*read_table(path, keep="*"))):
        assert learner._schema.columns[1].categories == tuple(sorted(X["message"]))
    assert Learner().fit(from_file[:15], Y[:15])._schema.inputs[1].kind == "text"
    for call, message in [
        (lambda: Learner(keep="message", text="message").fit(X, Y), "cannot be both"),
        (lambda: read_table(path, nominal="message", text="message"), "cannot be both"),
        (lambda: read_table(path, text="label"), "which is the target"),
        (lambda: Learner(text="mesage").fit(X, Y), "no column 'mesage' to read as text. Did you mean 'message'"),
        (lambda: Learner("gam", monotone={"message": 1}).fit(X, Y), "is free text"),
        (lambda: Learner("gam", monotone={'count("claim" in message)': 1}).fit(X, Y), "is free text"),
        (lambda: Learner(text=0).fit(sparse.eye(len(Y)), Y), "cannot hold text"),
    ]:
        with pytest.raises(SynthError, match=message):
            call()


def test_missing_and_empty_text_has_no_words():
    learner = Learner("stepwise").fit(X, Y)
    shares = learner.predict_proba(rows_with(["nothing known", None, np.nan, "", "#VALUE!", "a VALUE"]))
    assert (shares[:5] == shares[0]).all() and shares[5, 1] > 0.5 > shares[0, 1]
    np.testing.assert_array_equal(learner.predict_proba(rows_with([""]).assign(message=np.nan)), shares[:1])


def test_importances_are_by_input_column():
    with pytest.warns(SynthWarning, match="'id'"):
        learner = Learner("stepwise").fit(X.assign(id=range(len(X)))[["id", *X]], Y)
    shares = dict(zip(learner.feature_names_in_, learner.feature_importances_, strict=True))
    assert shares["message"] > shares["amount"] > shares["id"] == 0
    assert sum(shares.values()) == pytest.approx(1) and learner.score(X, Y) > 0.95


def test_a_run_keeps_no_document_and_no_unused_word(tmp_path):
    run = evolve([(X, Y)], "additive", max_evaluations=200, max_size=7, out=tmp_path, estimate=False)
    kept = "".join(path.read_text(encoding="utf-8") for path in tmp_path.rglob("*") if path.is_file())
    assert "person1" not in kept.lower() and b"erson1" not in pickle.dumps(run.models)
    learners = list(map(load_model, [tmp_path / "model.json", *tmp_path.glob("front/*.json")]))
    for learner in learners:
        assert all(f'"{word}"' in learner.describe() for word in words_of(learner._schema))
    assert "Stability: in" in repr(run) and set(re.findall(r'(?:has |lacks |count\()"(\w+)"', repr(run))) <= words_of(
        learners[0]._schema
    )
    used = set().union(*(words_of(learner._schema) for learner in learners))
    assert (unused := {"claim", "prize", "café", "straße", "x_1", "thanks"} - used)
    assert not unused & words_in(kept).keys()


@pytest.mark.parametrize("word", [None, "Claim", "c']aim", "prize"])
def test_a_file_with_a_damaged_word_is_refused(word, tmp_path):
    save_model(Learner("stepwise").fit(X, Y), path := tmp_path / "m.json")
    path.write_text(path.read_text().replace('"claim"', json.dumps(word)))
    with pytest.raises(SynthError, match=r"lacks a word|must be different words"):
        load_model(path)


def test_describe_takes_the_names_of_a_vectoriser():
    pipeline = make_pipeline(CountVectorizer(min_df=5), Learner("j48")).fit(X["message"], Y)
    names = pipeline[:-1].get_feature_names_out()
    assert f"{CLUES[0]} >" in pipeline[-1].describe(names) and CLUES[0] not in pipeline[-1].describe()
    with pytest.raises(SynthError, match=f"each of the model's {len(names)} features, not 2"):
        pipeline[-1].describe(names[:2])
