"""Files and DataFrames to an encoded table; splits; measures."""
