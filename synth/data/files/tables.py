"""A file to the DataFrames that training, testing and prediction need."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, TypedDict, Unpack, overload

import attrs
import numpy as np
import pandas as pd

from synth.data.files.file import File
from synth.data.files.grid import Grid
from synth.data.files.opening import Names, naming, open_file, warn
from synth.data.files.text import tidy
from synth.data.frame_arrays import FrameArrays
from synth.data.inference.cells import Floats, Mask, Values
from synth.data.inference.identifiers import find_identifiers, left_out_message, nothing_left_message
from synth.data.inference.notation import is_number, without_unit
from synth.data.limits import MOST_CLASSES, require_within
from synth.data.notes import attach_choice, attach_spelling
from synth.data.reading import EVERY_COLUMN
from synth.data.schema import Column, Kind, LeftOut, Spelling
from synth.errors import SynthError, suggest

_MANY_COLUMNS = 1000


@attrs.frozen(eq=False)
class Labelled:
    """The rows of a file that have a label."""

    features: pd.DataFrame
    labels: "pd.Series[str]"
    weights: Floats
    roles: Mapping[str, str]
    """For each column that was asked for, the name that the file gives it."""
    form: str
    """The file's format, in words."""
    dropped: list[str]
    """A phrase for each part of the file that was left out, other than those in `left_out`."""
    left_out: Sequence[LeftOut] = ()
    """The identifiers."""


class _Corrections(TypedDict, total=False):
    ignore: str | Iterable[str]
    keep: str | Iterable[str]
    text: str | Iterable[str]
    nominal: str | Iterable[str]
    missing: str | float | Iterable[str | float]
    encoding: str | None
    header: bool | None


@overload
def read_table(
    path: str | os.PathLike[str],
    target: str | None = None,
    *,
    return_weights: Literal[False] = False,
    **corrections: Unpack[_Corrections],
) -> "tuple[pd.DataFrame, pd.Series[str]]": ...
@overload
def read_table(
    path: str | os.PathLike[str],
    target: str | None = None,
    *,
    return_weights: Literal[True],
    **corrections: Unpack[_Corrections],
) -> "tuple[pd.DataFrame, pd.Series[str], Floats]": ...
def read_table(
    path: str | os.PathLike[str],
    target: str | None = None,
    *,
    ignore: str | Iterable[str] = (),
    keep: str | Iterable[str] = (),
    text: str | Iterable[str] = (),
    nominal: str | Iterable[str] = (),
    missing: str | float | Iterable[str | float] = (),
    encoding: str | None = None,
    header: bool | None = None,
    return_weights: bool = False,
) -> "tuple[pd.DataFrame, pd.Series[str]] | tuple[pd.DataFrame, pd.Series[str], Floats]":
    """Read an ARFF, CSV, TSV, Excel or Parquet file as `(X, y)` or `(X, y, weights)`.

    Numeric columns are float64 with NaN for missing values, and sparse if the file is. Dates are datetime64, in
    UTC. Nominal columns, free text and `y` are categoricals of text. Identifiers and rows without a label are
    left out, with a warning. A file that cannot be read raises a ValueError that names the cause and its place.

    Parameters
    ----------
    target : str or None
        The column of labels. By default it is the last that is not ignored.
    ignore : str or list of str
        Columns to leave out.
    keep : str or list of str
        Columns to keep as they are even if they look like identifiers or free text, or "*" for all.
    text : str or list of str
        Columns of free text, whatever they look like. An estimator that is fitted on `X` learns from their words.
    nominal : str or list of str
        Columns to read as categories, whatever they look like. They are kept.
    missing : str, number or list
        What marks a missing value in any column, besides the usual markers.
    encoding : str or None
        The encoding of a text file, such as "cp1251". None detects it.
    header : bool or None
        Whether the first row of a CSV file or a sheet names the columns. None detects it.
    return_weights : bool
        A row weighs 1 unless an ARFF file says otherwise.
    """
    table = read_labelled(
        path,
        target,
        ignore=_texts(ignore),
        keep=_texts(keep),
        text=_texts(text),
        nominal=_texts(nominal),
        missing=_texts(missing),
        encoding=encoding,
        header=header,
        in_python=True,
    )
    if table.left_out:
        warn(path, left_out_message(table.left_out, in_python=True))
    return (table.features, table.labels, table.weights) if return_weights else (table.features, table.labels)


