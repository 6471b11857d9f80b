import pytest

from synth.errors import SynthError
from synth.study.report.pairing import pair_up
from synth.study.report.reading import read_results
from tests.study.report.studies import DATASETS, failing, study


@pytest.fixture
def paired(tmp_path):
    def run(rows, *arguments, **options):
        rows.to_csv(tmp_path / "results.csv", index=False)
        return pair_up(read_results(tmp_path / "results.csv", *arguments, **options))

    return run


def test_a_failed_cell_scores_the_worst(paired):
    rows = failing(study(), "method == 'fast' and dataset == 'set0' and fold == 0")
    found = paired(rows)
    assert found.scores[2].loc["set0"].tolist() == pytest.approx([0.725 / 2, 0.575, 0.475])
    assert found.cautions == ["2 of 72 cells failed: fast (2). A failed cell counts as a gmean of 0."]
    assert paired(rows, "size").scores[2].loc["set0", "fast"] == pytest.approx((82.5 + 1 + 72.5) / 2)


def test_a_failure_does_not_tie_with_a_cost_that_never_varies(paired):
    sizes = paired(failing(study().assign(size=0), "method == 'fast'"), "size").scores[2]
    assert (sizes["fast"] > sizes["fixed"]).all()


def test_a_method_that_always_fails_stays_in(paired):
    rows = failing(study(), "method == 'fast'")
    for saved in (rows, rows.drop(columns=["error", "kind"]), rows.rename(columns=str.title)):
        assert paired(saved).scores[10]["fast"].tolist() == [0] * 6


def test_a_method_gains_nothing_from_lacking_the_hard_fold(paired):
    found = paired(study().query("not (method == 'fast' and fold == 0 and time_limit == 10)"))
    assert found.scores[2].mean().tolist() == pytest.approx([0.75, 0.65, 0.55])
    assert "6 of 12 folds" in found.cautions[0]
    assert "fast lacks 6" in found.cautions[0]


def test_a_stopped_study_is_compared_as_far_as_it_got(paired):
    found = paired(study().iloc[:-5])
    assert found.scores[10].index.tolist() == DATASETS[:5]
    assert "set5" in found.cautions[0]

    found = paired(study().query("not (method == 'slow' and time_limit == 10)"))
    assert list(found.scores) == [2]
    assert found.cautions == ["Nothing is compared at 10 s, where there is no score for slow."]


def test_a_study_knows_its_measures_and_their_directions(paired):
    assert paired(study(), "accuracy").scores[2].mean().tolist() == pytest.approx([0.3, 0.4, 0.5])
    with pytest.raises(SynthError, match="Did you mean 'gmean'"):
        paired(study(), "gmaen")
    with pytest.raises(SynthError, match="a higher gmean is better"):
        paired(study(), lower_is_better=True)


@pytest.mark.parametrize("name", ["?", "NA", "nan", "#N/A", "-", "None", "Mean", "dataset", "1,5", "007"])
def test_a_studys_names_stay_names(paired, name):
    scores = paired(study().replace({"set0": name, "fast": name})).scores[2]
    assert scores.shape == (6, 3) and scores.loc[name, name] == pytest.approx(0.675)
