"""Regularised logistic regression, sparse or dense."""

from synth.families.linear import classics

__all__ = ["classics"]
