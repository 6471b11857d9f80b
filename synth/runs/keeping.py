"""Keep a run's saved models and classics' scores, where the search that goes on from its leaders has none as good."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import attrs

from synth.data.dataset import Dataset
from synth.data.measures import Metric
from synth.errors import SynthError
from synth.estimators.storage import stored_with_algorithm
from synth.models.stored import read_model_file
from synth.release import __version__
from synth.runs import folder as run_folder
from synth.runs.history import History
from synth.search.baselines import Baselines
from synth.search.estimate import Estimate
from synth.search.refitting import clear_margin
from synth.search.result import Finalist, Result, front_of
from synth.search.trials import candidate_for


@attrs.frozen
class EarlierResults:
    """The saved winner, front and classics, with the scores that they had then."""

    winner: Finalist | None = None
    """Of several data sets, it has only the first one's model, and the sum of their rows."""
    front: Sequence[Finalist] = ()
    classics: Sequence[tuple[str, Baselines]] = ()
    """For each data set, the method of its estimate, and the classics beside it."""

    def outdoes(self, new: Finalist, datasets: Sequence[Dataset], metric: Metric) -> bool:
        """Whether the saved winner is clearly better, or learnt from more rows and is not clearly worse.

        Only the rows count between two fits of one algorithm, and with several data sets, whose scores are scaled.
        """
        if not (saved := self.winner):
            return False
        has_more_rows = sum(saved.rows) > sum(new.rows)
        if saved.candidate == new.candidate or len(datasets) > 1:
            return has_more_rows
        margin = clear_margin(saved.score, datasets, [metric.on(datasets[0])])
        return new.score < saved.score + (margin if has_more_rows else -margin)

    def added_to(self, result: Result) -> Result:
        """The result with the front of the new models and these. Of two fits of one algorithm, more rows win."""
        if not self.front:
            return result
        winner, rows = result.winner, {each.candidate: each.rows for each in result.finalists}
        kept = {each.candidate: each for each in self.front if each.rows > rows.get(each.candidate, ())}
        points = [*(each for each in result.finalists if each.candidate not in kept), *kept.values()]
        front = front_of([winner, *(each for each in points if each.size != winner.size)])
        return attrs.evolve(result, finalists=sorted({winner, *front}, key=lambda each: each.size))

    def with_classics(self, estimates: list[Estimate]) -> list[Estimate]:
        """The estimates, with the classics that only the earlier ones had time for. One method tests the same rows."""
        if [each.method for each in estimates] != [method for method, _ in self.classics]:
            return estimates
        pairs = zip(estimates, self.classics, strict=True)
        return [attrs.evolve(estimate, classics=estimate.classics.joined(own)) for estimate, (_, own) in pairs]


def earlier_results(folder: Path, history: History) -> EarlierResults:
    """There are none for a replay, which must end as an unbroken run does, or after an upgrade, which voids scores."""
    if history.segment.start.release != __version__ or not (history.saved_summary and run_folder.has_own_model(folder)):
        return EarlierResults()
    summary, sign = json.loads(history.saved_summary), history.plan.sign
    points = {point["algorithm"]: point for point in [summary, *summary["front"]]}

    def read(paths: Iterable[Path]) -> Iterator[Finalist]:
        for path in paths:
            with suppress(SynthError, KeyError):  # damaged, or not a model of this run
                sentence, _, model, seed = read_model_file(path, stored_with_algorithm)
                score, rows = sign * points[sentence]["search_score"], points[sentence]["rows"]
                yield Finalist(candidate_for(sentence), score, (model,), (rows,), 0, seed=seed, is_earlier=True)

    winners = read(run_folder.model_paths(folder, list(map(Path, history.plan.data))))
    classics = [(each["method"], Baselines.from_record(each).signed(sign)) for each in summary["estimates"]]
    return EarlierResults(next(winners, None), list(read(sorted(folder.glob(run_folder.FRONT)))), classics)
