"""Realistic stand-ins for findings, drawn from a key. See docs/surrogates.md."""

from spacy_pii.surrogates.context import DATE_SHIFT, Assignment, Context, Drawn, Standing
from spacy_pii.surrogates.document import draw, draw_with

__all__ = ["DATE_SHIFT", "Assignment", "Context", "Drawn", "Standing", "draw", "draw_with"]
