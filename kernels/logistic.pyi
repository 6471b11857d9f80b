import numpy as np
from numpy.typing import NDArray

from .budget import Budget
from .features import Features
from .matrix import Matrix
from .sample import Sample

def fit(
    sample: Sample,
    design: tuple[NDArray[np.float64], NDArray[np.intc], NDArray[np.int64]],
    means: NDArray[np.float64],
    variances: NDArray[np.float64],
    ridge: float,
    lasso: float,
    tolerance: float,
    budget: Budget,
) -> NDArray[np.float64]: ...
def predict(
    features: Features,
    coefficients: NDArray[np.float64],
    classes: int,
    matrix: Matrix,
    rows: NDArray[np.intc],
    budget: Budget,
) -> NDArray[np.float64]: ...
