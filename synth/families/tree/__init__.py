"""Decision trees: HEAD-DT's components, and more."""

from synth.families.tree import classics

__all__ = ["classics"]
