"""Filters for headers, keys and very short cells, where a prediction needs support from the header.

With one word to go by, the model takes `Qty` for a surname and a count for an id. That would break a schema, or
change some cells of a column and leave their neighbours.
"""

import re

from spacy_pii.detect.fields import headers
from spacy_pii.detect.fields.field import Field
from spacy_pii.detect.filters.evidence import Evidence
from spacy_pii.findings import Finding
from spacy_pii.lang import DEFAULT_LANG
from spacy_pii.lang.names import lexicon
from spacy_pii.text.words import split

_QUANTITY = re.compile(r"\s*-?(?:\d{1,4}(?:[.,]\d+)?|\d+[.,]\d{1,2}|\d+\.\d{5,})\s*")
_MACHINE_NAME = re.compile(r"[$@_]*[a-z][A-Za-z\d_.-]*")
_LONG_NUMBER = re.compile(r"(?:\d\D{0,3}){5}")


def drop_unsupported_in_cells(predictions: list[Finding], evidence: Evidence) -> list[Finding]:
    """Drop the predictions in a cell that its header does not support."""
    if (field := evidence.field) is None:
        return predictions
    if field.is_header:
        return [p for p in predictions if keep_prediction_in_header(evidence.text[slice(*p.span)], p.label, field)]
    return predictions if keep_predictions_in_value(field) else []


def keep_prediction_in_header(predicted: str, label: str, field: Field) -> bool:
    """Return whether to keep a model prediction inside a column name or JSON key.

    >>> [keep_prediction_in_header(key, "PERSON", Field(key)) for key in ("Okafor", "anna_smith", "Qty", "retries")]
    [True, True, False, False]
    """
    if _LONG_NUMBER.search(predicted):
        return True
    words = split(re.sub(r"\d+", " ", predicted))
    is_machine_name = bool(_MACHINE_NAME.fullmatch(field.text))
    has_given_name = label == "PERSON" and any(lexicon(DEFAULT_LANG).role(word) != "surname" for word in words)
    if has_given_name and len(words) > 1 and not is_machine_name:  # "Max Ward", though both are everyday words
        return True
    if all(map(headers.is_header_word, words)):
        return False
    if has_given_name or field.is_personal:
        return True
    is_code = len(predicted.split()) == 1 and (len(predicted) <= 3 or any(map(str.isdigit, predicted)))
    return not is_code and not is_machine_name


def keep_predictions_in_value(field: Field) -> bool:
    """Return whether to keep the model's predictions inside a cell's value."""
    if headers.says_nothing(field.text):
        return False
    return field.is_personal or not _QUANTITY.fullmatch(field.text)
