"""Bayesian classifiers: HHEA-BNC's networks, and naive Bayes with other likelihoods."""

from synth.families.bayes import classics

__all__ = ["classics"]
