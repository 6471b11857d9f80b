import numpy as np
from numpy.typing import NDArray

class Features:
    @property
    def count(self) -> int: ...
    def __init__(
        self,
        categories: NDArray[np.intc],
        columns: NDArray[np.intc],
        logarithmic: bool,
        unit_rows: bool = False,
        scales: NDArray[np.float64] | None = None,
        fills: NDArray[np.float64] | None = None,
    ) -> None: ...
