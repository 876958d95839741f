"""The server's settings, with a request's own labels and mode on top."""

from collections.abc import Iterable
from copy import copy
from functools import lru_cache
from typing import Annotated, Any

from fastapi import Depends, Request

from spacy_pii.engine.core import Engine, warn_if_random
from spacy_pii.settings import Settings


class Engines:
    """Engines that share one key, even a random one, and one loaded model."""

    def __init__(self, settings: Settings) -> None:
        self._default = Engine(settings, warn=False)
        self._settings = settings.changed(key=self._default.key)
        self.vault, self.lang = self._default.vault, settings.default_lang
        self._default.detect("Load the model.")
        warn_if_random(self._default.key)
        detector = self._default.detector
        #: Each label that can be found, and whether it is unless a request says otherwise.
        self.labels = {label: label in detector.labels for label in sorted(detector.possible_labels)}
        # Two small caches, and not one for each pair: opening a vault reads all of it.
        self._by_labels, self._by_mode = lru_cache(32)(self._with_labels), lru_cache(16)(self._with_mode)

    def detector(self, labels: Iterable[str] | None = None) -> Engine:
        """Labels apply before findings are merged, so filtering the default findings would lose some."""
        return self._default if labels is None else self._by_labels(frozenset(labels))

    def replacer(self, mode: str | None = None) -> Engine:
        """A request's mode takes the place of the overall one. Those that the server sets for a label stay."""
        return self._default if mode is None else self._by_mode(mode.strip().lower())

    def both(self, labels: Iterable[str] | None, mode: str | None) -> Engine:
        """An engine that detects with these labels and replaces in this mode."""
        engine = copy(self.replacer(mode))
        engine.detector = self.detector(labels).detector
        return engine

    def close(self) -> None:
        """The last connection to close folds the vault's log into its file, which can then be copied by itself."""
        self._by_mode.cache_clear()
        if self.vault:
            self.vault.close()

    def _with_labels(self, labels: frozenset[str]) -> Engine:
        return self._with(labels=labels, vault=None)

    def _with_mode(self, mode: str) -> Engine:
        return self._with(mode=self._settings.mode | {"default": mode})

    def _with(self, **changes: Any) -> Engine:
        return Engine(self._settings.changed(**changes), warn=False)


async def _engines(request: Request) -> Engines:
    return request.app.state.engines


Shared = Annotated[Engines, Depends(_engines)]
