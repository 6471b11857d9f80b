"""The average of several algorithms. It belongs to no family, since a search builds one from its finalists."""

from collections import Counter
from textwrap import indent
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from synth.contract.algorithm import Algorithm, Model
from synth.contract.context import Context
from synth.data.schema import Schema
from synth.kernels.budget import Budget
from synth.kernels.matrix import Matrix
from synth.kernels.sample import Sample
from synth.language.components import ArgumentError, component


@attrs.frozen(eq=False)
class VoteModel(Model):
    members: tuple[Model, ...]
    votes: tuple[int, ...]

    @property
    def size(self) -> int:
        return sum(member.size for member in self.members)

    def probabilities(self, matrix: Matrix, rows: NDArray[np.intc], budget: Budget) -> NDArray[np.float64]:
        shares = [member.probabilities(matrix, rows, budget) for member in self.members]
        return np.asarray(np.average(shares, axis=0, weights=self.votes))

    def describe(self, schema: Schema) -> str:
        parts = [
            f"Model {number}, with {votes} of {sum(self.votes)} votes:\n{indent(member.describe(schema), '  ')}"
            for number, (member, votes) in enumerate(zip(self.members, self.votes, strict=True), 1)
        ]
        return "\n\n".join(["The average of these models' probabilities", *parts])

    def to_record(self) -> dict[str, Any]:
        return {"members": [member.to_record() for member in self.members]}


@component
class Vote(Algorithm):
    """The average of the `members`' probabilities. One that is listed twice is fitted once, and has two votes."""

    members: tuple[Algorithm, ...]

    def __attrs_post_init__(self) -> None:
        if not self.members:
            raise ArgumentError("vote needs at least one member.", "members")

    def fit(self, sample: Sample, context: Context) -> VoteModel:
        votes = Counter(self.members)
        return VoteModel(tuple(member.fit(sample, context) for member in votes), tuple(votes.values()))

    def restore(self, record: dict[str, Any], schema: Schema) -> VoteModel:
        votes = Counter(self.members)
        members = (member.restore(part, schema) for member, part in zip(votes, record["members"], strict=True))
        return VoteModel(tuple(members), tuple(votes.values()))
