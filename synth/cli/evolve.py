import json
from pathlib import Path
from typing import Annotated

import typer

from synth.cli.options import AsJson, Force, Seed, Target, seconds

_DEFAULT_SECONDS = 30


def evolve(
    data: Annotated[list[Path], typer.Argument(help="ARFF or CSV files. Several give one algorithm for all.")],
    target: Target = None,
    grammar: Annotated[str, typer.Option(metavar="G", help="A shipped grammar's name, or a Lark file.")] = "tree",
    strategy: Annotated[str, typer.Option("--search", metavar="S", help="auto, ga, ggp or random.")] = "auto",
    protocol: Annotated[str, typer.Option(metavar="P", help="How candidates are validated: paper.")] = "paper",
    metric: Annotated[
        str,
        typer.Option(metavar="M", help="f1_weighted, gmean, accuracy, balanced_accuracy, roc_auc or log_loss."),
    ] = "f1_weighted",
    time: Annotated[
        str | None,
        typer.Option(metavar="T", help="Such as 10s or 5m. [default: 30s, or no clock with --evaluations]"),
    ] = None,
    evaluations: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="The most pairs of an algorithm and a split to try."),
    ] = None,
    candidate_time: Annotated[
        str | None, typer.Option(metavar="T", help="The limit for one evaluation. [default: 5% of --time]")
    ] = None,
    seed: Seed = 0,
    jobs: Annotated[int, typer.Option(metavar="N", help="Threads; -1 is one for each core.")] = -1,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The run folder. [default: run, run-2, ...]")] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Design an algorithm for the data, and save it with its model."""
    from joblib import effective_n_jobs

    from synth.cli import run_folder
    from synth.cli.progress import show_progress
    from synth.data.dataset import encode
    from synth.data.files import read_table
    from synth.estimators.learner import fitted_learner
    from synth.search.limits import Limits
    from synth.search.run import Search

    if jobs == 0:
        raise typer.BadParameter("there must be at least one thread.", param_hint="--jobs")
    run_seconds = seconds("--time", time) or (None if evaluations else _DEFAULT_SECONDS)
    candidate_seconds = seconds("--candidate-time", candidate_time)
    search = Search(
        grammar=grammar,
        strategy=strategy,
        protocol=protocol,
        metric=metric,
        seed=seed,
        jobs=effective_n_jobs(jobs),
    )
    tables = [read_table(path, target, return_weights=True) for path in data]
    folder = run_folder.claim(out, force=force)

    limits = Limits(run_seconds, evaluations, candidate_seconds)
    with show_progress(search, limits, metric):
        datasets = [encode(*table) for table in tables]
        winner = search.run(datasets, limits)
    sentence = winner.candidate.sentence
    learners = [
        fitted_learner(sentence, dataset.schema, model, winner.seed)
        for dataset, model in zip(datasets, winner.models, strict=True)
    ]
    paths = run_folder.save(folder, learners, data)

    score, log = winner.score * search.metric.sign, search.log
    if as_json:
        summary = {
            "algorithm": sentence,
            "evaluations": log.evaluations,
            "seconds": round(limits.elapsed, 3),
            "metric": metric,
            "search_score": score,
            "failures": log.failures,
            "models": list(map(str, paths)),
        }
        print(json.dumps(summary))
        return
    for learner, source in zip(learners, data, strict=True):
        print(f"{source}\n" * (len(data) > 1) + learner.describe(), end="\n\n")
    print(f"Algorithm: {sentence}\n")
    print(f"{log.evaluations:,} evaluations in {limits.elapsed:.1f} s.")
    for cause, count in log.failures.most_common():
        print(f"{count:,} more failed: {cause}.")
    print(f"The search's own {metric} is {score:.3f}, on {winner.scored_on}. Expect worse on new rows.")
    print(f"Saved in {folder}.")
