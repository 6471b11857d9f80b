"""What is printed is the model: a reader that has only the text repeats the predictions."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest

from synth import Learner
from tests.generated import mixed_data, sampled_sentences
from tests.render import cases, reader

NESTED = [
    "vote(members=[j48, part, j48, naive_bayes, tan, logistic])",
    "boosting(base=bagging(base=tree(stop=max_leaves(n=4)), n=2), n=3)",
    "boosting(base=cart(stop=max_leaves(n=3)), n=5)",
    "boosting(base=jrip, n=3)",
    "stacking(members=[tree(leaves=laplace), vote(members=[cart, multinomial_nb]), part], meta=j48)",
    "bagging(base=stacking(members=[jrip, lmt], meta=logistic), n=2)",
]


def places_and_years(n_rows=400):
    """Large numbers that vary little, so that weights and intercept must cancel to many digits."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "latitude": random.normal(47.6, 0.01, n_rows),
            "year": random.integers(2015, 2021, n_rows).astype(float),
            "price": random.lognormal(12, 0.3, n_rows),
        }
    )
    odds = (X["latitude"] - 47.6) * 100 + (X["year"] - 2017.5) / 2 + random.logistic(size=n_rows)
    return X.mask(random.random(X.shape) < 0.05), pd.Series(np.where(odds > 0, "sold", "kept"))


@cache
def table(kind):
    """Rows to fit, their labels, and rows to predict."""
    X, y = {
        "mixed": lambda: mixed_data(2, 130),
        "gaps": lambda: mixed_data(3, 130, n_classes=2, missing=0.3),
        "many classes": lambda: mixed_data(4, 200, n_classes=9),
        "places and years": places_and_years,
        "times": cases.times_and_levels,
    }[kind]()
    n_fitted = len(X) - 40
    rows = X[n_fitted - 15 :].copy()
    for name in {"colour", "flag"} & set(X):
        rows[name] = rows[name].astype(object).mask(np.arange(len(rows)) % 11 == len(name), "unseen")
    return X[:n_fitted], y[:n_fitted], rows


def assert_text_predicts(learner, X):
    text, classes = learner.describe(), learner.classes_.tolist()
    apply, expected = reader.read(text, classes), learner.predict_proba(X)
    rows = X.astype(object).where(X.notna(), None).to_dict("records")
    answers, message = list(map(apply, rows)), f"{learner.algorithm_}\n{text}"
    found_shares = [[shares[each] for each in classes] for _, shares in answers]
    np.testing.assert_allclose(found_shares, expected, atol=5e-4, err_msg=message)
    for row, (found, _), shares, label in zip(rows, answers, expected, learner.predict(X), strict=True):
        assert found == label or shares.max() - shares[classes.index(found)] < 1e-9, f"{shares} {row} {message}"


def test_naive_bayes_prints_lists_and_counts_the_same_weights():
    """Both classes have the same odds of a 1 in `even`, but by sums that round differently."""
    X = pd.DataFrame({"even": [1, 1, 0, 0, 0] * 2, "telling": [1, 1, 1, 1, 0, 1, 0, 0, 0, 0]})
    weights = [1.1, 2.2, 1.3, 2.3, 1.7, 2.0, 1.3, 1.1, 2.1, 2.1]
    learner = Learner("naive(likelihood=bernoulli)").fit(X, list("aaaaabbbbb"), weights)
    assert "[even > 0]" not in learner.describe() and "[even > 0]" not in set(learner.terms_.term)


def test_a_pipeline_says_what_it_leaves_unprinted():
    learner = cases.fitted("pipeline(then=j48, project=principal_components(n=2))")[0]
    assert "projection's numbers are not printed" in learner.describe()


@pytest.mark.parametrize("scale", ["none", "standard", "min_max", "log_standard"])
def test_a_pipelines_text_gives_the_columns_of_its_last_step(scale):
    X, y = mixed_data(0)
    learner = Learner(f"pipeline(then=j48, scale={scale})").fit(X, y)
    lines = re.findall(r"^  (?:scaled )?(\w+) = (.*)  \(if missing: (.*)\)$", learner.describe(), re.MULTILINE)
    names = {"sign": np.sign, "log": np.log, "flag": (X["flag"] == "yes") * 1.0} | dict(X.select_dtypes("number"))
    found = [
        eval(text.replace("[flag = yes]", "flag"), names).mask(X[name].isna(), float(fill))
        for name, text, fill in lines
    ]
    cells = learner._model.preprocessor.encoder.encode(learner._predictions(X).matrix, np.arange(len(X), dtype=np.intc))
    np.testing.assert_allclose(np.transpose(found), cells[:, :5], atol=1e-12)


