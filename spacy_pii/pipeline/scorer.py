"""``spacy_pii.scorer.v1``: scores that show prevalence, for ``spacy evaluate`` and ``spacy train``."""

import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from spacy_pii.errors import InputError
from spacy_pii.metrics.confusion import check_beta
from spacy_pii.metrics.counting import Counts, count
from spacy_pii.metrics.scores import summarise
from spacy_pii.metrics.table import score_table
from spacy_pii.metrics.words import GoldWords, Stretch
from spacy_pii.pipeline import state

#: Where ``pii_chunk_filter`` leaves the offsets of a Doc's noun chunks, in ``user_data``.
FRAME = "pii_frame_v1"

Reader = Callable[[Doc], Sequence[Stretch]]


def _findings(doc: Doc) -> list[Stretch]:
    if not state.examined(doc):  # predictions that were put there by hand
        return [(span.start_char, span.end_char, span.label_) for span in doc.spans.get("pii", ())]
    return [(finding.start_char, finding.end_char, finding.label) for finding in state.findings(doc)]


@dataclass(frozen=True, eq=False)
class PiiScorer:
    """spaCy tells a scorer nothing about its pipeline, so our factories set `nlp`."""

    beta: float
    exclusions: bool
    nlp: Language | None = None

    def __call__(
        self, examples: Iterable[Example], *, gold: Reader = state.gold, found: Reader = _findings, **_: Any
    ) -> dict[str, Any]:
        scorers, reporting = _scorers(self.nlp) if self.nlp else ([], None)
        if reporting and self in scorers[scorers.index(reporting) + 1 :]:
            return {}  # spaCy would overwrite the scores of pii_scorer with these

        examples = list(examples)
        scores = summarise(self._count(examples, gold, found), self.beta)
        if _is_training(self.nlp):
            # spaCy drops a score's weight for good once it is None, as MCC is while the model marks nothing.
            return {name: 0.0 if value is None else value for name, value in scores.items()}
        if reporting in (self, None):
            if self.nlp:
                _warn_of_lost_inputs(self.nlp, examples)
            # `spacy evaluate` prints only the scores that it knows by name.
            if _is_running("evaluate") or _is_running("benchmark", "accuracy"):
                print(f"\n{score_table(scores)}")
        return scores

    def _count(self, examples: Sequence[Example], gold: Reader, found: Reader) -> Counts:
        total: Counts = Counter()
        for number, example in enumerate(examples, 1):
            reference, predicted, text = example.reference, example.predicted, example.reference.text
            if predicted.text.rstrip() != text.rstrip():
                raise InputError(f"Document {number} has another text in the pipeline, so its offsets do not compare.")
            words = GoldWords(text, gold(reference), reference.user_data.get("pii_scope"), self.exclusions)
            said = found(predicted)
            total.update(count(words, said, words.judge(said), predicted.user_data.get(FRAME)))
        return total


def _is_running(*command: str) -> bool:
    """Return whether this process is the given command of ``spacy`` or ``python -m spacy``."""
    program = Path(sys.argv[0])
    name = program.parent.name if program.name == "__main__.py" else program.stem
    return name == "spacy" and tuple(sys.argv[1 : len(command) + 1]) == command


def _is_training(nlp: Language | None) -> bool:
    """Return whether this is ``spacy train``, or Python code that has called ``nlp.update`` on the pipeline."""
    return _is_running("train") or any(getattr(pipe, "was_updated", False) for _, pipe in (nlp.pipeline if nlp else ()))


def _scorers(nlp: Language) -> tuple[list[PiiScorer], PiiScorer | None]:
    """Return the pipeline's scorers in order, and the one to report: the last ``pii_scorer``'s, else the last."""
    ours = {name: s for name, pipe in nlp.pipeline if isinstance(s := getattr(pipe, "scorer", None), PiiScorer)}
    preferred = [scorer for name, scorer in ours.items() if nlp.get_pipe_meta(name).factory == "pii_scorer"]
    scorers = list(ours.values())
    return scorers, next(reversed(preferred or scorers), None)


def _warn_of_lost_inputs(nlp: Language, examples: Sequence[Example]) -> None:
    readers = [pipe._lang for _, pipe in nlp.pipeline if hasattr(pipe, "_lang")]
    lost = set()
    for example in examples if readers else ():
        reference, predicted = example.reference._, example.predicted._
        tag, used = str(reference.pii_lang or "").replace("_", "-").lower(), readers[-1](example.predicted)
        if tag not in ("", used.code, str(used).lower()):
            lost.add(f"language ({tag[:8]}, where the pipeline reads {used})")
        if reference.pii_known and not predicted.pii_known:
            lost.add("known values")
    if lost:
        warnings.warn(
            f"The pipeline was not given the gold's {' or '.join(sorted(lost))}. `spacy-pii evaluate` passes them on.",
            stacklevel=2,
        )


@registry.scorers("spacy_pii.scorer.v1")
def make_scorer(beta: float = 2.0, exclusions: bool = False) -> Callable[..., dict[str, Any]]:
    return PiiScorer(check_beta(beta), exclusions)
