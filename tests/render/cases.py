"""Data that is hard to export, and ways to run what is exported."""

import re
import sqlite3
import sys
from contextlib import closing
from functools import cache

import numpy as np
import pandas as pd

from synth import Learner
from synth.data.dataset import encode
from synth.estimators.learner import fitted_learner
from synth.models import AdditiveModel, Condition, DerivedColumn, Hinge, Linear, Step, Term, TermList
from synth.models.calibration import Calibration
from synth.models.decision import calibrated, with_factors
from synth.render.dot import draw
from synth.render.python import write_module
from tests.generated import mixed_data, sampled_sentences

CLASSICS = {
    "tree": ["j48", "cart", "decision_stump", "lmt", "tree(stop=max_leaves(n=3), leaves=fitted(model=naive_bayes))"],
    "rules": ["jrip", "part", "cn2", "one_r", "decision_table", "zero_r", "rules(induce=covering(model=rule_set))"],
    "bayes": ["naive_bayes", "multinomial_nb", "bayes_net", "tan", "k2", "network(search=aode(n=3), missing=skip)"],
    "linear": ["logistic", "text_logistic", "sparse_logistic"],
    "additive": ["stepwise", "gam(evidence=0)", "rule_ensemble(evidence=0)", "hinges(evidence=0)"],
}
VOTING_RULES = "rules(induce=covering(model=rule_set(conflicts=vote)))"
ENSEMBLES = [
    "vote(members=[j48, part, j48, naive_bayes, tan, logistic])",
    "bagging(base=tree, n=3, column_share=0.7)",
    "boosting(base=decision_stump, n=4)",
    "stacking(members=[jrip, vote(members=[cart, multinomial_nb])], meta=logistic)",
]
ONE_OF_EACH = [*(sentence for names in CLASSICS.values() for sentence in names), VOTING_RULES, *ENSEMBLES]
ONE_OF_EACH += ["scorecard", "gam", "rule_ensemble"]
DECIDED = ["j48", "cart", "jrip", "part", "logistic", "naive_bayes", "tan", VOTING_RULES, "bagging(base=cart, n=2)"]

WEATHER = pd.DataFrame({"sky": ["sun"] * 4 + ["rain"] * 3, "wind": [0.2, 0.2, 0.4, 0.4, 0.2, 0.4, 0.4]})
PLAY = ["yes", "yes", "no", "no", "stay", "stay", "stay"]

# Names that would end a string, a tag or a line, or that the exports use themselves.
NAMES = ["a\"b'c\\", "</text><script>x</script>&amp;", "share", "Node", 'x"""\n--\r;\x1b[2J', "=é 名前 n1 {0}", "row"]
CATEGORIES = ["it's", "<img src=x onerror=y>", "None", "a\nb\x07", ""]
LABELS = ["'); DROP TABLE data; --", '<b>"\\N"</b>', "@x\r=1\x1b[0m", "NULL"]


def awkward_data(seed, n_rows=80):
    X, y = mixed_data(seed, n_rows, n_classes=4)
    for name in X.select_dtypes("category"):
        X[name] = X[name].cat.rename_categories(CATEGORIES[: len(X[name].cat.categories)])
    return X.set_axis(NAMES, axis="columns"), y.map(lambda label: LABELS[int(label[1:])]).rename("<i>y</i>\x1b")


def extreme_data(seed, n_rows=80):
    """Neighbouring doubles near 1e15, and values near 1e-5."""
    X, y = mixed_data(seed, n_rows, n_classes=2)
    return X.assign(real=1e-5 + X["real"] * 1e-12, rounded=1e15 + X["rounded"] / 8), y


def times_and_levels(n_rows=140):
    """A date, a duration, a period and ordered categories, each of which says something of the class."""
    random = np.random.default_rng(0)
    y = random.integers(2, size=n_rows)

    def draw_up_to(most):
        return random.binomial(most, 0.4 + 0.2 * y * random.random(n_rows))

    X = pd.DataFrame(
        {
            "opened": pd.Timestamp("2023-01-01") + pd.to_timedelta(draw_up_to(400) * 17, unit="h"),
            "wait": pd.to_timedelta(draw_up_to(60) * 7, unit="min"),
            "quarter": pd.PeriodIndex([pd.Period("2020Q1") + int(count) for count in draw_up_to(12)]),
            "size": pd.Categorical.from_codes(draw_up_to(3), ["tiny", "small", "large", "huge"], ordered=True),
        }
    )
    return X.mask(random.random(X.shape) < 0.05), pd.Series(np.array(["early", "late"])[y])


