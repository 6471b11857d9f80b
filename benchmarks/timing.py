"""Timing and printing, shared by the speed benchmarks."""

import math
import statistics
import time
from collections.abc import Callable, Mapping


def median_seconds(run: Callable[[], object], budget: float = 0.5) -> float:
    """After one run to warm up, the median of at least three, and of as many more as fit the budget."""
    run()
    times: list[float] = []
    while len(times) < 3 or sum(times) < budget:
        started = time.perf_counter()
        run()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


class RatioTable:
    """A Markdown table, printed a row at a time. Columns whose title ends in "x" get a geometric mean."""

    def __init__(self) -> None:
        self.rows: list[Mapping[str, float]] = []

    def add(self, name: str, row: Mapping[str, float]) -> None:
        if not self.rows:
            print(f"| Set | {' | '.join(row)} |\n|---|{'--:|' * len(row)}")
        self.rows.append(row)
        print(f"| {name} | {' | '.join(map(_figure, row.values()))} |", flush=True)

    def finish(self) -> None:
        means = [
            _figure(_mean([row[title] for row in self.rows])) if title.endswith("x") else "" for title in self.rows[0]
        ]
        print(f"| **Geometric mean** | {' | '.join(means)} |")


def _mean(ratios: list[float]) -> float:
    known = [ratio for ratio in ratios if not math.isnan(ratio)]
    return statistics.geometric_mean(known) if known else math.nan


def _figure(value: float) -> str:
    if math.isnan(value):
        return ""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
