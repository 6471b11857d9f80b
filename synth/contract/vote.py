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
from synth.export import dot, html
from synth.export.rows import Explainer
from synth.export.standalone import Average, Row
from synth.kernels.budget import Budget
from synth.kernels.matrix import Matrix
from synth.kernels.sample import Sample
from synth.language.components import ArgumentError, component

_HEADING = "The average of these models' probabilities"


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
            f"{title}:\n{indent(member.describe(schema), '  ')}"
            for title, member in zip(self._titles(), self.members, strict=True)
        ]
        return "\n\n".join([_HEADING, *parts])

    def to_record(self) -> dict[str, Any]:
        return {"members": [member.to_record() for member in self.members]}

    def picture(self, schema: Schema) -> str:
        pictures = (member.picture(schema) for member in self.members)
        return html.figure(html.tag("p", _HEADING), html.sections(self._titles(), pictures))

    def draw(self, schema: Schema) -> str:
        return dot.side_by_side(self._titles(), (member.draw(schema) for member in self.members))

    def standalone(self, schema: Schema) -> Average:
        return Average(list(self.votes), [member.standalone(schema) for member in self.members])

    def explainer(self, schema: Schema) -> Explainer:
        explainers, average = [member.explainer(schema) for member in self.members], self.standalone(schema)

        def explain(row: Row, label: int) -> str:
            shares = np.array([member(row) for member in average.members])
            backing, surest = np.dot(self.votes, shares.argmax(axis=1) == label), int(shares[:, label].argmax())
            return f"{backing} of {sum(self.votes)} votes. Model {surest + 1}: {explainers[surest](row, label)}"

        return explain

    def _titles(self) -> list[str]:
        total = sum(self.votes)
        return [f"Model {number}, with {votes} of {total} votes" for number, votes in enumerate(self.votes, 1)]


@component
class Vote(Algorithm):
    """The average of the `members`' probabilities. One that is listed twice is fitted once, and has two votes."""

    members: tuple[Algorithm, ...]

    outline = """
        fit each of {members}
        to predict: average their probabilities
    """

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
