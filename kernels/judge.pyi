import numpy as np
from numpy.typing import NDArray

class Judge:
    def merit_of(self, counts: NDArray[np.float64]) -> float: ...
