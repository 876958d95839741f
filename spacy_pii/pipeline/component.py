"""What ``pii_matcher``, ``pii_ner`` and ``pii_surrogate`` share: their settings, and how they are saved."""

import json
import re
import shutil
import tempfile
import weakref
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.util import filter_spans

from spacy_pii.detect.detector import Detection, resolve
from spacy_pii.detect.ner.exported import FILES
from spacy_pii.errors import InputError
from spacy_pii.findings import Finding
from spacy_pii.lang import Lang, parse_lang
from spacy_pii.pipeline import state

FORMAT = 1

_DETECTION = ("detectors", "model", "threshold", "threads", "rules", "labels", "allow", "deny")


class DetectorPipe(Pipe):
    """Adds its detectors' findings to those already on a Doc."""

    finds_pii = True

    def __init__(
        self,
        nlp: Language,
        name: str,
        settings: Mapping[str, Any],
        defaults: Mapping[str, Any],
        scorer: Callable[..., Any] | None = None,
    ) -> None:
        self.name, self.scorer = name, scorer
        self._pipeline_lang = nlp.lang or "xx"
        self._settings = dict(settings)
        self._defaults = defaults
        self._detection: Detection | None = None
        self._folder = self._settings.get("model")
        parse_lang(self._settings["lang"] or self._pipeline_lang)
        # A saved pipeline brings a copy of its model, and its config may name a folder that is long gone.
        if self._folder is None or Path(self._folder).expanduser().exists():
            pipes: list[Any] = [pipe for _, pipe in nlp.components]
            others = [pipe.labels for pipe in pipes if getattr(pipe, "finds_pii", False)]
            if self.detection.detectors and all(others):
                self.detection.check({label for labels in others for label in labels}.union(self._outside_labels()))

    @property
    def detection(self) -> Detection:
        if self._detection is None:
            self._detection = Detection(**self._detection_settings())
        return self._detection

    def _detection_settings(self) -> dict[str, Any]:
        return {**{name: self._settings[name] for name in _DETECTION if name in self._settings}, "model": self._folder}

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted(self._detection.labels)) if self._detection else ()

    def __call__(self, doc: Doc) -> Doc:
        state.forget_text(doc)
        text, detection = doc.text, self.detection
        detection.check()
        known = detection.known(doc._.pii_known, state.examined(doc))
        # One detector's `labels` and `allow` do not undo the findings of another.
        found = state.candidates(doc) + detection.candidates(text, self._lang(doc), known)
        self._store(doc, found, resolve(text, found), detection.labels)
        return doc

    def _outside_labels(self) -> Collection[str]:
        """The labels that come from somewhere other than our components."""
        return ()

    def _lang(self, doc: Doc) -> Lang:
        return parse_lang(doc._.pii_lang or self._settings["lang"] or self._pipeline_lang)

    def _store(
        self, doc: Doc, found: list[Finding], merged: list[Finding], labels: Iterable[str], text: str | None = None
    ) -> None:
        state.store(doc, found=found, merged=merged, labels=labels, text=text)
        if self._settings["set_ents"]:
            ours = filter_spans(doc.spans["pii"])
            taken = {token.i for span in ours for token in span}
            doc.ents = [*ours, *(ent for ent in doc.ents if taken.isdisjoint(range(ent.start, ent.end)))]

    def _saved(self) -> dict[str, Any]:
        """The settings are saved as data too, because spaCy doubles each ``$`` in a config that it saves."""
        return {"format": FORMAT, "settings": self._settings}

    def _load(self, saved: Mapping[str, Any], model: Path) -> None:
        if saved.get("format") != FORMAT:
            raise InputError(f"{self.name} was saved by a later spacy-pii: upgrade to load it.")
        # What `spacy.load(config=...)` has changed wins over what was saved.
        overrides = {
            name: value
            for name, value in self._settings.items()
            if value != self._defaults.get(name, value) and _undoubled(value) != _undoubled(saved["settings"].get(name))
        }
        self._settings = {**self._settings, **saved["settings"], **overrides}
        self._folder = overrides.get("model") or (self._settings.get("model") and model)
        self._detection = None
        self.detection  # noqa: B018  # a damaged model fails now

    def _own_model(self) -> dict[str, Path]:
        """The files of the user's model. The bundled one is only named."""
        model = self.detection.model
        return {name: model.folder / name for name in FILES} if model and self._folder else {}

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        path = Path(path)
        path.mkdir(parents=True, exist_ok=True)
        (path / "settings.json").write_text(json.dumps(self._saved(), indent=1), encoding="utf-8")
        for name, source in self._own_model().items():
            (path / "model").mkdir(exist_ok=True)
            if source != (path / "model" / name).resolve():
                shutil.copyfile(source, path / "model" / name)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        self._load(json.loads((Path(path) / "settings.json").read_bytes()), Path(path).resolve() / "model")
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        files = {name: source.read_bytes() for name, source in self._own_model().items()}
        return bytes(srsly.msgpack_dumps({**self._saved(), "files": files}))

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        saved = srsly.msgpack_loads(data)
        folder = Path()
        if saved.get("files"):
            folder = Path(tempfile.mkdtemp(prefix="spacy-pii-"))
            weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
            for name in FILES:
                (folder / name).write_bytes(saved["files"][name])
        self._load(saved, folder)
        return self


def _undoubled(value: Any) -> str:
    return re.sub(r"\$+", "$", json.dumps(value, sort_keys=True))
