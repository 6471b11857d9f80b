import numpy as np
from numpy.typing import NDArray

from .graph import Graph

def orient(graph: Graph, edges: NDArray[np.uint8], separators: NDArray[np.intc]) -> None: ...
