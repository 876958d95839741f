"""The server's settings, with a request's own labels and mode on top."""

import inspect
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Annotated, Any

from fastapi import Depends, Request

from spacy_pii.detect.detector import Detection
from spacy_pii.engine.anonymizer import Anonymizer
from spacy_pii.engine.replacement import warn_if_random
from spacy_pii.keys import resolve_key
from spacy_pii.lang import parse_lang
from spacy_pii.settings.policy import by_target


class Engines:
    """Anonymizers that share one key and one loaded model. `settings` are those of `Anonymizer`."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        key, self._settings = resolve_key(settings.get("key")), dict(settings)
        # All must draw from one key, even a random one. A vault refuses that, so there it is not disguised as given.
        if not key.is_random or settings.get("vault") is None:
            self._settings["key"] = key.secret.decode()
        self._default = Anonymizer(**self._settings)
        self.vault, self.lang = self._default.vault, parse_lang(settings.get("lang", "en"))
        self._default.detect("Load the model.")
        warn_if_random(key)
        accepted = inspect.signature(Detection).parameters
        detection = Detection(**{name: value for name, value in settings.items() if name in accepted})
        #: Each label that can be found, and whether it is unless a request says otherwise.
        self.labels = {label: label in detection.labels for label in sorted(detection.possible_labels)}
        # Two small caches, and not one for each pair: opening a vault reads all of it.
        self._by_labels, self._by_mode = lru_cache(32)(self._with_labels), lru_cache(16)(self._with_mode)

    def detector(self, labels: Iterable[str] | None = None) -> Anonymizer:
        """Labels apply before findings are merged, so filtering the default findings would lose some."""
        return self._default if labels is None else self._by_labels(frozenset(labels))

    def replacer(self, mode: str | None = None) -> Anonymizer:
        """A request's mode takes the place of the overall one. Those that the server sets for a label stay."""
        return self._default if mode is None else self._by_mode(mode.strip().lower())

    def close(self) -> None:
        """The last connection to close folds the vault's log into its file, which can then be copied by itself."""
        self._by_mode.cache_clear()
        if self.vault:
            self.vault.close()

    def _with_labels(self, labels: frozenset[str]) -> Anonymizer:
        return self._with(labels=labels, vault=None)

    def _with_mode(self, mode: str) -> Anonymizer:
        return self._with(mode=by_target(self._settings.get("mode")) | {"default": mode})

    def _with(self, **changes: Any) -> Anonymizer:
        return Anonymizer(**self._settings | changes)


async def _engines(request: Request) -> Engines:
    return request.app.state.engines


Engine = Annotated[Engines, Depends(_engines)]
