"""A table whose cells are all text: a CSV file or a worksheet."""

import math
import re
from array import array
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import chain, compress, islice

import numpy as np
import pandas as pd

from synth.data.files.body import Body
from synth.data.files.cell_store import CellStore
from synth.data.files.file import File
from synth.data.files.header import read_top
from synth.data.files.plain_columns import plain_columns
from synth.data.files.records import NumberedRow, is_empty
from synth.data.files.regular_rows import regular_rows
from synth.data.inference.cells import FIRST_LONG, Mask, Values
from synth.data.inference.notation import read_number, without_unit
from synth.data.inference.parser import CellParser
from synth.data.schema import Column, Kind, Spelling

_SAMPLE_CELLS = 50_000
_TOTAL = re.compile(r"(grand )?totals?|sum|summe|gesamt|totale|totaal", re.IGNORECASE)


class Grid(File):
    """An open CSV file or worksheet."""

    def __init__(
        self,
        records: Iterator[NumberedRow],
        spelling: Spelling,
        *,
        text: str = "",
        separator: str | None = None,
        padded: Container[str] = (),
        keep_gaps: bool = False,
        header: bool | None = None,
        wanted: Sequence[Column] = (),
    ) -> None:
        """A CSV file's records come from its `text`, and a worksheet has neither that nor a separator.

        With `keep_gaps`, a row of empty cells between other rows counts as a row.
        `header` and `wanted` are as in `open_file`.
        """
        unit = "row" if separator is None else "line"
        top = read_top(records, spelling, wanted, header=header, unit=unit, spaced=separator == " ")
        sample = islice(chain.from_iterable(top.sample), _SAMPLE_CELLS)
        parser = CellParser(spelling, sample, padded=padded, points_are_decimal=separator in (",", None))
        names = [parser.trim(cell) for cell in top.names]

        body = Body(top, spelling.missing)
        if separator and any(names) and (store := regular_rows(text, separator, top)):
            lines = top.rest[0][0] + np.arange(store.n_rows)
        else:
            rows = body.data(chain(top.rest, records), wanted)
            usual_width = Counter(map(len, top.sample)).most_common(1)[0][0] if top.sample else len(names)
            store, found = CellStore(len(names)), array("q")
            for line, cells in body.of_one_width(rows, names, usual_width, keep_gaps=keep_gaps):
                found.append(line)
                store.append(cells)
            lines = np.array(found, dtype=np.intp)
        self._store = store
        self._kept = [at for at, name in enumerate(names) if name or not is_empty(store.column(at))]
        names = [names[at] or f"column {at + 1}" for at in self._kept]
        super().__init__(names, lines, parser, unit)

        self.has_header = top.has_header
        self.gaps = body.gaps
        """The lines of the empty rows that were kept."""
        self.left_out = body.left_out
        """The lines of each kind of row below the header that is not data."""
        if top.n_titles:
            self.skipped.append(f"what is above the {'header' if top.has_header else 'table'} on {unit} {top.line}")
        self.skipped += [f"{what} ({len(at):,})" for what, at in body.left_out.items()]

    def ends_in_totals(self) -> bool:
        """Whether the last row is headed as a total, and holds the sum of a column."""
        if len(self.lines) < 3 or not _TOTAL.fullmatch(self.cells(0, slice(-1, None))[0].strip(" :")):
            return False
        for index in range(1, len(self.names)):
            texts, _ = without_unit([cell.strip() for cell in self.cells(index)])
            *parts, total = (read_number(text, bool(self.parser.spelling.decimal_comma)) for text in texts)
            known = [part for part in parts if part]
            if total and len(known) > 1 and math.isclose(sum(known), total, rel_tol=1e-3):
                return True
        return False

    def values(self, index: int, kind: Kind | None, rows: Mask | None = None) -> Values:
        cells = self.cells(index)
        return self.parser.values(
            self._place(index, rows), cells if rows is None else list(compress(cells, rows.tolist())), kind
        )

    def columns(self, kinds: Mapping[int, Kind | None], rows: Mask | None = None) -> list[Values]:
        wanted = np.zeros(self._store.width, dtype=bool)
        numeric = [at for at, kind in kinds.items() if kind in (None, "numeric")]
        wanted[[self._kept[at] for at in numeric if self.names[at] not in self.parser.doubtful]] = True
        positions, numbers = plain_columns(self._store, wanted, self.parser)
        numbers = self.parser.unmarked(numbers if rows is None else numbers[:, rows])
        # A column of gaps has no type, and very long numbers may be codes.
        largest = np.maximum(np.fmax.reduce(numbers, 1, initial=-np.inf), -np.fmin.reduce(numbers, 1, initial=np.inf))
        is_read = (largest >= 0) & (largest < FIRST_LONG)
        read = dict(compress(zip(positions.tolist(), numbers, strict=True), is_read.tolist()))
        return [
            read[self._kept[at]] if self._kept[at] in read else self.values(at, kind, rows)
            for at, kind in kinds.items()
        ]

    def labels(self, index: int) -> "pd.Categorical[str]":
        return self.parser.labels(self._place(index), self.cells(index))

    def cells(self, index: int, rows: slice = slice(None)) -> list[str]:
        """A column's cells as the file spells them, untrimmed."""
        return self._store.column(self._kept[index], rows)
