"""Sequential model-based optimisation, as in Auto-WEKA: a surrogate picks every other proposal.

Its cost is bounded by counts. One fit of the surrogate plans many proposals, and sees a limited number of rows.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from synth.language.derivation import Derivation, sample
from synth.language.grammar import Grammar
from synth.search.strategies.base import GENERATION, Strategy
from synth.search.strategies.ggp import mutate
from synth.search.strategies.surrogate import Surrogate, features_of

_STARTS = 10  # the best sentences, from which local search climbs
_STEPS = 3
_BEST_ROWS, _OTHER_ROWS = 100, 150
_LEAST_PLAN, _MOST_PLAN = 8, 150


class _Rated(NamedTuple):
    value: float
    derivation: Derivation


def _best_first(rated: dict[str, _Rated]) -> list[_Rated]:
    return sorted(rated.values(), key=lambda item: -item.value)


class ModelBasedSearch(Strategy):
    def __init__(self, grammar: Grammar, random: Random) -> None:
        super().__init__(grammar, random)
        self._scored: dict[str, _Rated] = {}
        self._batch: list[Derivation] = []
        self._planned: deque[Derivation] = deque()
        self._is_models_turn = False
        self.is_paced = False
        """If so, it plans only when told to, and draws at random once the plan is used up."""

    @property
    def has_plan(self) -> bool:
        return bool(self._planned)

    def propose(self, most: int) -> Iterator[Derivation]:
        self._batch = []
        size = min(most, GENERATION)
        needed = math.ceil(size / 2)
        if len(self._planned) < needed and not self.is_paced:
            self.plan_afresh(needed)
        for _ in range(size):
            self._is_models_turn = not self._is_models_turn
            is_planned = self._is_models_turn and self._planned
            self._batch.append(self._planned.popleft() if is_planned else sample(self.grammar, self.random))
            yield self._batch[-1]

    def tell(self, scores: Sequence[float]) -> None:
        for derivation, score in zip(self._batch, scores, strict=False):
            self.adopt(derivation, score)

    def adopt(self, derivation: Derivation, score: float) -> None:
        self._scored[derivation.text] = _Rated(score, derivation)

    def plan_afresh(self, needed: int) -> bool:
        """Fit the surrogate to what is known now, and replace the plan. False if too little is known."""
        if len(self._scored) < _STARTS:
            return False
        # The more is known, the less one batch adds to it, and the longer a plan stays good.
        self._plan(min(max(needed, _LEAST_PLAN, len(self._scored) // 8), _MOST_PLAN))
        return True

    def _plan(self, count: int) -> None:
        """Queue the `count` new sentences of highest expected improvement, or as many as were met."""
        ranked = _best_first(self._scored)
        others = ranked[_BEST_ROWS:]
        rows = ranked[:_BEST_ROWS] + self.random.sample(others, min(len(others), _OTHER_ROWS))
        examples = [features_of(row.derivation) for row in rows]
        surrogate = Surrogate(examples, [row.value for row in rows], self.random.getrandbits(32))
        met: dict[str, _Rated] = {}

        def rate(derivations: list[Derivation]) -> list[_Rated]:
            gains = surrogate.expected_improvement([features_of(derivation) for derivation in derivations])
            rated = list(map(_Rated, gains.tolist(), derivations))
            met.update({item.derivation.text: item for item in rated if item.derivation.text not in self._scored})
            return rated

        rate([sample(self.grammar, self.random) for _ in range(count)])
        climbers = rate([row.derivation for row in ranked[:_STARTS]])
        width = max(3, math.ceil(count / _STARTS))
        for _ in range(_STEPS):
            neighbours = rate([mutate(each.derivation, self.grammar, self.random) for each in climbers * width])
            # A tie moves the climber, since a forest's surface is mostly flat.
            climbers = [
                max([*neighbours[place::_STARTS], climber], key=lambda item: item.value)
                for place, climber in enumerate(climbers)
            ]
        self._planned = deque(item.derivation for item in _best_first(met)[:count])
