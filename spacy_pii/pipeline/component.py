"""What ``pii_matcher``, ``pii_ner`` and ``pii_surrogate`` share: their settings, and how they are saved."""

import json
import re
import shutil
import tempfile
import warnings
import weakref
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import filter_spans

from spacy_pii.detect.detector import Detector, resolve
from spacy_pii.detect.ner.exported import FILES, ExportedModel
from spacy_pii.errors import InputError, PiiError
from spacy_pii.findings import Finding
from spacy_pii.lang import Lang, parse_lang
from spacy_pii.pipeline import state
from spacy_pii.restoring.result import Result
from spacy_pii.settings import Settings

FORMAT = 1
#: The id of our spans. It enters a vocabulary with a text's words, also from a worker, and leaves it with them.
_MARK = "spacy_pii"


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
        self._nlp, self._vocab = nlp, nlp.vocab
        #: Whether the vocabulary may hold text, because the pipeline has been given labelled data.
        self._is_trained = _MARK in nlp.vocab.strings
        self._settings = dict(settings)
        self._defaults = defaults
        self._detector: Detector | None = None
        self._folder = self._settings.get("model")
        self._finders: list[Any] = [pipe for _, pipe in nlp.components if getattr(pipe, "finds_pii", False)]
        parse_lang(self._settings["lang"] or self._pipeline_lang)
        # A saved pipeline brings a copy of its model, and its config may name a folder that is long gone.
        has_model = self._folder is None or Path(self._folder).expanduser().exists()
        if has_model and self.detector.settings.detectors and (others := self._upstream_labels()) is not None:
            self.detector.check(others)

    @property
    def detector(self) -> Detector:
        if self._detector is None:
            given = {name: value for name, value in self._settings.items() if name in Settings.model_fields}
            self._detector = self._build(Settings(**given | {"model": self._folder}))
        return self._detector

    def _build(self, settings: Settings) -> Detector:
        return Detector(settings)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted(self._detector.labels)) if self._detector else ()

    def __call__(self, doc: Doc) -> Doc:
        self._begin(doc)
        text, detector = doc.text, self.detector
        detector.check()
        known = detector.known(doc._.pii_known, state.examined(doc))
        # One detector's `labels` and `allow` do not undo the findings of another.
        found = state.candidates(doc) + detector.candidates(text, self._lang(doc), known)
        self._store(doc, found, resolve(text, found), detector.labels)
        return doc

    def update(self, examples: Iterable[Example], **_: Any) -> None:
        """Learn nothing, but let a pipeline that is being trained be saved."""
        self._is_trained = True

    def score(self, examples: Iterable[Example], **kwargs: Any) -> Any:
        self._is_trained = True  # all that a frozen component hears of `spacy train`
        return super().score(examples, **kwargs)

    def _begin(self, doc: Doc) -> None:
        state.forget_text(doc)
        if len(doc):
            doc.vocab.strings.add(_MARK)

    def _upstream_labels(self) -> set[str] | None:
        """The labels of earlier components and of `extra_spans`. None until saved models are loaded."""
        labels = [pipe.labels for pipe in self._finders]
        return set(self._outside_labels()).union(*labels) if all(labels) else None

    def _outside_labels(self) -> Collection[str]:
        """The labels that come from somewhere other than our components."""
        return ()

    def _lang(self, doc: Doc) -> Lang:
        return self.detector.language(doc.text, self._stated_lang(doc))

    def _stated_lang(self, doc: Doc) -> str | None:
        """The multi-language pipeline ``xx`` states none, so the language of each Doc is guessed."""
        own = None if self._pipeline_lang == "xx" else self._pipeline_lang
        return doc._.pii_lang or self._settings["lang"] or own

    def _store(
        self, doc: Doc, found: list[Finding], merged: list[Finding], labels: Iterable[str], result: Result | None = None
    ) -> None:
        state.store(doc, found=found, merged=merged, labels=labels, result=result, span_id=_MARK)
        if self._settings["set_ents"]:
            ours = filter_spans(doc.spans["pii"])
            taken = {token.i for span in ours for token in span}
            doc.ents = [*ours, *(ent for ent in doc.ents if taken.isdisjoint(range(ent.start, ent.end)))]

    def _check_vocabulary(self, exclude: Iterable[str]) -> None:
        """A pipeline tells its components to exclude the vocabulary, and then saves every word of it itself."""
        if "vocab" not in exclude or _MARK not in self._vocab.strings:
            return
        if not self._is_trained:
            raise PiiError(
                "This pipeline has read text, and spaCy would save its words in vocab/strings.json. Make or load the "
                "pipeline again and save it before it reads any, or read inside `with nlp.memory_zone():`."
            )
        warnings.warn("The saved vocab/strings.json holds every word that this pipeline has read.", stacklevel=1)

    def _saved(self) -> dict[str, Any]:
        """The settings are saved as data too, because spaCy doubles each ``$`` in a config that it saves."""
        return {"format": FORMAT, "settings": self._settings, "is_trained": self._is_trained}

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
        self._is_trained |= saved.get("is_trained", False) and _MARK in self._vocab.strings
        self._folder = overrides.get("model") or (self._settings.get("model") and model)
        self._detector = None
        self.detector  # noqa: B018  # a damaged model fails now

    def _own_model(self) -> dict[str, Path]:
        """The files of the user's model. The bundled one is only named."""
        model = self.detector.model
        return (
            {name: model.folder / name for name in FILES} if isinstance(model, ExportedModel) and self._folder else {}
        )

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        path = Path(path)
        try:
            self._check_vocabulary(exclude)
        except PiiError:
            # spaCy has written the new config by now. An earlier save here must still load, with its own vocabulary.
            if (path.parent / "vocab").is_dir():
                for name, pipe in self._nlp.components[self._nlp.component_names.index(self.name) :]:
                    if hasattr(pipe, "to_disk"):
                        pipe.to_disk(path.parent / name, exclude=[] if isinstance(pipe, DetectorPipe) else ["vocab"])
            raise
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
        self._check_vocabulary(exclude)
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
