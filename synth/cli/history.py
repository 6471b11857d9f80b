"""What a run's journal says, and how the run goes on from there.

A run is made of legs. One without a clock is replayed from its start, with the journal's outcomes in place of fits.
One with a clock cannot be, so a new leg follows it, and starts from its leaders.
"""

from pathlib import Path

import attrs
import cattrs

from synth.cli.plan import Input, Plan
from synth.errors import SynthError
from synth.search.journal import Line, Outcomes, facts_of, read_lines
from synth.search.limits import CANDIDATE_SHARE, Limits
from synth.search.log import Checkpoint

FORMAT = "synth-run"
VERSION = 1

_LEAST_SHARE = 0.25  # of a leg's time, to rank and refit when it was stopped near its end


@attrs.frozen
class Leg:
    seconds: float | None
    evaluations: int | None
    """For the whole run, earlier legs included."""
    start: Checkpoint = attrs.Factory(Checkpoint)

    def limits(self, candidate_seconds: float | None) -> Limits:
        """The clock starts now. A candidate that an earlier leg had time for has it in this one too."""
        if self.seconds and not candidate_seconds:
            candidate_seconds = CANDIDATE_SHARE * (self.start.seconds + self.seconds)
        left = self.evaluations and max(self.evaluations - self.start.spent, 1)
        return Limits(self.seconds, left, candidate_seconds)


@attrs.define
class History:
    plan: Plan
    inputs: tuple[Input, ...]
    leg: Leg
    """The latest."""
    furthest: Checkpoint = attrs.Factory(Checkpoint)
    progress: list[tuple[float, float]] = attrs.Factory(list)
    ending: dict[str, str] | None = None
    """What the run printed, as `text` and as `json`, if its latest leg came to its end."""

    def header(self) -> Line:
        parts = {"plan": self.plan, "inputs": self.inputs, "leg": self.leg}
        return {"format": FORMAT, "version": VERSION} | {key: cattrs.unstructure(part) for key, part in parts.items()}

    def begin(self, leg: Leg) -> None:
        self.leg, self.ending = leg, None
        self.progress = [point for point in self.progress if point[0] <= leg.start.seconds]

    def next_leg(self, seconds: float | None, evaluations: int | None) -> Leg:
        """With `seconds` more, or up to `evaluations` in all, or else with what is left of the budget."""
        leg, furthest = self.leg, self.furthest
        if evaluations and (evaluations <= furthest.spent and evaluations != leg.evaluations):
            raise SynthError(
                f"--evaluations is the total for the whole run, which has already made {furthest.spent:,}. Give more."
            )
        if not seconds and not leg.seconds:
            return attrs.evolve(leg, evaluations=evaluations or leg.evaluations)
        if seconds or evaluations:
            return Leg(seconds, evaluations, furthest)
        whole = leg.seconds or 0
        left = max(whole - (furthest.seconds - leg.start.seconds), _LEAST_SHARE * whole)
        total = leg.evaluations and max(leg.evaluations, furthest.spent + int(_LEAST_SHARE * leg.evaluations))
        return Leg(left, total, furthest)


def read_journal(path: Path) -> tuple[History, Outcomes]:
    lines = read_lines(path)
    header = next(lines, {})
    if header.get("format") != FORMAT:
        raise SynthError(f"{path} is not a run's journal, or its first line is damaged.")
    if header.get("version") != VERSION:
        raise SynthError(f"{path} has format version {header.get('version')}, and this synth reads {VERSION}. Upgrade.")
    outcomes: Outcomes = {}
    try:
        history = cattrs.structure(header, History)
        before = history
        for line in lines:
            if "outcome" in line:
                outcomes[line["outcome"]] = facts_of(line)
            elif "leg" in line:
                before = attrs.evolve(history)
            history = before if "abandoned" in line else _take(history, line)
    except (cattrs.BaseValidationError, LookupError, TypeError, ValueError) as error:
        raise SynthError(f"{path} is damaged: {cattrs.transform_error(error)[0]}") from None
    return history, outcomes


def _take(history: History, line: Line) -> History:
    if "leg" in line:
        history.begin(cattrs.structure(line["leg"], Leg))
    elif "checkpoint" in line:
        checkpoint = cattrs.structure(line["checkpoint"], Checkpoint)
        history.furthest = max(checkpoint, history.furthest, key=lambda each: each.spent)
        history.progress += cattrs.structure(line["progress"], list[tuple[float, float]])
    elif "ending" in line:
        history.ending = {form: str(line["ending"][form]) for form in ("text", "json")}
    return history
