"""A family of nearest-neighbour classifiers, with a slot of its own."""

from typing import Annotated

import numpy as np
from scipy.spatial.distance import cdist

from synth import component


class Distance:
    """How far each row of one array is from each row of another."""


@component(Distance)
def minkowski(first, second, *, power: Annotated[float, (1, 10)] = 2):
    """The straight line at power 2, and city blocks at 1."""
    return cdist(first, second, "minkowski", p=power)


@component(Distance)
def angle(first, second):
    """One less the cosine, or 1 where a row is all zeros."""
    return np.nan_to_num(cdist(first, second, "cosine"), nan=1)


@component("family")
class Nearest:
    """The `k` nearest rows vote, each with its weight over its distance to the power `decay`."""

    k: Annotated[int, (1, 1000)] = 5
    decay: Annotated[float, (0, 4)] = 1
    distance: Distance = minkowski

    def fit(self, X, y, weights):
        return {"rows": X, "votes": np.eye(y.max() + 1)[y] * weights[:, None]}

    def predict_proba(self, model, X):
        distances = self.distance(X, model["rows"])
        nearest = np.argsort(distances, axis=1, kind="stable")[:, : self.k]
        closeness = (np.take_along_axis(distances, nearest, axis=1) + 1e-9) ** -self.decay
        return (closeness[:, :, None] * model["votes"][nearest]).sum(axis=1)

    def describe(self, model, columns, classes):
        return f"A vote of the {self.k} nearest of {len(model['rows'])} rows, in {len(columns)} columns"
