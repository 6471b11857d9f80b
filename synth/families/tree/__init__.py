"""Decision trees: HEAD-DT's components, and more."""

from synth.families.tree import classics, formula

__all__ = ["classics", "formula"]
