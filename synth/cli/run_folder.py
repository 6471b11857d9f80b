"""The folder that `synth evolve` fills."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

from synth.data.files.writing import write_text
from synth.errors import SynthError
from synth.estimators.learner import Learner
from synth.estimators.storage import save_model


def claim(folder: Path | None, *, force: bool) -> Path:
    """Make the folder before the search, so that no search is lost for want of one."""
    if folder is None:
        names = (Path("run" if number == 1 else f"run-{number}") for number in count(1))
        folder = next(name for name in names if force or not name.exists())
    elif not force and _results(folder):
        raise SynthError(f"{folder} already holds a run. Choose another --out, or replace it with --force.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SynthError(f"Cannot make the folder {folder}: {error.strerror}.") from None
    return folder


def _results(folder: Path) -> list[Path]:
    return [*folder.glob("algorithm.txt"), *folder.glob("model.json"), *folder.glob("models/[0-9]*-*.json")]


def save(folder: Path, learners: Sequence[Learner], sources: Sequence[Path]) -> list[Path]:
    """One data set gives `model.json`. Several give a numbered model each, under `models/`."""
    paths = [folder / "model.json"]
    if len(learners) > 1:
        stems = [Path(source.name.removesuffix(".gz")).stem for source in sources]
        paths = [folder / "models" / f"{number}-{stem}.json" for number, stem in enumerate(stems, 1)]
        claim(folder / "models", force=True)
    stale = set(_results(folder)) - {*paths, folder / "algorithm.txt"}
    for learner, path in zip(learners, paths, strict=True):
        save_model(learner, path)
    write_text(folder / "algorithm.txt", learners[0].algorithm_ + "\n")
    for path in stale:
        path.unlink()
    return paths