def _texts(given: str | float | Iterable[str | float] | None) -> list[str]:
    if given is None:
        return []
    return list(map(str, given if isinstance(given, Iterable) and not isinstance(given, str) else [given]))


def read_labelled(
    path: str | os.PathLike[str],
    target: str | None,
    *,
    ignore: Iterable[str] = (),
    keep: Sequence[str] = (),
    text: Iterable[str] = (),
    nominal: Iterable[str] = (),
    missing: Iterable[str] = (),
    encoding: str | None = None,
    header: bool | None = None,
    roles: Mapping[str, tuple[str, Kind | None]] | None = None,
    in_python: bool = False,
) -> Labelled:
    """Read a file to learn from. `roles` gives, for an option, the column that it names and the type it needs.

    `in_python` makes a message name arguments, in place of options.
    """
    with naming(path):
        file, form = open_file(Path(path), _with_markers(Spelling(), missing), encoding, keep_gaps=False, header=header)
        names = Names(file.names)
        ignored, categorical = names.listed(ignore, "to ignore"), names.listed(nominal, "to read as nominal")
        kept = categorical | names.listed((name for name in keep if name != EVERY_COLUMN), "to keep")
        worded = names.listed(text, "to read as text")
        if both := worded & kept:
            raise SynthError(f"column {file.names[min(both)]!r} cannot be both free text and kept as categories.")
        kinds: dict[int, Kind | None] = dict.fromkeys(at for at in range(len(file.names)) if at not in ignored)
        kinds |= dict.fromkeys((categorical | worded) - ignored, "nominal")
        if not kinds:
            raise SynthError("there is no column to read.")
        at_target = max(kinds) if target is None else names.the_one_called(target, "to be the target")
        target = file.names[at_target]
        for option, listed in (("--ignore", ignored), ("--text", worded)):
            if at_target in listed:
                raise SynthError(f"{option} names {target!r}, which is the target.")
        if at_target in file.targets:
            ignored |= file.targets - {at_target}
            kinds = {at: kind for at, kind in kinds.items() if at not in ignored}
        if len(set(file.names)) < len(file.names):
            for at in kinds:
                names.the_one_called(file.names[at], "")
        found = {}
        for option, (name, kind) in (roles or {}).items():
            if not names.all_called(name):
                raise SynthError(f"{option} names no column: {name!r}. {suggest(name, file.names)}")
            if (at := names.the_one_called(name, "")) == at_target:
                raise SynthError(f"{option} names {name!r}, which is the target. Name another with --target.")
            kinds[at], found[option] = kind, file.names[at]
        del kinds[at_target]
        if not len(file.lines):
            raise SynthError("there are no rows below the header.")
        if len(file.names) == 1:
            raise SynthError(f"{target!r} is the only column. Separate columns by commas, semicolons, tabs or bars.")
        if len(kinds) <= len(set(found.values())):
            raise SynthError("no column is left to learn from.")

        labels, rows, dropped = _labelled_rows(path, file, at_target)
        values = dict(zip([file.names[at] for at in kinds], file.columns(kinds, rows), strict=True))
        _check_classes(target, labels, any_number=at_target in categorical or file.declares_categories(at_target))
        kept_names = [EVERY_COLUMN] if EVERY_COLUMN in keep else [file.names[at] for at in sorted(kept)]
        inputs = {name: column for name, column in values.items() if name not in found.values()}
        weights = file.weights if rows is None else file.weights[rows]
        named = values.get(found.get("--weights", ""))
        counts = weights * np.asarray(named) if named is not None and named.dtype.kind == "f" else weights
        text_names = [file.names[at] for at in sorted(worded)]
        unusual = [] if EVERY_COLUMN in keep else _identifiers(inputs, labels, counts, {*kept_names, *text_names})
        text_names += [column.name for column in unusual if column.reason == "free text"]
        left_out = [column for column in unusual if column.reason == "identifier"]
        if len(left_out) == len(inputs):
            raise SynthError(nothing_left_message(left_out, in_python=in_python))
    for column in left_out:
        del values[column.name]
    features = _joined(values, len(labels))
    spelling = file.parser.found_spelling()
    attach_spelling(features, attrs.evolve(spelling, columns=tuple(file.names), target_position=at_target))
    attach_choice(features, kept_names, text_names, left_out)
    dropped += [f"column {file.names[at]!r}" for at in sorted(ignored) if at not in kinds]
    return Labelled(features, pd.Series(labels, name=target), weights, found, form, dropped, left_out)


