"""Realistic stand-ins for findings, drawn from a key. See docs/surrogates.md."""

from spacy_pii.surrogates.context import Assignment, Context, Drawn, Standing
from spacy_pii.surrogates.document import make_surrogates

__all__ = ["Assignment", "Context", "Drawn", "Standing", "make_surrogates"]
