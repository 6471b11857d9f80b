from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from synth.kernels.core.budget import Budget
from synth.kernels.data.sample import Sample

class Method(IntEnum):
    MDL = ...
    EQUAL_FREQUENCY = ...
    EQUAL_WIDTH = ...
    NON_ZERO = ...

def cut_points(
    sample: Sample, method: Method, bins: int, budget: Budget
) -> tuple[NDArray[np.intc], NDArray[np.float64]]: ...
