"""A person checks a run before its release: what they are shown, what they decide, and what is then written."""
