"""Find what a pattern, a cue word or a checksum gives away."""

from spacy_pii.detect.rules.harmless import look_alikes, machine_names
from spacy_pii.detect.rules.scan import LABELS, find

__all__ = ["LABELS", "find", "look_alikes", "machine_names"]
