"""`report.html`: one file, with no script and nothing to fetch."""

from collections.abc import Sequence

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from synth.families import wording
from synth.language.compiling import abridge
from synth.report import charts
from synth.report.merits import merits
from synth.report.pseudocode import explanation
from synth.report.summary import Summary, basis_of

_MOST_CLASSES = 30
_MOST_CHOICES = 15

_TEMPLATE = Environment(
    loader=PackageLoader("synth.report", ""),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
).get_template("page.html")


def render_page(summary: Summary, progress: Sequence[tuple[float, float]]) -> str:
    result, sign, found = summary.result, summary.sign, merits(summary.log.records)
    sizes, scores = [point.size for point in result.finalists], [sign * point.score for point in result.finalists]
    return _TEMPLATE.render(
        summary=summary,
        estimates=[summary.signed(estimate) for estimate in summary.estimates],
        sentence=abridge(result.winner.candidate.algorithm),
        explanation=explanation(result.winner.candidate.algorithm),
        progress=charts.over_time([(seconds, sign * score) for seconds, score in progress], summary.seconds),
        front=charts.against_size(sizes, scores),
        families=[merit for merit in found if not merit.choice],
        choices=[merit for merit in found if merit.choice][:_MOST_CHOICES],
        frame=charts,
        abridge=abridge,
        basis_of=basis_of,
        commonest=_commonest,
        wording=wording,
    )


def _commonest(confusion: pd.DataFrame) -> pd.DataFrame:
    kept = sorted(confusion.sum(axis=1).to_numpy().argsort(kind="stable")[-_MOST_CLASSES:].tolist())
    return confusion.iloc[kept, kept]
