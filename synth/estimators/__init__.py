"""The scikit-learn estimators, and their files."""

from synth import families

__all__ = ["families"]  # imported to register the components
