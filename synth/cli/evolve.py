from pathlib import Path
from typing import Annotated

import typer

from synth.cli.options import AsJson, Force, Seed, Target, Weights, seconds
from synth.errors import SynthError

_DEFAULT_SECONDS = 30


def evolve(
    data: Annotated[list[Path], typer.Argument(help="ARFF or CSV files. Several give one algorithm for all.")],
    target: Target = None,
    weights: Weights = None,
    groups: Annotated[
        str | None, typer.Option(metavar="COL", help="Rows with the same value here are never split apart.")
    ] = None,
    test: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Estimate on these rows, and search on all of DATA.")
    ] = None,
    estimate: Annotated[
        bool, typer.Option(help="Keep rows from the search, to say how good the winner is on new ones.")
    ] = True,
    grammar: Annotated[
        str, typer.Option(metavar="G", help="A shipped grammar's name, or a Lark file.")
    ] = "interpretable",
    strategy: Annotated[str, typer.Option("--search", metavar="S", help="auto, ga, ggp, smbo or random.")] = "auto",
    protocol: Annotated[
        str, typer.Option(metavar="P", help="How candidates are validated: racing or paper.")
    ] = "racing",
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
    max_size: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="A cap on the model's tests, conditions and parameters.")
    ] = None,
    ensemble: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Make the winner a vote of up to N finalists.")
    ] = None,
    seed: Seed = 0,
    jobs: Annotated[int, typer.Option(metavar="N", help="Threads; -1 is one for each core.")] = -1,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The run folder. [default: run, run-2, ...]")] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Design an algorithm for the data, and save it with its model."""
    from joblib import effective_n_jobs

    from synth.cli import run_folder, sources
    from synth.cli.progress import show_progress, stop_on_interrupt
    from synth.cli.summary import Summary
    from synth.data.dataset import encode, encode_like
    from synth.estimators.synth_classifier import learners_of
    from synth.search.estimate import search_and_estimate
    from synth.search.limits import Limits
    from synth.search.run import Search

    if jobs == 0:
        raise SynthError("--jobs must be a number of threads, or -1 for one on each core.")
    if test and (len(data) > 1 or not estimate):
        raise SynthError("--test goes with one data set, and without --no-estimate.")
    run_seconds = seconds("--time", time) or (None if evaluations else _DEFAULT_SECONDS)
    candidate_seconds = seconds("--candidate-time", candidate_time)
    search = Search(
        grammar=grammar,
        strategy=strategy,
        protocol=protocol,
        metric=metric,
        seed=seed,
        jobs=effective_n_jobs(jobs),
        max_size=max_size,
        ensemble=ensemble,
    )
    search.get_ready()
    tables = [sources.read_training(path, target, weights, groups) for path in data]
    test_table = test and sources.read_test(test, tables[0], weights, groups)

    with run_folder.claimed(out, force=force) as folder, stop_on_interrupt(search.log):
        limits = Limits(run_seconds, evaluations, candidate_seconds)
        with show_progress(search, limits, metric):
            datasets = [encode(*table) for table in tables]
            test_set = encode_like(datasets[0].schema, *test_table) if test_table else None
            result, estimates = (
                search_and_estimate(search, datasets, limits, test_set)
                if estimate
                else (search.run(datasets, limits), [])
            )
        learners = learners_of(result.winner, datasets)
        front = [learners_of(point, datasets)[0] for point in result.finalists] if len(data) == 1 else []
        saved = run_folder.save(folder, learners, front, data)
    summary = Summary(data, learners, result, estimates, saved, search.log, limits.elapsed, metric, search.metric.sign)
    print(summary.as_json() if as_json else summary.as_text())
    if search.log.interrupted:
        raise typer.Exit(130)
