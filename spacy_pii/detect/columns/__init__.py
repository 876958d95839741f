"""Decide once for each column or JSON path, from its header and a sample of its values."""
