"""Evolve J48's criterion on half of the general suite, and score it on the other half, beside gain ratio.

One run sees all the rows of the suite's first five sets. It has no clock, so it is repeatable. The scores are on the
ten shared folds. J48 gives its own gain ratio a filter and a penalty that no formula gets, so the bare ratio is
scored too.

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
RIVALS = {"gain ratio": "gain_ratio", "bare ratio": "formula(merit=gain / split_entropy)"}
CANDIDATE_SECONDS = 0.25  # of counted work. A criterion that peels off a few rows at a time takes far more.


def evolve(names: list[str], evaluations: int, seed: int) -> str:
    search = Search(grammar=GRAMMAR, strategy="ggp", protocol="racing", metric="f1_weighted", seed=seed, jobs=1)
    datasets, started = [encode(*load(name)) for name in names], time.process_time()
    winner = search.choose(datasets, Limits(None, evaluations, CANDIDATE_SECONDS)).winner
    criterion, tried = spell(winner.candidate.algorithm.criterion), {record.algorithm for record in search.log.records}
    seconds = time.process_time() - started
    print(f"Evolved on {', '.join(names)}, in {seconds:.0f} s of CPU, as the best of {len(tried)}:\n{criterion}\n")
    return criterion


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--evaluations", type=int, default=12_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--swap", action="store_true", help="exchange the halves")
    options = parser.parse_args()
    seen, unseen = (GENERAL[5:], GENERAL[:5]) if options.swap else (GENERAL[:5], GENERAL[5:])
    criteria = {"evolved": evolve(seen, options.evaluations, options.seed), **RIVALS}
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
