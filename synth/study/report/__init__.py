"""A comparison of methods over data sets, as one page with its tables and figures."""

import warnings
from collections.abc import Sequence
from pathlib import Path

from synth.errors import SynthWarning
from synth.study.report.contents import compile_report
from synth.study.report.folder import save
from synth.study.report.reading import read_results


def write_report(
    results_csv: Path,
    out: Path,
    *,
    measure: str | None = None,
    methods: Sequence[str] = (),
    lower_is_better: bool = False,
    missing: Sequence[str] = (),
    encoding: str | None = None,
) -> str:
    """Write `report.html` and `report_files/` in `out`, from a study's results or a plain table of scores.

    Returns the main findings as text. Failures and gaps are warned of.
    """
    results = read_results(
        results_csv, measure, methods, lower_is_better=lower_is_better, missing=missing, encoding=encoding
    )
    report = compile_report(results)
    save(report, out, results_csv)
    for caution in report.cautions:
        warnings.warn(caution, SynthWarning, stacklevel=1)
    return report.text()
