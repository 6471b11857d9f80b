"""Bayesian networks against Weka's and pyAgrum's, side by side, and every search method on wide data.

usage: python -m benchmarks.bayes_speed [--limit S] [--rivals weka pyagrum] [SET...]
       python -m benchmarks.bayes_speed --methods [SET...]
"""

import argparse
import math
import multiprocessing
import resource
import time

import numpy as np
import pandas as pd

import synth.families  # noqa: F401
from benchmarks.suites import SPEED, load
from benchmarks.timing import RatioTable, median_seconds
from benchmarks.weka import weka_seconds
from synth import Learner
from synth.contract import Algorithm, Context
from synth.data.dataset import Dataset, encode
from synth.families.bayes.discretisation import FayyadIrani
from synth.families.bayes.structures import StructureSearch
from synth.language.compiling import compile_sentence
from synth.language.components import entries

_LOCAL = "weka.classifiers.bayes.net.search.local"
WEKA = {
    "k2": (f"{_LOCAL}.K2", "--", "-P", "3", "-S", "BAYES"),
    "tan": (f"{_LOCAL}.TAN", "--", "-S", "ENTROPY"),
    "hill_climber": (f"{_LOCAL}.HillClimber", "--", "-P", "3", "-S", "MDL"),
}


def our_seconds(classic: str, dataset: Dataset) -> float:
    """From cold caches, with the discretisation, and with any attribute allowed as a parent."""
    algorithm = compile_sentence(f"{classic}(candidates=0)", Algorithm)
    return median_seconds(lambda: algorithm.fit(dataset.sample, Context()), 0.3)


def _fit_pyagrum(classic: str, frame: pd.DataFrame, answer) -> None:
    import pyagrum

    pyagrum.setNumberOfThreads(1)
    learner = pyagrum.BNLearner(frame)
    learner.useSmoothingPrior(0.5)
    learner.setMaxIndegree(3)
    learner.useScoreBD() if classic == "k2" else learner.useScoreBIC()
    learner.useK2(list(range(frame.shape[1]))) if classic == "k2" else learner.useGreedyHillClimbing()
    started = time.process_time()
    learner.learnBN()
    answer.send(time.process_time() - started)


def pyagrum_seconds(classic: str, dataset: Dataset, limit: float) -> float | None:
    """K2 or hill climbing. It is given our bins, and its reading of them is not timed."""
    cuts, cells = FayyadIrani().cuts(dataset.sample, Context()), dataset.sample.table.matrix.source
    cells = cells if isinstance(cells, np.ndarray) else cells.toarray()
    codes = [
        cells[:, at] if column.categories else np.searchsorted(cuts.of(at), cells[:, at])
        for at, column in enumerate(dataset.schema.columns)
    ]
    kept = [dataset.sample.labels, *(column for column in codes if np.ptp(column))]
    frame = "v" + pd.DataFrame(np.transpose(kept).astype(int)).add_prefix("x").astype(str)
    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.Process(target=_fit_pyagrum, args=(classic, frame, sender))
    process.start()
    sender.close()
    seconds = receiver.recv() if receiver.poll(limit) else None
    process.kill()
    return seconds


def measure(name: str, rivals: list[str], limit: float) -> dict[str, float]:
    """A rival that does not finish within the limit gives no ratio."""
    dataset, row = encode(*load(name)), {}
    for classic, search in WEKA.items():
        ours = our_seconds(classic, dataset)
        row[f"{classic} ms"] = 1000 * ours
        if "weka" in rivals:
            theirs = weka_seconds(name, "weka.classifiers.bayes.BayesNet", "-D", "-Q", *search, warm_up=2, limit=limit)
            row[f"{classic}, Weka x"] = (theirs or math.nan) / ours
        if "pyagrum" in rivals and classic != "tan":
            row[f"{classic}, pyAgrum x"] = (pyagrum_seconds(classic, dataset, limit) or math.nan) / ours
    return row


def time_methods(names: list[str]) -> None:
    """The peak is that of this whole process, so it bounds each method's."""
    table = RatioTable()
    for method in entries(StructureSearch):
        row = {}
        for name in names:
            data, started = load(name), time.perf_counter()
            Learner(f"network(search={method})").fit(*data)
            row[f"{name}, seconds"] = time.perf_counter() - started
        table.add(method, row)
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--limit", type=float, default=60, help="seconds for one fit of a rival")
    parser.add_argument("--rivals", nargs="+", default=["weka", "pyagrum"])
    parser.add_argument("--methods", action="store_true", help="time each search method at its defaults")
    options = parser.parse_args()
    if options.methods:
        time_methods(options.sets or ["oh0.wc", "dbworld-bodies"])
        return
    table = RatioTable()
    for name in options.sets or SPEED:
        table.add(name, measure(name, options.rivals, options.limit))
    table.finish()


if __name__ == "__main__":
    main()
