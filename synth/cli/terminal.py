"""Output that may hold the data's own text, which must never drive a terminal."""

import re
import sys
from contextlib import suppress

# Control characters but for tab and line feed, and those that reorder the text around them.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def visible(text: str) -> str:
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def tell(message: str) -> None:
    """To stderr, if anything still reads it. Ctrl-C also ends the `tee` that a run is piped to."""
    with suppress(OSError):
        print(visible(message), file=sys.stderr)


def write(text: str) -> None:
    """To stdout. A file or a pipe gets the exact text, in UTF-8. A terminal gets control characters spelt out."""
    is_terminal = sys.stdout.isatty()
    encoding, shown = (sys.stdout.encoding, visible(text)) if is_terminal else ("utf-8", text)
    sys.stdout.flush()
    sys.stdout.buffer.write(shown.encode(encoding, "backslashreplace"))
    sys.stdout.buffer.flush()
