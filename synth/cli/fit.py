from pathlib import Path
from typing import Annotated

import typer

from synth.cli.options import Seed, Target, Weights, refuse_overwriting


def fit(
    algorithm: Annotated[str, typer.Argument(help="A classic's name, such as j48, or a sentence.")],
    data: Annotated[Path, typer.Argument(help="An ARFF or CSV file, gzipped or not.")],
    out: Annotated[Path, typer.Option(metavar="MODEL.json", help="Where to save the model.")],
    target: Target = None,
    weights: Weights = None,
    seed: Seed = 0,
) -> None:
    """Fit one algorithm, save the model and print it."""
    from synth import Learner, save_model
    from synth.cli.sources import read_training

    refuse_overwriting(out, data)
    features, labels, row_weights, _ = read_training(data, target, weights)
    learner = Learner(algorithm, random_state=seed).fit(features, labels, row_weights)
    save_model(learner, out)
    print(learner.describe())
