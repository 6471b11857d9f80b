"""What `synth evolve` prints when it ends."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import attrs

from synth.data.measures import METRICS
from synth.estimators.learner import Learner
from synth.families.wording import counted
from synth.language.compiling import abridge
from synth.search.estimate import Estimate
from synth.search.log import Log
from synth.search.result import Result

_METHODS = {
    "holdout": "on {rows:,} rows that were held out of the whole search",
    "test": "on the {rows:,} rows of the test file",
    "nested": (
        "on {rows:,} rows. They, or their groups, are too few for a hold-out,\nso this is a bias-corrected "
        "cross-validation: a shorter search was run anew inside each of 5 folds.\n"
        "It rates the search rather than this one winner, and its interval is on the narrow side"
    ),
}
_MOST_CLASSICS = 8
_MOST_MODEL_LINES = 300


def basis_of(estimate: Estimate) -> str:
    return _METHODS[estimate.method].format(rows=estimate.rows)


def _shortened(model: str, path: Path) -> str:
    lines = model.split("\n")
    if len(lines) <= _MOST_MODEL_LINES:
        return model
    return "\n".join([*lines[:_MOST_MODEL_LINES], f"... For all {len(lines):,} lines: synth show {path}"])


class Saved(NamedTuple):
    folder: Path
    models: list[Path]
    front: list[Path]


@attrs.frozen
class Summary:
    sources: Sequence[Path]
    learners: Sequence[Learner]
    result: Result
    estimates: Sequence[Estimate]
    saved: Saved
    log: Log
    seconds: float
    metric: str

    @property
    def sign(self) -> int:
        return METRICS[self.metric].sign

    @property
    def cautions(self) -> list[str]:
        if self.result.winner.seed is not None:
            return []
        return ["The winner could not be refitted on all rows, so its model was fitted on part of them."]

    def as_json(self) -> str:
        front = [
            {"size": point.size, "search_score": self.sign * point.score, "algorithm": point.candidate.sentence}
            | {"model": str(path), "refitted": point.seed is not None}
            for point, path in zip(self.result.finalists, self.saved.front, strict=False)
        ]
        return json.dumps(
            {
                "algorithm": self.result.winner.candidate.sentence,
                "evaluations": self.log.evaluations,
                "seconds": round(self.seconds, 3),
                "metric": self.metric,
                "size": self.result.winner.size,
                "refitted": self.result.winner.seed is not None,
                "search_score": self.sign * self.result.winner.score,
                "estimates": [
                    attrs.asdict(self.signed(estimate), filter=attrs.filters.exclude("confusion"))
                    for estimate in self.estimates
                ],
                "front": front,
                "failures": self.log.failures,
                "models": list(map(str, self.saved.models)),
            }
        )

    def as_text(self) -> str:
        return "\n\n".join(self._paragraphs())

    def signed(self, estimate: Estimate) -> Estimate:
        """With the measure that people know, in place of the score where higher is better."""
        low, high = sorted([self.sign * estimate.low, self.sign * estimate.high])
        classics = {name: self.sign * score for name, score in estimate.classics.items()}
        return attrs.evolve(estimate, score=self.sign * estimate.score, low=low, high=high, classics=classics)

    def _paragraphs(self) -> Iterator[str]:
        titles = [f"{source}\n" * (len(self.sources) > 1) for source in self.sources]
        for title, learner, path in zip(titles, self.learners, self.saved.models, strict=True):
            yield title + _shortened(learner.describe(), path)
        winner = self.result.winner
        yield f"Algorithm: {abridge(winner.candidate.algorithm)}"
        yield from self.cautions
        for title, estimate in zip(titles, self.estimates, strict=False):
            yield title + self._estimate(self.signed(estimate))
        if len(lines := self._front()) > 1:
            yield "\n".join([f"Size against the search's own {self.metric}:", *lines])
        failed = [f"{count:,} more ended as: {cause}." for cause, count in self.log.failures.most_common(5)]
        yield "\n".join(
            [
                f"The search's own {self.metric} is {self.sign * winner.score:.3f}, on {self.result.scored_on}.",
                "It chose the winner, so it flatters." + " This run has no honest estimate." * (not self.estimates),
                f"{counted(self.log.evaluations, 'evaluation')} in {self.seconds:.1f} s.",
                *failed,
                f"Saved in {self.saved.folder}. Open its report.html for more.",
            ]
        )

    def _front(self) -> list[str]:
        """With the winner among them, even if it is a classic that a smaller model outscored within noise."""
        winner, paths = self.result.winner, dict(zip(self.result.finalists, self.saved.front, strict=False))
        paths.setdefault(winner, self.saved.models[0])
        return [
            f"{point.size:>8,.0f}  {self.sign * point.score:.3f}  {paths[point]}"
            + "  (the winner)" * (point is winner)
            + "  (fitted on part of the rows)" * (point.seed is None)
            for point in sorted(paths, key=lambda point: point.size)
        ]

    def _estimate(self, estimate: Estimate) -> str:
        lines = [
            f"Estimated {self.metric}: {estimate.score:.3f} (95% interval {estimate.low:.3f} to {estimate.high:.3f}), "
            + basis_of(estimate)
            + "."
        ]
        if classics := list(estimate.classics.items())[:_MOST_CLASSICS]:
            lines.append(f"The best {len(classics)} of {counted(len(estimate.classics), 'classic')}, on the same rows:")
            lines += [f"  {score:.3f}  {name}" for name, score in classics]
        return "\n".join(lines)
