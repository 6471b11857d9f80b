"""`synth predict`: apply a saved model to a file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from synth.cli import terminal
from synth.cli.options import ModelFile, check_out, model_path
from synth.cli.own_components import ComponentFiles
from synth.cli.reading import Encoding, Header, Missing
from synth.cli.signals import unwind_on_signal
from synth.data.reading import Reading


def predict(
    model: ModelFile,
    data: Annotated[Path, typer.Argument(help="A data file. Its columns are found by name.")],
    proba: Annotated[bool, typer.Option("--proba", help="Add each class's probability.")] = False,
    explain: Annotated[bool, typer.Option("--explain", help="Add each row's rule, path or main evidence.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write here, not to stdout.")] = None,
    missing: Missing = None,
    encoding: Encoding = None,
    header: Header = None,
    components: ComponentFiles = None,
) -> None:
    """Predict each row's class, as CSV."""
    from synth.cli.model_files import open_model
    from synth.data.files.writing import write_text
    from synth.data.sources import read_to_predict
    from synth.language.plugins import load_components
    from synth.models.predictions import Predictions
    from synth.render import csv_output

    load_components(components or ())
    model = model_path(model)
    check_out(out, data, model, *(components or ()))
    stored = open_model(model)
    features = read_to_predict(data, stored.schema, Reading(missing=missing, encoding=encoding, header=header))

    predictions = Predictions(stored.model, stored.schema, features)
    classes = list(map(str, stored.schema.sorted_classes().tolist()))
    cells = csv_output.inert(classes, "label")
    titles = ["prediction"]
    columns: list[Sequence[str | float]] = [[cells[place] for place in predictions.sorted_labels()]]
    if proba:
        titles += [f"p({label})" for label in classes]
        columns += predictions.sorted_shares().T.tolist()
    if explain:
        from synth.render import explanations

        reasons = explanations.explain(stored.model, stored.schema, predictions.matrix, predictions.labels().tolist())
        titles.append("explanation")
        columns.append(csv_output.inert(reasons, "explanation"))
    text = csv_output.as_csv([titles, *zip(*columns, strict=True)])
    if out:
        with unwind_on_signal():
            write_text(out, text)
    else:
        terminal.write(text)
