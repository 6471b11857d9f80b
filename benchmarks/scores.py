"""Test scores of a search or a classic, by cross-validation, on two one-core processes.

usage: python -m benchmarks.scores study --grammar head_dt --protocol paper --seconds 10
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.model_selection import StratifiedKFold

from benchmarks import suites
from synth import Learner, SynthClassifier
from synth.data import measures

SUITES = {"study": suites.STUDY, "general": suites.GENERAL, "classic": suites.CLASSIC}


def test_rows(labels: pd.Series, fold: int, reshuffled: int) -> np.ndarray:
    if not reshuffled:
        return suites.shared_folds(labels) == fold
    splits = list(StratifiedKFold(reshuffled, shuffle=True, random_state=1).split(labels, labels))
    return np.isin(np.arange(len(labels)), splits[fold][1])


def score_fold(estimator, name: str, fold: int, seed: int, reshuffled: int = 0) -> dict:
    features, labels = suites.load(name)
    test = test_rows(labels, fold, reshuffled)
    train = features[~test], labels[~test]
    started = time.monotonic()
    estimator.set_params(random_state=1000 * seed + fold).fit(*train)
    seconds = time.monotonic() - started
    classes = labels.cat.categories
    predicted = np.eye(len(classes))[classes.get_indexer(estimator.predict(features[test]))]
    counts = measures.count_classes(predicted, labels.cat.codes.to_numpy()[test], np.ones(test.sum()))
    searched = isinstance(estimator, SynthClassifier)
    return {
        "dataset": name,
        "seed": seed,
        "fold": fold,
        "gmean": measures.gmean(counts),
        "f1": measures.f1_weighted(counts),
        "size": getattr(estimator.model_ if searched else estimator, "size_", np.nan),
        "evaluations": estimator.n_evaluations_ if searched else 0,
        "seconds": seconds,
        "algorithm": getattr(estimator, "algorithm_", ""),
    }


def score(estimator, names: list[str], seeds: list[int], reshuffled: int = 0, processes: int = 2) -> pd.DataFrame:
    """A row for each set, seed and fold: the shared ten folds, or so many reshuffled ones."""
    cells = [(name, fold, seed) for seed in seeds for name in names for fold in range(reshuffled or 10)]
    return pd.DataFrame(
        Parallel(processes, batch_size=1)(delayed(score_fold)(estimator, *c, reshuffled) for c in cells)
    )


def summarise(results: pd.DataFrame) -> pd.DataFrame:
    how = {"gmean": "mean", "f1": "mean", "size": "median", "evaluations": "median", "seconds": "max"}
    table = results.groupby("dataset", sort=False).agg(how)
    table.loc["all"] = results.agg(how)
    return table.round(4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", help="data sets or suites")
    parser.add_argument("--algorithm", help="score this classic or sentence, with no search")
    for option in ("grammar", "search", "protocol", "metric"):
        parser.add_argument(f"--{option}", default=SynthClassifier().get_params()[option])
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--max-size", type=int)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--reshuffled", type=int, default=0, metavar="FOLDS", help="for tuning, not the shared folds")
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--out", type=Path, help="write every fold's row here, as CSV")
    options = parser.parse_args()
    estimator = SynthClassifier(
        options.grammar,
        search=options.search,
        protocol=options.protocol,
        metric=options.metric,
        time_limit=options.seconds,
        max_size=options.max_size,
    )
    names = [name for given in options.sets for name in SUITES.get(given, [given])]
    results = score(
        Learner(options.algorithm) if options.algorithm else estimator,
        names,
        options.seeds,
        options.reshuffled,
        options.processes,
    )
    if options.out:
        results.to_csv(options.out, index=False)
    print(summarise(results).to_string())


if __name__ == "__main__":
    main()
