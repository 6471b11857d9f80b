"""Stacked generalisation (Wolpert)."""

import numpy as np

from synth.contract import Algorithm, Context
from synth.data.splits import deal_units, units_of
from synth.families.ensembles.members import fit_member
from synth.families.preparation import AllColumns, ClassWeights, NoClassWeights, Selection, prepare
from synth.kernels.data.sample import Sample
from synth.language.components import ArgumentError, bounded, component
from synth.models import EnsembleModel
from synth.models.derived import derived_sample
from synth.models.ensemble import stacked_probabilities


@component
class Stacking(Algorithm):
    """`meta` learns from the probabilities that the `members` give to rows held out in each of `folds` folds."""

    members: tuple[Algorithm, ...]
    meta: Algorithm
    folds: int = bounded(default=3, low=2, high=100)
    class_weights: ClassWeights = NoClassWeights()
    select: Selection = AllColumns()

    outline = """
        ?weigh the classes: {class_weights}
        ?keep these columns: {select}
        in each of {folds} folds, and then on all rows, fit each of {members}
        on their probabilities for the held-out rows, fit {meta}
        to predict: give the members' probabilities to that model
    """

    def __attrs_post_init__(self) -> None:
        if not self.members:
            raise ArgumentError("stacking needs at least one member.", "members")

    def normalised(self) -> Algorithm:
        return self.changed(members=tuple(each.normalised() for each in self.members), meta=self.meta.normalised())

    def fit(self, sample: Sample, context: Context) -> EnsembleModel:
        sample = prepare(sample, self.class_weights, self.select, context)
        random, n_rows = np.random.default_rng(context.seed), len(sample.rows)
        units = units_of(sample)
        folds = deal_units(sample.labels, units, self.folds, random)
        opinions = np.zeros((n_rows, len(self.members) * sample.table.n_classes))
        for fold in np.unique(folds) if units.any() else ():
            held, kept = folds == fold, sample.subset(folds != fold)
            models = [fit_member(member, kept, context, random) for member in self.members]
            opinions[held] = stacked_probabilities(models, sample.table.matrix, sample.rows[held], context.budget)
        meta = fit_member(self.meta, derived_sample(opinions, sample, context.budget), context.without_dates(), random)
        return EnsembleModel("stack", tuple(member.fit(sample, context) for member in self.members), meta=meta)
