"""Find what a pattern, a cue word or a checksum gives away."""

from spacy_pii.detect.rules.harmless import look_alikes, machine_names
from spacy_pii.detect.rules.scanning import LABELS, find, scan

__all__ = ["LABELS", "find", "look_alikes", "machine_names", "scan"]
