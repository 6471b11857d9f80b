import numpy as np
from numpy.typing import NDArray

from .budget import Budget
from .rulebook import RuleBook
from .sample import Sample

def learn(
    sample: Sample, starts: NDArray[np.intc], cuts: NDArray[np.float64], patience: int, least_rows: int, budget: Budget
) -> RuleBook: ...
