"""``pii_surrogate``: finds PII and replaces it."""

import warnings
from collections.abc import Callable, Collection, Iterable, Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_pii.detect.detector import Detector, resolve
from spacy_pii.engine.core import Engine, Upstream, warn_if_random
from spacy_pii.errors import InputError, SettingError
from spacy_pii.findings import Finding
from spacy_pii.keys import resolve_key
from spacy_pii.labels import CLASSES, check_labels, check_name
from spacy_pii.pipeline import state
from spacy_pii.pipeline.component import DetectorPipe
from spacy_pii.settings import Settings
from spacy_pii.settings.lists import strings
from spacy_pii.settings.rule import parse_rules

#: How `load` hands over its key. A factory's settings end up in the config, so the key cannot be one.
given_key: ContextVar[str | None] = ContextVar("given_key", default=None)


class SurrogatePipe(DetectorPipe):
    """Runs its own detectors, adds what earlier components found, and fills ``doc._.pii_text``."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        settings: Mapping[str, Any],
        defaults: Mapping[str, Any],
        scorer: Callable[..., Any] | None = None,
    ) -> None:
        self._key = resolve_key(given_key.get())
        self._saved_fingerprint: str | None = None
        super().__init__(nlp, name, settings, defaults, scorer)
        warn_if_random(self._key)  # here, and not once in each worker

    def _build(self, settings: Settings) -> Detector:
        earlier = [pipe for pipe in self._finders if isinstance(pipe, DetectorPipe)]
        rules = parse_rules(rule for pipe in earlier for rule in pipe._settings.get("rules") or ())
        upstream = Upstream(self._upstream_labels(), rules)
        self._engine = Engine(settings.changed(key=self._key), upstream=upstream, warn=False)
        return self._engine.detector

    def __call__(self, doc: Doc) -> Doc:
        self._begin(doc)
        if self._saved_fingerprint and self._key.is_random:
            raise SettingError(
                f"This pipeline was saved with the key of fingerprint {self._saved_fingerprint}, and none is set. "
                "Set SPACY_PII_KEY or SPACY_PII_KEY_FILE before loading it."
            )
        text, lang, detector = doc.text, self._lang(doc), self.detector
        examined = state.examined(doc).union(self._outside_labels())
        detector.check(examined)
        known = detector.known(doc._.pii_known, examined)
        found = detector.candidates(text, lang, known, state.candidates(doc) + self._extra_findings(doc))
        result = self._engine.replace(
            text,
            resolve(text, found),
            lang=self._stated_lang(doc),
            subject=doc._.pii_subject,
            tenant=doc._.pii_tenant,
            known=known,
            earlier=doc._.pii_earlier,
        )
        self._store(doc, found, result.findings, detector.labels, result)
        return doc

    def _label_maps(self) -> Mapping[str, Mapping[str, str] | None]:
        """Each of `extra_spans` with its label map. Without a map, the spans already have our labels."""
        groups = self._settings["extra_spans"]
        maps = groups if isinstance(groups, Mapping) else dict.fromkeys(strings(groups, "extra_spans"))
        if not all(labels is None or (labels and isinstance(labels, Mapping)) for labels in maps.values()):
            raise SettingError('`extra_spans` gives each group a label map, as in {"ents": {"GPE": "LOCATION"}}.')
        return maps

    def _outside_labels(self) -> Collection[str]:
        maps = self._label_maps().values()
        return {check_name(label) for labels in maps for label in (labels.values() if labels else CLASSES)}

    def _extra_findings(self, doc: Doc) -> list[Finding]:
        findings = []
        for group, labels in self._label_maps().items():
            if len(doc) and not (doc.has_annotation("ENT_IOB") if group == "ents" else group in doc.spans):
                raise InputError(f"`extra_spans` names {group}, which no earlier component has set.")
            spans = doc.ents if group == "ents" else doc.spans.get(group, ())
            if labels is None:
                check_labels({span.label_ for span in spans}, CLASSES, "extra_spans")
            for span in spans:
                if len(span) and (label := labels.get(span.label_) if labels else span.label_):
                    findings.append(Finding(span.start_char, span.end_char, label, source=f"spans:{group}"))
        return findings

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        if self._settings["keep_person"]:
            # spaCy has just written its config, with every setting.
            if (file := Path(path).parent / "config.cfg").is_file() and "vocab" in exclude:
                config = self._nlp.config.copy()
                for component in config["components"].values():
                    component.update({"keep_person": None} if "keep_person" in component else {})
                config.to_disk(file)
            warnings.warn("`keep_person` is not saved. Give it again in the `config` of `spacy.load`.", stacklevel=1)
        super().to_disk(path, exclude=exclude)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        if self._settings["keep_person"]:
            raise SettingError("The bytes of a pipeline would hold the name in `keep_person`. Use `to_disk`.")
        return super().to_bytes(exclude=exclude)

    def _saved(self) -> dict[str, Any]:
        fingerprint = self._saved_fingerprint if self._key.is_random else self._key.fingerprint
        return {**super()._saved(), "settings": {**self._settings, "keep_person": None}, "key_fingerprint": fingerprint}

    def _load(self, saved: Mapping[str, Any], model: Path) -> None:
        super()._load(saved, model)
        key, self._saved_fingerprint = self._key, saved["key_fingerprint"]
        if self._saved_fingerprint and not key.is_random and key.fingerprint != self._saved_fingerprint:
            warnings.warn("This pipeline was saved with another key, so its surrogates will differ.", stacklevel=2)
