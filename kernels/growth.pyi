from typing import TypedDict

from .budget import Budget
from .judge import Judge
from .ledger import Ledger
from .routing import MissingRoute
from .sample import Sample
from .splitter import _SplitOptions

class _GrowthOptions(TypedDict):
    split: _SplitOptions
    missing: MissingRoute
    least_share: float
    enough_majority: float
    most_depth: int
    most_leaves: int

def grow(sample: Sample, options: _GrowthOptions, seed: int, budget: Budget, judge: Judge | None = None) -> Ledger: ...
