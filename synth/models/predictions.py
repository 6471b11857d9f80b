"""From rows to probabilities and classes, as `Learner` and `synth predict` give them."""

import numpy as np
from numpy.typing import NDArray

from synth.data.frames import Features, to_matrix
from synth.data.schema import Schema
from synth.kernels.core.budget import Budget
from synth.models.arrays import Floats
from synth.models.base import Model


class Predictions:
    """A model's answers for rows of the schema's inputs. The model is run once, whichever are asked for.

    `shares` and `labels` follow the schema's order of classes. The `sorted_` ones follow `Schema.sorted_classes`.
    """

    def __init__(self, model: Model, schema: Schema, features: Features) -> None:
        self._model, self._places = model, schema.class_places
        self.matrix = to_matrix(features, schema.columns, schema.spelling)
        self.shares = model.probabilities(self.matrix, np.arange(self.matrix.n_rows, dtype=np.intc), Budget())

    def labels(self) -> NDArray[np.intp]:
        """The position of each row's class. The first of tied ones wins."""
        return np.asarray(self._model.decision_values(self.shares).argmax(axis=1))

    def sorted_labels(self) -> NDArray[np.intp]:
        return self._places[self.labels()]

    def sorted_shares(self) -> Floats:
        order = np.argsort(self._places)
        return self.shares if (np.diff(order) > 0).all() else self.shares.take(order, axis=1)
