import csv
import io
import re
import sys
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from synth.cli.options import ModelFile, model_path, refuse_overwriting
from synth.errors import SynthError, SynthWarning

# What a spreadsheet would run. A lone sign, and a signed number, are plain values to it.
_FORMULA = re.compile(r"\s*(?:[=@].|[-+](?![0-9]*\.?[0-9]*(?:[eE][-+]?[0-9]+)?%?\Z|[-+]*\Z))", re.DOTALL)


def predict(
    model: ModelFile,
    data: Annotated[Path, typer.Argument(help="An ARFF or CSV file. Its columns are found by name.")],
    proba: Annotated[bool, typer.Option("--proba", help="Add each class's probability.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write here, not to stdout.")] = None,
) -> None:
    """Predict each row's class, as CSV."""
    from synth import load_model
    from synth.data.files import read_columns
    from synth.data.files.writing import write_text

    refuse_overwriting(out, data, model_path(model))
    learner = load_model(model_path(model))
    schema = learner._schema
    features = read_columns(data, {column.name: column.categories is not None for column in schema.columns})
    if features.empty:
        raise SynthError(f"{data}: there are no rows to predict.")
    if not schema.has_names:
        features = features.set_axis(range(features.shape[1]), axis="columns")

    cells = _label_cells(learner.classes_.tolist())
    header = ["prediction"]
    rows = [[cells[label]] for label in learner.predict(features).tolist()]
    if proba:
        header += [f"p({label})" for label in cells]
        rows = [row + shares for row, shares in zip(rows, learner.predict_proba(features).tolist(), strict=True)]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    if out:
        write_text(out, text.getvalue())
    else:
        sys.stdout.write(text.getvalue())


def _label_cells(labels: Iterable[object]) -> dict[object, str]:
    cells = {label: str(label) for label in labels}
    for label, cell in cells.items():
        if _FORMULA.match(cell):
            cells[label] = f"'{cell}"
            message = f"A spreadsheet would run the label {cell!r}, so it is written with a ' in front."
            warnings.warn(message, SynthWarning, stacklevel=1)
    return cells
