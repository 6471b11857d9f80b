import numpy as np
from numpy.typing import NDArray

from .variables import Variables

class NetworkScore:
    @property
    def variables(self) -> Variables: ...
    @property
    def is_decomposable(self) -> bool: ...
    def of_family(self, node: int, parents: NDArray[np.intc]) -> float: ...
    def of_additions(
        self, node: int, parents: NDArray[np.intc], candidates: NDArray[np.intc]
    ) -> NDArray[np.float64]: ...
