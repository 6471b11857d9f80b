import numpy as np
from numpy.typing import NDArray

from .budget import Budget
from .criteria import Criterion
from .sample import Sample

def split_merits(sample: Sample, criterion: Criterion, budget: Budget) -> NDArray[np.float64]: ...
def explained_variances(sample: Sample, budget: Budget) -> NDArray[np.float64]: ...
