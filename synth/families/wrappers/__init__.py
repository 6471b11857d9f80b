"""scikit-learn's classifiers as components, and pipelines in front of any algorithm.

Every module imports scikit-learn late, since reading a sentence or a grammar does not need it.
"""

from synth.families.wrappers import classics, pipeline

__all__ = ["classics", "pipeline"]
