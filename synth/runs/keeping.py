"""Keep the models that a run has saved, where the search that goes on from its leaders finds none as good."""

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
from synth.runs.proposal_rows import unpack
from synth.search.refitting import clear_margin
from synth.search.result import Finalist, Result, front_of
from synth.search.trials import candidate_for


@attrs.frozen
class EarlierModels:
    """The saved winner and front, with the scores that they had then."""

    winner: Finalist | None = None
    """Of several data sets, it has only the first one's model, and the sum of their rows."""
    front: Sequence[Finalist] = ()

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


def earlier_models(folder: Path, history: History, datasets: Sequence[Dataset]) -> EarlierModels:
    """There are none for a replay, which must end as an unbroken run does, or after an upgrade, which voids scores."""
    if history.segment.start.release != __version__ or not run_folder.has_own_model(folder):
        return EarlierModels()
    summaries = [json.loads(history.latest_ending.json)] if history.latest_ending else []
    points = {point["algorithm"]: point for summary in summaries for point in [summary, *summary["front"]]}
    all_rows = sum(dataset.count_rows() for dataset in datasets)
    # An interrupted run saves models and journals no summary. Its history has their scores.
    rated = {row.algorithm: row.score for row in unpack(history.inherited) if row.score is not None}

    def read(paths: Iterable[Path]) -> Iterator[Finalist]:
        for path in paths:
            with suppress(SynthError, KeyError):  # damaged, or not a model of this run
                sentence, _, model, seed = read_model_file(path, stored_with_algorithm)
                point = points.get(sentence)
                score = history.plan.sign * point["search_score"] if point else rated[sentence]
                if rows := all_rows if seed is not None else point and point["rows"]:
                    yield Finalist(candidate_for(sentence), score, (model,), (rows,), 0, seed=seed, is_earlier=True)

    winners = read(run_folder.model_paths(folder, list(map(Path, history.plan.data))))
    return EarlierModels(next(winners, None), list(read(sorted(folder.glob(run_folder.FRONT)))))
