from enum import StrEnum
from typing import Annotated

import typer

from synth.cli.options import ModelFile, model_path


class Form(StrEnum):
    text = "text"
    dot = "dot"


def show(
    model: ModelFile,
    form: Annotated[Form, typer.Option("--as", help="The form to print it in.")] = Form.text,
) -> None:
    """Print a saved model in the data's own names."""
    from synth import load_model

    learner = load_model(model_path(model))
    if form is Form.dot:
        print(learner._model.draw(learner._schema))
    else:
        print(f"Algorithm: {learner.algorithm_}\n\n{learner.describe()}")
