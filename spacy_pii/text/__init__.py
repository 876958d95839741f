"""The plain view of a text, and readers of its words, numbers and dates."""
