from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from .budget import Budget
from .sample import Sample

class MissingValues(IntEnum):
    TAKE_MODE = ...
    OWN_VALUE = ...
    SKIP = ...

class Variables:
    @property
    def sample(self) -> Sample: ...
    @property
    def count(self) -> int: ...
    @property
    def n_rows(self) -> int: ...
    @property
    def nbytes(self) -> int: ...
    def __init__(
        self,
        sample: Sample,
        starts: NDArray[np.intc],
        cuts: NDArray[np.float64],
        missing: MissingValues,
        budget: Budget,
    ) -> None: ...
    def describe(self) -> tuple[NDArray[np.intc], NDArray[np.intc], NDArray[np.intc]]: ...
