import numpy as np
from numpy.typing import NDArray

from .sample import Sample

def typicality(sample: Sample) -> NDArray[np.float64]: ...
