"""Which workers a cluster has now."""

import threading
import warnings
from contextlib import suppress
from typing import TYPE_CHECKING

from synth.errors import SynthWarning
from synth.search.cluster.connecting import PATIENCE, objections_to

if TYPE_CHECKING:
    from distributed import Client

_POLL_SECONDS = 0.2


class Roster:
    """A thread keeps it up to date, so that a search never waits for a scheduler that has stopped answering."""

    def __init__(self, client: "Client", threads: dict[str, int]) -> None:
        self._client = client
        self._present = threads
        self._checked = set(threads)
        self._shunned: set[str] = set()
        self._closed = threading.Event()
        threading.Thread(target=self._watch, name="synth roster", daemon=True).start()

    @property
    def threads(self) -> dict[str, int]:
        """Of each worker that can be used, by its address."""
        present = self._present if self._client.status == "running" else {}
        return {at: count for at, count in present.items() if at in self._checked and at not in self._shunned}

    def shun(self, address: str, objection: str) -> None:
        if address not in self._shunned:
            self._shunned.add(address)
            warnings.warn(f"{objection} The search goes on without it.", SynthWarning, stacklevel=1)

    def close(self) -> None:
        self._closed.set()

    def _watch(self) -> None:
        while not self._closed.wait(_POLL_SECONDS):
            try:
                self._present = self._client.nthreads(callback_timeout=PATIENCE)
            except Exception:  # the scheduler is gone or frozen, or the client was closed
                self._present = {}
                continue
            # One that comes back at the same address is a new process, and is judged afresh.
            self._checked.intersection_update(self._present)
            self._shunned.intersection_update(self._present)
            if newcomers := self._present.keys() - self._checked:
                with suppress(Exception):  # they are asked again in the next round
                    self._admit(newcomers)

    def _admit(self, newcomers: set[str]) -> None:
        for address, objection in objections_to(self._client, newcomers).items():
            if objection:
                self.shun(address, objection)
            self._checked.add(address)
