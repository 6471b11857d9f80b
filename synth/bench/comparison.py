"""What has changed since an earlier run, beyond the noise of both."""

from typing import NamedTuple

from synth.bench.results import Results, Timing

MARGIN = 1.15
LEAST_SAMPLES = 3


class Pair(NamedTuple):
    old: Timing
    new: Timing

    @property
    def ratio(self) -> float:
        return self.new.median / self.old.median

    @property
    def shows_noise(self) -> bool:
        return min(len(self.old.seconds), len(self.new.seconds)) >= LEAST_SAMPLES

    @property
    def is_slower(self) -> bool:
        return self.shows_noise and self.new.quartiles[0] > MARGIN * self.old.quartiles[1]

    @property
    def is_faster(self) -> bool:
        return Pair(self.new, self.old).is_slower


def _identity(timing: Timing) -> tuple[object, ...]:
    """The data counts by its content, whatever its name. Searches of two lengths are not alike."""
    length = timing.entries if timing.entry == "evaluation" else None
    return timing.case, timing.data.digest, timing.axis, timing.threads, length


def pairs(old: Results, new: Results) -> list[Pair]:
    earlier = {_identity(timing): timing for timing in old.timings}
    return [Pair(earlier[_identity(timing)], timing) for timing in new.timings if _identity(timing) in earlier]


def lost(old: Results, new: Results) -> list[Timing]:
    """What was timed then, and was tried in vain now."""
    failed = {(omission.case, omission.data.digest, omission.axis) for omission in new.omissions}
    matched = {pair.old for pair in pairs(old, new)}  # an omission does not say on how many threads
    return [
        timing
        for timing in old.timings
        if (timing.case, timing.data.digest, timing.axis) in failed and timing not in matched
    ]
