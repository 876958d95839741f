"""Dates, ages and amounts in the forms of one language, such as 2021年5月3日, which its folder lists."""

import re
from collections.abc import Iterator

from spacy_pii.detect.rules.cues import cue_before
from spacy_pii.detect.rules.hit import Hit
from spacy_pii.lang import Lang
from spacy_pii.lang.vocabulary import PerLanguage, Vocabulary


def _shapes(vocabulary: Vocabulary) -> list[tuple[str, re.Pattern[str]]]:
    return [(label, vocabulary.pattern(rf"(?<!\d)<<shapes.{label}>>")) for label in vocabulary.groups("shapes")]


_SHAPES = PerLanguage(_shapes, own=True)


def own_shapes(text: str, lang: Lang) -> Iterator[Hit]:
    for label, shape in _SHAPES[lang]:
        for match in shape.finditer(text):
            is_birth = label == "DATE" and cue_before(text, match.start(), lang).says("birth", 2)
            yield Hit(*match.span(), label, label.lower(), "birth_date" if is_birth else None, 0.9)
