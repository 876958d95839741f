"""The forms of values, by which columns are decided and their cells then checked."""

import re
from collections.abc import Iterator

from spacy_pii.detect.detector import Detector
from spacy_pii.detect.fields.headers import is_header_word
from spacy_pii.findings import Finding
from spacy_pii.lang.names import lexicon
from spacy_pii.text.titles import is_only_title
from spacy_pii.text.words import split

#: An amount, perhaps with a sign, a currency or a percent sign. Groups of digits have three each, unlike a date's.
NUMBER = re.compile(
    r"[-+−<>≤≥~(]{0,2} ?[$€£¥]? ?(?:\d{1,3}(?:[, '\u00a0]\d{3})+(?:\.\d+)?|\d{1,3}(?:[. ]\d{3})+,\d+|\d*[.,]?\d+)"
    r"(?:[eE][-+]?\d+)? ?[%$€£)]?"
)
TOKEN = re.compile(r"[^\s@,;|]{1,80}")
#: A UUID, or a hash or other bytes in hexadecimal digits.
OPAQUE = re.compile(r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?:0x)?(?=\d*[a-f])[\da-f]{16,}")
_PERIOD = re.compile(r"(?<![^\W_])(?:19|20)\d\d(?:[-_ .][01]\d)?(?![^\W_])")
_KEY = re.compile(r"\s*(?:urn:uuid:|[A-Z][A-Za-z]+/(?=[^\s/]+\Z))?\{?([^,;|]*[^\s,;|}])")


def key_spans(value: str) -> Iterator[tuple[int, int]]:
    """Yield where the keys in a cell are. It may list several, and name their type as in `Patient/123`."""
    return (match.span(1) for match in _KEY.finditer(value) if any(map(str.isalnum, match[1])))


def key_of(value: str) -> str:
    """Return a cell's first key.

    >>> key_of("Patient/123"), key_of("AB/12/3"), key_of("7; 8")
    ('123', 'AB/12/3', '7')
    """
    return value[slice(*next(key_spans(value), (0, 0)))]


def unpadded(key: str) -> str:
    """Return a number without its leading zeros, and any other key as it is."""
    return key.lstrip("0") or "0" if key.isdecimal() else key


def is_code(value: str) -> bool:
    """Whether a value is one token with a digit, and no word such as that in "Maynard46"."""
    return bool(TOKEN.fullmatch(value) and re.search(r"\d", value) and not re.search(r"[^\W\d_A-Z]{3}", value))


def may_hold_a_name(text: str, detector: Detector) -> bool:
    """Whether `is_supported_name` could hold for some piece of a text, so that the model is worth running."""
    lang = detector.language(text)
    return any(lexicon(lang).has(word) or is_only_title(word, lang) for word in split(text))


def is_ordinary(text: str, prediction: Finding, detector: Detector) -> bool:
    """Whether a prediction without context, as in a file's name, is only ordinary words, with a year or a month."""
    words = split(_PERIOD.sub(" ", text[slice(*prediction.span)]))
    if detector.model is None or (not words and prediction.label == "DATE" and len(text[slice(*prediction.span)]) > 4):
        return False
    lang, is_common = detector.language(text), detector.model.splitter.is_common
    if any(is_only_title(word, lang) for word in split(text)):
        return False
    return all(
        (is_header_word(word) and len(words) == 1 and word in text)
        or (word.isalpha() and not lexicon(lang).has(word) and (is_common(word) or is_header_word(word)))
        for word in words
    )


def is_supported_name(text: str, prediction: Finding, detector: Detector) -> bool:
    """Whether more than the model says that a piece of a category is a person, and no eponym or brand."""
    if prediction.label != "PERSON" or detector.model is None:
        return False
    lang, is_common = detector.language(text), detector.model.splitter.is_common
    names, predicted = lexicon(lang), text[slice(*prediction.span)]
    words, before = split(predicted), split(text[: prediction.start_char])
    if before and is_only_title(before[-1], lang):
        return True
    is_whole = words == split(text)
    if len(words) == 1:
        return is_whole and names.has(words[0]) and (predicted.istitle() or not is_common(words[0]))
    has_given_name = any(names.role(word) != "surname" for word in words)
    return has_given_name or (is_whole and any(names.has(word) and not is_common(word) for word in words))
