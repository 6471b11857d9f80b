"""The result of a search: its winner and the other finalists."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import attrs

from synth.data.dataset import Dataset
from synth.search.calibrating import Adjustment
from synth.search.trials import Candidate, Models

T = TypeVar("T")

SMALL_SIZE = 100
"""The largest size that counts as small. Beside a larger winner, a run shows its best small model."""


@attrs.frozen(eq=False)
class Finalist:
    """A candidate that reached a search's last ranking, with its score and its fitted models."""

    candidate: Candidate
    score: float
    """The search's own score. The search chose by it, so it is optimistic."""
    models: Models
    rows: tuple[int, ...]
    """How many rows each model learnt from."""
    seconds: float
    """About how long they took to fit."""
    is_final: bool = False
    """Whether they were fitted for a user, and not as one of the search's candidates."""
    seed: int | None = None
    """The seed of the refit on all rows. None while the models are those of only some rows."""
    shortfall: str | None = None
    """After a refit, why the models did not learn from all the rows."""
    adjustments: tuple[Adjustment | None, ...] | None = None
    """Each model's calibration and cut-off, where a cross-validation has found them. None before the first refit."""
    has_one_answer: bool = False
    """After a refit, whether they predict the same class for every row."""
    why_not: str = ""
    """Why it did not win, as a clause, if the protocol says."""
    power: float | None = None
    """That of the rows by which a fit's time grows, if the search has measured it."""
    has_changed_places: bool = False
    """Whether the refits took its score past the winner's, up or down, so that `why_not` is about other scores."""
    is_earlier: bool = False
    """Whether its model was saved before the run went on, so that its score is from that time."""

    @property
    def size(self) -> float:
        return sum(model.size for model in self.models) / len(self.models)

    def share_of(self, datasets: Sequence[Dataset]) -> float:
        """The least share of a data set's rows that its model learnt from."""
        return min(rows / dataset.count_rows() for rows, dataset in zip(self.rows, datasets, strict=True))


@attrs.frozen
class Result:
    winner: Finalist
    finalists: list[Finalist]
    """Scored on the same rows, the winner among them. After the refit, only the front of score against size."""
    scored_on: str
    writing_seconds: float = 0
    """The time to reserve for saving the models."""
    caution: str | None = None
    """What the protocol had to leave out, if anything."""

    @property
    def best_small(self) -> Finalist | None:
        """The winner if it is small, and else the small finalist of the highest score, if there is one."""
        small = [each for each in self.finalists if each.size <= SMALL_SIZE and each.candidate != self.winner.candidate]
        return self.winner if self.winner.size <= SMALL_SIZE else max(small, key=lambda each: each.score, default=None)

    @property
    def small_rival(self) -> Finalist | None:
        """The best small finalist, if the winner is not small."""
        return None if self.winner.size <= SMALL_SIZE else self.best_small


def unranked_caution(leader: Candidate) -> str:
    """For a race whose best candidate dropped out of the last ranking, and so left the win to a lesser one."""
    cause = leader.lineage.failure or "too little of the budget was left"
    return f"The best of the race could not be ranked on new folds ({cause}), so the winner may be worse than it."


def pareto_front(items: Iterable[T], score: Callable[[T], float], size: Callable[[T], float]) -> list[T]:
    """The items that score above all smaller ones, from the smallest up."""
    front: list[T] = []
    for item in sorted(items, key=lambda item: (size(item), -score(item))):
        if not front or score(item) > score(front[-1]):
            front.append(item)
    return front


def front_of(finalists: Iterable[Finalist]) -> list[Finalist]:
    return pareto_front(finalists, lambda finalist: finalist.score, lambda finalist: finalist.size)
