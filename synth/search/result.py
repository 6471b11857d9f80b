"""What a protocol hands back."""

import attrs

from synth.search.trials import Candidate, Models


@attrs.frozen
class Winner:
    candidate: Candidate
    score: float
    """The search's own score. It chose the winner, so it flatters it."""
    scored_on: str
    """Which rows the score comes from."""
    models: Models
    seed: int | None = None
    """That of the refit on all rows. None if the models are still those of a split."""
