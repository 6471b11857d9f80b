"""Rule induction: GGP-RI's components, and more."""

from synth.families.rules import classics, formula

__all__ = ["classics", "formula"]
