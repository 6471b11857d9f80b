"""A file's bytes to text."""

import gzip
import unicodedata
import zlib
from pathlib import Path

from charset_normalizer import from_bytes

from synth.errors import SynthError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_text(path: Path) -> str:
    """The text of a plain or gzipped file, with composed accents and with `\\n` ending its lines."""
    try:
        data = path.read_bytes()
        if data.startswith(b"\x1f\x8b"):
            data = gzip.decompress(data)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise SynthError(f"the gzip file is truncated or damaged ({error}).") from None
    except OSError as error:
        raise SynthError(f"cannot read the file: {error.strerror}.") from None
    # Tables do not look like prose: judged as prose, valid UTF-8 can lose to Windows-1252. An empty sample
    # leaves the choice to which encoding can decode the whole file.
    match = from_bytes(data, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if match is None or "\0" in str(match):
        raise SynthError("this is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV or ARFF.")
    text = unicodedata.normalize("NFC", str(match).removeprefix("\ufeff"))
    return text.replace("\r\n", "\n").replace("\r", "\n")
