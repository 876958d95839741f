"""Guess the language of a text, with py3langid."""

from functools import cache
from typing import Any

from spacy_pii.lang.folders import CODES
from spacy_pii.lang.tags import Lang, parse_lang

_LEAST_BYTES = 20
_SAMPLE = 1000  # characters
#: The library is overconfident. Below this, logs and short English texts pass for other languages.
_CONFIDENCE = 0.9999


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_pickled_model(MODEL_FILE, norm_probs=True)
    identifier.set_languages([code for code in identifier.nb_classes if code in CODES or code == "no"])
    return identifier


def guess_lang(text: str) -> Lang | None:
    """Return the language of a text in its first region, or None if the text is too short or unclear.

    >>> str(guess_lang("Bitte rufen Sie mich morgen nach der Untersuchung zurück.")), guess_lang("ID 4711")
    ('de-DE', None)
    """
    if not isinstance(text, str):  # the detector reports it
        return None
    middle = len(text) // 2  # a long text may start with headers in English
    sample = text if len(text) <= _SAMPLE else f"{text[: _SAMPLE // 2]} {text[middle : middle + _SAMPLE // 2]}"
    data = (sample.lower() if sample.isupper() else sample).encode(errors="ignore")
    if len(data) < _LEAST_BYTES:
        return None
    code, confidence = _identifier().classify(data)
    return parse_lang(code) if confidence >= _CONFIDENCE else None
