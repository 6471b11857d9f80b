"""`results.csv`, which grows by whole lines. docs/formats.md describes it."""

import csv
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from synth.data.files.writing import write_text
from synth.errors import SynthError
from synth.export.csv_output import as_csv, inert
from synth.study.cells import Cell, Key, Row

COLUMNS = (
    *("dataset", "method", "time_limit", "seed", "fold"),
    *("accuracy", "gmean", "sensitivity", "specificity", "f1"),
    *("search_metric", "search_score", "test_score"),
    *("algorithm", "kind", "size", "evaluations", "seconds", "error"),
)


class Results:
    def __init__(self, path: Path, names: Iterable[str]) -> None:
        """Begin the file, or mend one that a crash tore. The names are those of the data sets and methods."""
        self.path = path
        given = list(names)
        self._written = dict(zip(given, inert(given, "name"), strict=True))
        self._errors: dict[Key, str] = {}
        content = path.read_bytes() if path.exists() else b""
        whole = content[: content.rfind(b"\n") + 1]
        if not whole:
            write_text(path, as_csv([COLUMNS]))
            return
        self._read(whole)
        if whole != content:
            os.truncate(path, len(whole))

    def _read(self, content: bytes) -> None:
        """Line by line, so that a stray quote cannot swallow the rows below it."""
        header, *lines = content.decode("utf-8-sig", errors="replace").split("\n")
        if header.strip().replace('"', "") != ",".join(COLUMNS):
            raise SynthError(
                f"{self.path} lacks the columns of a study's results. Restore it, or choose another --out."
            )
        for number, line in enumerate(lines, 2):
            try:
                if line.strip():
                    row = dict(zip(COLUMNS, next(csv.reader([line])), strict=True))
                    limit = float(row["time_limit"]) if row["time_limit"] else None
                    self._errors[row["dataset"], row["method"], limit, int(row["seed"]), int(row["fold"])] = row[
                        "error"
                    ]
            except (ValueError, csv.Error):
                raise SynthError(
                    f"{self.path}, line {number}: this row is damaged. Delete it, to run it again."
                ) from None

    def has(self, key: Key) -> bool:
        return (self._written[key[0]], self._written[key[1]], *key[2:]) in self._errors

    def has_rows_of(self, name: str) -> bool:
        return any(self._written[name] in key[:2] for key in self._errors)

    def __len__(self) -> int:
        return len(self._errors)

    @property
    def errors(self) -> list[str]:
        return list(filter(None, self._errors.values()))

    def add(self, cell: Cell, rows: Sequence[Row]) -> None:
        lines = []
        for limit, row in zip(cell.time_limits, rows, strict=True):
            key = self._written[cell.dataset], self._written[cell.name], limit, cell.seed, cell.fold
            (self._errors[key],) = inert([" ".join(row.get("error", "").split())], "error")
            row = row | dict(zip(COLUMNS, key, strict=False)) | {"error": self._errors[key]}
            if "seconds" in row:
                row["seconds"] = round(row["seconds"], 4)
            lines.append(",".join(_field(row.get(column)) for column in COLUMNS) + "\n")
        try:
            with self.path.open("ab") as file:
                file.write("".join(lines).encode(errors="backslashreplace"))
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise SynthError(f"Cannot write {self.path}: {error.strerror}. The same command goes on.") from None


def _field(value: str | float | None) -> str:
    if isinstance(value, str) and value:
        return as_csv([[value]]).removesuffix("\n")
    return "" if value is None else str(value).removesuffix(".0")
