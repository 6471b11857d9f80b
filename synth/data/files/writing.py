"""Write a file whole or not at all."""

import os
from contextlib import suppress
from pathlib import Path

from synth.errors import SynthError


def write_text(path: Path, text: str) -> None:
    try:
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
            path.write_text(text, encoding="utf-8", newline="")
        else:
            _replace(path.resolve(), text)
    except OSError as error:
        raise SynthError(f"Cannot write {path}: {error.strerror}.") from None


def _replace(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_text(text, encoding="utf-8", newline="")
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
