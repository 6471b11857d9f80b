import json
from random import Random
from typing import TYPE_CHECKING, Annotated

import typer

from synth.cli.options import AsJson, Seed

if TYPE_CHECKING:
    from synth.language.grammar import Grammar

app = typer.Typer(help="Look into a grammar.", no_args_is_help=True, rich_markup_mode=None)

Source = Annotated[str, typer.Argument(metavar="GRAMMAR", help="A shipped grammar's name, or a Lark file.")]


def _load(source: str) -> "Grammar":
    import synth.families  # noqa: F401  (registers the components)
    from synth.contract import Algorithm
    from synth.language.checking import check
    from synth.language.loading import load_grammar

    grammar = load_grammar(source)
    check(grammar, Algorithm)
    return grammar


@app.command()
def count(source: Source, as_json: AsJson = False) -> None:
    """Count a grammar's algorithms exactly."""
    grammar = _load(source)
    if as_json:
        print(json.dumps({"count": grammar.count}))
    elif grammar.count is None:
        print(f"infinite: the grammar {'is recursive' if grammar.is_recursive else 'has a continuous range'}")
    else:
        print(f"{grammar.count:,}")


@app.command()
def sample(
    source: Source,
    number: Annotated[int, typer.Option("--number", "-n", min=1, metavar="N", help="How many.")] = 10,
    seed: Seed = 0,
) -> None:
    """Print random sentences of a grammar, one on each line."""
    from synth.language import derivation

    grammar, random = _load(source), Random(seed)
    for _ in range(number):
        print(derivation.sample(grammar, random).text)