def shapes():
    """An additive model with every kind of factor, whose terms are out of order, and rows for it."""
    X, y = mixed_data(0, n_classes=2)
    schema, real = encode(X, y).schema, DerivedColumn(0)
    not_red = Step(Condition(4, "in", None, (1, 2, 3, 4), 0.5))
    terms = [
        ([Hinge(real, 1, False, 0.75)], 3),
        ([not_red, Linear(DerivedColumn(2, "log"))], 0.75),
        ([Step(Condition.is_missing(0))], -0.5),
        ([Step(Condition(0, "<=", 0.25, missing_share=1))], 1),
        ([Linear(DerivedColumn(0, low=-1, high=1.5), 0.125)], 0.5),
        ([Hinge(real, -0.5, True)], -2),
    ]
    listed = tuple(Term(tuple(factors), (0.0, float(weight)), abs(weight)) for factors, weight in terms)
    model = AdditiveModel(TermList((0.0, 0.25), listed, schema.category_counts()))
    return fitted_learner("logistic", schema, model, 0), X


def with_unseen(X):
    """Every fifth row gets a category that no model knows."""
    nominal = X.select_dtypes("category").columns
    X = X.astype(dict.fromkeys(nominal, object))
    for offset, name in enumerate(nominal):
        X.iloc[offset::5, X.columns.get_loc(name)] = "never seen"
    return X


@cache
def _split(kind):
    makers = [awkward_data, extreme_data, mixed_data, lambda seed, n: mixed_data(seed, n, n_classes=2, missing=0.3)]
    X, y = makers[kind](kind, 100)
    return X[:70], y[:70], pd.concat([X[:10], with_unseen(X[70:])], ignore_index=True)


@cache
def fitted(sentence, kind=0):
    """A model, and rows to predict: some that it was fitted on, and new ones. Kind 0 has the awkward names."""
    X, y, rows = _split(kind % 4)
    return Learner(sentence).fit(X, y), rows


def decided(sentence, kind):
    """As `fitted`, with a calibration and a cut-off."""
    learner, rows = fitted(sentence, kind)
    n_classes, floor = len(learner.classes_), 0 if sentence in ("logistic", "naive_bayes") else 0.01
    model = calibrated(learner._model, Calibration(0.7, (0.0, 0.4, -0.3)[:n_classes], floor))
    model = with_factors(model, (0.23, 0.77) if n_classes == 2 else (1.0, 3.1, 1.7))
    return fitted_learner(sentence, learner._schema, model, 0), rows


def sampled(grammar, count):
    sentences = CLASSICS[grammar] + [VOTING_RULES] * 4 * (grammar == "rules") + sampled_sentences(grammar, count)
    return [fitted(sentence, number % 4) for number, sentence in enumerate(sentences)]


def chain(depth):
    """A tree that peels off one row at each level."""
    X = pd.DataFrame({"x": np.arange(float(depth))})
    learner = Learner("tree(criterion=information_gain, stop=min_rows(n=1))").fit(X, np.arange(depth) % 2)
    return learner, X


def python_of(learner):
    return write_module(learner._model, learner._schema, learner.algorithm_)


def drawing_of(learner):
    return draw(learner._model, learner._schema)


def load_python(source):
    assert set(re.findall(r"^ *(?:from|import) (\w+)", source, re.MULTILINE)) <= sys.stdlib_module_names
    namespace = {"__name__": "exported"}
    exec(compile(source, "exported.py", "exec"), namespace)
    return namespace


def run_sql(expression, X):
    columns = ", ".join('"' + name.replace('"', '""') + '"' for name in X.columns)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE data ({columns})")
        rows = X.astype(object).where(X.notna(), None).to_numpy().tolist()
        database.executemany(f"INSERT INTO data VALUES ({', '.join('?' * X.shape[1])})", rows)
        return [label for (label,) in database.execute(f"SELECT {expression} FROM data ORDER BY rowid")]


def assert_predicts_alike(found, learner, X):
    """Only where two classes tie to within rounding may the other be chosen."""
    shares, classes = learner.predict_proba(X), learner.classes_.tolist()
    for label, expected, row in zip(found, learner.predict(X).tolist(), shares, strict=True):
        assert label == expected or row.max() - row[classes.index(label)] < 1e-12, learner.algorithm_
