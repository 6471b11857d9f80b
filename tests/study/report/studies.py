"""A made-up study whose figures can be worked out by hand."""

import itertools

import pandas as pd

DATASETS = [f"set{number}" for number in range(6)]


def study(limits=(2, 10)):
    """`fast` scores 0.7, `slow` 0.6 at the first limit and 0.8 at the second, and `fixed` 0.5, all give or take."""
    rows = []
    for (at, dataset), method, (step, limit), fold in itertools.product(
        enumerate(DATASETS), ["fast", "slow", "fixed"], enumerate(limits), range(2)
    ):
        score = {"fast": 0.7, "slow": 0.6 + 0.2 * step, "fixed": 0.5}[method] + (at - 2.5) / 100 + (fold - 0.5) / 10
        row = {"dataset": dataset, "method": method, "time_limit": limit, "seed": 0, "fold": fold}
        row |= {"accuracy": 1 - score, "gmean": score, "sensitivity": score, "specificity": score, "f1": score}
        row |= {
            "fast": {"search_metric": "accuracy", "search_score": score + 0.05 + 0.1 * step, "test_score": score},
            "slow": {"search_metric": "log_loss", "search_score": 0.4, "test_score": 0.42},
            "fixed": {},
        }[method]
        kind = "rules" if method == "slow" and fold else "tree"
        rows.append(row | {"algorithm": "j48", "kind": kind, "size": 100 * score, "evaluations": 9, "seconds": 1})
    return pd.DataFrame(rows).assign(error="")


def failing(rows, where):
    rows = rows.copy()
    cells = rows.eval(where)
    rows.loc[cells, "accuracy":"seconds"] = None
    rows.loc[cells, "error"] = "Out of memory; twice"
    return rows
