"""AdaBoost for any number of classes (SAMME, of Zhu, Zou, Rosset and Hastie)."""

import math
import textwrap
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from synth.contract import Context, Model
from synth.contract.records import read_record
from synth.data.schema import Schema
from synth.errors import SynthError
from synth.export import dot, html
from synth.export.rows import Explainer
from synth.export.standalone import Row, likeliest
from synth.families import wording
from synth.families.ensembles.members import Repeated, fit_member
from synth.families.ensembles.standalone import Boosted
from synth.families.preparation import prepare
from synth.kernels.budget import Budget
from synth.kernels.matrix import Matrix
from synth.kernels.sample import Sample
from synth.language.components import bounded, component

_LEAST_WEIGHT = 1e-8  # of the mean: a sample's weights must stay positive
_HEADING = "The weighted vote of these models' predictions"


@attrs.frozen(eq=False)
class BoostedModel(Model):
    members: tuple[Model, ...]
    says: tuple[float, ...]

    @property
    def size(self) -> int:
        return sum(member.size + 1 for member in self.members)

    def probabilities(self, matrix: Matrix, rows: NDArray[np.intc], budget: Budget) -> NDArray[np.float64]:
        """Each class's share of the say."""
        votes = np.zeros(())
        for member, say in zip(self.members, self.says, strict=True):
            shares = member.probabilities(matrix, rows, budget)
            votes = votes + say * (shares.argmax(axis=1)[:, None] == np.arange(shares.shape[1]))
        return votes / sum(self.says)

    def describe(self, schema: Schema) -> str:
        text = _HEADING
        for title, member in zip(self._titles(), self.members, strict=True):
            text += f"\n\n{title}:\n{textwrap.indent(member.describe(schema), '  ')}"
        return text

    def to_record(self) -> dict[str, Any]:
        return {"members": [member.to_record() for member in self.members], "says": list(self.says)}

    def picture(self, schema: Schema) -> str:
        pictures = (member.picture(schema) for member in self.members)
        return html.figure(html.tag("p", _HEADING), html.sections(self._titles(), pictures))

    def draw(self, schema: Schema) -> str:
        return dot.side_by_side(self._titles(), (member.draw(schema) for member in self.members))

    def standalone(self, schema: Schema) -> Boosted:
        return Boosted(list(self.says), [member.standalone(schema) for member in self.members])

    def explainer(self, schema: Schema) -> Explainer:
        explainers, boosted = [member.explainer(schema) for member in self.members], self.standalone(schema)

        def explain(row: Row, label: int) -> str:
            backing = np.multiply(self.says, [likeliest(member(row)) == label for member in boosted.members])
            share, loudest = wording.percent(backing.sum() / sum(self.says)), int(backing.argmax())
            return f"{share} of the weight. Round {loudest + 1}: {explainers[loudest](row, label)}"

        return explain

    def _titles(self) -> list[str]:
        return [f"Round {number}, with weight {say:.3g}" for number, say in enumerate(self.says, 1)]


@component
class Boosting(Repeated):
    """AdaBoost: up to `n` fits of `base`, each with more weight on the rows that the last got wrong."""

    rate: float = bounded(default=1.0, low=0.001, high=1)

    outline = """
        ?weigh the classes: {class_weights}
        ?keep these columns: {select}
        up to {n} times:
            on the weighted rows, fit {base}
            give the model a say that grows with its accuracy
            ?multiply that say by {rate}
            add weight to the rows that it got wrong
        to predict: let the models vote, each with its say
    """

    def fit(self, sample: Sample, context: Context) -> BoostedModel:
        current = sample = prepare(sample, self.class_weights, self.select, context)
        random, labels, total = np.random.default_rng(context.seed), sample.labels, sample.weights.sum()
        rivals = max(len(np.unique(labels)) - 1, 1)
        members, says = [], []
        for _ in range(self.n):
            member = fit_member(self.base, current, context, random)
            wrong = member.probabilities(sample.table.matrix, sample.rows, context.budget).argmax(axis=1) != labels
            # Half a row on each side keeps a faultless member's say finite.
            error = current.weights[wrong].sum() / total + 0.5 / len(labels)
            say = self.rate * math.log(rivals * (1 + 1 / len(labels) - error) / error)
            if say <= 0:
                break
            members.append(member)
            says.append(say)
            if not wrong.any():
                break
            weights = current.weights * np.exp(say * wrong)
            weights = np.maximum(weights, _LEAST_WEIGHT * weights.mean())
            current = Sample(sample.table, sample.rows, weights * (total / weights.sum()), sample.columns)
        return BoostedModel(tuple(members or [member]), tuple(says or [1.0]))

    def restore(self, record: dict[str, Any], schema: Schema) -> BoostedModel:
        members, says = self.restore_members(record, schema), tuple(read_record(record["says"], list[float]))
        if len(says) != len(members) or min(says) <= 0 or sum(says) == math.inf:
            raise SynthError("each round of boosting needs a positive weight")
        return BoostedModel(members, says)
