from enum import StrEnum
from typing import Annotated

import typer

from synth.cli import terminal
from synth.cli.options import ModelFile, model_path
from synth.cli.own_components import ComponentFiles
from synth.errors import SynthError


class Output(StrEnum):
    text = "text"
    dot = "dot"
    python = "python"
    sql = "sql"


class Database(StrEnum):
    sqlite = "sqlite"
    postgres = "postgres"
    duckdb = "duckdb"
    mysql = "mysql"


def show(
    model: ModelFile,
    output: Annotated[Output, typer.Option("--as", help="What to print it as.")] = Output.text,
    proba: Annotated[bool, typer.Option("--proba", help="In SQL, add each class's probability.")] = False,
    dialect: Annotated[
        Database | None, typer.Option(help="Write SQL for one database. Without it, all but MySQL read the SQL.")
    ] = None,
    components: ComponentFiles = None,
) -> None:
    """Print a saved model in the data's own names, or export it."""
    from synth import load_model
    from synth.language.plugins import load_components
    from synth.render.checks import warn_of_notation
    from synth.render.dot import draw
    from synth.render.python import write_module
    from synth.render.sql import write_sql

    if output is not Output.sql and (proba or dialect):
        raise SynthError(f"{'--proba' if proba else '--dialect'} needs --as sql.")
    load_components(components or ())
    learner = load_model(model_path(model))
    fitted, schema = learner._model, learner._schema
    match output:
        case Output.text:
            text = f"Algorithm: {learner.algorithm_}\n\n{learner.describe()}"
        case Output.dot:
            text = draw(fitted, schema)
        case Output.python:
            text = write_module(fitted, schema, learner.algorithm_)
        case Output.sql:
            text = write_sql(fitted, schema, dialect, schema.class_places.argsort().tolist() if proba else ())
    if output in (Output.python, Output.sql):
        warn_of_notation(fitted, schema)
    terminal.write(f"{text}\n")
