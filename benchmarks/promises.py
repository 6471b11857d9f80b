"""Two promises of `synth evolve`: it keeps to --time, and its estimate is at chance when the labels are shuffled.

usage: python -m benchmarks.promises time [--seconds S]
       python -m benchmarks.promises chance [--seconds S] [--runs N]
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.suites import data_folder, load
from benchmarks.timing import RatioTable
from synth.language.loading import shipped_names

TIMED = ["nutt-2003-v2", "oh0.wc", "adult"]
SHUFFLED = ["singh-2002", "diabetes"]  # of two classes: one for the nested estimate, and one for the hold-out


def evolve(data: Path, seconds: float, *options: str) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        command = ["evolve", data, "--time", f"{seconds}s", "--jobs", "1", "--json", "--out", folder, *options]
        done = subprocess.run([sys.executable, "-m", "synth", *command], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{data.name} {' '.join(options)}: {done.stderr}")
    return json.loads(done.stdout)


def time_limits(seconds: float) -> None:
    table = RatioTable()
    for grammar in shipped_names():
        runs = {name: evolve(data_folder() / f"{name}.arff.gz", seconds, "--grammar", grammar) for name in TIMED}
        table.add(grammar, {name: run["seconds"] for name, run in runs.items()})


def chance(seconds: float, n_runs: int) -> None:
    for name in SHUFFLED:
        features, labels = load(name)
        runs = []
        with tempfile.TemporaryDirectory() as folder:
            for seed in range(n_runs):
                shuffled = np.random.default_rng(seed).permutation(labels.to_numpy())
                features.copy().assign(shuffled=shuffled).to_csv(path := Path(folder, "shuffled.csv"), index=False)
                runs.append(evolve(path, seconds, "--metric", "balanced_accuracy", "--seed", str(seed)))
        scores = [run["estimates"][0]["score"] for run in runs]
        own = statistics.fmean(run["search_score"] for run in runs)
        error = statistics.stdev(scores) / n_runs**0.5
        print(f"{name}: estimate {statistics.fmean(scores):.3f} ± {error:.3f}, the search's own score {own:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("promise", choices=["time", "chance"])
    parser.add_argument("--seconds", type=float, default=3)
    parser.add_argument("--runs", type=int, default=10)
    options = parser.parse_args()
    if options.promise == "time":
        time_limits(options.seconds)
    else:
        chance(options.seconds, options.runs)


if __name__ == "__main__":
    main()
