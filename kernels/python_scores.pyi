from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from .budget import Budget
from .network_scores import NetworkScore
from .variables import Variables

class CallbackScore(NetworkScore):
    def __init__(
        self, variables: Variables, function: Callable[[NDArray[np.float64]], float], budget: Budget
    ) -> None: ...
