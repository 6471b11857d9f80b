import numpy as np
from numpy.typing import NDArray

from .budget import Budget
from .routing import MissingRoute
from .sample import Sample
from .tree import Tree

def error_based(grown: Tree, confidence: float) -> Tree: ...
def error_based_raising(
    grown: Tree, confidence: float, sample: Sample, strategy: MissingRoute, budget: Budget
) -> Tree: ...
def estimated_errors(confidence: float, counts: NDArray[np.float64]) -> float: ...
