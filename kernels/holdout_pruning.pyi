import numpy as np
from numpy.typing import NDArray

from .budget import Budget
from .descent import MissingPredict
from .sample import Sample
from .tree import Tree

def counted_errors(tree: Tree) -> NDArray[np.float64]: ...
def majority_errors(tree: Tree, sample: Sample, strategy: MissingPredict, budget: Budget) -> NDArray[np.float64]: ...
def reduced_error(grown: Tree, held_out: NDArray[np.float64]) -> Tree: ...
def backfit(pruned: Tree, held: Sample, strategy: MissingPredict, budget: Budget) -> Tree: ...
def cost_complexity(
    grown: Tree,
    standard_errors: float,
    training: NDArray[np.float64],
    held_out: NDArray[np.float64],
    held: Sample,
    budget: Budget,
) -> Tree: ...
