"""Fit a few of a grammar's sentences on built-in data, to find what a static check cannot."""

import time
from random import Random

import numpy as np
import pandas as pd

from synth.contract import Algorithm, Context
from synth.data.dataset import Dataset, encode
from synth.kernels.budget import Budget, OverBudget
from synth.language.derivation import sample
from synth.language.grammar import Grammar
from synth.search.proposals import candidate_of

_ROWS = 90
_SECONDS = 10


def rehearse(grammar: Grammar, count: int, seed: int) -> dict[str, list[str]]:
    """The sentences that failed, by cause."""
    dataset, random = _mixed_data(), Random(seed)
    failures: dict[str, list[str]] = {}
    for _ in range(count):
        derivation = sample(grammar, random)
        if cause := _try(candidate_of(derivation).algorithm, dataset, seed):
            failures.setdefault(cause, []).append(derivation.text)
    return failures


def _try(algorithm: Algorithm, dataset: Dataset, seed: int) -> str:
    rows, budget = dataset.sample, Budget(deadline=time.monotonic() + _SECONDS)
    try:
        model = algorithm.fit(rows, Context(seed, budget))
        shares = model.probabilities(rows.table.matrix, rows.rows, budget)
        model.describe(dataset.schema)
    except OverBudget:
        return f"it takes over {_SECONDS} s on {_ROWS} rows"
    except Exception as error:  # a user's component may raise anything
        return f"{type(error).__name__}: {error}"
    return "" if np.allclose(shares.sum(axis=1), 1) else "its probabilities do not sum to 1"


def _mixed_data() -> Dataset:
    """Three classes; real, count and nominal columns; a tenth of the values missing."""
    random = np.random.default_rng(0)
    labels = np.arange(_ROWS) % 3
    frame = pd.DataFrame(
        {
            "real": random.normal(labels - 1),
            "count": random.poisson(labels / 2 + 0.2),
            "noise": random.uniform(0, 100, _ROWS),
            "flag": np.where(random.random(_ROWS) < (labels + 1) / 4, "yes", "no"),
            "colour": np.array(["red", "green", "blue", "grey"])[labels + random.integers(2, size=_ROWS)],
        }
    )
    return encode(frame.mask(random.random(frame.shape) < 0.1), labels)