KINDS = ["mixed", "gaps", "many classes", "places and years", "times"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("grammar", cases.CLASSICS)
@pytest.mark.crossed
def test_the_text_of_each_form_repeats_its_predictions(grammar, kind):
    X, y, rows = table(kind)
    for sentence in cases.CLASSICS[grammar] + sampled_sentences(grammar, 5, seed=KINDS.index(kind)):
        assert_text_predicts(Learner(sentence).fit(X, y), rows)


@pytest.mark.parametrize("sentence", [cases.VOTING_RULES, *NESTED])
@pytest.mark.parametrize("kind", ["gaps", "many classes"])
def test_the_text_of_an_ensemble_repeats_its_predictions(sentence, kind):
    X, y, rows = table(kind)
    assert_text_predicts(Learner(sentence).fit(X, y), rows[:25])


@pytest.mark.parametrize("likelihood", ["gaussian", "rounded_gaussian", "bernoulli", "multinomial(transform=ranks)"])
@pytest.mark.parametrize("kind", ["mixed", "times"])
def test_the_text_of_naive_bayes_repeats_its_predictions(likelihood, kind):
    X, y, rows = table(kind)
    assert_text_predicts(Learner(f"naive(likelihood={likelihood})").fit(X, y), rows)


def test_steps_hinges_and_products_are_printed_by_column():
    learner, X = cases.shapes()
    assert_text_predicts(learner, X)
    lines = learner.describe().split("\n")
    assert lines[2:10] == [
        "Log odds of c01 against c00 = 0.25",
        "  + 0.5 * min(max(real, -1), 1.5)  (if missing: 0.125)",
        "  - 2 * max(0, real + 0.5)",
        "  + [real <= 0.25 or missing]",
        "  + 3 * max(0, 1 - real)  (if missing: 0.75)",
        "  - 0.5 * [real is missing]",
        "  + 0.75 * [colour != red] * log(1 + count)  (if missing: 0.5, 0)",
        "",
    ]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("sentence", ["gam(evidence=0.2, clip=1)", "with_columns(then=hinges(evidence=0.2, size=30))"])
def test_a_columns_limits_are_given_once_below_the_sums(sentence, kind):
    X, y, rows = table(kind)
    learner = Learner(sentence).fit(X, y)
    assert "min(" not in learner.describe() and "beyond these limits" in learner.describe()
    assert_text_predicts(learner, rows)


@pytest.mark.parametrize(
    ("sentence", "is_listed"),
    [("cart", True), ("j48", False), ("jrip", False), ("logistic", False), ("tan", False)],
)
def test_categories_are_listed_only_if_an_unnamed_one_would_be_taken_for_unseen(sentence, is_listed):
    X = pd.DataFrame({"town": ["Bern", "Oslo", "Rome", "Rome"] * 20})
    learner = Learner(sentence).fit(X, X["town"] == "Bern")
    assert ("The categories of town are: Bern, Oslo, Rome." in learner.describe()) == is_listed


def test_a_tree_whose_counts_say_everything_has_no_other_numbers():
    text = Learner("tree").fit(cases.WEATHER, cases.PLAY).describe()
    assert text.split("\n\n")[:2] == [
        "Decision tree for class, with 3 leaves",
        "sky = rain: stay (3)\nsky = sun\n|   wind <= 0.3: yes (2)\n|   wind > 0.3: no (2)",
    ]


def test_counts_are_of_real_rows_and_reweighted_probabilities_stand_beside_them():
    X, y = pd.DataFrame({"x": [0] * 10 + [1] * 10}), ["rare"] * 2 + ["usual"] * 18
    assert "x <= 0.5: rare (10, 8 wrong)  [rare 0.6923, usual 0.3077]" in (
        Learner("decision_stump(class_weights=balanced)").fit(X, y).describe()
    )


def test_a_set_of_categories_is_printed_by_its_shorter_side():
    X = pd.DataFrame({"town": [f"t{number:02}" for number in range(30)] * 6})
    text = Learner("tree(branching=binary)").fit(X, X["town"].isin(["t03", "t17"])).describe()
    assert "town in {t03, t17}" in text and "town not in {t03, t17}" in text
    assert set(re.findall(r"t\d\d", text)) == {"t03", "t17"}
    assert re.search(r"The \d+ categories of town are in the model's file", text)


def test_every_term_is_printed_with_its_transform():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.poisson(3, (100, 40)), columns=[f"word{number}" for number in range(40)])
    learner = Learner("logistic(scaling=standard(log=true))").fit(X, random.integers(2, size=100))
    for text in (learner.describe(), learner._picture()):
        assert all(text.count(f"log(1 + {name})") == 1 for name in X)


@pytest.mark.parametrize("sentence", ["naive_bayes", "naive(likelihood=gaussian)", "bayes_net", "tan", "logistic"])
def test_a_column_without_effect_is_not_printed(sentence):
    X, y, _ = table("mixed")
    text = Learner(sentence).fit(X.assign(nought=0.0, same="a"), y).describe()
    assert "nought" not in text and "same" not in text


def test_a_weight_that_is_only_rounding_error_is_not_printed():
    X, y, _ = table("gaps")
    assert not re.search(r"e-1\d", Learner("naive_bayes").fit(X, y).describe())


def test_boosting_prints_no_probabilities_that_its_vote_ignores():
    X, y, _ = table("many classes")
    assert (
        "[" not in Learner("boosting(base=cart(stop=max_leaves(n=3), missing_predict=heaviest))").fit(X, y).describe()
    )


def test_a_note_is_printed_once_for_all_the_members():
    X, y, _ = table("mixed")
    assert Learner("bagging(base=j48, n=5)").fit(X, y).describe().count("with a missing value is shared") == 1


def test_a_name_that_would_break_a_list_is_quoted_there():
    X = pd.DataFrame({"town": ["Rome, NY", "Oslo", "Bern", "Lima", "Pune"] * 8})
    assert 'town in {Oslo, "Rome, NY"}' in Learner("cart").fit(X, [1, 1, 0, 0, 0] * 8).describe()
