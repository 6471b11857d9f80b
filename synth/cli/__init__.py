"""The `synth` command. Each command imports what is heavy only when it runs, so `--help` is instant."""

import sys
import warnings

import typer

from synth.cli import components, evolve, explain, fit, grammar, predict, resume, show
from synth.cli.terminal import visible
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
app.command()(components.components)
app.add_typer(grammar.app, name="grammar")


def main() -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("always", SynthWarning)
        warnings.showwarning = lambda message, *_, **__: print(visible(f"Warning: {message}"), file=sys.stderr)
        try:
            app(prog_name="synth")
        except (SynthError, OSError) as error:
            print(visible(f"Error: {error}"), file=sys.stderr)
            sys.exit(2)
        except MemoryError:
            print("Error: The memory ran out. Use fewer rows, columns or --jobs.", file=sys.stderr)
            sys.exit(2)
