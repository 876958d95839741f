"""``judge`` and ``evaluate``: teachers and exports, scored against labelled passages."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from spacy_pii.detect.detector import Detector
from spacy_pii.distill.conventions import excerpt
from spacy_pii.distill.passages import cut, guess_language
from spacy_pii.errors import SettingError
from spacy_pii.gold.labelled import IGNORE, Labelled
from spacy_pii.labels import CLASSES
from spacy_pii.lang import parse_lang
from spacy_pii.metrics.counting import Counts, count
from spacy_pii.metrics.scores import summarise
from spacy_pii.metrics.table import columns, score
from spacy_pii.metrics.words import GoldWords, Stretch
from spacy_pii.settings import Settings

_HEADLINE = {"pii_mcc": "MCC", "pii_p": "Precision", "pii_r": "Recall", "pii_label_accuracy": "Right label"}

Scores = dict[str, Any]


def score_predictions(pairs: Iterable[tuple[Labelled, Iterable[Stretch]]]) -> Scores:
    """The scorer's scores, for documents and what was found in each."""
    total: Counts = Counter()
    for document, stretches in pairs:
        words = GoldWords(document.text, [(s.start, s.end, s.label) for s in document.spans], document.scope)
        found = [stretch for stretch in stretches if stretch[2] != IGNORE]
        total.update(count(words, found, words.judge(found)))
    return summarise(total)


def score_export(documents: Iterable[Labelled], export: Path | None, detectors: Sequence[str] = ("model",)) -> Scores:
    """Score an export, or the bundled model, with every label switched on."""
    settings = Settings(detectors=detectors, model=export)
    detector = Detector(settings.changed(labels=sorted(Detector(settings).possible_labels)))

    def found(document: Labelled) -> list[Stretch]:
        return [(*f.span, f.label) for f in detector.detect(document.text, parse_lang(document.lang or "en"), {})]

    return score_predictions((document, found(document)) for document in documents)


def gold_passages(documents: Iterable[Labelled]) -> Iterator[Labelled]:
    """Gold, cut as ``collect`` cuts documents, so that a teacher is judged on the job that it will do."""
    for document in documents:
        try:
            lang = parse_lang(document.lang).code if document.lang else guess_language(document.text)
        except SettingError as error:
            raise SettingError(f"{document.place}: {error}") from None
        yield from (replace(excerpt(document, *stretch), lang=lang) for stretch in cut(document.text))


def side_by_side(candidates: Mapping[str, Scores], more: Mapping[str, Iterable[object]] | None = None) -> str:
    """A column for each candidate: the headline scores, `more` rows, and how much of each label it hides."""
    rows = [["Unit: word", *candidates]]
    rows += [[title, *(score(scores[name]) for scores in candidates.values())] for name, title in _HEADLINE.items()]
    rows += [[title, *map(str, values)] for title, values in (more or {}).items()]
    by_label = [scores["pii_per_type"] for scores in candidates.values()]
    for label in sorted({label for labels in by_label for label in labels if labels[label]["words"]}):
        rows.append([f"Hidden: {label}", *(score(labels.get(label, {}).get("hidden")) for labels in by_label)])
        if label not in CLASSES:  # a user's own label can be hidden under one of ours, and so get the wrong surrogate
            rows.append([f"F1 as {label}", *(score(labels.get(label, {}).get("f")) for labels in by_label)])
    return columns(rows)
