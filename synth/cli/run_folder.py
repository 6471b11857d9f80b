"""The folder that `synth evolve` fills, and `synth resume` goes on in."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from synth.cli.history import History
from synth.data.files.writing import write_text
from synth.errors import SynthError
from synth.estimators.learner import Learner
from synth.estimators.storage import save_model
from synth.report.summary import Saved

JOURNAL, REPORT = "journal.jsonl", "report.html"

_LOCK, _REPLACED = ".lock", ".replaced.jsonl"
_RESULTS = ("algorithm.txt", "model.json", "models/[0-9]*-*.json", "front/size-[0-9]*.json")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system frees the lock when its process ends, however that happens."""
    lock = FileLock(folder / _LOCK, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise SynthError(f"Another process is running in {folder}. Wait for it, or choose another folder.") from None
    except OSError as error:
        raise SynthError(f"Cannot write in the folder {folder}: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


def refuse_occupied(folder: Path) -> None:
    if (folder / JOURNAL).exists() or (folder / REPORT).exists() or results(folder):
        raise SynthError(
            f"{folder} already holds a run. Go on with `synth resume {folder}`, choose another --out, "
            "or replace it with --force."
        )


@contextmanager
def claimed(folder: Path | None, *, force: bool) -> Iterator[Path]:
    """Make the folder, and try it, before the search, so that no search is lost for want of one."""
    names = [folder] if folder else (Path("run" if number == 1 else f"run-{number}") for number in count(1))
    for name in names:
        is_new = not name.exists()
        try:
            name.mkdir(parents=True, exist_ok=force or folder is not None)
            break
        except OSError as error:
            if folder or force or not isinstance(error, FileExistsError):
                raise SynthError(f"Cannot write in the folder {name}: {error.strerror}.") from None
    with locked(name):
        if not force:
            refuse_occupied(name)
        try:
            yield name
        finally:
            if is_new and not (name / JOURNAL).exists():
                with suppress(OSError):
                    (name / _LOCK).unlink()
                    name.rmdir()


@contextmanager
def begun(folder: Path, history: History) -> Iterator[None]:
    """Start the journal. If the search inside finds nothing, the folder is left as it was."""
    journal, replaced = folder / JOURNAL, folder / _REPLACED
    replaced.unlink(missing_ok=True)
    if journal.exists():
        journal.replace(replaced)
    try:
        write_text(journal, json.dumps(history.header()) + "\n")
        yield
    except SynthError:
        journal.unlink(missing_ok=True)
        if replaced.exists():
            replaced.replace(journal)
        raise
    replaced.unlink(missing_ok=True)


def results(folder: Path) -> list[Path]:
    return [path for pattern in _RESULTS for path in folder.glob(pattern)]


def save(folder: Path, learners: Sequence[Learner], front: Sequence[Learner], sources: Sequence[Path]) -> Saved:
    """One data set gives `model.json`. Several give a numbered model each, under `models/`."""
    paths = [folder / "model.json"]
    if len(learners) > 1:
        stems = [Path(source.name.removesuffix(".gz")).stem for source in sources]
        paths = [folder / "models" / f"{number}-{stem}.json" for number, stem in enumerate(stems, 1)]
    points = [folder / "front" / f"size-{learner.size_}.json" for learner in front]
    stale = set(results(folder)) - {*paths, *points, folder / "algorithm.txt"}
    for learner, path in zip([*learners, *front], [*paths, *points], strict=True):
        path.parent.mkdir(exist_ok=True)
        save_model(learner, path)
    write_text(folder / "algorithm.txt", learners[0].algorithm_ + "\n")
    for path in stale:
        path.unlink()
    return Saved(folder, paths, points)
