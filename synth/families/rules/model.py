"""Fitted rules."""

from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from synth.contract import Model
from synth.data.schema import Schema
from synth.families.rules.display import listing
from synth.families.rules.records import Rule, list_rules
from synth.kernels.budget import Budget
from synth.kernels.matrix import Matrix
from synth.kernels.rulebook import RuleBook


@attrs.frozen(eq=False)
class RuleModel(Model):
    book: RuleBook

    @property
    def rules(self) -> list[Rule]:
        return list_rules(self.book)

    @property
    def size(self) -> int:
        return self.book.n_conditions

    def probabilities(self, matrix: Matrix, rows: NDArray[np.intc], budget: Budget) -> NDArray[np.float64]:
        return self.book.predict(matrix, rows, budget)

    def describe(self, schema: Schema) -> str:
        return listing(self.rules, self.book.votes, schema)

    def to_record(self) -> dict[str, Any]:
        return {"rules": [attrs.asdict(rule) for rule in self.rules]}
