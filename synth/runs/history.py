"""What a run's journal says, and how the run goes on from there.

A run is made of segments, one for each time that it was started. One without a clock is replayed from its start,
with the journal's outcomes in place of fits. One with a clock cannot be, so the next starts from its leaders.
"""

from pathlib import Path

import attrs
import cattrs

from synth.data.reading import EVERY_COLUMN
from synth.errors import SynthError
from synth.release import FIRST_RELEASE, __version__
from synth.runs.journal import JournalLine, Outcomes, facts_of, read_lines
from synth.runs.plan import InputFile, RunPlan
from synth.search.limits import CANDIDATE_SHARE, Limits
from synth.search.log import Checkpoint

FORMAT = "synth-run"
VERSION = 2

DEFAULT_SECONDS = 30

_LEAST_SHARE = 0.25  # of a segment's time, to rank and refit when it was stopped near its end


@attrs.frozen
class RunSegment:
    """The budget of one start of a run, and the checkpoint that it starts from. The journal calls it a leg."""

    seconds: float | None
    evaluations: int | None
    """For the whole run, earlier segments included."""
    start: Checkpoint = attrs.Factory(Checkpoint)

    @property
    def is_short(self) -> bool:
        """Whether it is given no more than the run had spent before it."""
        has_no_more_time = self.seconds and self.seconds <= self.start.seconds
        return bool(has_no_more_time or (self.evaluations and self.evaluations <= 2 * self.start.spent))

    def limits(self, candidate_seconds: float | None) -> Limits:
        """The clock starts now. A candidate that an earlier segment had time for has it in this one too."""
        if self.seconds and not candidate_seconds:
            candidate_seconds = CANDIDATE_SHARE * (self.start.seconds + self.seconds)
        left = self.evaluations and max(self.evaluations - self.start.spent, 1)
        return Limits(self.seconds, left, candidate_seconds)


@attrs.frozen
class RunOutput:
    """The summary of a run that came to its end, in both forms."""

    text: str
    json: str


@attrs.define
class History:
    """A run's state, as its journal gives it."""

    plan: RunPlan
    inputs: tuple[InputFile, ...]
    segment: RunSegment
    """The latest one."""
    release: str = __version__
    """The release of synth that ran the latest segment."""
    furthest: Checkpoint = attrs.Factory(Checkpoint)
    """The checkpoint with the most evaluations."""
    progress: list[tuple[float, float]] = attrs.Factory(list)
    ending: RunOutput | None = None
    """None unless the latest segment came to its end."""
    saved_summary: str | None = None
    """The summary, in JSON, of the models that are saved, if this release saved them."""
    proposals: tuple[str, ...] = ()
    """The packed rows of the proposals that led to the furthest checkpoint."""
    inherited: tuple[str, ...] = ()
    """Those that the latest segment started with. A replay makes its own rows again, and so inherits none of them."""
    made: tuple[str, ...] = ()
    """Those that the latest segment has made."""

    def header(self) -> JournalLine:
        parts = {"plan": self.plan, "inputs": self.inputs, "leg": self.segment}
        return {"format": FORMAT, "version": VERSION, "release": self.release, **cattrs.unstructure(parts)}

    def begin(self, segment: RunSegment, release: str) -> None:
        if segment.start != self.segment.start:
            self.inherited = self.proposals
        if release != self.release:
            self.saved_summary = None
        self.segment, self.release, self.ending, self.made = segment, release, None, ()
        self.progress = [point for point in self.progress if point[0] <= segment.start.seconds]

    def next_segment(self, seconds: float | None, evaluations: int | None) -> RunSegment:
        """The segment to go on with: with `seconds` more, or up to `evaluations` in all, or else what is left."""
        segment, furthest = self.segment, self.furthest
        if evaluations and (evaluations <= furthest.spent and evaluations != segment.evaluations):
            raise SynthError(
                f"--evaluations is the total for the whole run, which has already made {furthest.spent:,}. Give more."
            )
        if not seconds and not segment.seconds:
            return attrs.evolve(segment, evaluations=evaluations or segment.evaluations)
        if seconds or evaluations:
            return RunSegment(seconds, evaluations, furthest)
        whole = segment.seconds or 0
        left = max(whole - (furthest.seconds - segment.start.seconds), _LEAST_SHARE * whole)
        total = segment.evaluations and max(
            segment.evaluations, furthest.spent + int(_LEAST_SHARE * segment.evaluations)
        )
        return RunSegment(left, total, furthest)


def read_history(path: Path) -> tuple[History, Outcomes]:
    """A journal's state, and the outcomes that this release recorded in it. Another's splits and fits may differ."""
    lines = read_lines(path)
    header = next(lines, {})
    if header.get("format") != FORMAT:
        raise SynthError(f"{path} is not a run's journal, or its first line is damaged.")
    if header.get("version") not in range(1, VERSION + 1):
        raise SynthError(f"{path} has format version {header.get('version')}, and this synth reads {VERSION}. Upgrade.")
    outcomes: Outcomes = {}
    try:
        history = _begun(header)
        before = history
        for line in lines:
            if "outcome" in line and history.release == __version__:
                outcomes[line["outcome"]] = facts_of(line)
            elif "leg" in line:
                before = attrs.evolve(history)
            history = before if "abandoned" in line else _after(history, line)
    except (cattrs.BaseValidationError, LookupError, TypeError, ValueError) as error:
        raise SynthError(f"{path} is damaged: {cattrs.transform_error(error)[0]}") from None
    return history, outcomes


def _begun(header: JournalLine) -> History:
    history = cattrs.structure(header | {"segment": header["leg"], "release": _release_in(header)}, History)
    if header["version"] == 1:  # whose runs learnt from identifiers and free text too
        history.plan = attrs.evolve(history.plan, reading=attrs.evolve(history.plan.reading, keep=[EVERY_COLUMN]))
    return history


def _release_in(line: JournalLine) -> str:
    return str(line.get("release", FIRST_RELEASE))


def _after(history: History, line: JournalLine) -> History:
    if "leg" in line:
        history.begin(cattrs.structure(line["leg"], RunSegment), _release_in(line))
    elif "checkpoint" in line:
        checkpoint = cattrs.structure(line["checkpoint"], Checkpoint)
        history.furthest = max(checkpoint, history.furthest, key=lambda each: each.spent)
        history.made += (str(line["proposals"]),) if "proposals" in line else ()
        if history.furthest is checkpoint:
            history.proposals = history.inherited + history.made
        history.progress += cattrs.structure(line["progress"], list[tuple[float, float]])
    elif "ending" in line:
        history.ending = cattrs.structure(line["ending"], RunOutput)
        history.saved_summary, history.proposals = history.ending.json, history.inherited + history.made
    elif "interrupted" in line:
        history.saved_summary = str(line["interrupted"])
    return history
