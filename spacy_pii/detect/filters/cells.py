"""Which of the model's guesses count in a header, a key or a very short cell.

With one word to go by, it takes `Qty` for a surname and a count for an id. That would break a schema, or change
some cells of a column and leave their neighbours. Rules, known values and deny lists are not judged here.
"""

import re

from spacy_pii.detect.fields import headers
from spacy_pii.findings import Finding
from spacy_pii.lang import parse_lang
from spacy_pii.lang.names import lexicon
from spacy_pii.text.words import split

_QUANTITY = re.compile(r"\s*-?(?:\d{1,4}(?:[.,]\d+)?|\d+[.,]\d{1,2})\s*")
_MACHINE_NAME = re.compile(r"[$@_]*[a-z][A-Za-z\d_.-]*")
_LONG_NUMBER = re.compile(r"(?:\d\D{0,3}){5}")


def counts_in_name(guess: Finding, keys: tuple[str, ...]) -> bool:
    """Whether a guess in the last of some keys stands.

    >>> [counts_in_name(Finding(0, len(key), "PERSON"), (key,)) for key in ("Okafor", "anna_smith", "Qty", "retries")]
    [True, True, False, False]
    """
    text = keys[-1][guess.start_char : guess.end_char]
    if _LONG_NUMBER.search(text):
        return True
    words = split(re.sub(r"\d+", " ", text))
    is_machine_name = bool(_MACHINE_NAME.fullmatch(keys[-1]))
    has_given_name = guess.label == "PERSON" and any(lexicon(parse_lang("en")).role(w) != "surname" for w in words)
    if has_given_name and len(words) > 1 and not is_machine_name:  # "Max Ward", though both are everyday words
        return True
    if all(map(headers.is_header_word, words)):
        return False
    if has_given_name or (len(keys) > 1 and headers.lists_people(keys[-2])):
        return True
    is_code = len(text.split()) == 1 and (len(text) <= 3 or any(map(str.isdigit, text)))
    return not is_code and not is_machine_name


def counts_in_value(guess: Finding, text: str, keys: tuple[str, ...]) -> bool:
    """Whether a guess in a cell stands."""
    if headers.says_nothing(text):
        return False
    if headers.meaning(keys):
        return True
    is_category = bool(keys) and headers.is_category(keys[-1]) and len(text.split()) == 1
    return not _QUANTITY.fullmatch(text) and (guess.label == "PERSON" or not is_category)
