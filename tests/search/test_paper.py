from synth.search.limits import Limits
from tests.search.runs import run


def test_the_holdout_is_redrawn_every_500_proposals_and_the_bests_are_cross_validated():
    result, log = run("tree", Limits(None, 1200), strategy="random", protocol="paper")
    by_split = {}
    for record in log.records:
        by_split.setdefault(record.split, []).append(record)
    assert [len(by_split[f"holdout {period}.1"]) for period in (1, 2)] == [500, 500]
    bests = {max(by_split[f"holdout {p}.1"], key=lambda r: (r.score, -r.size)).algorithm for p in (1, 2, 3)}
    assert all({record.algorithm for record in by_split[f"final.{fold}"]} == bests for fold in range(1, 6))
    assert result.winner.candidate.sentence in bests and "cross-validation" in result.scored_on
    assert len({(record.algorithm, record.split) for record in log.records}) == log.evaluations
