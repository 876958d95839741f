"""What differs by language: a folder of data for each. See docs/architecture.md."""

from spacy_pii.lang.tags import DEFAULT_LANG, REGIONS, Lang, parse_lang

__all__ = ["DEFAULT_LANG", "REGIONS", "Lang", "parse_lang"]
