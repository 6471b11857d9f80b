"""A study's folder, and its record of what the results so far were measured on."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from synth.data.files.locking import holding
from synth.data.files.writing import drafts_in, write_text
from synth.errors import SynthError
from synth.study.folds import Packed, fingerprints
from synth.study.layout import PAGE, RECORD, RESULTS
from synth.study.methods import digest_of, fixed
from synth.study.plan import Plan
from synth.study.results import Results

_FORMAT, _VERSION = "synth-study", 1
_PARTS = {"settings": "setting", "datasets": "data set", "methods": "method", "components": "file of components"}

Record = dict[str, Any]


@contextmanager
def opened(folder: Path, plan: Plan, data: Mapping[str, Packed]) -> Iterator[Results]:
    """Lock the folder, and begin the study or go on with it. The plan may have grown, but nothing may have changed."""
    with holding(folder):
        for draft in (*drafts_in(folder, RECORD), *drafts_in(folder, RESULTS)):
            draft.unlink()
        record = _record_of(plan, data)
        if not (folder / RECORD).exists():
            for path in filter(Path.exists, (folder / RESULTS, folder / PAGE)):
                raise SynthError(f"The study would overwrite {path}. Move that, or choose another --out.")
            _write(folder / RECORD, record)
        earlier = _read(folder / RECORD)
        results = Results(folder / RESULTS, [*plan.datasets, *plan.methods])
        _write(folder / RECORD, _merged(earlier, record, results) if len(results) else record)
        yield results


def _record_of(plan: Plan, data: Mapping[str, Packed]) -> Record:
    return {
        "format": _FORMAT,
        "version": _VERSION,
        "settings": {key: getattr(plan, key) for key in ("folds", "shuffle", "evaluations", "cores")},
        "datasets": {name: fingerprints(packed) for name, packed in data.items()},
        "methods": {name: method.definition() for name, method in plan.methods.items()},
        "components": {
            path.name: digest_of(*(other for other in plan.components if other.name == path.name))
            for path in plan.components
        },
    }


def _write(path: Path, record: Record) -> None:
    write_text(path, json.dumps(record, indent=1) + "\n")


def _read(path: Path) -> Record:
    try:
        record = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        record = None
    if isinstance(record, dict) and record.get("format") == _FORMAT:
        if record.get("version") != _VERSION:
            raise SynthError(f"{path} has version {record.get('version')}, and this synth reads version {_VERSION}.")
        if all(isinstance(record.get(part), dict) for part in _PARTS):
            return record
    raise SynthError(f"{path} is damaged, or is not a study's. Restore it, or choose another --out.")


def _merged(earlier: Record, now: Record, results: Results) -> Record:
    """A data set or a method is bound only while it has rows."""
    for part, what in _PARTS.items():
        is_named = part in ("datasets", "methods")
        for name, entry in now[part].items():
            change = _change(_respelt(earlier[part].get(name, entry)), entry)
            if change and (not is_named or results.has_rows_of(name, is_method=part == "methods")):
                advice = "Restore it, give it a new name, delete its rows," if is_named else "Restore it,"
                raise SynthError(
                    f"The {what} {name!r} has changed since {results.path} was begun ({change}). "
                    f"{advice} or choose another --out."
                )
    return now | {part: earlier[part] | now[part] for part in _PARTS}


def _respelt(entry: Any) -> Any:
    """A later release may spell the same algorithm with more arguments."""
    if isinstance(entry, dict) and isinstance(entry.get("algorithm"), str):
        with suppress(SynthError):
            return fixed(entry["algorithm"]).definition()
    return entry


def _change(before: Any, now: Any) -> str:
    if before == now:
        return ""
    if isinstance(before, dict):
        return "its " + " and ".join(key for key in before | now if before.get(key) != now.get(key))
    return "its content" if isinstance(before, str) else f"from {json.dumps(before)} to {json.dumps(now)}"
