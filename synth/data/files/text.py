"""A file's bytes to text."""

import gzip
import zlib
from pathlib import Path

from charset_normalizer import from_bytes

from synth.errors import SynthError


def read_text(path: Path) -> str:
    """The text of a plain or gzipped file, with no byte-order mark and with `\\n` ending its lines."""
    try:
        data = path.read_bytes()
        if data.startswith(b"\x1f\x8b"):
            data = gzip.decompress(data)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise SynthError(f"the gzip file is truncated or damaged ({error}).") from None
    except OSError as error:
        raise SynthError(f"cannot read the file: {error.strerror}.") from None
    # Tables are full of symbols, which the default threshold would take for a wrong decoding.
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()
    if match is None or "\0" in str(match):
        raise SynthError("this is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV or ARFF.")
    return str(match).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
