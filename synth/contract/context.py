"""What a fit is given besides its data: a seed, a budget, and work that other fits have done."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, Protocol, Self, TypeVar, cast

import attrs

from synth.data.schema import DateColumns, Label, Schema
from synth.data.timeline import Timeline
from synth.data.trends import Monotone
from synth.kernels.core.budget import Budget
from synth.kernels.data.sample import Sample

_ENTRY_BYTES = 1000  # about what a key and its bookkeeping take


class Sized(Protocol):
    """A result that can say how much memory it takes, and so can be cached."""

    @property
    def nbytes(self) -> int: ...


S = TypeVar("S", bound=Sized)


class Cache:
    """Results that fits share, with the work that each took. It is thread-safe, and evicts the least recently used."""

    def __init__(self, capacity: int = 256 * 2**20) -> None:
        self.capacity = capacity
        self.nbytes = 0
        self._entries: OrderedDict[Hashable, tuple[Any, int, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> tuple[Sized, int] | None:
        with self._lock:
            if (entry := self._entries.get(key)) is None:
                return None
            self._entries.move_to_end(key)
            return entry[:2]

    def put(self, key: Hashable, value: Sized, work: int) -> None:
        nbytes = value.nbytes + _ENTRY_BYTES
        with self._lock:
            if nbytes > self.capacity or key in self._entries:
                return
            self._entries[key] = value, work, nbytes
            self.nbytes += nbytes
            while self.nbytes > self.capacity:
                self.nbytes -= self._entries.popitem(last=False)[1][2]


@attrs.define
class Context:
    """What a fit is given besides its sample."""

    seed: int = 0
    budget: Budget = attrs.Factory(Budget)
    cache: Cache = attrs.Factory(Cache)
    common_seed: int = attrs.Factory(lambda context: context.seed, takes_self=True)
    """A seed for all the candidates on a fold, so that they can hold out the same rows and share work."""
    is_final: bool = True
    """Whether a user may get the model, so that it must converge. A search's candidates may stop sooner."""
    classes: tuple[Label, ...] = ()
    """The user's labels, by which costs are given. Empty for a model inside another, which makes no decision."""
    monotone: Monotone = ()
    """The trends that the model must keep. A model that never predicts, such as a teacher, is free of them."""
    dates: DateColumns = attrs.Factory(DateColumns)
    timeline: Timeline | None = None
    """The order of a table's rows, if they have one."""

    def with_data(self, schema: Schema, timeline: Timeline | None) -> Self:
        """A copy for fitting to data of this schema."""
        return attrs.evolve(
            self, classes=schema.classes, monotone=schema.monotone, dates=schema.dates, timeline=timeline
        )

    def without_dates(self) -> Self:
        """A copy for fitting to columns that are not the data's own."""
        return attrs.evolve(self, dates=DateColumns())

    def timeline_of(self, sample: Sample) -> Timeline | None:
        """None if the rows have no order, or are in a table that a step has made up."""
        return self.timeline if self.timeline and self.timeline.table is sample.table else None

    def shared(self, key: Hashable, compute: Callable[[], S]) -> S:
        """Compute a result once for all the fits that ask for it. The key must hold all that it depends on.

        A cached result is charged the work that it first took, so a cache never decides who exceeds a limit.
        """
        if self.monotone or self.dates:
            key = (key, self.monotone, self.dates)
        if found := self.cache.get(key):
            self.budget.charge(found[1])
            return cast(S, found[0])
        before = self.budget.work
        value = compute()
        self.cache.put(key, value, self.budget.work - before)
        return value
