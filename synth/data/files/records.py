"""Delimited text to a header and rows of one width."""

import csv
import io
import re
from collections import Counter
from statistics import median_high

from synth.data.files.columns import wrong_width
from synth.errors import SynthError

Record = tuple[int, list[str]]

# In order of preference: commas also occur inside the cells of the other kinds.
_SEPARATORS = "\t;|,"
QUOTED = re.compile(r'"([^"]*)"')


def split_records(text: str) -> tuple[str, list[Record]]:
    """The separator, and every row with the line that it starts on."""
    if declared := re.match(r'"?sep=([^"\n])"?.*', text, re.IGNORECASE):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator(text)
    # Without `strict`, an unclosed quote swallows rows. With it, no space may follow a closing quote.
    text = re.sub(rf'" +(?={re.escape(separator)}|\n|\Z)', '"', text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    records, line = [], 1
    try:
        for cells in reader:
            records.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise SynthError(f"line {line}: a quote is not closed where its cell ends ({error}).") from None
    return separator, records


def _separator(text: str) -> str:
    # The sniffer wants equal counts on nearly every line. It is shown only which separators each full line
    # has, so that titles, ragged rows and quoted text do not sway it.
    lines = QUOTED.sub("", text[:1_000_000]).split("\n")[:100]
    marks = [Counter(found) for line in lines if (found := re.findall(f"[{_SEPARATORS}]", line))]
    typical = median_high([max(counts.values()) for counts in marks] or [0])
    sample = "\n".join("".join(counts) for counts in marks if 2 * max(counts.values()) > typical) or ","
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    try:
        return sniffer.sniff(sample, _SEPARATORS).delimiter
    except csv.Error:
        raise SynthError("the lines do not share a separator. Name it in a first line such as sep=;") from None


def is_empty(cells: list[str]) -> bool:
    return not any(map(str.strip, cells))


def find_header(records: list[Record]) -> int:
    """The position of the first record that is neither empty nor a title, which fills half a row at most."""
    filled = {
        position: sum(map(bool, map(str.strip, cells)))
        for position, (_, cells) in enumerate(records[:1000])
        if not is_empty(cells)
    }
    if not filled:
        raise SynthError("the file is empty, so there are no rows.")
    typical = median_high(filled.values())
    return next(at for at, count in filled.items() if 2 * count > typical)


def square(names: list[str], records: list[Record]) -> None:
    """Give every row the header's width. Only a separator that ends most lines may make a difference."""
    named = max(position for position, name in enumerate(names, 1) if name)
    usual = Counter(len(cells) for _, cells in records).most_common(1)
    for line, cells in records:
        if len(cells) == len(names):
            continue
        if len(cells) != usual[0][0] or len(cells) < named or not is_empty(cells[len(names) :]):
            advice = "Quote a value that holds the separator, and leave a missing one empty."
            raise wrong_width(line, len(cells), names, advice)
        cells[:] = (cells + [""] * len(names))[: len(names)]
