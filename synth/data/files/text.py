"""A file to bytes, and bytes to text."""

import codecs
import gzip
import io
import unicodedata
import zlib
from collections.abc import Iterator
from pathlib import Path

from charset_normalizer import from_bytes

from synth.data.limits import require_unpackable
from synth.errors import SynthError

_CHUNK = 2**22


def read_bytes(path: Path) -> bytes:
    """A plain or gzipped file's content. A pipe has no size, so the limits are checked as it arrives."""
    try:
        with path.open("rb") as file:
            require_unpackable(size := path.stat().st_size, size)
            data = _drain(file, None)
        if data.startswith(b"\x1f\x8b"):
            with gzip.GzipFile(fileobj=(packed := io.BytesIO(data))) as unpacked:
                data = _drain(unpacked, packed)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise SynthError(f"the gzip file is truncated or damaged ({error}).") from None
    except OSError as error:
        raise SynthError(f"cannot read the file: {error.strerror}.") from None
    return data


def _drain(stream: io.BufferedIOBase, packed: io.BytesIO | None) -> bytes:
    content = io.BytesIO()
    while content.write(stream.read(_CHUNK)):
        require_unpackable(content.tell(), (packed or content).tell())
    return content.getvalue()


def decode(data: bytes, encoding: str | None, legacy: str | None) -> tuple[str, str]:
    """The text, with composed accents and with `\\n` ending its lines, and the name of its encoding.

    Without `encoding` it is UTF-8, UTF-16 or else `legacy`, which is Windows-1252 by default.
    """
    if encoding is None:
        # Tables do not look like prose: judged as prose, valid UTF-8 can lose to Windows-1252. An empty sample
        # leaves the choice to which encoding can decode the whole file.
        choices = ["utf_8", "utf_16", legacy or "cp1252"]
        match = from_bytes(data, steps=1, chunk_size=0, cp_isolation=choices, preemptive_behaviour=False).best()
        if match is None:
            raise SynthError(f"this is not text in UTF-8, UTF-16 or {choices[-1]}. Name its encoding with --encoding.")
        text, encoding = str(match), match.encoding
    else:
        try:
            text = data.decode(encoding)
        except LookupError:
            raise SynthError(f"--encoding takes a name such as utf-8, latin-1 or cp1251, not {encoding!r}.") from None
        except ValueError as error:
            raise SynthError(f"this is not text in {encoding} ({error}). Name another --encoding.") from None
    text = tidy(text.removeprefix("\ufeff"))
    if (at := text.find("\0")) >= 0:
        line = text.count("\n", 0, at) + 1
        raise SynthError(
            f"line {line} has a NUL character, so this is not text. Remove it, or name the encoding with --encoding."
        )
    return text, codecs.lookup(encoding).name


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n")


def lines_of(text: str) -> Iterator[str]:
    """Each line with its end. `split` would copy the whole text, and StringIO takes four bytes a character."""
    start = 0
    while start < len(text):
        end = text.find("\n", start) + 1 or len(text)
        yield text[start:end]
        start = end
