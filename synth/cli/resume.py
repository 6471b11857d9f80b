from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from synth.cli import terminal
from synth.cli.options import AsJson, Jobs, Scheduler, seconds
from synth.cli.own_components import ComponentFiles
from synth.errors import SynthError

if TYPE_CHECKING:
    from synth.cli.history import History
    from synth.search.log import Log


def resume(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run folder.")],
    time: Annotated[
        str | None, typer.Option(metavar="T", help="Search for this much longer. [default: what the run has left]")
    ] = None,
    evaluations: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Raise the run's total of evaluations to N.")
    ] = None,
    components: ComponentFiles = None,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Go on with a run that was stopped, or extend one that ended."""
    import cattrs

    from synth.cli import run_folder
    from synth.cli.history import read_journal
    from synth.cli.plan import relocated, unchanged
    from synth.cli.running import Run
    from synth.estimators.remote import on_cluster
    from synth.language.plugins import load_components

    more_seconds = seconds("--time", time)
    if not run_folder.has_journal(folder):
        raise SynthError(f"{folder} holds no run to go on with: it has no {run_folder.JOURNAL}. Use synth evolve.")
    with run_folder.locked(folder):
        history, outcomes = read_journal(folder / run_folder.JOURNAL)
        plan, digests = relocated(history.plan, history.inputs, folder)
        has_model = run_folder.has_own_model(folder)
        if history.ending and has_model and not more_seconds and evaluations in (None, history.leg.evaluations):
            terminal.write(history.ending["json" if as_json else "text"] + "\n")
            terminal.tell("The run has ended. To extend it, give --time, or a larger total of --evaluations.")
            return
        history.begin(history.next_leg(more_seconds, evaluations))
        load_components(components or ())
        with unchanged(digests):
            run = Run(plan, jobs)
        with (
            on_cluster(run.search, scheduler, has_clock=history.leg.seconds is not None),
            run.journalled(folder, history, outcomes) as search,
        ):
            run.note({"leg": cattrs.unstructure(history.leg)})
            try:
                found = search()
                if has_model and not _has_caught_up(run.search.log, history):
                    raise SynthError("The run stopped before it was back where it had been, so the saved model stays.")
            except SynthError:
                if not run.search.log.interrupted:
                    run.note({"abandoned": True})
                raise
            ending = run.save(found, folder, history)
    run.conclude(ending, folder, as_json=as_json)


def _has_caught_up(log: "Log", history: "History") -> bool:
    """If not, its winner may be worse than the saved one."""
    if log.interrupted and log.evaluations < history.furthest.evaluations:
        return False
    earlier = history.leg.start.leaders.get(log.stages[0], [])[:1]
    return not earlier or any(record.algorithm == earlier[0] and not record.failure for record in log.records)
