"""Score the classics on the rows of the estimate, to stand beside the winner."""

import math
import time
from collections.abc import Callable, Sequence
from functools import cache
from statistics import fmean

import attrs

from synth.contract import Algorithm, Cache, Context, Model
from synth.data.dataset import Dataset
from synth.data.measures import MetricError
from synth.data.splits import subsample
from synth.kernels.core.budget import Budget
from synth.kernels.data.sample import Sample
from synth.language.checking import load_checked
from synth.language.derivation import Derivation
from synth.language.grammar import Grammar
from synth.language.subgrammars import families_of
from synth.search.classics import classics_of
from synth.search.limits import WORK_PER_SECOND, Limits
from synth.search.monotone import monotone_part
from synth.search.run import Search
from synth.search.trials import candidate_for, derive_seed

_DEFAULT_GRAMMAR = "interpretable"  # whose classics stand in for a grammar that has none
_ENTRIES_PER_WORK = 1e-3  # of the first sample, so that most classics can fit it within their limit
_GROWTH = 4
_FIRSTS_TIME = 0.6  # the share of the time that is kept for the first classic of each family
_LAST_RESORT_ENTRIES, _LAST_RESORT_WORK = 20_000, 3 * 10**7

Scorer = Callable[[Sequence[Model], Budget], float]
"""From a model of each training sample to their score on the test rows."""


@attrs.define
class Baselines:
    scores: dict[str, float] = attrs.Factory(dict)
    """Best first."""
    sizes: dict[str, float] = attrs.Factory(dict)
    costs: dict[str, float] = attrs.Factory(dict)
    """The mean cost of a test row, if the run has costs."""
    partial: dict[str, int] = attrs.Factory(dict)
    """For those that had time for only a sample of the training rows, how many they learnt from."""
    dropped: list[str] = attrs.Factory(list)
    """Those that failed, or that there was no time for."""

    def joined(self, other: "Baselines") -> "Baselines":
        """With another's scores on the same test rows. Of two fits of a classic, that to more rows counts."""

        def rows(own: Baselines, name: str) -> float:
            return own.partial.get(name, math.inf) if name in own.scores else 0

        best = {name: other if rows(other, name) > rows(self, name) else self for name in self.scores | other.scores}
        names = sorted(best, key=lambda name: -best[name].scores[name])
        return Baselines(
            {name: best[name].scores[name] for name in names},
            {name: best[name].sizes[name] for name in names},
            {name: best[name].costs[name] for name in names if name in best[name].costs},
            {name: best[name].partial[name] for name in names if name in best[name].partial},
            [name for name in self.dropped if name not in best],
        )


def default_classics(search: Search) -> dict[str, Derivation]:
    return classics_of(_default_grammar(search))


def _default_grammar(search: Search) -> Grammar:
    grammar = load_checked(_DEFAULT_GRAMMAR, Algorithm)
    return monotone_part(grammar) if search.is_monotone else grammar


def score_classics(
    search: Search,
    dataset: Dataset,
    training: Sequence[Sample],
    score: Scorer,
    limits: Limits,
    deadline: float,
    cost: Scorer | None = None,
) -> Baselines:
    """On large data they start on a sample of the rows, and those that keep to their limit go on to larger ones.

    With a clock, each family's first classic goes first, in an equal part of the time. A family with no score gets
    one on a small sample, however late it is.
    """
    grammar = search.grammar if classics_of(search.grammar) else _default_grammar(search)
    classics = classics_of(grammar)
    families = [list(own) for own in map(classics_of, families_of(grammar)) if own]
    found, cancel_flag = Baselines(), search.log.cancel_flag

    def attempt(name: str, samples: Sequence[Sample], budget: Budget) -> bool:
        candidate = candidate_for(classics[name].text)
        seed = derive_seed(search.seed, candidate.sentence, "all")
        try:
            context = Context(seed, budget).with_data(dataset.schema, dataset.timeline)
            models = [candidate.algorithm.fit(sample, attrs.evolve(context, cache=Cache())) for sample in samples]
            own_score = score(models, budget)
            if cost:
                found.costs[name] = cost(models, budget)
        except MetricError:
            raise
        except Exception:  # over its budget, or failed; a baseline must not cost the run its result
            return False
        found.scores[name], found.sizes[name] = own_score, fmean(model.size for model in models)
        found.partial[name] = dataset.count_rows(samples[0])
        if samples is training:
            del found.partial[name]
        return True

    def has_time() -> bool:
        return not search.log.interrupted and time.monotonic() < deadline

    @cache
    def sampled(share: float) -> Sequence[Sample]:
        return training if share > 0.5 else [subsample(sample, share, search.seed) for sample in training]

    table = training[0].table
    entries = sum(len(sample.rows) for sample in training) * (1 + table.n_entries / table.n_rows)
    most_work = limits.fit_seconds(table.n_entries) * WORK_PER_SECOND
    share, least_share = _ENTRIES_PER_WORK * most_work / entries, _LAST_RESORT_ENTRIES / entries
    waiting, passed = list(classics), list[str]()
    if deadline < math.inf:
        smaller = [own for own in (min(share, 1) / _GROWTH**2, min(share, 1) / _GROWTH) if own >= least_share]
        seconds = _FIRSTS_TIME * (deadline - time.monotonic()) / len(families)
        for first, *_ in families:
            budget_ends = time.monotonic() + seconds
            if all(
                has_time() and attempt(first, sampled(own), Budget(int(most_work), budget_ends, cancel_flag()))
                for own in (*smaller, share)
            ):
                passed.append(first)
    while waiting and has_time():
        samples = sampled(share)
        for work in (most_work / 16, most_work / 4, most_work):  # so that the quickest go first
            for name in waiting:
                budget = Budget(int(work), deadline, cancel_flag())
                if name not in passed and has_time() and attempt(name, samples, budget):
                    passed.append(name)
        share, waiting, passed = share * _GROWTH, [] if samples is training else passed, []
    if unscored := [family for family in families if found.scores.keys().isdisjoint(family)]:
        samples = sampled(least_share)
        for family in unscored:
            for name in family:
                if search.log.interrupted or attempt(name, samples, Budget(_LAST_RESORT_WORK)):
                    break
    found.scores = dict(sorted(found.scores.items(), key=lambda item: -item[1]))
    found.dropped = [name for name in classics if name not in found.scores]
    return found
