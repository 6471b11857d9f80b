"""Rules against Weka's, side by side, and the cost of GGP-RI's sampled algorithms in `j48` fits.

usage: python -m benchmarks.rule_speed [--limit S] [--samples N] [SET...]
"""

import argparse
import statistics
import time
from random import Random

import synth.families  # noqa: F401
from benchmarks.suites import SPEED, load
from benchmarks.timing import RatioTable, median_seconds
from benchmarks.weka import weka_seconds
from synth.contract import Algorithm, Context
from synth.data.dataset import encode
from synth.kernels.sample import Sample
from synth.language import derivation
from synth.language.compiling import compile_sentence
from synth.language.loading import load_grammar

RIVALS = {"jrip": "weka.classifiers.rules.JRip", "part": "weka.classifiers.rules.PART"}


def fit_seconds(sentence: str, sample: Sample) -> float:
    """From cold caches."""
    algorithm = compile_sentence(sentence, Algorithm)
    return median_seconds(lambda: algorithm.fit(sample, Context()), 0.3)


def measure(name: str, limit: float) -> dict[str, float]:
    sample = encode(*load(name)).sample
    row = {}
    for classic, rival in RIVALS.items():
        ours, started = fit_seconds(classic, sample), time.perf_counter()
        theirs = weka_seconds(name, rival, limit=limit)
        if theirs is None:
            if time.perf_counter() - started < limit:
                raise SystemExit(f"{rival} failed on {name}.")
            theirs = limit
        row |= {f"Weka {classic} ms": 1000 * theirs, f"Our {classic} ms": 1000 * ours, f"{classic} x": theirs / ours}
    return row


def median_cost(name: str, count: int) -> float:
    """Of algorithms sampled from ggp_ri, in `j48` fits."""
    sample, grammar, random = encode(*load(name)).sample, load_grammar("ggp_ri"), Random(0)
    times = []
    for seed in range(count):
        algorithm = compile_sentence(derivation.sample(grammar, random).text, Algorithm)
        started = time.perf_counter()
        algorithm.fit(sample, Context(seed))
        times.append(time.perf_counter() - started)
    return statistics.median(times) / fit_seconds("j48", sample)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=SPEED)
    parser.add_argument("--limit", type=float, default=15, help="a slower Weka fit counts as this many seconds")
    parser.add_argument("--samples", type=int, default=200, help="algorithms to time on oh0.wc; 0 leaves that out")
    options = parser.parse_args()
    table = RatioTable()
    for name in options.sets:
        table.add(name, measure(name, options.limit))
    table.finish()
    if options.samples:
        print(f"\nOn oh0.wc the median sampled algorithm costs {median_cost('oh0.wc', options.samples):.1f} j48 fits.")


if __name__ == "__main__":
    main()
