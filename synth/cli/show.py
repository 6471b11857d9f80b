from enum import StrEnum
from typing import Annotated

import typer

from synth.cli import terminal
from synth.cli.options import ModelFile, model_path


class Form(StrEnum):
    text = "text"
    dot = "dot"
    python = "python"
    sql = "sql"


def show(
    model: ModelFile,
    form: Annotated[Form, typer.Option("--as", help="The form to print it in.")] = Form.text,
) -> None:
    """Print a saved model in the data's own names, or export it."""
    from synth import load_model
    from synth.export.python import require_distinct_names, write_module

    learner = load_model(model_path(model))
    fitted, schema = learner._model, learner._schema
    match form:
        case Form.text:
            text = f"Algorithm: {learner.algorithm_}\n\n{learner.describe()}"
        case Form.dot:
            text = fitted.draw(schema)
        case Form.python:
            text = write_module(fitted.standalone(schema), schema, learner.algorithm_)
        case Form.sql:
            require_distinct_names(schema)
            text = fitted.sql(schema)
    terminal.write(f"{text}\n")
