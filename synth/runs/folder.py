"""The folder that `synth evolve` fills, and `synth resume` goes on in."""

import json
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from synth.data.files.locking import LOCK, holding
from synth.data.files.packing import unpacked_name
from synth.data.files.writing import drafts_in, write_text
from synth.errors import SynthError

JOURNAL, REPORT, META_TEST = "journal.jsonl", "report.html", "meta-test.csv"
FRONT = "front/size-[0-9]*.json"

_REPLACED = ".replaced-[0-9]*.jsonl"
"""The journals of the runs that `--force` is replacing. While there is one, the results are not yet the new run's."""
_MODELS = ("model.json", "models/[0-9]*-*.json")
_RESULTS = ("algorithm.txt", META_TEST, *_MODELS, FRONT)
_FILES = (JOURNAL, REPORT, *_RESULTS)


def resume_command(folder: Path) -> str:
    return f"synth resume {shlex.quote(str(folder))}"


def has_journal(folder: Path) -> bool:
    return (folder / JOURNAL).is_file() or bool(_replaced(folder))


def has_own_model(folder: Path) -> bool:
    """Whether it holds a model of the run in its journal, and not one of a run that is being replaced."""
    return bool(_matching(folder, _MODELS)) and not _replaced(folder)


def owner_of(path: Path) -> Path | None:
    """The run folder that keeps, or will keep, one of its own files at this path."""
    path = path.resolve()
    for pattern in (*_FILES, _REPLACED, LOCK):
        if path.match(pattern) and has_journal(folder := path.parents[pattern.count("/")]):
            return folder
    return None


def is_being_replaced(model: Path) -> bool:
    folder = owner_of(model)
    return folder is not None and bool(_replaced(folder))


def _replaced(folder: Path) -> list[Path]:
    """The journals of the runs that are being replaced, the earliest first."""
    return sorted(folder.glob(_REPLACED))


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    with holding(folder):
        _tidy(folder)
        yield


def _tidy(folder: Path) -> None:
    """Clean up after a process that was killed while it wrote a file, or between two journals."""
    for pattern in _FILES:
        for draft in drafts_in(folder, pattern):
            draft.unlink()
    if (replaced := _replaced(folder)) and not (folder / JOURNAL).exists():
        replaced[-1].replace(folder / JOURNAL)


def refuse_occupied(folder: Path) -> None:
    advice = "choose another --out, or replace it with --force."
    if has_journal(folder):
        raise SynthError(f"{folder} already holds a run. Go on with `{resume_command(folder)}`, {advice}")
    if taken := _matching(folder, _FILES):
        raise SynthError(f"The run would overwrite {taken[0]}. Move that, {advice}")


@contextmanager
def claimed(folder: Path | None, *, force: bool) -> Iterator[Path]:
    """Make and lock a folder before the search, so that no search is lost for want of one."""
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
                    (name / LOCK).unlink()
                    name.rmdir()


@contextmanager
def begun(folder: Path, header: dict[str, Any], has_found_nothing: Callable[[], bool]) -> Iterator[None]:
    """Start the journal. If the search inside finds nothing, the folder goes back to the earlier run."""
    journal = folder / JOURNAL
    if journal.exists():
        journal.replace(folder / f".replaced-{len(_replaced(folder)) + 1:04}.jsonl")
    try:
        write_text(journal, json.dumps(header) + "\n")
        yield
    except SynthError:
        if has_found_nothing():
            journal.unlink(missing_ok=True)
            _tidy(folder)
        raise


def _matching(folder: Path, patterns: Sequence[str]) -> list[Path]:
    return [path for pattern in patterns for path in folder.glob(pattern)]


def model_paths(folder: Path, sources: Sequence[Path]) -> list[Path]:
    """One data set gives `model.json`. Several give a numbered model each, under `models/`."""
    if len(sources) == 1:
        return [folder / "model.json"]
    stems = [Path(unpacked_name(source.name)).stem for source in sources]
    return [folder / "models" / f"{number}-{stem}.json" for number, stem in enumerate(stems, 1)]


@contextmanager
def replacing_results(folder: Path, new: set[Path]) -> Iterator[None]:
    """Once the `new` files have been written inside, remove all other results, and the journals of replaced runs."""
    stale = set(_matching(folder, (*_RESULTS, REPORT))) - new
    yield
    for path in [*stale, *reversed(_replaced(folder))]:
        path.unlink()
