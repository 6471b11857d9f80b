import numpy as np
from numpy.typing import NDArray

from .budget import Budget
from .matrix import Matrix

class Features:
    @property
    def count(self) -> int: ...
    def __init__(
        self,
        firsts: NDArray[np.intc],
        categories: NDArray[np.intc],
        scales: NDArray[np.float64],
        fills: NDArray[np.float64],
        logarithmic: bool,
        unit_rows: bool,
    ) -> None: ...
    def design(
        self, matrix: Matrix, rows: NDArray[np.intc], budget: Budget
    ) -> tuple[NDArray[np.float64], NDArray[np.intc], NDArray[np.int64]]: ...

def summarise(
    design: tuple[NDArray[np.float64], NDArray[np.intc], NDArray[np.int64]],
    weights: NDArray[np.float64],
    n_features: int,
    budget: Budget,
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]: ...
