"""Watch a search on stderr."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.text import Text

from synth.language.compiling import abridge
from synth.search.limits import Limits
from synth.search.run import Search
from synth.search.trials import candidate_for


def _status(search: Search, limits: Limits, metric: str) -> str:
    log, elapsed = search.log, limits.elapsed
    done = f"{log.evaluations:,}" + (f" of {log.spent_earlier + limits.evaluations:,}" if limits.evaluations else "")
    parts = [
        log.phase.capitalize(),
        f"{done} evaluations",
        f"{log.evaluations / max(log.seconds, 1e-3):,.0f} a second",
    ]
    if limits.seconds is not None:
        parts.insert(1, f"{max(limits.seconds - elapsed, 0):.0f} s left")
    if log.leader:
        parts.append(f"best validation {metric} {log.leader[1] * search.metric.sign:.3f}")
    return " | ".join(parts)


@contextmanager
def show_progress(search: Search, limits: Limits, metric: str) -> Iterator[None]:
    """A terminal gets two lines that change in place. A log gets a line now and then, ever more rarely."""
    console = Console(stderr=True, force_terminal=sys.stderr.isatty())  # FORCE_COLOR makes no log a terminal
    if console.is_terminal:

        def render() -> Text:
            leader = search.log.leader
            best = abridge(candidate_for(leader[0]).algorithm) if leader else ""
            return Text(f"{_status(search, limits, metric)}\n{best}", no_wrap=True, overflow="ellipsis")

        with Live(console=console, get_renderable=render, transient=True, redirect_stdout=False):
            console.show_cursor()  # or a killed run would leave the terminal without one
            yield
        return

    finished = threading.Event()

    def report() -> None:
        while not finished.wait(min(max(limits.elapsed / 2, 1), 60)):
            console.out(_status(search, limits, metric), highlight=False)

    reporter = threading.Thread(target=report)
    reporter.start()
    try:
        yield
    finally:
        finished.set()
        reporter.join()
