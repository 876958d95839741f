"""``pii_tagger``: the trainable transformer."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, cast

import numpy as np
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, to_numpy

from spacy_pii.detect.detector import Detector, resolve
from spacy_pii.detect.ner import iob
from spacy_pii.detect.ner.windows import Splitter
from spacy_pii.errors import InputError
from spacy_pii.findings import Finding
from spacy_pii.lang import DEFAULT_LANG
from spacy_pii.pipeline import state
from spacy_pii.pipeline.focal import Floats, focal_loss, softmax
from spacy_pii.settings import Settings
from spacy_pii.text.folding import fold

# Where a set does not mark a label, this share of the plain loss still counts against predicting it.
# Without it, a label that no set of some language marks would cost nothing there.
_OUT_OF_SCOPE_WEIGHT = 0.02
# The weight of the early head's loss beside the final one.
_EARLY_WEIGHT = 0.3
# A missed name is the worst leak, so its pieces count more.
_PERSON_WEIGHT = 2.0


class Tagger(TrainablePipe):
    """Tags every wordpiece as the beginning of a span, inside one, or outside."""

    finds_pii = True

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        *,
        gamma: float,
        outside_weight: float,
        threshold: float,
        scorer: Callable[..., dict[str, Any]] | None,
    ) -> None:
        self.vocab, self.model, self.name, self.scorer = vocab, model, name, scorer
        self.gamma, self.outside_weight, self.threshold = gamma, outside_weight, threshold
        self.cfg: dict[str, Any] = {"labels": []}

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    @property
    def label_data(self) -> tuple[str, ...]:
        return self.labels

    @cached_property
    def splitter(self) -> Splitter:
        transformer: Any = self.model.get_ref("transformer")
        return Splitter(transformer.tokenizer.backend_tokenizer.to_str())

    def add_label(self, label: str) -> int:
        if label in self.labels:
            return 0
        self._allow_extra_label()
        self.cfg["labels"].append(label)
        return 1

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
    ) -> None:
        seen = labels or sorted({label for eg in get_examples() for *_, label in state.gold(eg.reference)} - {"IGNORE"})
        self.cfg["labels"] = list(dict.fromkeys([*self.labels, *seen]))
        if not self.labels:
            raise InputError('The training data has no span, in spans["pii"] or in ents.')
        self.model.initialize(X=[[0, 0]], Y=self.model.ops.alloc2f(2, 2 * len(self.labels) + 1))

    def probabilities(self, windows: list[list[int]]) -> list[Floats]:
        """The tag probabilities of each piece of each window."""
        rows = softmax(to_numpy(self.model.predict(windows)))
        return np.split(rows, np.cumsum([len(window) for window in windows])[:-1])

    def predict(self, docs: Iterable[Doc]) -> list[list[Finding]]:
        detector = Detector(Settings(detectors=["model"], labels=self.labels, threshold=self.threshold), self)
        return [detector.candidates(doc.text, DEFAULT_LANG, {}) for doc in docs]

    def set_annotations(self, docs: Iterable[Doc], scores: Sequence[list[Finding]]) -> None:
        for doc, new in zip(docs, scores, strict=True):
            found = state.candidates(doc) + new
            state.store(doc, found=found, merged=resolve(doc.text, found), labels=self.labels)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        self.was_updated = True  # tells the scorer that the pipeline is being trained
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        windows, tags, unscoped = self._targets(examples)
        if not windows:
            return losses
        logits, backprop = self.model.begin_update(windows)
        targets = np.concatenate(tags), np.concatenate(unscoped)
        final, *early = np.split(to_numpy(logits), len(logits) // len(targets[0]))
        loss, gradient = self._loss(final, *targets, self.gamma)
        # Without the focal term, the early head's small probabilities can be taken at their word.
        gradients = [gradient, *(_EARLY_WEIGHT * self._loss(rows, *targets, 0.0)[1] for rows in early)]
        backprop(self.model.ops.asarray(cast(Any, np.concatenate(gradients))))
        if sgd not in (None, False):
            self.finish_update(sgd)
        losses[self.name] += loss
        return losses

    def _targets(self, examples: Iterable[Example]) -> tuple[list[list[int]], list[Any], list[Any]]:
        """The windows; each piece's tag; and for each piece, the tags that its document's scope leaves open."""
        windows, tags, unscoped = [], [], []
        for example in examples:
            plain = fold(example.reference.text)
            pieces = self.splitter.split(plain.text)
            gold = iob.encode([plain.span(*at) for at in pieces.offsets], state.gold(example.reference), self.labels)
            scope = example.reference.user_data.get("pii_scope", self.labels)
            open_tags = np.array([False, *(label not in scope for label in self.labels for _ in "BI")])
            windows += self.splitter.inputs(pieces)
            for window in pieces.windows:
                tags.append(np.array([iob.IGNORED, *gold[window.start : window.end], iob.IGNORED]))
                unscoped.append(np.tile(open_tags, (len(tags[-1]), 1)))
        return windows, tags, unscoped

    def _loss(self, logits: Floats, tags: Any, unscoped: Any, gamma: float) -> tuple[float, Any]:
        exact = np.eye(logits.shape[1], dtype=bool)[tags]
        lenient = exact | (unscoped & (tags == 0)[:, None])
        by_tag = [self.outside_weight, *(_PERSON_WEIGHT if x == "PERSON" else 1 for x in self.labels for _ in "BI")]
        weights: Any = np.where(tags == iob.IGNORED, 0, np.array(by_tag)[tags]) / len(tags)
        loss, gradient = focal_loss(logits, lenient, weights * (1 - _OUT_OF_SCOPE_WEIGHT), gamma)
        plain_loss, plain_gradient = focal_loss(logits, exact, weights * _OUT_OF_SCOPE_WEIGHT, gamma)
        return loss + plain_loss, gradient + plain_gradient