def _identifiers(
    inputs: Mapping[str, Values], labels: "pd.Categorical[str]", weights: Floats, kept: set[str]
) -> list[LeftOut]:
    names = list(inputs)
    positions = {at for at, name in enumerate(names) if name in kept}
    found = find_identifiers(names, FrameArrays(list(inputs.values())), labels.codes, weights, positions)
    return [LeftOut(names[at], reason) for at, reason in found.items()]


def read_columns(
    path: str | os.PathLike[str],
    kinds: Mapping[str, Kind],
    spelling: Spelling | None = None,
    *,
    missing: Iterable[str] = (),
    encoding: str | None = None,
    header: bool | None = None,
    trained: Sequence[Column] = (),
) -> pd.DataFrame:
    """Every row of the named columns, in the mapping's order and of its types.

    `spelling` and `trained` are the training file's. Its columns help to read a file without a header.
    """
    spelling = _with_markers(spelling or Spelling(), missing)
    with naming(path):
        file, _ = open_file(Path(path), spelling, encoding, keep_gaps=True, header=header, wanted=trained)
        frame = _frame(file, _find(file, kinds), None)
    if isinstance(file, Grid) and file.gaps:
        where = f"{len(file.gaps):,}, the first on {file.unit} {file.gaps[0]}"
        warn(path, f"empty rows ({where}) get a prediction too, so that the rows stay in line.")
    return frame


def read_like(
    path: str | os.PathLike[str],
    target: str,
    trained: Sequence[Column],
    spelling: Spelling,
    encoding: str | None,
    header: bool | None = None,
) -> Labelled:
    """Read a file to test on, with the training file's columns and spelling."""
    wanted = [*trained, Column(target, ())]
    with naming(path):
        file, form = open_file(Path(path), spelling, encoding, keep_gaps=False, header=header, wanted=wanted)
        columns = _find(file, {column.name: column.kind for column in wanted})
        labels, rows, dropped = _labelled_rows(path, file, columns.pop(target)[0])
        if not len(labels):
            raise SynthError(f"no row has a label in {target!r}.")
        weights = file.weights if rows is None else file.weights[rows]
        return Labelled(_frame(file, columns, rows), pd.Series(labels, name=target), weights, {}, form, dropped)


def _with_markers(spelling: Spelling, missing: Iterable[str]) -> Spelling:
    markers = (*spelling.missing, *(tidy(marker).strip() for marker in missing))
    return attrs.evolve(spelling, missing=tuple(dict.fromkeys(markers)))


