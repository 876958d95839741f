"""The audit's figures, as plain data. Shares and changes are fractions, and what is undefined is None."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from spacy_pii.evaluation.audit.causes import CAUSES, cause
from spacy_pii.evaluation.audit.matching import MODES
from spacy_pii.evaluation.audit.protocol import BASELINES, Trial
from spacy_pii.evaluation.audit.statistics import Pairs, bootstrap, verdict
from spacy_pii.labels import IGNORE
from spacy_pii.metrics.confusion import ratio

VERSION = 1
MARGINS = (1, 2, 3)  # points of recall

Figures = dict[str, Any]


def summarise(trials: Sequence[Trial]) -> Figures:
    """The whole report. It quotes each lost span's old and new value, and each span that was not replaced."""
    judges = list(dict.fromkeys(judge for judge, _ in trials[0].readings))
    sets: dict[str, list[Trial]] = defaultdict(list)
    for trial in trials:
        sets[trial.set].append(trial)
    labels = Counter(span.label for t in trials for span in t.case.original.spans if span.label != IGNORE)
    documents = {judge: {v: _whole(trials, judge, v) for v in ("original", "transformed")} for judge in judges}
    return {
        "version": VERSION,
        "pooled": _row(trials, judges),
        "sets": {name: _row(listed, judges) for name, listed in sets.items()},
        "labels": {label: _row(trials, judges, label) for label, _ in labels.most_common()},
        "detectors": {judge: _row(trials, [judge]) | {"whole_documents": documents[judge]} for judge in judges},
        "ranking": _ranking(documents),
        "name_words": {version: _name_words(trials, version) for version in trials[0].versions},
        "lost": _lost(trials, judges),
        "not_replaced": [span for trial in trials for span in _not_replaced(trial)],
    }


def without_quotes(report: Figures) -> Figures:
    def bare(spans: Iterable[Figures]) -> list[Figures]:
        return [{k: v for k, v in span.items() if k not in ("original", "surrogate")} for span in spans]

    lost = report["lost"] | {"spans": bare(report["lost"]["spans"])}
    return report | {"lost": lost, "not_replaced": bare(report["not_replaced"])}


def _not_replaced(trial: Trial) -> list[Figures]:
    document, masked = trial.case.original, set(trial.case.masked)
    return [
        {"set": trial.set, "id": document.id, "place": document.place, "start": span.start, "end": span.end}
        | {"label": span.label, "original": document.text[span.start : span.end]}
        for index, span in enumerate(document.spans)
        if span.label != IGNORE and index not in masked
    ]


def _row(trials: Sequence[Trial], judges: Sequence[str], label: str | None = None) -> Figures:
    """Coverage, and utility on the masked spans, for some documents, judges and labels."""

    def is_chosen(trial: Trial, index: int) -> bool:
        own = trial.case.original.spans[index].label
        return own == label if label else own != IGNORE

    masked = [[index for index in trial.case.masked if is_chosen(trial, index)] for trial in trials]
    spans, count = (
        sum(is_chosen(t, i) for t in trials for i in range(len(t.case.original.spans))),
        sum(map(len, masked)),
    )

    def by_set(version: str, mode: str = "overlap") -> list[list[Pairs]]:
        sets: dict[str, list[Pairs]] = defaultdict(list)
        for trial, indices in zip(trials, masked, strict=True):
            readings = [(trial.readings[judge, "original"], trial.readings[judge, version]) for judge in judges]
            sets[trial.set].append(Pairs.of((a.found(i, mode), b.found(i, mode)) for a, b in readings for i in indices))
        return list(sets.values())

    return {
        "documents": len(trials),
        "spans": spans,
        "masked": count,
        "coverage": ratio(count, spans),
        **_utility(by_set("transformed"), count),
        "retention": {mode: _total(by_set("transformed", mode)).retention for mode in MODES},
        "baselines": {name: _utility(by_set(name), count) for name in BASELINES if name in trials[0].versions},
    }


