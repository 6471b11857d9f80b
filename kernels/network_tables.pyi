import numpy as np
from numpy.typing import NDArray

from .budget import Budget
from .variables import Variables

def tabulate(
    variables: Variables, parents: NDArray[np.intc], budget: Budget
) -> tuple[NDArray[np.intc], NDArray[np.intc], NDArray[np.float64]]: ...
