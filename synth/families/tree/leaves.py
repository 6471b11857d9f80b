"""How a node's counts become class probabilities."""

import numpy as np
from numpy.typing import NDArray

from synth.kernels.descent import estimate_leaves
from synth.kernels.tree import Tree
from synth.language.components import Component, bounded, component


class Leaves(Component):
    def estimate(self, tree: Tree) -> NDArray[np.float64]:
        return estimate_leaves(tree, 0, 0)


@component
class Frequency(Leaves):
    """Each class's share of the leaf's weight."""


@component
class Laplace(Leaves):
    """The shares after adding 1 to each class."""

    def estimate(self, tree: Tree) -> NDArray[np.float64]:
        return estimate_leaves(tree, 1, 0)


@component
class Shrunk(Leaves):
    """The shares after adding a weight of `m` in the proportions of the parent, itself shrunk likewise."""

    m: float = bounded(default=2.0, low=0, high=1e9)

    def estimate(self, tree: Tree) -> NDArray[np.float64]:
        return estimate_leaves(tree, 0, self.m)
