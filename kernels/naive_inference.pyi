import numpy as np
from numpy.typing import NDArray

from .budget import Budget
from .matrix import Matrix

def log_likelihoods(
    source: object, terms: object, weights: NDArray[np.float64], matrix: Matrix, rows: NDArray[np.intc], budget: Budget
) -> NDArray[np.float64]: ...
