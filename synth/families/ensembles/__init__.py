"""Bagging, boosting and stacking over any algorithm."""

from synth.families.ensembles import classics, stacking

__all__ = ["classics", "stacking"]
