"""What a column or a key says about the values under it."""
