"""Every strategy under every protocol, at one budget, on reshuffled folds of six varied sets.

usage: python -m benchmarks.strategies [--seconds S] [--folds N] [SET...]
"""

import argparse

import pandas as pd

from benchmarks.scores import score
from synth import SynthClassifier
from synth.search.run import PROTOCOLS
from synth.search.strategies import STRATEGIES

VARIED = ["car", "credit-g", "yeast", "segment", "singh-2002", "oh10.wc"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=VARIED)
    parser.add_argument("--seconds", type=float, default=3)
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--processes", type=int, default=2)
    options = parser.parse_args()
    rows = {}
    for protocol in PROTOCOLS:
        for strategy in sorted(STRATEGIES.keys() - {"auto"}):
            estimator = SynthClassifier(search=strategy, protocol=protocol, time_limit=options.seconds)
            results = score(estimator, options.sets, [0], options.folds, options.processes)
            rows[protocol, strategy] = results.groupby("dataset", sort=False)["f1"].mean()
    table = pd.DataFrame(rows).T
    print(table.assign(mean=table.mean(axis=1)).round(3).to_string())


if __name__ == "__main__":
    main()
