"""Find what a pattern, a cue word or a checksum gives away."""

from spacy_pii.rules.detect import LABELS, find
from spacy_pii.rules.harmless import look_alikes, machine_names
from spacy_pii.rules.rule import Rule, parse_rules, rule_to_dict

__all__ = ["LABELS", "Rule", "find", "look_alikes", "machine_names", "parse_rules", "rule_to_dict"]
