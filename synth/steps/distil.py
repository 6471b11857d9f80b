"""Distillation: a small model learns from a large one, on more rows than the data has."""

import attrs
import numpy as np

from synth.contract import Algorithm, Context, Model, Vote
from synth.data.splits import units_of
from synth.families.additive.algorithm import Additive
from synth.families.additive.terms import HingeTerms, LinearTerms, LogTerms, StepTerms
from synth.families.binning import binned
from synth.families.preparation import Best, Selection
from synth.kernels.data.matrix import Matrix
from synth.kernels.data.sample import Sample
from synth.kernels.steps import neighbours
from synth.language.components import bounded, component
from synth.models.derived import Cells
from synth.steps.best_first import BestFirst
from synth.steps.decisions import AfterStep, Decide
from synth.steps.nesting import Step
from synth.steps.smoothing import smoothed
from synth.steps.soft_labels import OwnTable, fit_to_soft_labels
from synth.steps.teachers import QuickBoosting, QuickForest

QUICK_TEACHER = Vote(
    members=(
        QuickBoosting(n=100, rate=0.07, size=24, bins=64),
        Additive(terms=(LinearTerms(), LogTerms(), StepTerms(), HingeTerms())),
        QuickForest(n=30),
    )
)

_BINS = 32  # for the ranks by which rows are compared
_MOST_COPIES = 100  # new rows for each real one. With 30, trees on small tables lose 0.01 of F.
_AMPLE_ROWS = 50_000  # beyond that a teacher is slow, and a student has real rows enough


@component
class Distil(Step):
    """Fit the `student` to the real rows, and to the `teacher`'s probabilities on new `rows` made from neighbours.

    It makes at most 100 new rows for each real one. On more than 50,000 real rows there is no teacher, unless the new
    rows would outnumber them. A student that is a `distil` is taught only once, and one that is a `calibrate` or a
    `decide` moves outside, to judge by real labels.
    """

    teacher: Algorithm = QUICK_TEACHER
    student: Algorithm = BestFirst()
    rows: int = bounded(default=8000, low=1, high=10_000_000)
    swap: float = bounded(default=0.4, low=0, high=1)
    neighbours: int = bounded(default=10, low=1, high=500)
    select: Selection = Best(k=100)

    inner_argument = "student"
    monotone_if = ("student",)
    outline = """
        keep these columns: {select}
        fit the teacher: {teacher}
        make {rows} new rows, but at most 100 for each real one:
            copy a real row, and take each cell with chance {swap} from one of its {neighbours} nearest neighbours
            label it with the teacher's probabilities
        on the real rows and the new, fit the student: {student}
        to predict: ask the student alone
    """

    @property
    def reads_soft_labels(self) -> bool:
        return True

    def get_ready(self) -> None:
        self.teacher.get_ready()
        self.student.get_ready()

    def normalised(self) -> Algorithm:
        teacher, student = self.teacher.normalised(), _untaught(self.student.normalised())
        if isinstance(student, AfterStep):
            return student.around(self.around(student.of).normalised())
        if isinstance(teacher, Decide) and not teacher.costs:  # only its probabilities are used
            teacher = teacher.of
        return self.changed(teacher=teacher, student=student, neighbours=self.neighbours if self.swap else 1)

    def _fit_normalised(self, sample: Sample, context: Context) -> Model:
        return smoothed(fit_to_soft_labels(self.student, self._students_sample(sample, context), context))

    def _students_sample(self, sample: Sample, context: Context) -> Sample:
        real = self.select.apply(sample, context)
        if real.is_pure or len(real.rows) > max(_AMPLE_ROWS, self.rows):
            return real
        lesson = self.teacher, self._count_new(real), self.swap, self.neighbours
        key = (Distil, *lesson, real.key, context.common_seed, context.is_final)
        return context.shared(key, lambda: self._taught(real, context)).sample

    def _count_new(self, real: Sample) -> int:
        return min(self.rows, _MOST_COPIES * len(real.rows))

    def _taught(self, real: Sample, context: Context) -> OwnTable:
        """The real rows and then the new. A new row has the weight and the group of the row that it was copied from."""
        seed, budget = context.common_seed, context.budget
        teacher = fit_to_soft_labels(self.teacher, real, attrs.evolve(context, seed=seed, classes=(), monotone=()))
        origins, cells = self._mixed(real, context)
        n_real = len(real.rows)
        guesses = teacher.probabilities(Matrix(cells), np.arange(n_real, len(origins), dtype=np.intc), budget)
        targets = np.vstack([real.class_shares, guesses])
        labels = targets.argmax(axis=1).astype(np.intc)
        return OwnTable.of(cells, labels, real.weights[origins], units_of(real)[origins], real, budget, targets)

    def _mixed(self, real: Sample, context: Context) -> tuple[np.typing.NDArray[np.intp], Cells]:
        """The cells of the real rows and the new, and for each the position of the real row that it comes from."""
        random, budget, n_real = np.random.default_rng(context.common_seed), context.budget, len(real.rows)
        # Every real row is copied equally often, give or take one.
        own, origins = np.arange(n_real), np.resize(random.permutation(n_real), self._count_new(real))
        donors = origins[:, None]
        if self.swap and (k := min(self.neighbours, n_real - 1)):
            nearest = context.shared(
                (neighbours.nearest, k, real.key),
                lambda: neighbours.nearest(neighbours.coordinates(binned(real, _BINS, context), budget), k, budget),
            )
            donors = np.hstack([donors, nearest[origins]])
        donors = np.vstack([own[:, None].repeat(donors.shape[1], axis=1), donors])
        # A date offers its parts even where it is not among the sample's columns, as when it orders the rows.
        copied = real.with_columns(np.union1d(real.columns, context.dates.with_parts).astype(np.intc))
        cells = neighbours.mix_rows(copied, real.rows[donors], self.swap, int(random.integers(2**63)), budget)
        return np.concatenate([own, origins]), cells


def _untaught(algorithm: Algorithm) -> Algorithm:
    """The algorithm without any `distil` among its nested steps."""
    if not isinstance(algorithm, Step):
        return algorithm
    inner = _untaught(algorithm.inner)
    return inner if isinstance(algorithm, Distil) else algorithm.around(inner)
