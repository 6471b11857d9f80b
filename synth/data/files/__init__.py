"""ARFF and CSV files to DataFrames."""

from synth.data.files.tables import read_columns, read_table

__all__ = ["read_columns", "read_table"]
