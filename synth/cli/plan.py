"""All that a run was asked to do, as its folder keeps it."""

import hashlib
import os
from pathlib import Path

import attrs

from synth.cli.reading import Reading
from synth.errors import SynthError


@attrs.frozen(kw_only=True)
class Plan:
    data: tuple[str, ...]
    test: str | None
    reading: Reading
    components: tuple[str, ...]
    grammar: str
    strategy: str
    protocol: str
    metric: str
    max_size: int | None
    ensemble: int | None
    exclude: tuple[str, ...]
    start_from: tuple[str, ...]
    candidate_seconds: float | None
    estimate: bool
    seed: int


@attrs.frozen
class Input:
    """A file that a run depends on. It can be found after the run folder moves, alone or together with it."""

    given: str
    absolute: str
    from_folder: str
    sha256: str


def fingerprint(path: str | Path, folder: Path) -> Input:
    """A pipe can be read only once, so it gets no digest, and its run cannot go on."""
    absolute = Path(path).absolute()
    from_folder = os.path.relpath(absolute, folder.resolve()) if absolute.drive == folder.resolve().drive else ""
    return Input(str(path), str(absolute), from_folder, _digest(absolute) if absolute.is_file() else "")


def relocated(plan: Plan, inputs: tuple[Input, ...], folder: Path) -> Plan:
    """The plan with the paths where its files are now. It is refused if one has changed."""
    places = {each.given: str(_find(each, folder)) for each in inputs}
    return attrs.evolve(
        plan,
        data=tuple(places[path] for path in plan.data),
        test=plan.test and places[plan.test],
        components=tuple(places[path] for path in plan.components),
        grammar=places.get(plan.grammar, plan.grammar),
    )


def _find(file: Input, folder: Path) -> Path:
    for path in (Path(os.path.normpath(folder.resolve() / file.from_folder)), Path(file.absolute)):
        if file.sha256 and path.is_file():
            if _digest(path) != file.sha256:
                raise SynthError(f"{path} has changed since the run began. Restore it, or start a new run.")
            return path
    raise SynthError(f"The run needs the file {file.absolute}, which is no longer there.")


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
