"""File formats, read and written back in the same form."""
