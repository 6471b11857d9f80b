"""An honest estimate: score the winner, and the classics, on rows that the search never saw."""

import math
import warnings
from collections.abc import Sequence
from itertools import pairwise

import attrs
import numpy as np
import pandas as pd

from synth.contract import Context, Model
from synth.data.dataset import Dataset
from synth.data.intervals import Predictions, interval
from synth.data.splits import Split, most_folds, restricted
from synth.errors import SynthError, SynthWarning
from synth.kernels.budget import Budget
from synth.search.classics import classics_of
from synth.search.limits import WORK_PER_SECOND, Limits
from synth.search.result import Result
from synth.search.run import Search
from synth.search.trials import Candidate, Fold, candidate_for, derive_seed, draw_folds

LEAST_ROWS = 400  # for a hold-out. Its quarter then gives an accuracy to within 0.1 at worst.
_LEAST_GROUPS = 40
_MOST_HELD_OUT = 20_000
_NESTED_FOLDS = 5
_LEAST_EVALUATIONS = 20
# Shares of the run:
_SEARCH_ENDS = 0.85
_NESTED_STARTS, _NESTED_ENDS = 0.45, 0.92


@attrs.frozen
class Estimate:
    score: float
    low: float
    high: float
    rows: int
    method: str
    """One of holdout, nested and test."""
    classics: dict[str, float]
    """Those that there was time for."""
    confusion: pd.DataFrame = attrs.field(eq=False)
    """The weight of each true class, in the rows, that the winner gives to each class, in the columns."""


def search_and_estimate(
    search: Search, datasets: Sequence[Dataset], limits: Limits, test: Dataset | None = None
) -> tuple[Result, list[Estimate]]:
    """There is an estimate for each data set, or none if the rows or the budget are too small to spare any."""
    units = min(map(most_folds, datasets))
    rows = min(len(dataset.sample.rows) for dataset in datasets)
    if test is not None:
        method, folds = "test", [Fold("test", (Split(datasets[0].sample, test.sample, test.sample.labels),))]
        result = search.finish(search.choose(datasets, limits.part(0, _SEARCH_ENDS)), datasets, limits)
        models = [result.winner.models]
    elif rows >= LEAST_ROWS and units >= _LEAST_GROUPS:
        n_folds = max(4, math.ceil(rows / _MOST_HELD_OUT))
        method, folds = "holdout", draw_folds(datasets, n_folds, "held out", search.seed, only=1)
        searched = _search_within(search, datasets, folds[0], limits.part(0, _SEARCH_ENDS), limits)
        result, models = search.finish(searched, datasets, limits), [searched.winner.models]
    elif units >= _NESTED_FOLDS and (limits.evaluations or math.inf) >= _LEAST_EVALUATIONS * len(datasets):
        method, folds = "nested", draw_folds(datasets, _NESTED_FOLDS, "outer", search.seed)
        result = search.finish(search.choose(datasets, limits.part(0, _NESTED_STARTS)), datasets, limits)
        edges = np.linspace(_NESTED_STARTS, _NESTED_ENDS, len(folds) + 1).tolist()
        try:
            models = [
                _search_within(search, datasets, fold, limits.part(*stretch), limits).winner.models
                for fold, stretch in zip(folds, pairwise(edges), strict=True)
            ]
        except SynthError:  # an inner search was interrupted, or too short to score anything
            _explain_no_estimate("A search inside one of its folds ended with no result.")
            return result, []
    else:
        result = search.run(datasets, limits)
        if units < _NESTED_FOLDS:
            _explain_no_estimate(f"It needs {_NESTED_FOLDS} rows, or groups if there are any, and there are {units}.")
        else:
            _explain_no_estimate(f"On so little data it needs {_LEAST_EVALUATIONS * len(datasets)} evaluations.")
        return result, []

    search.log.phase = "estimating"
    estimates = []
    for at, dataset in enumerate(datasets):
        splits = [fold.splits[at] for fold in folds]
        predictions = _predict([own[at] for own in models], splits, test or dataset, Budget())
        low, high = interval(predictions, search.metric, search.seed)
        classics = _score_classics(search, splits, test or dataset, limits, result.writing_seconds)
        score, confusion = predictions.score(search.metric), _confusion(predictions, test or dataset)
        estimates.append(Estimate(score, low, high, len(predictions.labels), method, classics, confusion))
    return result, estimates


def _explain_no_estimate(cause: str) -> None:
    warnings.warn(f"There is no honest estimate. {cause}", SynthWarning, stacklevel=1)


def _search_within(search: Search, datasets: Sequence[Dataset], fold: Fold, part: Limits, whole: Limits) -> Result:
    """A search of the fold's training rows, with its winner fitted on them all if it can be."""
    inside = [restricted(dataset, split.train) for dataset, split in zip(datasets, fold.splits, strict=True)]
    result = search.choose(inside, part, fold.name)
    winner = search.refit(result.winner, inside, min(part.last_moment, whole.deadline))
    return result if isinstance(winner, str) else attrs.evolve(result, winner=attrs.evolve(winner, seed=None))


def _predict(models: Sequence[Model], splits: Sequence[Split], source: Dataset, budget: Budget) -> Predictions:
    pairs = zip(models, splits, strict=True)
    shares = np.concatenate([m.probabilities(split.test.table.matrix, split.test.rows, budget) for m, split in pairs])
    places = np.searchsorted(source.sample.rows, np.concatenate([split.test.rows for split in splits]))
    return Predictions(
        np.pad(shares, [(0, 0), (0, len(source.schema.classes) - shares.shape[1])]),  # a test file may have new classes
        np.concatenate([split.test_labels for split in splits]),
        np.concatenate([split.test.weights for split in splits]),
        None if source.groups is None else source.groups[places],
    )


def _confusion(predictions: Predictions, source: Dataset) -> pd.DataFrame:
    classes = list(source.schema.classes)
    counts = np.zeros((len(classes), len(classes)))
    np.add.at(counts, (predictions.labels, predictions.probabilities.argmax(axis=1)), predictions.weights)
    return pd.DataFrame(counts, classes, classes)


def _score_classics(
    search: Search, splits: Sequence[Split], source: Dataset, limits: Limits, reserved: float
) -> dict[str, float]:
    """The quickest go first: each round allows four times the work of the last."""
    waiting = {name: candidate_for(derivation.text) for name, derivation in classics_of(search.grammar).items()}
    most = limits.fit_seconds(source.sample.table.n_entries) * WORK_PER_SECOND
    scores: dict[str, float] = {}
    for work in (most / 16, most / 4, most):
        for name, candidate in waiting.items():
            if name not in scores and not search.log.interrupted:
                budget = Budget(int(work), limits.deadline - reserved, search.log.cancel_flag())
                try:
                    models = [_fit(candidate, split, search.seed, budget) for split in splits]
                    scores[name] = _predict(models, splits, source, budget).score(search.metric)
                except Exception:  # over its budget, or failed; a yardstick must not cost the run its result
                    continue
    return dict(sorted(scores.items(), key=lambda item: -item[1]))


def _fit(candidate: Candidate, split: Split, seed: int, budget: Budget) -> Model:
    return candidate.algorithm.fit(split.train, Context(derive_seed(seed, candidate.sentence, "all"), budget))
