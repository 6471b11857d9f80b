"""scikit-learn's classifiers as components, and pipelines in front of any algorithm.

Every module imports scikit-learn late, since reading a sentence or a grammar does not need it.
"""

from synth.families.wrappers import classics, pipeline
from synth.families.wrappers.algorithm import Wrapped

USES_WORKERS = (Wrapped, pipeline.Pipeline)
"""The algorithms that fit in a worker process when there is a deadline."""

__all__ = ["USES_WORKERS", "classics", "pipeline"]
