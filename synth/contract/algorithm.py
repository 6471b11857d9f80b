"""What a family implements."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from synth.contract.context import Context
from synth.data.schema import Schema
from synth.errors import SynthError
from synth.export import html
from synth.export.rows import Explainer
from synth.export.standalone import Predictor
from synth.kernels.budget import Budget
from synth.kernels.matrix import Matrix
from synth.kernels.sample import Sample
from synth.language.components import Component


class Model(ABC):
    """A fitted classifier. It never changes, it pickles, and it holds no reference to its training data.

    A family needs only the abstract methods. The others are further forms of the model, which it may decline.
    """

    @property
    @abstractmethod
    def size(self) -> int:
        """What a reader must look at: its tests and conditions, plus its non-zero parameters."""

    @abstractmethod
    def probabilities(self, matrix: Matrix, rows: NDArray[np.intc], budget: Budget) -> NDArray[np.float64]:
        """A row for each of `rows` and a column for each class. Each row sums to 1."""

    @abstractmethod
    def describe(self, schema: Schema) -> str: ...

    @abstractmethod
    def to_record(self) -> dict[str, Any]:
        """Plain JSON values, from which its algorithm can restore it."""

    def picture(self, schema: Schema) -> str:
        """A self-contained fragment of HTML, with no script."""
        return html.tag("pre", self.describe(schema))

    def draw(self, schema: Schema) -> str:
        """The model in Graphviz's DOT language, with its nodes named n0, n1, and so on."""
        raise self.refusal("has no drawing")

    def standalone(self, schema: Schema) -> Predictor:
        """The model in plain Python, as `synth.export.standalone` sets out."""
        raise self.refusal("cannot be written as plain Python")

    def sql(self, schema: Schema) -> str:
        """An expression that gives a row's class."""
        raise SynthError("Only a single tree, or one list or set of rules, can be written as SQL.")

    def explainer(self, schema: Schema) -> Explainer:
        raise self.refusal("cannot explain its predictions")

    def refusal(self, what: str) -> SynthError:
        return SynthError(f"This kind of model {what}. It can be shown as text.")


class Algorithm(Component, ABC):
    """The slot of a whole sentence."""

    @abstractmethod
    def fit(self, sample: Sample, context: Context) -> Model:
        """Learn from the sample's rows and columns alone."""

    @abstractmethod
    def restore(self, record: dict[str, Any], schema: Schema) -> Model:
        """Rebuild a saved model. Raise `SynthError` for anything that a kernel could not safely read."""

    def get_ready(self) -> None:
        """Before a run's clock starts, load what fitting and saving will need, or raise `SynthError`."""

    def normalised(self) -> "Algorithm":
        """The one spelling of all the algorithms that behave as this one does on any data."""
        return self
