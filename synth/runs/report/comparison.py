"""The tested model in one ranking with doing nothing and with the classics."""

from statistics import fmean
from typing import Literal, NamedTuple

from synth.data import wording
from synth.runs.report.summary import Summary, classic_title
from synth.search.estimate import Estimate

_OPEN_CLASSICS = 8


class Rival(NamedTuple):
    kind: Literal["winner", "nothing", "classic"]
    title: str
    size: float
    is_over_size: bool
    score: float | None
    """By the run's metric."""
    measure: float
    """What the ranking goes by: the cost if there are costs, and else the score."""


class Comparison(NamedTuple):
    measure: str
    is_loss: bool
    shown: list[Rival]
    """Best first: the winner, doing nothing, the best classics, all that beat it, and the best within the cap."""
    rest: list[Rival]
    winner: Rival
    constants: list[Rival]
    """Doing nothing, and another class for every row if that is cheaper."""
    best_classics: list[Rival]
    """The best of all, and if that is over the cap, the best within it."""


def compare(summary: Summary, estimate: Estimate) -> Comparison:
    """The estimate has the signs that people know."""
    baselines, constant_costs = estimate.classics, estimate.constant_costs
    is_loss = bool(constant_costs) or summary.sign < 0

    def rank(rival: Rival) -> float:
        return rival.measure if is_loss else -rival.measure

    title = "this search" if estimate.method == "nested" else "this algorithm"
    size = fmean(model.size for model in estimate.models)
    measure = estimate.score if estimate.cost is None else estimate.cost
    winner = Rival("winner", title, size, summary.is_over_size(size), estimate.score, measure)
    score, title = estimate.score_of_nothing, f"doing nothing: always {wording.name(estimate.commonest)}"
    nothing = Rival("nothing", title, 0, False, score, constant_costs.get(estimate.commonest, score))
    constants = [nothing]
    if constant_costs and (least := min(constant_costs.values())) < nothing.measure:
        cheapest = wording.name(min(constant_costs, key=constant_costs.__getitem__))
        constants.append(Rival("nothing", f"always {cheapest}", 0, False, None, least))
    classics = []
    for name, each in baselines.scored.items():
        title, measure = classic_title(name, each), each.score if each.cost is None else each.cost
        classics.append(Rival("classic", title, each.size, summary.is_over_size(each.size), each.score, measure))
    classics.sort(key=rank)
    best = list(dict.fromkeys([*classics[:1], *[each for each in classics if not each.is_over_size][:1]]))
    n_open = max(_OPEN_CLASSICS, sum(rank(each) < rank(winner) for each in classics))
    shown = sorted(dict.fromkeys([winner, *constants, *classics[:n_open], *best]), key=rank)
    rest = [each for each in classics if each not in shown]
    return Comparison("cost" if constant_costs else summary.metric, is_loss, shown, rest, winner, constants, best)
