"""What a run may spend."""

import math
import time

import attrs

from synth.errors import SynthError

WORK_PER_SECOND = 10**9
_CANDIDATE_SHARE = 0.05


@attrs.frozen
class Limits:
    seconds: float | None
    """None turns every clock off, which makes a run exactly repeatable."""
    evaluations: int | None = None
    candidate_seconds: float | None = None
    started: float = attrs.Factory(time.monotonic)

    def __attrs_post_init__(self) -> None:
        if self.seconds is None and self.evaluations is None:
            raise SynthError("A search needs a time limit, a limit on evaluations, or both.")

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.started

    @property
    def deadline(self) -> float:
        return math.inf if self.seconds is None else self.started + self.seconds

    @property
    def fit_seconds(self) -> float:
        """The time that one evaluation may take."""
        if self.seconds is None:
            return math.inf
        return self.candidate_seconds or _CANDIDATE_SHARE * self.seconds

    def fit_work(self, n_entries: int) -> int | None:
        """Without a clock, the work that one evaluation may take: two seconds' worth, or more on large data."""
        if self.seconds is not None:
            return None
        if self.candidate_seconds:
            return int(self.candidate_seconds * WORK_PER_SECOND)
        return max(2 * WORK_PER_SECOND, 2000 * n_entries)
