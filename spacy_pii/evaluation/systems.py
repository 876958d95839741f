"""What is scored: our detector, a spaCy pipeline, or a file of predictions."""

import random
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from spacy_pii.detect.detector import Detector
from spacy_pii.errors import InputError, SettingError
from spacy_pii.findings import Finding
from spacy_pii.gold.labelled import Labelled, Mark, fields_of, json_records, parse_marks
from spacy_pii.gold.reading import LabelMap, is_json, read_gold, relabel
from spacy_pii.labels import CLASSES
from spacy_pii.lang import parse_lang
from spacy_pii.metrics.counting import Edges
from spacy_pii.settings import Settings

THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
# Every threshold costs a pass, so a long set is sampled for the plot.
_SWEEP_CHARACTERS = 150_000

Marks = Sequence[Mark]
Advance = Callable[[int], None]


@dataclass(frozen=True)
class System:
    """A system's predictions for each gold document.

    `sweep` gives, for each threshold, the predictions for a sample of the documents, by their positions.
    `threshold` is the one in use, if it is known.
    """

    name: str
    found: Sequence[Marks]
    chunks: Sequence[Sequence[Edges] | None] | None = None
    sweep: Mapping[float, Mapping[int, Marks]] = field(default_factory=dict)
    threshold: float | None = None


def run_detector(
    documents: Sequence[Labelled],
    settings: Settings,
    label_map: LabelMap | None = None,
    *,
    sweep: bool = False,
    advance: Advance = lambda _: None,
) -> System:
    """Run our detector, with each document's own language and known values."""
    detector, threshold = Detector(settings), settings.threshold
    detector.check()
    sample = _sample(documents) if sweep and detector.model else set()
    found, swept = [], {level: dict[int, Marks]() for level in sorted({*THRESHOLDS, threshold}) if sample}
    for position, document in enumerate(documents):
        try:
            lang = detector.language(document.text, document.lang or None)
            known = detector.known(document.known)
        except SettingError as error:
            raise InputError(f"{document.place}: {error}") from None
        levels = list(swept) if position in sample else [threshold]
        for level, findings in zip(levels, detector.sweep(document.text, lang, known, levels), strict=True):
            marks = _renamed(_marks(findings), document, label_map) if label_map else _marks(findings)
            if position in sample:
                swept[level][position] = marks
            if level == threshold:
                found.append(marks)
        advance(1)
    return System("spacy-pii", found, sweep=swept, threshold=threshold if detector.model else None)


def _sample(documents: Sequence[Labelled]) -> set[int]:
    chosen, size = set(), 0
    for position in random.Random(0).sample(range(len(documents)), len(documents)):
        if size >= _SWEEP_CHARACTERS:
            break
        chosen.add(position)
        size += len(documents[position].text)
    return chosen


def _marks(findings: Iterable[Finding]) -> list[Mark]:
    return [Mark(f.start_char, f.end_char, f.label, score=f.score) for f in findings]


def _with_sweep(system: System, documents: Sequence[Labelled]) -> System:
    """Another tool's threshold can only be raised, by dropping what it scored lower."""
    scores = {mark.score for marks in system.found for mark in marks} - {None}
    if len(scores) < 2 or not all(0 <= score <= 1 for score in scores if score):
        return system
    sample = _sample(documents)
    sweep = {
        level: {i: [mark for mark in system.found[i] if mark.score is None or mark.score >= level] for i in sample}
        for level in (0.0, *THRESHOLDS)
    }
    return replace(system, sweep=sweep)


