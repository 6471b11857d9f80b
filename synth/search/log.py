"""What a run has done so far. A display may read it from another thread."""

import time
from collections import Counter, deque
from typing import NamedTuple

import attrs

from synth.search.trials import Outcome

_MOST_RECORDS = 1_000_000


class Record(NamedTuple):
    seconds: float
    """Since the run began."""
    algorithm: str
    split: str
    score: float
    size: float
    failure: str | None


@attrs.define
class Log:
    started: float = attrs.Factory(time.monotonic)
    interrupted: bool = False
    """Set from outside, to end the run with the best so far."""
    evaluations: int = 0
    """Distinct pairs of an algorithm and a split that were scored to completion."""
    failures: Counter[str] = attrs.Factory(Counter)
    records: deque[Record] = attrs.Factory(lambda: deque(maxlen=_MOST_RECORDS))
    phase: str = "searching"
    leader: tuple[str, float] | None = None
    """The sentence that the protocol now thinks best, with its score."""

    def add(self, outcome: Outcome, split: str) -> None:
        seconds = time.monotonic() - self.started
        self.evaluations += len(outcome.evidence)
        if outcome.failure:
            self.failures[outcome.failure] += 1
        self.records.append(
            Record(seconds, outcome.candidate.sentence, split, outcome.score, outcome.size, outcome.failure)
        )
