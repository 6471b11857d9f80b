"""Sentences, components, grammars and derivations. Nothing here knows a family or any data."""
