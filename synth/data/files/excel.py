"""An Excel workbook to rows of text, which are then read as a CSV file's are."""

import io
import warnings
import zipfile
from datetime import datetime, time
from typing import Any

from synth.data.files.records import Record
from synth.data.files.text import tidy
from synth.data.frames import as_text
from synth.data.limits import MOST_WORKBOOK_CELLS, require_unpackable, require_within
from synth.errors import SynthError

_MOST_ROWS = 2**20  # Excel's own limit


def read_workbook(data: bytes) -> tuple[list[Record], str, list[str]]:
    """The rows of the visible sheet that has the most values, its name, and the other sheets that have any."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            # zipfile gives no more of a member than the size that it declares.
            require_unpackable(sum(member.file_size for member in archive.infolist()), len(data))
            if "xl/workbook.xml" not in archive.namelist():
                raise SynthError("this is a zip archive, but not an .xlsx workbook. Unpack it, or save it as .xlsx.")
        sheets = _read_sheets(data)
    except (SynthError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part causes
        raise SynthError(f"the workbook is truncated or damaged ({error}).") from None
    sizes = {name: sum(len(cells) - cells.count("") for _, cells in rows) for name, rows in sheets.items()}
    if not any(sizes.values()):
        raise SynthError("the workbook is empty, so there are no rows.")
    chosen = max(sizes, key=sizes.__getitem__)
    rows = sheets[chosen]
    width = max(len(cells) for _, cells in rows)
    require_within(width * len(rows), MOST_WORKBOOK_CELLS, "cells in a workbook", "Save it as CSV.")
    for _, cells in rows:
        cells += [""] * (width - len(cells))
    return rows, chosen, [name for name, size in sizes.items() if size and name != chosen]


def _read_sheets(data: bytes) -> dict[str, list[Record]]:
    try:
        from openpyxl import load_workbook
    except ImportError:
        raise SynthError("reading Excel needs openpyxl: pip install 'algosynth[excel]'. Or save it as CSV.") from None
    sheets: dict[str, list[Record]] = {}
    count = 0
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions that it would not save
        book: Any = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible":
                continue
            sheet.reset_dimensions()  # some programs declare too few cells, and others a million empty rows
            rows = sheets[sheet.title] = []
            for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
                count += len(values)
                require_within(number, _MOST_ROWS, "rows in a sheet")
                require_within(count, MOST_WORKBOOK_CELLS, "cells in a workbook", "Save it as CSV.")
                rows.append((number, _texts(values)))
            while rows and not rows[-1][1]:
                rows.pop()
    return sheets


def _texts(values: tuple[object, ...]) -> list[str]:
    """Without the empty cells at the end, which may only have a format."""
    texts = ["" if value is None else _text(value) for value in values]
    while texts and not texts[-1]:
        texts.pop()
    return texts


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return tidy(value).replace("\0", "") if isinstance(value, str) else as_text(value)
