from collections.abc import Iterator, Sequence
from typing import TypedDict

from .heuristics import _Heuristic
from .sample import Sample

class _Screen(TypedDict):
    accuracy: float
    positive_weight: float
    likelihood_ratio: float

_Condition = tuple[int, int, float]

def best_conditions(
    sample: Sample,
    rules: Sequence[Sequence[_Condition]],
    target: int,
    heuristic: _Heuristic,
    screen: _Screen,
    width: int,
    at_value: bool,
) -> Iterator[list[tuple[_Condition, int, float]]]: ...
