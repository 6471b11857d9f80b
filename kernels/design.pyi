import numpy as np
from numpy.typing import NDArray

from .budget import Budget
from .features import Features
from .sample import Sample

class Design:
    def __init__(self, features: Features, sample: Sample, budget: Budget) -> None: ...
    @property
    def nbytes(self) -> int: ...
    @property
    def deviations(self) -> NDArray[np.float64]: ...
    def survey(self) -> tuple[NDArray[np.float64], ...]: ...
