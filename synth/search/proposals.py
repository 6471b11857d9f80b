"""A strategy's proposals as candidates, and whether the grammar has any more."""

from collections.abc import Iterator

from synth.errors import SynthError
from synth.language.derivation import Derivation
from synth.language.sentences import SentenceError
from synth.search.strategies.base import Strategy
from synth.search.trials import Candidate, candidate_for

_MOST_REMEMBERED = 100_000


class Proposals:
    def __init__(self, strategy: Strategy) -> None:
        self.strategy = strategy
        count = strategy.grammar.count
        self._total = count if count is not None and count <= _MOST_REMEMBERED else None
        self._seen: set[Derivation] = set()

    @property
    def is_exhausted(self) -> bool:
        return len(self._seen) == self._total

    def draw(self, most: int) -> Iterator[Candidate]:
        for derivation in self.strategy.propose(most):
            if self._total is not None:
                self._seen.add(derivation)
            try:
                yield candidate_for(derivation.text)
            except SentenceError as error:
                place = self.strategy.grammar.start.place
                raise SynthError(f"{place}: the grammar makes a faulty sentence. {error}") from None
