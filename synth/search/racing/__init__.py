"""The `racing` protocol: a few folds for every candidate, more for the promising, and fresh ones for the finalists."""

from synth.search.racing.protocol import RacingProtocol

__all__ = ["RacingProtocol"]
