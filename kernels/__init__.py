"""Compiled kernels. Each runs without the GIL."""
