"""ARFF, CSV, Excel and Parquet files to DataFrames."""

from synth.data.files.tables import read_table

__all__ = ["read_table"]
