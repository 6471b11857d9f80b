"""Strategies propose sentences, and protocols score them. Nothing here knows a family."""
