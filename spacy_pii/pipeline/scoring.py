"""``pii_scorer``: gives any component's spans the scores of ``spacy_pii.scorer.v1``."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from spacy.language import Language
from spacy.pipeline import SpanCategorizer
from spacy.tokens import Doc
from spacy.training import Example

from spacy_pii.errors import InputError, SettingError
from spacy_pii.findings import Finding
from spacy_pii.labels import CLASSES, IGNORE
from spacy_pii.metrics.words import Stretch
from spacy_pii.pipeline import state


def predictions(nlp: Language, doc: Doc, spans_key: str | None = None) -> list[Finding]:
    """The spans of a group, or of ``ents``. Without a key: our findings, else a ``spancat``'s, else the entities."""
    if spans_key in (None, "pii") and state.examined(doc):
        return state.findings(doc)
    key = spans_key or _usual_key(nlp, doc)
    if len(doc) and not (doc.has_annotation("ENT_IOB") or _sets_ents(nlp) if key == "ents" else key in doc.spans):
        raise InputError(f"No component of the pipeline has set {key}, so there is nothing to score.")
    spans = doc.ents if key == "ents" else doc.spans.get(key, ())
    scores = getattr(spans, "attrs", {}).get("scores")
    return [
        Finding(span.start_char, span.end_char, span.label_, score=1.0 if scores is None else float(scores[i]))
        for i, span in enumerate(spans)
        if len(span)
    ]


def _usual_key(nlp: Language, doc: Doc) -> str:
    keys = [pipe.key for _, pipe in nlp.pipeline if isinstance(pipe, SpanCategorizer)]
    return next((key for key in [*reversed(keys), "pii", "sc"] if key in doc.spans), "ents")


def _sets_ents(nlp: Language) -> bool:
    """An ``entity_ruler`` that matches nothing leaves no trace on the Doc."""
    return any("doc.ents" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names)


class ScoringPipe:
    """Changes no Doc. `label_map` renames the labels of the predictions and of the gold; None drops one."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        spans_key: str | None,
        label_map: Mapping[str, str | None] | None,
        scorer: Callable[..., dict[str, Any]] | None,
    ) -> None:
        if scorer is None:
            raise SettingError("pii_scorer needs a `scorer`. Leave the setting out for the usual one.")
        self.nlp, self.name, self.spans_key, self.scorer = nlp, name, spans_key, scorer
        self.label_map = {theirs: None if ours == "O" else ours for theirs, ours in (label_map or {}).items()}

    def __call__(self, doc: Doc) -> Doc:
        return doc

    def update(self, examples: Iterable[Example], **_: Any) -> None:
        """Learn nothing, but let the scorer know that the pipeline is being trained."""
        self.was_updated = True

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        places = self._places()
        return self.scorer(examples, gold=lambda doc: self._gold(doc, places), found=self._found, **kwargs)

    def _places(self) -> dict[str, str | None]:
        """Where each label goes. Without a map, the pipeline's own labels are the scheme."""
        pipes = (pipe for _, pipe in self.nlp.pipeline if not self.label_map or getattr(pipe, "finds_pii", False))
        own = (label for pipe in pipes for label in getattr(pipe, "labels", ()))
        same = (*CLASSES, IGNORE, *own, *filter(None, self.label_map.values()))
        return {**{label: label for label in same}, **self.label_map}

    def findings(self, doc: Doc) -> list[Finding]:
        """The predictions, renamed. With a map, a label that has no place is not claimed to be PII."""
        found = predictions(self.nlp, doc, self.spans_key)
        if not self.label_map:
            return found
        places = self._places()
        return [Finding(f.start_char, f.end_char, new, score=f.score) for f in found if (new := places.get(f.label))]

    def _found(self, doc: Doc) -> list[Stretch]:
        return [(finding.start_char, finding.end_char, finding.label) for finding in self.findings(doc)]

    def _gold(self, doc: Doc, places: Mapping[str, str | None]) -> list[Stretch]:
        key = self.spans_key or _usual_key(self.nlp, doc)
        if "pii" not in doc.spans and key in doc.spans:  # where a spancat's training data has it
            spans = [(span.start_char, span.end_char, span.label_) for span in doc.spans[key] if len(span)]
        else:
            spans = state.gold(doc)
        if unplaced := sorted({label for _, _, label in spans} - places.keys()):
            raise InputError(
                f"pii_scorer cannot place the gold label {', '.join(unplaced)}. "
                f"Add it to `label_map`: as one of {', '.join(CLASSES)}, or as null if it is not PII."
            )
        return [(start, end, new) for start, end, label in spans if (new := places[label])]
