"""Nested data and DataFrames, put through the same steps as a file."""
