"""Score the classics on the rows of the estimate, to stand beside the winner."""

import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from statistics import fmean
from typing import Any, Self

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


@attrs.frozen
class ClassicScore:
    """How one classic did on the test rows."""

    score: float
    size: float
    cost: float | None = None
    """The mean cost of a test row, if the run has costs."""
    rows: int | None = None
    """How many rows it learnt from, if it had time for only a sample of them."""


@attrs.frozen
class Baselines:
    """The classics beside an estimate, by name."""

    scored: dict[str, ClassicScore] = attrs.Factory(dict)
    """Best first."""
    dropped: list[str] = attrs.Factory(list)
    """Those that failed, or that there was no time for."""

    @classmethod
    def ranked(cls, scored: Mapping[str, ClassicScore], names: Iterable[str]) -> Self:
        """Those of the names that have no score are the dropped ones."""
        best_first = sorted(scored.items(), key=lambda item: -item[1].score)
        return cls(dict(best_first), [name for name in names if name not in scored])

    def joined(self, other: Self) -> Self:
        """With another's scores on the same test rows. Of two fits of a classic, that to more rows counts."""
        scored = dict(self.scored)
        for name, theirs in other.scored.items():
            scored[name] = max(scored.get(name, theirs), theirs, key=lambda each: each.rows or math.inf)
        return self.ranked(scored, self.dropped)

    def signed(self, sign: float) -> Self:
        """With each score times the sign, in the same order."""
        scored = {name: attrs.evolve(each, score=sign * each.score) for name, each in self.scored.items()}
        return attrs.evolve(self, scored=scored)

    def to_record(self) -> dict[str, object]:
        """As a run's summary has them."""
        scored = self.scored.items()
        return {
            "classics": {name: each.score for name, each in scored},
            "classic_sizes": {name: each.size for name, each in scored},
            "classic_costs": {name: each.cost for name, each in scored if each.cost is not None},
            "partial_classics": {name: each.rows for name, each in scored if each.rows is not None},
            "dropped_classics": self.dropped,
        }

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        sizes, costs, rows = record["classic_sizes"], record["classic_costs"], record["partial_classics"]
        scored = {
            name: ClassicScore(score, sizes[name], costs.get(name), rows.get(name))
            for name, score in record["classics"].items()
        }
        return cls(scored, record["dropped_classics"])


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
    scoring = _ClassicsScoring(search, classics, dataset, training, score, cost, limits, deadline)
    scoring.score_on_growing_samples(scoring.score_firsts(families) if deadline < math.inf else [])
    scoring.score_however_late(families)
    return Baselines.ranked(scoring.scored, classics)


@attrs.define
class _ClassicsScoring:
    """The passes of `score_classics`, and the scores so far. A classic's later score replaces its earlier one."""

    search: Search
    classics: Mapping[str, Derivation]
    dataset: Dataset
    training: Sequence[Sample]
    score: Scorer
    cost: Scorer | None
    limits: Limits
    deadline: float
    scored: dict[str, ClassicScore] = attrs.Factory(dict)
    _samples_by_share: dict[float, Sequence[Sample]] = attrs.Factory(dict)

    def score_firsts(self, families: Sequence[Sequence[str]]) -> list[str]:
        """Give each family's first classic an equal part of the time. Returns those that reach the first share."""
        top = min(self._first_share, 1)
        smaller = [share for share in (top / _GROWTH**2, top / _GROWTH) if share >= self._least_share]
        seconds, passed = _FIRSTS_TIME * (self.deadline - time.monotonic()) / len(families), []
        for first, *_ in families:
            ends = time.monotonic() + seconds
            if all(self._in_time(first, share, self._most_work, ends) for share in (*smaller, self._first_share)):
                passed.append(first)
        return passed

    def score_on_growing_samples(self, passed: Sequence[str]) -> None:
        """Take all the classics from the first share towards all the rows. Some have `passed` that share already."""
        share, waiting, passed = self._first_share, list(self.classics), list(passed)
        while waiting and self._has_time():
            for work in (self._most_work / 16, self._most_work / 4, self._most_work):  # so that the quickest go first
                for name in waiting:
                    if name not in passed and self._in_time(name, share, work, self.deadline):
                        passed.append(name)
            waiting = [] if self._samples(share) is self.training else passed
            share, passed = share * _GROWTH, []

    def score_however_late(self, families: Sequence[Sequence[str]]) -> None:
        """Give each family that has no score one, on a small sample."""
        for family in [family for family in families if self.scored.keys().isdisjoint(family)]:
            for name in family:
                if self.search.log.interrupted or self._attempt(name, self._least_share, Budget(_LAST_RESORT_WORK)):
                    break

    @cached_property
    def _entries(self) -> float:
        table = self.training[0].table
        return sum(len(sample.rows) for sample in self.training) * (1 + table.n_entries / table.n_rows)

    @cached_property
    def _most_work(self) -> float:
        return self.limits.fit_seconds(self.training[0].table.n_entries) * WORK_PER_SECOND

    @property
    def _first_share(self) -> float:
        return _ENTRIES_PER_WORK * self._most_work / self._entries

    @property
    def _least_share(self) -> float:
        return _LAST_RESORT_ENTRIES / self._entries

    def _has_time(self) -> bool:
        return not self.search.log.interrupted and time.monotonic() < self.deadline

    def _in_time(self, name: str, share: float, work: float, ends: float) -> bool:
        return self._has_time() and self._attempt(name, share, Budget(int(work), ends, self.search.log.cancel_flag()))

    def _samples(self, share: float) -> Sequence[Sample]:
        if share > 0.5:
            return self.training
        if share not in self._samples_by_share:
            self._samples_by_share[share] = [subsample(sample, share, self.search.seed) for sample in self.training]
        return self._samples_by_share[share]

    def _attempt(self, name: str, share: float, budget: Budget) -> bool:
        candidate, samples = candidate_for(self.classics[name].text), self._samples(share)
        seed = derive_seed(self.search.seed, candidate.sentence, "all")
        try:
            context = Context(seed, budget).with_data(self.dataset.schema, self.dataset.timeline)
            models = [candidate.algorithm.fit(sample, attrs.evolve(context, cache=Cache())) for sample in samples]
            score, cost = self.score(models, budget), self.cost(models, budget) if self.cost else None
        except MetricError:
            raise
        except Exception:  # over its budget, or failed; a baseline must not cost the run its result
            return False
        rows = None if samples is self.training else self.dataset.count_rows(samples[0])
        self.scored[name] = ClassicScore(score, fmean(model.size for model in models), cost, rows)
        return True
