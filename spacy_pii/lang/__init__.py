"""What differs by language: a folder of data for each. See docs/languages.md."""

from spacy_pii.lang.folders import REGIONS, language, read_with
from spacy_pii.lang.tags import DEFAULT_LANG, Lang, Languages, parse_lang

__all__ = ["DEFAULT_LANG", "REGIONS", "Lang", "Languages", "language", "parse_lang", "read_with"]
