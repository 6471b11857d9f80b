from typing import Any

import numpy as np
from numpy.typing import NDArray

from .budget import Budget
from .matrix import Matrix

def log_joint(
    nodes: Any,
    tables: Any,
    alpha: float,
    powers: NDArray[np.float64],
    matrix: Matrix,
    rows: NDArray[np.intc],
    budget: Budget,
) -> NDArray[np.float64]: ...
