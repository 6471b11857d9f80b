"""Models that are fitted to the rows that reach a tree's nodes. The rows descend as they would in prediction."""

from collections.abc import Iterable, Iterator, Mapping

import attrs
import numpy as np
from numpy.typing import NDArray

from synth.contract import Algorithm, Context, Model
from synth.data.schema import DateColumns
from synth.kernels.core.budget import Budget
from synth.kernels.data.sample import Sample
from synth.kernels.tree import prediction, pruning
from synth.kernels.tree.structure import Tree
from synth.models.tree import part_of

_WEIGHT_SLACK = 1e-6  # shares that should sum to a whole row may fall just short


@attrs.frozen
class Descent:
    """How rows go down one tree."""

    tree: Tree
    strategy: prediction.MissingPredict
    budget: Budget

    def parts(self, sample: Sample, nodes: Iterable[int]) -> Iterator[tuple[int, Sample]]:
        """Each of the nodes that some rows reach, with those rows, weighted by their shares."""
        arrivals = prediction.arrivals(self.tree, self.strategy, sample.table.matrix, sample.rows, self.budget)
        for node in nodes:
            if len(arrivals[node][0]):
                yield node, part_of(sample, *arrivals[node])

    def errors(self, sample: Sample, models: Mapping[int, Model]) -> NDArray[np.float64]:
        """Each node's errors on the sample, for the pruning kernels. A node predicts by its model only as a leaf."""
        errors = pruning.majority_errors(self.tree, sample, self.strategy, self.budget)
        if models:
            for node, part in self.parts(sample, models):
                predicted = models[node].probabilities(part.table.matrix, part.rows, self.budget).argmax(axis=1)
                errors[node, 0] = part.weights[predicted != part.labels].sum()
        return errors


@attrs.frozen
class NodeLearner:
    """Fits one algorithm to the rows at each of a tree's nodes."""

    algorithm: Algorithm
    least_weight: float

    def fit(self, parts: Iterable[tuple[int, Sample]], context: Context) -> dict[int, Model]:
        """A model for each node whose rows are heavy enough, and not all of one class."""
        dates = DateColumns(context.dates.instants)
        # No other fit sees these samples, so their results would only crowd the shared cache.
        return {
            node: self.algorithm.fit(
                part, Context(context.seed, context.budget, is_final=context.is_final, dates=dates)
            )
            for node, part in parts
            if part.total_weight >= self.least_weight - _WEIGHT_SLACK and not part.is_pure
        }
