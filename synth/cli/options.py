"""Arguments that several commands share."""

import re
from pathlib import Path
from typing import Annotated

import typer

from synth.errors import SynthError

Target = Annotated[str | None, typer.Option(metavar="COL", help="The column to predict. [default: the last]")]
Weights = Annotated[
    str | None, typer.Option(metavar="COL", help="The column that says how many rows each row counts as.")
]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="Seeds every random choice.")]
Force = Annotated[bool, typer.Option("--force", help="Replace what is already at --out.")]
Jobs = Annotated[int, typer.Option(metavar="N", help="Threads; -1 is one for each core.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL.json", help="A saved model, or a run folder.")]

_UNITS = {"ms": 0.001, "": 1, "s": 1, "m": 60, "min": 60, "h": 3600}


def seconds(option: str, duration: str | None) -> float | None:
    if duration is None:
        return None
    found = re.fullmatch(r"([0-9]*\.?[0-9]+) *([a-z]*)", duration.strip().lower())
    if not found or found[2] not in _UNITS or not 0 < float(found[1]) < 1e9:
        raise SynthError(f"{option} takes a positive duration such as 500ms, 30s, 5m or 2h, not {duration!r}.")
    return float(found[1]) * _UNITS[found[2]]


def model_path(path: Path) -> Path:
    if not path.is_dir():
        return path
    if not (path / "model.json").exists() and (several := sorted(path.glob("models/*.json"))):
        raise SynthError(f"{path} has a model for each data set. Name one: {', '.join(map(str, several))}")
    return path / "model.json"


def refuse_overwriting(out: Path | None, *inputs: Path) -> None:
    if out and out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise SynthError(f"--out would overwrite {out}, which this command reads.")


def sentence_from(given: str) -> str:
    """A sentence as it is, or the one in a run's `algorithm.txt`. A bare name is never a path."""
    if given.isidentifier() or "(" in given:
        return given
    path = Path(given) / "algorithm.txt" if Path(given).is_dir() else Path(given)
    return path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else given
