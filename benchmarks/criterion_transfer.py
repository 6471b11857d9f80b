"""Evolve J48's criterion on half of the general suite, and score it on the other half, beside gain ratio.

The sets alternate between the halves, in the suite's order. One run sees all the rows of its five sets, and has no
clock, so it is repeatable. The scores are on the ten shared folds of the other five.

usage: python -m benchmarks.criterion_transfer [--evaluations N] [--seed N] [--swap]
"""

import argparse
import time
from pathlib import Path

import pandas as pd

from benchmarks.scores import score
from benchmarks.suites import GENERAL, load
from synth import Learner
from synth.data.dataset import encode
from synth.language.compiling import spell
from synth.search.limits import Limits
from synth.search.run import Search

GRAMMAR = Path(__file__).with_name("criterion.lark")


def evolve(names: list[str], evaluations: int, seed: int) -> str:
    search = Search(grammar=GRAMMAR, strategy="ggp", protocol="racing", metric="f1_weighted", seed=seed, jobs=1)
    datasets, started = [encode(*load(name)) for name in names], time.process_time()
    criterion = spell(search.choose(datasets, Limits(None, evaluations)).winner.candidate.algorithm.criterion)
    print(f"Evolved on {', '.join(names)}, in {time.process_time() - started:.0f} s of CPU:\n{criterion}\n")
    return criterion


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--evaluations", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--swap", action="store_true", help="exchange the halves")
    options = parser.parse_args()
    seen, unseen = GENERAL[options.swap :: 2], GENERAL[1 - options.swap :: 2]
    criteria = {"evolved": evolve(seen, options.evaluations, options.seed), "gain ratio": "gain_ratio"}
    for title, names in (("The unseen sets", unseen), ("The sets that it was evolved on, which flatter it", seen)):
        columns = {
            label: score(Learner(f"j48(criterion={criterion})"), names, [0], processes=1)
            .groupby("dataset", sort=False)[["f1", "gmean", "size"]]
            .mean()
            for label, criterion in criteria.items()
        }
        table = pd.concat(columns, axis=1)
        table.loc["mean"] = table.mean()
        print(f"{title}\n{table.round(3).to_string()}\n")


if __name__ == "__main__":
    main()
