"""Selection, scaling and projection in front of any algorithm."""

from functools import partial
from typing import Any, NamedTuple, Self

import attrs
import numpy as np
from numpy.typing import NDArray

from synth.contract import Algorithm, Context, Model
from synth.contract.documents import shown_to
from synth.data import wording
from synth.data.schema import Schema
from synth.errors import SynthError
from synth.families.preparation import AllColumns, ClassWeights, NoClassWeights, Selection, prepare
from synth.families.wrappers.archive import load_skops, pack, unpack
from synth.families.wrappers.encoding import Encoder, encode_sample
from synth.families.wrappers.model import in_batches
from synth.families.wrappers.processes import run, start_workers
from synth.families.wrappers.projections import NoProjection, Projection
from synth.families.wrappers.scaling import Scaling, Standard
from synth.kernels.core.budget import Budget
from synth.kernels.data.matrix import Matrix
from synth.kernels.data.sample import Sample
from synth.language.compiling import abridge, compile_sentence, spell
from synth.language.components import component
from synth.models import OpaqueModel, read_model
from synth.models.derived import Cells, derived_sample, derived_schema, predict_derived, stored
from synth.records import read_record


@attrs.frozen(eq=False)
class Preprocessor:
    """The fitted steps before the algorithm."""

    encoder: Encoder
    projector: Any
    """The fitted projection, or None to keep the encoded columns."""

    @property
    def size(self) -> int:
        return 0 if self.projector is None else int(np.count_nonzero(stored(self.projector.components_)))

    def transform(self, matrix: Matrix, rows: NDArray[np.intc], budget: Budget) -> Cells:
        if self.projector is None:
            return self.encoder.encode(matrix, rows)
        row_work = 20 * self.encoder.width + self.size / 4
        return in_batches(
            lambda some: self.projector.transform(self.encoder.encode(matrix, some)), rows, row_work, budget
        )

    def schema(self, origin: Schema) -> Schema:
        if self.projector is None:
            return derived_schema(self.encoder.names(origin), origin)
        return derived_schema((f"component {n + 1}" for n in range(self.projector.components_.shape[0])), origin)


class _Transformed(NamedTuple):
    preprocessor: Preprocessor
    sample: Sample

    @property
    def nbytes(self) -> int:
        return 3 * stored(self.sample.table.matrix.source).nbytes + 8 * self.preprocessor.size


@attrs.frozen(eq=False)
class PipelineModel(OpaqueModel):
    """A model of preprocessed columns, with its preprocessor."""

    form = "pipeline"

    preprocessor: Preprocessor
    projection: Projection
    model: Model

    @property
    def size(self) -> int:
        return self.preprocessor.size + self.model.size

    def probabilities(self, matrix: Matrix, rows: NDArray[np.intc], budget: Budget) -> NDArray[np.float64]:
        return predict_derived(self.model, self.preprocessor.transform(matrix, rows, budget), budget)

    def counted(self, sample: Sample, budget: Budget) -> Self:
        cells = self.preprocessor.transform(sample.table.matrix, sample.rows, budget)
        return attrs.evolve(self, model=self.model.counted(derived_sample(cells, sample, budget), budget))

    def columns_read(self) -> set[int]:
        return self.preprocessor.encoder.columns_read()

    def inner(self, schema: Schema) -> tuple[Model, Schema]:
        return self.model, self.preprocessor.schema(schema)

    def refusal(self, what: str) -> SynthError:
        return SynthError(
            f"This model is a pipeline, which prepares its columns for scikit-learn, so it {what}. "
            "Run it with `synth predict` or `load_model`, or search the grammar `interpretable`."
        )

    def describe(self, schema: Schema) -> str:
        encoder = self.preprocessor.encoder
        steps = f"{wording.counted(encoder.width, 'encoded column')}, with scale={abridge(encoder.scaling)}"
        lines = [f"  {line}" for line in encoder.definitions(schema)]
        if self.preprocessor.projector is not None:
            steps += f" and project={abridge(self.projection)}"
            lines.append("The projection's numbers are not printed, so this text alone cannot repeat the predictions.")
        return "\n".join([f"A pipeline, on {steps}.", *lines, "Its last step is:"])

    def _fields(self) -> dict[str, Any]:
        return {
            "scale": spell(self.preprocessor.encoder.scaling),
            "project": spell(self.projection),
            "encoder": self.preprocessor.encoder.to_record(),
            "skops": None if self.preprocessor.projector is None else pack(self.preprocessor.projector),
            "model": self.model.to_record(),
        }

    @classmethod
    def from_record(cls, record: dict[str, Any], schema: Schema) -> Self:
        scaling = compile_sentence(read_record(record["scale"], str), Scaling)
        projection = compile_sentence(read_record(record["project"], str), Projection)
        encoder = Encoder.restore(record["encoder"], scaling, schema)
        preprocessor = Preprocessor(
            encoder, None if record["skops"] is None else unpack(record["skops"], encoder.width)
        )
        return cls(preprocessor, projection, read_model(record["model"], preprocessor.schema(schema)))


@component
class Pipeline(Algorithm):
    """Select columns, encode and scale them, project them, and `then` run an algorithm on the result."""

    then: Algorithm
    scale: Scaling = Standard()
    project: Projection = NoProjection()
    class_weights: ClassWeights = NoClassWeights()
    select: Selection = AllColumns()

    outline = """
        ?weigh the classes: {class_weights}
        ?keep these columns: {select}
        encode and scale the columns: {scale}
        ?project them: {project}
        on the result, fit {then}
    """

    def normalised(self) -> Algorithm:
        return self.changed(then=self.then.normalised())

    def fit(self, sample: Sample, context: Context) -> PipelineModel:
        sample = prepare(shown_to(self, sample, context), self.class_weights, self.select, context)
        preprocessor, derived = context.shared(
            (self.scale, self.project, sample.key), lambda: self._preprocess(sample, context)
        )
        return PipelineModel(preprocessor, self.project, self.then.fit(derived, context.without_dates()))

    def get_ready(self) -> None:
        load_skops()
        start_workers()

    def _preprocess(self, sample: Sample, context: Context) -> _Transformed:
        encoder, cells = encode_sample(sample, self.scale, context, centred=self.project.needs_centring)
        preprocessor = Preprocessor(encoder, None)
        if encoder.width and (projector := self.project.build(cells)) is not None:
            preprocessor = Preprocessor(
                encoder, run(partial(projector.fit, cells), self.project.work(cells), context.budget)
            )
            cells = preprocessor.transform(sample.table.matrix, sample.rows, context.budget)
        return _Transformed(preprocessor, derived_sample(cells, sample, context.budget))