def run_pipeline(
    name: str, documents: Sequence[Labelled], label_map: LabelMap | None = None, advance: Advance = lambda _: None
) -> System:
    """A spaCy pipeline, by its package's name or its folder."""
    import spacy

    from spacy_pii.pipeline.scorer import FRAME
    from spacy_pii.pipeline.scoring import ScoringPipe, predictions

    try:
        nlp = spacy.load(name)
    except OSError:
        raise InputError(f"{name} is neither an installed spaCy pipeline nor the folder of one.") from None
    scoring = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, ScoringPipe)]
    ours = [pipe for _, pipe in nlp.pipeline if getattr(pipe, "finds_pii", False)]
    placed = {*CLASSES, *(mark.label for document in documents for mark in document.spans)}
    placed.update(filter(None, (label_map or {}).values()), *(getattr(pipe, "labels", ()) for pipe in ours))

    def prepared(document: Labelled) -> Any:
        try:
            doc = nlp.make_doc(document.text)
            doc._.pii_lang = str(parse_lang(document.lang)) if ours and document.lang else None
        except SettingError as error:
            raise InputError(f"{document.place}: {error}") from None
        except ValueError:
            raise InputError(f"{document.place}: the text is too long for {name}, or is not valid Unicode.") from None
        doc._.pii_known = document.known
        return doc

    found, chunks, dropped = [], [], set[str]()
    for document, doc in zip(documents, nlp.pipe(map(prepared, documents), batch_size=32), strict=True):
        marks = _renamed(_marks(scoring[-1].findings(doc) if scoring else predictions(nlp, doc)), document, label_map)
        found.append([mark for mark in marks if mark.label in placed])
        dropped.update(mark.label for mark in marks if mark.label not in placed)
        chunks.append(doc.user_data.get(FRAME))
        advance(1)
    if dropped:
        labels = ", ".join(sorted(dropped))
        warnings.warn(f"These labels of {name} are not taken as PII: {labels}. See --label-map.", stacklevel=2)
    return _with_sweep(System(name, found, chunks), documents)


def _renamed(marks: Marks, document: Labelled, label_map: LabelMap | None) -> Marks:
    return relabel(Labelled(document.id, document.text, tuple(marks)), label_map).spans


def read_predictions(path: Path, documents: Sequence[Labelled], label_map: LabelMap | None = None) -> System:
    """A file in any format of gold. In JSON the text can be left out."""
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if not is_json(path):
        read = read_gold(path, label_map)
        pairs = zip(read, _partners(path, [None] * len(read), documents), strict=True)
        for theirs, position in pairs:
            _check_text(theirs.place, theirs.text, documents[position])
        return _with_sweep(System(str(path), [theirs.spans for theirs in read]), documents)

    records = []
    for line, record in json_records(path):
        if not isinstance(record, dict):
            raise InputError(f"{path}:{line}: each document must be a JSON object with `spans`.")
        records.append((f"{path}:{line}", fields_of(record)))
    ids = [None if "id" not in fields else str(fields["id"]) for _, fields in records]
    found: list[Marks] = [()] * len(documents)
    for (place, fields), name, position in zip(records, ids, _partners(path, ids, documents), strict=True):
        document = documents[position]
        if "text" in fields:
            _check_text(place, fields["text"], document)
        elif not _may_name(name, document):
            raise InputError(f"{place}: the `id` is not that of {document.place}, and no `text` shows that they pair.")
        try:
            found[position] = _renamed(parse_marks(fields.get("spans"), document.text), document, label_map)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    return _with_sweep(System(str(path), found), documents)


def _partners(path: Path, ids: Sequence[str | None], documents: Sequence[Labelled]) -> list[int]:
    """The position of each prediction's gold: by id if the two files have the same ids, else by order."""
    if len(ids) != len(documents):
        raise InputError(f"{path} has {len(ids):,} documents and the gold has {len(documents):,}. Each needs its own.")
    positions: dict[str | None, int] = {document.id: i for i, document in enumerate(documents)}
    by_id = len(positions) == len(ids) and positions.keys() == set(ids)
    return [positions[name] for name in ids] if by_id else list(range(len(ids)))


def _may_name(name: str | None, document: Labelled) -> bool:
    """Gold without ids contradicts none, and ``spacy-pii detect`` names a record by its file and line."""
    return name in (None, document.id) or document.id == str(document.line) or f"{name}".endswith(f":{document.line}")


def _check_text(place: str, text: str, document: Labelled) -> None:
    if text != document.text:
        raise InputError(f"{place}: the text is not that of {document.place}, so the offsets do not compare.")
