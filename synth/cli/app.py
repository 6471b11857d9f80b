"""The commands, and how errors are shown. A command imports what is heavy as it runs, so `--help` is instant."""

import sys
import warnings
from functools import cache

import typer

from synth.cli import bench, components, evolve, experiment, explain, fit, grammar, predict, report, resume, show
from synth.cli.signals import Stopped
from synth.cli.terminal import tell
from synth.errors import SynthError, SynthWarning

app = typer.Typer(
    help="Design classification algorithms automatically, from a grammar.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (evolve.evolve, resume.resume, fit.fit, predict.predict, show.show, explain.explain):
    app.command()(command)
app.command()(experiment.experiment)
app.command()(report.report)
app.command()(components.components)
app.command()(bench.bench)
app.add_typer(grammar.app, name="grammar")


def run() -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("always", SynthWarning)
        tell_once = cache(tell)
        warnings.showwarning = lambda message, *_, **__: tell_once(f"Warning: {message}")
        try:
            app(prog_name="synth")
        except Stopped as stop:
            tell(str(stop))
            sys.exit(stop.exit_code)
        except (SynthError, OSError) as error:
            tell(f"Error: {error}")
            sys.exit(2)
        except MemoryError:
            tell("Error: The memory ran out. Use fewer rows, columns or --jobs.")
            sys.exit(2)