def _find(file: File, kinds: Mapping[str, Kind]) -> dict[str, tuple[int, Kind | None]]:
    names = Names(file.names)
    # A column that is there under its own name does not also stand for one that differs from it in case.
    found = {
        name: [at for at in names.all_called(name) if file.names[at] == name or file.names[at] not in kinds]
        for name in kinds
    }
    if absent := [name for name in kinds if not found[name]]:
        more = f" (and {len(absent) - 1} more)" if len(absent) > 1 else ""
        unused = [name for name in file.names if name not in kinds]
        hint = f" {suggest(absent[0], unused)}" if unused else ""
        raise SynthError(f"the model needs the column {absent[0]!r}{more}, which is absent.{hint}")
    taken: dict[int, str] = {}
    for name in kinds:
        if (other := taken.setdefault(at := names.the_one_called(name, ""), name)) != name:
            raise SynthError(f"the model needs the columns {other!r} and {name!r}. {file.names[at]!r} cannot be both.")
    return {name: (at, kinds[name]) for at, name in taken.items()}


def _frame(file: File, columns: Mapping[str, tuple[int, Kind | None]], rows: Mask | None) -> pd.DataFrame:
    values = dict(zip(columns, file.columns(dict(columns.values()), rows), strict=True))
    return _joined(values, len(file.lines) if rows is None else int(rows.sum()))


def _joined(columns: Mapping[str, Values], n_rows: int) -> pd.DataFrame:
    """The columns as a frame. If they are very many, those of numbers become one block: pandas works block by block."""
    numeric = {name: each for name, each in columns.items() if type(each) is np.ndarray and each.dtype == np.float64}
    if len(numeric) < _MANY_COLUMNS:
        return pd.DataFrame(columns, index=pd.RangeIndex(n_rows), copy=False)
    block = pd.DataFrame(np.array(list(numeric.values())).T, columns=list(numeric), copy=False)
    others = _joined({name: each for name, each in columns.items() if name not in numeric}, n_rows)
    return block if others.columns.empty else pd.concat([block, others], axis="columns")[list(columns)]


def _labelled_rows(
    path: str | os.PathLike[str], file: File, index: int
) -> "tuple[pd.Categorical[str], Mask | None, list[str]]":
    """The labels, which rows have one unless all do, and what is left out."""
    labels, dropped = file.labels(index), list(file.skipped)
    kept = labels.codes >= 0
    unlabelled = file.lines[~kept]
    if isinstance(file, Grid) and file.ends_in_totals():
        kept[-1], unlabelled = False, unlabelled[unlabelled < file.lines[-1]]
        dropped.append(f"the totals on {file.unit} {file.lines[-1]}")
        warn(path, f"left out {dropped[-1]}.")
    if len(unlabelled) and kept.any():
        dropped.append(f"rows without a label ({len(unlabelled):,})")
        where = f"in {file.names[index]!r}, the first on {file.unit} {unlabelled[0]}"
        warn(path, f"left out {len(unlabelled):,} of {len(kept):,} rows without a label {where}.")
    if kept.all():
        return labels, None, dropped
    labels = labels[kept]
    return labels if file.declares_categories(index) else labels.remove_unused_categories(), kept, dropped


def _check_classes(target: str, labels: "pd.Categorical[str]", *, any_number: bool) -> None:
    """Refuse labels that are not classes. Without `any_number`, those that seldom repeat are refused too."""
    classes = labels.categories[np.unique(labels.codes)].tolist()
    if len(classes) < 2:
        found = f"only one class, {classes[0]!r}" if classes else "no labels"
        raise SynthError(f"the target {target!r} has {found}. Classification needs two classes or more.")
    count, rows = len(classes), len(labels)
    if not any_number and count > 3:
        numeric = all(map(is_number, without_unit(classes[:1000])[0]))
        if count > max(20, 0.8 * rows) or (numeric and (count > 0.8 * rows or count > max(20, 0.5 * rows))):
            what, cause = ("numbers", "a measurement") if numeric else ("values", "free text")
            raise SynthError(
                f"the target {target!r} has {count:,} different {what} in {rows:,} rows, so it is {cause} or an "
                "identifier. Name another with --target, or name it with --nominal if these are classes."
            )
    require_within(count, MOST_CLASSES, f"classes in the target {target!r}", "Name another with --target.")
