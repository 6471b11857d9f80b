"""The names of what a study's folder holds."""

from pathlib import Path

RECORD, RESULTS, PAGE, FILES = "study.json", "results.csv", "report.html", "report_files"


def is_output(path: Path) -> bool:
    """Whether a study or its report wrote this file."""
    if path.parent.name == FILES:
        return (path.parent.parent / PAGE).exists()
    return path.name in (RECORD, RESULTS, PAGE) and (path.parent / RECORD).exists()
