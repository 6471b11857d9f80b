from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from .judge import Judge

class PythonJudge(Judge):
    def __init__(self, function: Callable[[NDArray[np.float64]], NDArray[np.float64]]) -> None: ...
