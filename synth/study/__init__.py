"""Experiments over many data sets and methods, and their statistics."""
