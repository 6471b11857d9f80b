"""A fitted tree."""

from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from synth.contract import Model
from synth.data.schema import Schema
from synth.families.tree.display import drawing, outline
from synth.families.tree.records import list_nodes
from synth.kernels import descent
from synth.kernels.budget import Budget
from synth.kernels.matrix import Matrix
from synth.kernels.tree import Tree


@attrs.frozen(eq=False)
class TreeModel(Model):
    tree: Tree
    estimates: NDArray[np.float64]
    """Each node's class probabilities."""
    missing: descent.MissingPredict

    @property
    def size(self) -> int:
        return self.tree.n_conditions

    def probabilities(self, matrix: Matrix, rows: NDArray[np.intc], budget: Budget) -> NDArray[np.float64]:
        return descent.predict(self.tree, self.estimates, self.missing, matrix, rows, budget)

    def describe(self, schema: Schema) -> str:
        return outline(list_nodes(self.tree), self.estimates.argmax(axis=1).tolist(), schema)

    def draw(self, schema: Schema) -> str:
        return drawing(list_nodes(self.tree), self.estimates.argmax(axis=1).tolist(), schema)

    def to_record(self) -> dict[str, Any]:
        return {"nodes": self.tree.export()}
