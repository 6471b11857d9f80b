"""Boosting and stacking in plain Python, which is copied into exports. See `synth.export.standalone`."""

from typing import NamedTuple

from synth.export.standalone import Predictor, Row, likeliest, mix


class Boosted(NamedTuple):
    """Each member gives its whole say to the class that it predicts."""

    says: list[float]
    members: list[Predictor]

    def __call__(self, row: Row) -> list[float]:
        opinions, total = [member(row) for member in self.members], sum(self.says)
        ballots = [[float(label == likeliest(shares)) for label in range(len(shares))] for shares in opinions]
        return [say / total for say in mix(zip(self.says, ballots, strict=True))]


class Stacked(NamedTuple):
    """`meta` predicts from the members' probabilities, which it knows by the names in `columns`."""

    members: list[Predictor]
    columns: list[str]
    meta: Predictor

    def __call__(self, row: Row) -> list[float]:
        return self.meta(self.opinions(row))

    def opinions(self, row: Row) -> Row:
        return dict(zip(self.columns, (share for member in self.members for share in member(row)), strict=True))
