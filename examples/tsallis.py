"""A split criterion with a parameter."""

from typing import Annotated

from synth import component


@component("criterion")
def tsallis(counts, *, order: Annotated[float, (1.01, 10)] = 1.5):
    """The fall in Tsallis entropy, which is Gini impurity at order 2, and nears Shannon's entropy at 1."""

    def impurity(weights):
        shares = weights / weights.sum(axis=-1, keepdims=True)
        return (1 - (shares**order).sum(axis=-1)) / (order - 1)

    sizes = counts.sum(axis=2)  # counts has an axis each for splits, branches and classes
    return impurity(counts.sum(axis=1)) - (sizes * impurity(counts)).sum(axis=1) / sizes.sum(axis=1)
