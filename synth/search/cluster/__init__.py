"""Evaluations on a Dask cluster. Dask is imported only once a cluster is asked for."""

from synth.search.cluster.connecting import connect

__all__ = ["connect"]
