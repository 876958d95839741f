import warnings

import pytest

from spacy_pii import Anonymizer
from spacy_pii.detect.scripts import unreadable_words

KEY = "0123456789abcdef" * 2


def test_words_that_cannot_be_read_are_hidden_and_the_user_is_told_once():
    anonymizer = Anonymizer(key=KEY)
    with warnings.catch_warnings(record=True, action="default") as said:
        texts = [anonymizer.anonymize(f"It says {words} here.").text for words in ("สมชาย ใจดี", "ნინო", "ถนน12ซอย")]
    assert all(text.isascii() and text.startswith("It says ") and "12" not in text for text in texts)
    assert ["cannot read" in str(warning.message) for warning in said] == [True]


@pytest.mark.parametrize("text", ["5 μg of TNF-α in γδ T cells", "Łukasz Nguyễn, ℃ ™ 🎉 ﬁ ª ʻokina", r"¯\_(ツ)_/¯"])
def test_symbols_and_latin_letters_stay(text):
    assert unreadable_words(text) == []
