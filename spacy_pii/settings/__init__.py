"""The validated settings, which every entrance builds and the engine reads."""

from spacy_pii.settings.schema import DATE_SHIFT, DEFAULT_THRESHOLD, DETECTORS, Settings

__all__ = ["DATE_SHIFT", "DEFAULT_THRESHOLD", "DETECTORS", "Settings"]
