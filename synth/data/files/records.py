"""Delimited text to rows of cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from statistics import median_high

from synth.data.files.text import lines_of
from synth.errors import SynthError

Record = tuple[int, list[str]]
"""A row, with the line that it starts on."""

# In order of preference: commas also occur inside the cells of the other kinds.
_SEPARATORS = "\t;|,"
_QUOTED = re.compile(r'"([^"]*)"')


def split_records(text: str) -> tuple[str, Iterator[Record]]:
    """The separator, and every row."""
    if declared := re.match(r'"?sep=([^"\n])"?.*', text, re.IGNORECASE):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator(text)
    # Without `strict`, an unclosed quote swallows rows. With it, no space may follow a closing quote.
    spaces = rf" ++(?={re.escape(separator)}|\n|\Z)"
    if separator != " " and re.search('"' + spaces, text):
        text = re.sub(rf'("[^"]*")(?:{spaces})?', r"\1", text)
    return separator, _records(text, separator)


def _records(text: str, separator: str) -> Iterator[Record]:
    reader = csv.reader(lines_of(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if "limit" in str(error):
            limit = f"a cell is over the limit of {csv.field_size_limit():,} characters"
            raise SynthError(f"line {line}: a quote is not closed, or {limit}.") from None
        raise SynthError(f"line {line}: a quote is not closed where its cell ends ({error}).") from None


def padded_cells(text: str) -> set[str]:
    """The cells whose outer spaces are inside quotes, and so are meant."""
    if '" ' not in text and ' "' not in text:
        return set()
    return {match[1] for match in _QUOTED.finditer(text) if "" != match[1].strip() != match[1]}


def _separator(text: str) -> str:
    # The sniffer wants equal counts on nearly every line. It is shown only which separators each full line
    # has, so that titles, ragged rows and quoted text do not sway it.
    lines = _QUOTED.sub("", text[:1_000_000]).split("\n")[:100]
    marks = [Counter(found) for line in lines if (found := re.findall(f"[{_SEPARATORS}]", line))]
    typical = median_high([max(counts.values()) for counts in marks] or [0])
    sample = "\n".join("".join(counts) for counts in marks if 2 * max(counts.values()) > typical) or ","
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    try:
        return sniffer.sniff(sample, _SEPARATORS).delimiter
    except csv.Error:
        raise SynthError("the lines do not share a separator. Name it in a first line such as sep=;") from None
