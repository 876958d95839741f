"""What differs by language: a folder of data for each. See docs/architecture.md."""

from spacy_pii.lang.tags import REGIONS, Lang, parse_lang

__all__ = ["REGIONS", "Lang", "parse_lang"]
