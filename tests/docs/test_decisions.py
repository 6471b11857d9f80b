"""The jobs in docs/decisions.md."""

import json
import re

from docs.getting_started import DOCS, follow
from synth import load_model, read_table
from tests.processes import python_output
from tests.trends import probes, worst_violation


def section(title):
    page = (DOCS / "decisions.md").read_text(encoding="utf-8")
    (found,) = (part for part in page.split("\n## ") if part.startswith(title))
    return found


def test_the_monotone_job_runs_and_keeps_its_constraints(tmp_path):
    written = section("Monotone")
    brief = re.sub(r"--evaluations \d+", "--evaluations 20 --jobs 1 --no-estimate --exclude distil", written)
    followed, printed = follow(brief, tmp_path, python_output)
    assert re.findall("^Monotone:.*", followed, re.MULTILINE) == re.findall("^Monotone:.*", written, re.MULTILINE) != []
    risks = json.loads(printed)
    assert risks == sorted(risks) and risks[0] < risks[-1]

    model = load_model(tmp_path / "run/model.json")
    X, _ = read_table(tmp_path / "examples/customers.csv", target="churn")
    assert worst_violation(model, probes(X, {"support_calls": 1, "hours_used": -1})) <= 1e-15


def test_the_job_in_time_estimates_on_the_latest_rows(tmp_path):
    brief = re.sub(r"--evaluations \d+", "--evaluations 12 --jobs 1 --grammar additive", section("Time"))
    followed, _ = follow(
        re.sub(r"max_evaluations=\d+", 'max_evaluations=5, grammar="additive"', brief), tmp_path, python_output
    )
    for line in ("No model used signed_up itself", "on the latest 500 rows"):
        assert line in followed and line in section("Time")
    model = load_model(tmp_path / "later/model.json")
    assert model.feature_importances_[list(model.feature_names_in_).index("signed_up")] == 0


def test_the_job_with_costs_runs_and_prints_its_cut_off(tmp_path):
    written = section("Costs").partition("```python")[0]
    brief = re.sub(r"--evaluations \d+", "--evaluations 8 --jobs 1 --grammar linear", written)
    followed, _ = follow(brief, tmp_path, lambda code: "")
    lines = re.compile("^(?:Costs|Cut-off|Doing nothing).*", re.MULTILINE)
    assert lines.findall(followed) == lines.findall(written) != []
