"""The report of ``spacy-pii evaluate``, as plain data."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from spacy_pii.evaluation.bootstrap import RESAMPLES, interval, resample
from spacy_pii.evaluation.mistakes import Mistakes
from spacy_pii.evaluation.systems import System
from spacy_pii.gold.labelled import Labelled, Mark
from spacy_pii.labels import CLASSES, IGNORE
from spacy_pii.metrics.confusion import Confusion, check_beta, ratio
from spacy_pii.metrics.counting import Counts, confusion_of, count
from spacy_pii.metrics.scores import Score, catalogue, labels_in, summarise
from spacy_pii.metrics.table import notes_about, warnings_about
from spacy_pii.metrics.words import GoldWords, Stretch, Verdict

FORMAT = 1
_FEW_DOCUMENTS = 20
_COMPARED = ("pii_mcc", "pii_p", "pii_r", "pii_fbeta", "pii_leak_free_documents")

Draws = dict[str, list[float | None]]


@dataclass
class _Tally:
    """What is gathered about one system, a document at a time."""

    system: System
    each: list[Counts] = field(default_factory=list)
    total: Counts = field(default_factory=Counter)
    swept: dict[float, Counts] = field(default_factory=lambda: defaultdict(Counter))
    mistakes: Mistakes = field(default_factory=Mistakes)

    def add(self, position: int, document: Labelled, words: GoldWords, entities: Sequence["_Entity"]) -> None:
        found = _stretches(self.system.found[position])
        verdicts = words.judge(found)
        counts = count(words, found, verdicts, self.system.chunks[position] if self.system.chunks else None)
        counts.update(key for entity in entities for key in entity.keys(verdicts))
        self.each.append(counts)
        self.total.update(counts)
        self.mistakes.add(document, words, verdicts)
        for level, sample in self.system.sweep.items():
            if position in sample:
                outcomes = words.judge(_stretches(sample[position])).values()
                self.swept[level].update(("word", verdict.outcome) for verdict in outcomes)
                self.swept[level]["word", "tn"] += len(words) - len(outcomes)
                self.swept[level]["document", "fn"] += any(verdict.outcome == "fn" for verdict in outcomes)


@dataclass
class _Entity:
    """The gold words of all mentions of one person or thing in a document."""

    words: set[int] = field(default_factory=set)
    types: set[str] = field(default_factory=set)

    @property
    def units(self) -> list[str]:
        return ["entity", *[kind for kind in ("direct", "quasi") if kind in self.types][:1]]

    def keys(self, verdicts: Mapping[int, Verdict]) -> list[tuple[str, ...]]:
        outcome = "tp" if all(verdicts[i].hidden for i in self.words) else "fn"
        return [(unit, outcome) for unit in self.units]


def _entities(document: Labelled, words: GoldWords) -> list[_Entity]:
    """A span without an `entity_id` is an entity by itself."""
    entities: dict[str | int, _Entity] = defaultdict(_Entity)
    for number, mark in enumerate(document.spans):
        if words.in_scope(mark.label):
            entity = entities[mark.entity_id or number]
            entity.words.update(i for i in words.touched(mark.start, mark.end) if i in words.gold)
            entity.types.add((mark.identifier_type or "").strip().lower())
    return [entity for entity in entities.values() if entity.words]


def _stretches(marks: Iterable[Mark]) -> list[Stretch]:
    return [(mark.start, mark.end, mark.label) for mark in marks]


def build_report(
    documents: Sequence[Labelled],
    systems: Sequence[System],
    *,
    beta: float = 2,
    exclusions: bool = False,
) -> dict[str, Any]:
    """Every system's scores, intervals, baselines and mistakes, and the paired differences between systems."""
    check_beta(beta)
    tallies = [_Tally(system) for system in systems]
    has_entities = any(mark.entity_id or mark.identifier_type for document in documents for mark in document.spans)
    sizes: dict[str, Counter[int]] = defaultdict(Counter)  # how many documents and entities have so many gold words
    for position, document in enumerate(documents):
        words = GoldWords(document.text, _stretches(document.spans), document.scope, exclusions)
        entities = _entities(document, words) if has_entities else []
        sizes["document"][len(words.gold)] += bool(words.gold)
        for entity in entities:
            for unit in entity.units:
                sizes[unit][len(entity.words)] += 1
        for tally in tallies:
            tally.add(position, document, words, entities)

    draws = _draws(tallies, beta)
    parts = [_system_part(t, drawn, sizes, beta) for t, drawn in zip(tallies, draws, strict=True)]
    return {
        "format": FORMAT,
        "documents": len(documents),
        "words": confusion_of(tallies[0].total, "word").total,
        "beta": beta,
        "exclusions": exclusions,
        "resamples": RESAMPLES,
        "warnings": _gold_warnings(documents, parts),
        "mark_everything": {k: v for t in tallies for k, v in _baseline(t.total, 1, sizes, beta).items()},
        "systems": parts,
        "comparisons": [_comparison(*a, *b) for a, b in combinations(zip(parts, draws, strict=True), 2)],
    }


