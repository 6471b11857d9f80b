"""Rule induction: GGP-RI's components, and more."""

from synth.families.rules import classics

__all__ = ["classics"]
