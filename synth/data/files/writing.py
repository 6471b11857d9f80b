"""Write a file whole or not at all."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from synth.errors import SynthError

_STREAMS = (Path("/dev"), Path("/dev/fd"))


def write_text(path: Path, text: str) -> None:
    try:
        # A device or a pipe must not be replaced, nor the file that /dev/stdout is redirected to.
        if path.parent in _STREAMS or (path.exists() and not path.is_file()):
            with path.open("a", encoding="utf-8", newline="") as stream:
                stream.write(text)
        else:
            _replace(path.resolve(), text)
    except OSError as error:
        raise SynthError(f"Cannot write {path}: {error.strerror}.") from None


def drafts_in(folder: Path, pattern: str) -> list[Path]:
    """What a killed process left of the files that match the pattern."""
    return list(folder.glob(str(_draft_of(Path(pattern), "[0-9]*"))))


def _draft_of(path: Path, process: str) -> Path:
    return path.with_name(f".{path.name}.{process}.tmp")


def _replace(path: Path, text: str) -> None:
    draft = _draft_of(path, str(os.getpid()))
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            with suppress(OSError):  # a private file stays private
                shutil.copymode(path, draft)
            file.write(text)
            file.flush()
            os.fsync(file.fileno())  # or a power cut could leave the new name on an empty file
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
