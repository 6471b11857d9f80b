"""Trees against scikit-learn's, side by side: one fit, a random search, and that search on two threads.

usage: python -m benchmarks.tree_speed [--seconds S] [SET...]
"""

import argparse

import numpy as np
from scipy import sparse
from sklearn.tree import DecisionTreeClassifier

import synth.families  # noqa: F401
from benchmarks.suites import SPEED, load
from benchmarks.timing import RatioTable, median_seconds
from synth.contract import Algorithm, Context
from synth.data.dataset import Dataset, encode
from synth.language.compiling import compile_sentence
from synth.search.limits import Limits
from synth.search.run import Search

SAME_TREE = "tree(criterion=information_gain, stop=min_rows(n=2), prune=none)"


def rival(dataset: Dataset) -> tuple[float, int]:
    """The time and leaves of scikit-learn's tree, on whichever of dense and sparse input is faster."""
    cells = sparse.csc_array(dataset.sample.table.matrix.source, dtype=np.float32)
    cells.indices, cells.indptr = cells.indices.astype(np.intc), cells.indptr.astype(np.intc)
    tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)
    labels = dataset.sample.labels
    layouts = (cells, cells.toarray(order="F"))
    seconds = min(median_seconds(lambda X=X: tree.fit(X, labels), 0.3) for X in layouts)
    return seconds, tree.get_n_leaves()


def evaluations_per_second(dataset: Dataset, seconds: float, jobs: int) -> float:
    """A whole run from cold caches, counting only the evaluations that were completed."""
    search = Search(grammar="head_dt", strategy="random", protocol="paper", metric="f1_weighted", seed=0, jobs=jobs)
    limits = Limits(seconds)
    search.run([dataset], limits)
    return search.log.evaluations / limits.elapsed


def measure(name: str, search_seconds: float) -> dict[str, float]:
    dataset = encode(*load(name))
    rival_seconds, rival_leaves = rival(dataset)
    algorithm = compile_sentence(SAME_TREE, Algorithm)
    seconds = median_seconds(lambda: algorithm.fit(dataset.sample, Context()))
    row = {
        "Rival ms": 1000 * rival_seconds,
        "Our ms": 1000 * seconds,
        "Rival leaves": rival_leaves,
        "Our leaves": algorithm.fit(dataset.sample, Context()).size + 1,
        "Fit x": rival_seconds / seconds,
    }
    if search_seconds:
        one, two = (evaluations_per_second(dataset, search_seconds, jobs) for jobs in (1, 2))
        row |= {"Search x": one * rival_seconds, "Two threads x": two / one}
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=SPEED)
    parser.add_argument("--seconds", type=float, default=10, help="of each search; 0 leaves the searches out")
    options = parser.parse_args()
    table = RatioTable()
    for name in options.sets:
        table.add(name, measure(name, options.seconds))
    table.finish()


if __name__ == "__main__":
    main()
