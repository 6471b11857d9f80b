"""A study's folder, and its record of what the results so far were measured on."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from synth.data.files.writing import drafts_in, write_text
from synth.errors import SynthError
from synth.study.folds import Packed, fingerprints
from synth.study.methods import digest_of, fixed
from synth.study.plan import Plan
from synth.study.results import Results

RECORD, RESULTS, REPORT = "study.json", "results.csv", "report.html"

_FORMAT, _VERSION = "synth-study", 1
_PARTS = {"settings": "setting", "datasets": "data set", "methods": "method", "components": "file of components"}

Record = dict[str, Any]


@contextmanager
def opened(folder: Path, plan: Plan, data: Mapping[str, Packed]) -> Iterator[Results]:
    """Lock the folder, and begin the study or go on with it. The plan may have grown, but nothing may have changed."""
    lock = FileLock(folder / ".lock", blocking=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise SynthError(f"Another process is running in {folder}. Wait for it, or choose another folder.") from None
    except OSError as error:
        raise SynthError(f"Cannot write in the folder {folder}: {error.strerror}.") from None
    try:
        for draft in (*drafts_in(folder, RECORD), *drafts_in(folder, RESULTS)):
            draft.unlink()
        record = _record_of(plan, data)
        if (folder / RECORD).exists():
            earlier = _read(folder / RECORD)
            if (folder / RESULTS).exists() and len(Results(folder / RESULTS, ())):
                record = _merged(earlier, record, folder)
        elif taken := [folder / name for name in (RESULTS, REPORT) if (folder / name).exists()]:
            raise SynthError(f"The study would overwrite {taken[0]}. Move that, or choose another --out.")
        write_text(folder / RECORD, json.dumps(record, indent=1) + "\n")
        yield Results(folder / RESULTS, [*plan.datasets, *plan.methods])
    finally:
        lock.release()


def _record_of(plan: Plan, data: Mapping[str, Packed]) -> Record:
    return {
        "format": _FORMAT,
        "version": _VERSION,
        "settings": {key: getattr(plan, key) for key in ("folds", "shuffle", "evaluations", "cores")},
        "datasets": {name: fingerprints(packed) for name, packed in data.items()},
        "methods": {name: method.definition() for name, method in plan.methods.items()},
        "components": {path.name: digest_of(path) for path in plan.components},
    }


def _read(path: Path) -> Record:
    with suppress(ValueError, RecursionError):
        record = json.loads(path.read_bytes())
        if isinstance(record, dict) and record.get("format") == _FORMAT:
            if record.get("version") != _VERSION:
                raise OSError(f"{path} has version {record.get('version')}, and this synth reads {_VERSION}.")
            if all(isinstance(record.get(part), dict) for part in _PARTS):
                return record
    raise SynthError(f"{path} is damaged, or is not a study's. Restore it, or choose another --out.")


def _merged(earlier: Record, now: Record, folder: Path) -> Record:
    for part, what in _PARTS.items():
        for name in now[part].keys() & earlier[part].keys():
            if change := _change(_respelt(earlier[part][name]), now[part][name]):
                advice = "Restore it, give it a new name," if part in ("datasets", "methods") else "Restore it"
                raise SynthError(
                    f"The {what} {name!r} has changed since the results in {folder} were measured ({change}). "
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
