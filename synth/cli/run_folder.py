"""The folder that `synth evolve` fills."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from synth.data.files.writing import write_text
from synth.errors import SynthError
from synth.estimators.learner import Learner
from synth.estimators.storage import save_model

_RESULTS = ("algorithm.txt", "model.json", "models/[0-9]*-*.json", "front/size-[0-9]*.json")


class Saved(NamedTuple):
    folder: Path
    models: list[Path]
    front: list[Path]


@contextmanager
def claimed(folder: Path | None, *, force: bool) -> Iterator[Path]:
    """Make the folder, and try it, before the search, so that no search is lost for want of one."""
    if folder is None:
        names = (Path("run" if number == 1 else f"run-{number}") for number in count(1))
        folder = next(name for name in names if force or not name.exists())
    elif not force and _results(folder):
        raise SynthError(f"{folder} already holds a run. Choose another --out, or replace it with --force.")
    is_new = not folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise SynthError(f"Cannot write in the folder {folder}: {error.strerror}.") from None
    try:
        yield folder
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()  # only if nothing was saved


def _results(folder: Path) -> list[Path]:
    return [path for pattern in _RESULTS for path in folder.glob(pattern)]


def save(folder: Path, learners: Sequence[Learner], front: Sequence[Learner], sources: Sequence[Path]) -> Saved:
    """One data set gives `model.json`. Several give a numbered model each, under `models/`."""
    paths = [folder / "model.json"]
    if len(learners) > 1:
        stems = [Path(source.name.removesuffix(".gz")).stem for source in sources]
        paths = [folder / "models" / f"{number}-{stem}.json" for number, stem in enumerate(stems, 1)]
    points = [folder / "front" / f"size-{learner.size_}.json" for learner in front]
    stale = set(_results(folder)) - {*paths, *points, folder / "algorithm.txt"}
    for learner, path in zip([*learners, *front], [*paths, *points], strict=True):
        path.parent.mkdir(exist_ok=True)
        save_model(learner, path)
    write_text(folder / "algorithm.txt", learners[0].algorithm_ + "\n")
    for path in stale:
        path.unlink()
    return Saved(folder, paths, points)
