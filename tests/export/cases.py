"""Data that is hard to export, and ways to run what is exported."""

import ast
import sqlite3
import sys
from contextlib import closing
from functools import cache

import numpy as np
import pandas as pd

from synth import Learner
from synth.export.python import write_module
from tests.generated import mixed_data, sampled_sentences

CLASSICS = {
    "tree": ["j48", "cart", "decision_stump", "lmt", "tree(stop=max_leaves(n=3), leaves=fitted(model=naive_bayes))"],
    "rules": ["jrip", "part", "cn2", "one_r", "decision_table", "zero_r", "rules(induce=covering(model=rule_set))"],
    "bayes": ["naive_bayes", "multinomial_nb", "bayes_net", "tan", "k2", "network(search=aode(n=3), missing=skip)"],
    "linear": ["logistic", "text_logistic", "sparse_logistic"],
}
VOTING_RULES = "rules(induce=covering(model=rule_set(conflicts=vote)))"
ENSEMBLES = [
    "vote(members=[j48, part, j48, naive_bayes, tan, logistic])",
    "bagging(base=tree, n=3, column_share=0.7)",
    "boosting(base=decision_stump, n=4)",
    "stacking(members=[jrip, vote(members=[cart, multinomial_nb])], meta=logistic)",
]
ONE_OF_EACH = [*(sentence for names in CLASSICS.values() for sentence in names), VOTING_RULES, *ENSEMBLES]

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


def sampled(grammar, count):
    sentences = CLASSICS[grammar] + [VOTING_RULES] * 4 * (grammar == "rules") + sampled_sentences(grammar, count)
    return [fitted(sentence, number % 4) for number, sentence in enumerate(sentences)]


def chain(depth):
    """A tree that peels off one row at each level."""
    X = pd.DataFrame({"x": np.arange(float(depth))})
    learner = Learner("tree(criterion=information_gain, stop=min_rows(n=1))").fit(X, np.arange(depth) % 2)
    return learner, X


def python_of(learner):
    return write_module(learner._model.standalone(learner._schema), learner._schema, learner.algorithm_)


def load_python(source):
    module = ast.parse(source)
    imports = [node for node in module.body if isinstance(node, ast.Import | ast.ImportFrom)]
    names = [node.module if isinstance(node, ast.ImportFrom) else node.names[0].name for node in imports]
    assert {name.partition(".")[0] for name in names} <= sys.stdlib_module_names
    namespace = {"__name__": "exported"}
    exec(compile(module, "exported.py", "exec"), namespace)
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