def without_quotes(report: Mapping[str, Any]) -> dict[str, Any]:
    """The same report with no word of any document."""

    def bare(system: Mapping[str, Any]) -> dict[str, Any]:
        lists = {kind: [row | {"quote": None} for row in system[kind]] for kind in ("misses", "false_hits")}
        return {**system, **lists}

    return {**report, "systems": [bare(system) for system in report["systems"]]}


def _resampled_scores(total: Counts) -> dict[str, Score]:
    labels = {f"pii_per_type.{x}.hidden": Score(x, "word", ("hidden", x), "recall") for x in labels_in(total)}
    return catalogue(total) | labels


def _draws(tallies: Sequence[_Tally], beta: float) -> list[Draws]:
    """Each system's scores in each resample. One document alone gives none."""
    scores = [_resampled_scores(tally.total) for tally in tallies]
    if len(tallies[0].each) < 2:
        return [{name: [] for name in named} for named in scores]
    units = dict.fromkeys(score.key for named in scores for score in named.values())
    matrices = resample([tally.each for tally in tallies], units)
    return [
        {name: [score.of(confusion, beta) for confusion in drawn[score.key]] for name, score in named.items()}
        for named, drawn in zip(scores, matrices, strict=True)
    ]


def _system_part(tally: _Tally, draws: Draws, sizes: Mapping[str, Counter[int]], beta: float) -> dict[str, Any]:
    scores, system = summarise(tally.total, beta), tally.system
    matrix: dict[str, dict[str, int]] = defaultdict(dict)
    for key, times in sorted(tally.total.items()):
        if key[0] == "pair":
            matrix[key[1]][key[2]] = times
    curve = {level: confusion_of(counts, "word") for level, counts in sorted(tally.swept.items())}
    return {
        "name": system.name,
        "documents_with_pii": confusion_of(tally.total, "document").total,
        "leaking_documents": tally.total["document", "fn"],
        "scores": scores,
        "intervals": {name: interval(values) for name, values in draws.items()},
        "random": _baseline(tally.total, scores["pii_detected_proportion"] or 0, sizes, beta),
        "warnings": warnings_about(scores),
        "notes": notes_about(scores),
        "label_confusion": dict(matrix),
        "threshold": system.threshold,
        "threshold_documents": len(next(iter(system.sweep.values()), ())),
        "thresholds": [
            {"threshold": level, "pii_mcc": c.mcc, "pii_p": c.precision, "pii_r": c.recall}
            | {"missed": c.fn, "wrongly_changed": c.fp, "leaking_documents": tally.swept[level]["document", "fn"]}
            for level, c in curve.items()
        ],
        "misses": tally.mistakes.commonest("fn"),
        "false_hits": tally.mistakes.commonest("fp"),
    }


def _baseline(total: Counts, share: float, sizes: Mapping[str, Counter[int]], beta: float) -> dict[str, float | None]:
    """The expected scores of marking each word, or each chunk, with the probability `share`. It makes no spans."""
    values = {}
    for name, score in catalogue(total).items():
        unit, seen = score.key[0], confusion_of(total, *score.key)
        if unit in ("word", "chunk"):
            p = (seen.detected_proportion or 0) if unit == "chunk" and share < 1 else share
            gold, rest = seen.tp + seen.fn, seen.tn + seen.fp
            value = score.of(Confusion(tp=p * gold, fn=(1 - p) * gold, fp=p * rest, tn=(1 - p) * rest), beta)
            values[name] = value and round(value, 12) + 0.0
        elif unit in sizes:
            values[name] = ratio(sum(n * share**size for size, n in sizes[unit].items()), sizes[unit].total())
    return values


def _comparison(first: dict[str, Any], ours: Draws, second: dict[str, Any], theirs: Draws) -> dict[str, Any]:
    def minus(a: float | None, b: float | None) -> float | None:
        return None if a is None or b is None else a - b

    differences = {
        name: {
            "difference": minus(first["scores"][name], second["scores"][name]),
            "interval": interval(list(map(minus, ours[name], theirs[name]))),
        }
        for name in _COMPARED
    }
    return {"first": first["name"], "second": second["name"], "differences": differences}


def _gold_warnings(documents: Sequence[Labelled], parts: Sequence[Mapping[str, Any]]) -> list[str]:
    warnings = []
    if len(documents) < _FEW_DOCUMENTS:
        warnings.append(f"With under {_FEW_DOCUMENTS} documents, intervals are too narrow; one alone gives none.")
    marked = {mark.label for document in documents for mark in document.spans}
    said = {label for part in parts for row in part["label_confusion"].values() for label in row}
    if foreign := sorted(marked - said - {*CLASSES, IGNORE}):
        warnings.append(f"These gold labels are not ours, and count as PII: {', '.join(foreign)}. See --label-map.")
    return warnings