def _total(sets: Iterable[Iterable[Pairs]]) -> Pairs:
    return sum((document for documents in sets for document in documents), Pairs())


def _utility(sets: Sequence[Sequence[Pairs]], spans: int) -> Figures:
    pairs, resampled = _total(sets), bootstrap(sets)
    chi_square, p = pairs.mcnemar() or (None, None)
    return {
        "pairs": asdict(pairs),
        "recall_before": pairs.before,
        "recall_after": pairs.after,
        "change": pairs.change,
        "interval_90": pairs.interval(),
        "interval_95": pairs.interval(0.95),
        "bootstrap_90": resampled,
        "tost": {
            str(points): {
                "p": pairs.tost(points / 100),
                "verdict": verdict(pairs.interval(), points / 100, spans),
                "bootstrap_verdict": verdict(resampled, points / 100, spans),
            }
            for points in MARGINS
        },
        "mcnemar": {"chi_square": chi_square, "p": p},
    }


def _whole(trials: Sequence[Trial], judge: str, version: str) -> Figures:
    """One judge's scores on all gold spans of one version, masked or not."""
    gold, marks = Counter[int](), Counter[int]()
    for trial in trials:
        reading, spans = trial.readings[judge, version], trial.case.original.spans
        gold.update(level for level, span in zip(reading.gold, spans, strict=True) if span.label != IGNORE)
        marks.update(reading.marks)
    scores = {}
    for strictness, mode in enumerate(MODES):
        precision, recall = (
            ratio(sum(n for level, n in counts.items() if level > strictness), counts.total())
            for counts in (marks, gold)
        )
        f1 = 2 * precision * recall / (precision + recall) if precision and recall else 0.0
        scores[mode] = {"precision": precision, "recall": recall, "f1": f1, "leakage": 1 - (recall or 0)}
    return scores


def _ranking(documents: dict[str, Figures]) -> Figures:
    """Each judge's place by F1 under type matching. Equals share a place."""

    def places(version: str) -> dict[str, int]:
        f1 = {judge: scores[version]["type"]["f1"] for judge, scores in documents.items()}
        return {judge: 1 + sum(other > own for other in f1.values()) for judge, own in f1.items()}

    before, after = places("original"), places("transformed")
    return {"before": before, "after": after, "preserved": before == after if len(documents) > 1 else None}


def _name_words(trials: Sequence[Trial], version: str) -> Figures:
    """How varied the masked names are: a few famous ones would pass any audit."""
    words: list[str] = []
    for trial in trials:
        document = trial.versions[version]
        for span in (document.spans[index] for index in trial.case.masked):
            if span.label == "PERSON":
                words += re.findall(r"[^\W\d_]{2,}", document.text[span.start : span.end].casefold())
    return {"all": len(words), "distinct": len(set(words))}


def _lost(trials: Sequence[Trial], judges: Sequence[str]) -> Figures:
    """The spans that some judge found only before. The counts are of pairs of span and judge."""
    spans: list[Figures] = []
    counts: dict[str, dict[str, int]] = defaultdict(lambda: dict.fromkeys(CAUSES, 0))
    for trial in trials:
        case, readings = trial.case, trial.readings
        for index in case.masked:
            by = [j for j in judges if readings[j, "original"].found(index) > readings[j, "transformed"].found(index)]
            if by:
                span, why, (old, new) = case.original.spans[index], cause(case, index), case.values(index)
                counts[span.label][why] += len(by)
                spans.append(
                    {"set": trial.set, "id": case.original.id, "start": span.start, "end": span.end}
                    | {"label": span.label, "cause": why, "detectors": by, "same_length": len(old) == len(new)}
                    | {"original": old, "surrogate": new}
                )
    by_label = dict(sorted(counts.items(), key=lambda item: -sum(item[1].values())))
    spans.sort(key=lambda span: (list(by_label).index(span["label"]), CAUSES.index(span["cause"])))
    by_cause = {why: sum(row[why] for row in counts.values()) for why in CAUSES}
    return {"by_cause": by_cause, "by_label": by_label, "spans": spans}
