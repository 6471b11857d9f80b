"""What a protocol asks of a strategy."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from random import Random

from synth.language.derivation import Derivation
from synth.language.grammar import Grammar

GENERATION = 100


class Strategy(ABC):
    def __init__(self, grammar: Grammar, random: Random) -> None:
        self.grammar = grammar
        self.random = random

    @abstractmethod
    def propose(self, most: int) -> Iterator[Derivation]:
        """As many proposals as it can make before it needs their scores, and no more than `most`.

        They are made on demand, so that one thread can breed while the others fit.
        """

    @abstractmethod
    def tell(self, scores: Sequence[float]) -> None:
        """The scores of the latest proposals, in order. Higher is better, and a failure is minus infinity."""

    @abstractmethod
    def adopt(self, derivation: Derivation, score: float) -> None:
        """Learn of a sentence that was scored elsewhere, or of a better estimate for one. It precedes a `tell`."""
