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
        "on {rows:,} rows. They are too few for a hold-out, so this is a\nbias-corrected cross-validation: "
        "a shorter search was run anew inside each of 5 folds"
    ),
}
_MOST_CLASSICS = 8


def basis_of(estimate: Estimate) -> str:
    return _METHODS[estimate.method].format(rows=estimate.rows)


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

    def as_json(self) -> str:
        front = [
            {"size": point.size, "search_score": self.sign * point.score, "algorithm": point.candidate.sentence}
            | {"model": str(path)}
            for point, path in zip(self.result.finalists, self.saved.front, strict=False)
        ]
        return json.dumps(
            {
                "algorithm": self.result.winner.candidate.sentence,
                "evaluations": self.log.evaluations,
                "seconds": round(self.seconds, 3),
                "metric": self.metric,
                "size": self.result.winner.size,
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
        for title, learner in zip(titles, self.learners, strict=True):
            yield title + learner.describe()
        winner = self.result.winner
        yield f"Algorithm: {abridge(winner.candidate.algorithm)}"
        for title, estimate in zip(titles, self.estimates, strict=False):
            yield title + self._estimate(self.signed(estimate))
        if len(self.saved.front) > 1:
            rows = zip(self.result.finalists, self.saved.front, strict=True)
            lines = [
                f"{point.size:>8,.0f}  {self.sign * point.score:.3f}  {path}" + "  (the winner)" * (point is winner)
                for point, path in rows
            ]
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
