"""A decision changes no finding, so a text is examined once and only replaced again."""

from collections.abc import Sequence
from copy import copy

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from spacy_pii.detect.detector import Detector, Known
from spacy_pii.detect.fields.field import Field
from spacy_pii.detect.ner.tagging import Model
from spacy_pii.detect.ner.windows import Splitter
from spacy_pii.detect.parts import Share
from spacy_pii.engine.core import Engine
from spacy_pii.findings import Finding, Part
from spacy_pii.lang import Lang
from spacy_pii.review.view import SUGGESTING
from spacy_pii.settings import Settings

_MODEL_BYTES = 32_000_000
_PARTS, _FIELDS = 200, 20_000


def caching_engines(settings: Settings) -> tuple[Engine, Engine]:
    """Return an engine, and one with a lower threshold for suggestions. They share one run of the model."""
    engine = Engine(settings)
    model = engine.detector.model and _CachingModel(engine.detector.model)
    lower = copy(engine)
    engine.detector = _CachingDetector(settings, model)
    lower.detector = _CachingDetector(settings.changed(threshold=settings.threshold * SUGGESTING), model)
    return engine, lower


class _CachingModel:
    def __init__(self, model: Model) -> None:
        self._model, self.labels = model, model.labels
        cache = LRUCache[tuple[int, ...], NDArray[np.float32]](_MODEL_BYTES, lambda rows: rows.nbytes)
        self._window = cached(cache, key=tuple)(lambda ids: model.probabilities([ids])[0])

    @property
    def splitter(self) -> Splitter:
        return self._model.splitter

    def probabilities(self, windows: list[list[int]]) -> Sequence[NDArray[np.float32]]:
        return [self._window(ids) for ids in windows]


class _CachingDetector(Detector):
    def __init__(self, settings: Settings, model: Model | None) -> None:
        super().__init__(settings, model)
        self._part = cached(LRUCache(_PARTS), key=_key)(super().detect_part)
        self._field = cached(LRUCache(_FIELDS), key=_key)(super().detect_field)

    def detect_part(self, part: Part, lang: Lang, known: Known) -> Share:
        return self._part(part, lang, known)

    def detect_field(self, field: Field, lang: Lang, known: Known) -> list[Finding]:
        return self._field(field, lang, known)


def _key(text: Part | Field, lang: Lang, known: Known) -> tuple[object, ...]:
    return text, lang, repr(known)
