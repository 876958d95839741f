"""The evaluation report as a table for the terminal, and as a page."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from spacy_pii.evaluation.answer import opening
from spacy_pii.evaluation.page import write_page
from spacy_pii.metrics.counting import NOTHING
from spacy_pii.metrics.table import columns, score, shown_measures

Report = Mapping[str, Any]

_WHOLES = {
    "pii_leak_free_documents": "No leak",
    "pii_entity_r": "Recall, all mentions",
    "pii_direct_r": "Recall, direct",
    "pii_quasi_r": "Recall, quasi",
}


class Cell(NamedTuple):
    value: str
    interval: str = ""


class Table(NamedTuple):
    """`left` columns of text, then numbers."""

    header: list[str]
    rows: list[list[Cell]]
    left: int = 1


def _cell(value: float | None, interval: list[float] | None) -> Cell:
    return Cell(score(value), f"[{score(interval[0])}, {score(interval[1])}]" if interval else "")


def _titles(report: Report) -> dict[str, str]:
    measures = shown_measures(report["beta"])

    def unit(prefix: str, *names: str) -> dict[str, str]:
        return {prefix + name: measures[name] for name in names or measures}

    spans = unit("pii_span_exact_", "p", "r", "f") | unit("pii_span_overlap_", "p", "r", "f")
    return unit("pii_") | _WHOLES | unit("pii_chunk_") | spans


def _terms(report: Report) -> dict[str, str]:
    """The meaning of each term in the tables."""
    terms = {
        "Gold": "the labels in your data, which are taken as right. PII is personal information.",
        "Word, span": "a word is a run of letters and digits, and is missed if only partly hidden. A span is a whole "
        "value, such as a full name. It is exact if both ends are right, and overlaps if any part is found.",
        "Recall": "the share of the PII that was found.",
        "Precision": "the share of what was marked that is PII.",
        "MCC": "the Matthews correlation coefficient. It is 1 for no errors and 0 for chance, and can be high while "
        "many documents leak.",
        f"F1, F{report['beta']:g}": "means of precision and recall. The number is how many times more recall weighs.",
        "Prevalence, detected proportion": "the share of the text that is PII, and the share that was marked.",
        "No leak": "the share of the documents with PII in which every word of it was hidden.",
        "Random, Mark everything": "the scores of marking as many words as the system by chance, and of marking all.",
        "Brackets": "95% intervals, which show how far a score may move on other documents of this kind.",
    }
    if any("pii_entity_r" in system["scores"] for system in report["systems"]):
        terms["Entity"] = (
            "all mentions of one person or thing. A direct one identifies alone, a quasi one only with other facts."
        )
    if any("pii_chunk_r" in system["scores"] for system in report["systems"]):
        terms["Noun chunk"] = "a noun with the words that describe it."
    return terms


def _scores(report: Report) -> Table:
    systems = report["systems"]
    units = {name: unit for system in systems for name, unit in system["scores"]["pii_units"].items()}

    def baseline(values: Report, name: str) -> Cell:
        return Cell(score(values[name]) if name in values else "-")

    rows = []
    for name, title in _titles(report).items():
        if name in units:
            rows.append([Cell(title), Cell(units[name])])
            for system in systems:
                has_it = name in system["scores"]
                rows[-1].append(_cell(system["scores"][name], system["intervals"][name]) if has_it else Cell("-"))
                rows[-1].append(baseline(system["random"], name))
            rows[-1].append(baseline(report["mark_everything"], name))
    names = [heading for system in systems for heading in (system["name"], "Random")]
    return Table(["Score", "Unit", *names, "Mark everything"], rows, left=2)


def _labels(report: Report) -> Table:
    systems, rows = report["systems"], []
    for label, values in systems[0]["scores"]["pii_per_type"].items():
        if values["words"]:
            hidden = [system["scores"]["pii_per_type"][label]["hidden"] for system in systems]
            intervals = [system["intervals"][f"pii_per_type.{label}.hidden"] for system in systems]
            rows.append([Cell(label), Cell(f"{values['words']:,}"), *map(_cell, hidden, intervals)])
    return Table(["Recall by label", "Gold words", *(system["name"] for system in systems)], rows)


def _differences(report: Report) -> Table:
    titles, rows = _titles(report) | {"pii_fbeta": f"F{report['beta']:g}"}, []
    for pair in report["comparisons"]:
        for name, change in pair["differences"].items():
            low, high = change["interval"] or (0, 0)
            ahead = pair["first"] if low > 0 else pair["second"] if high < 0 else "not shown"
            texts = (f"{pair['first']} minus {pair['second']}", titles[name], ahead)
            rows.append([*map(Cell, texts), _cell(change["difference"], change["interval"])])
    return Table(["Paired comparison", "Score", "Ahead", "Difference"], rows, left=3)


def _remarks(report: Report, kind: str) -> list[str]:
    return [f"{system['name']}: {remark}" for system in report["systems"] for remark in system[kind]]


def _warnings(report: Report) -> list[str]:
    return [*_remarks(report, "warnings"), *report["warnings"]]


def as_text(report: Report) -> str:
    blocks = [opening(report).as_text(), f"{report['documents']:,} documents, {report['words']:,} words."]
    blocks.append("\n".join(f"{term}: {meaning}" for term, meaning in _terms(report).items()))
    for table in (_scores(report), _labels(report), _differences(report)):
        if table.rows:
            rows = [[" ".join(cell).strip() for cell in row] for row in table.rows]
            blocks.append(columns([table.header, *rows], table.left))
    remarks = [*_remarks(report, "notes"), *(f"Warning: {warning}" for warning in _warnings(report))]
    return "\n\n".join([*blocks, "\n".join(remarks)]).rstrip()


def _matrix(system: Report) -> dict[str, Any]:
    """The label confusion matrix, with each cell's share of its row for the shading."""
    counts = system["label_confusion"]
    said = sorted({label for row in counts.values() for label in row} - {NOTHING})
    gold = sorted(counts, key=lambda label: (label == NOTHING, label))
    cells = {
        label: [
            (x, counts[label].get(x, 0), counts[label].get(x, 0) / sum(counts[label].values()))
            for x in [*said, NOTHING]
        ]
        for label in gold
    }
    return {"said": said, "cells": cells}


def write_html(path: Path, report: Report, *, quotes: bool) -> None:
    write_page(
        path,
        "evaluate.html",
        quotes=quotes,
        opening=opening(report),
        terms=_terms(report),
        report=report,
        warnings=_warnings(report),
        notes=_remarks(report, "notes"),
        scores=_scores(report),
        labels=_labels(report),
        differences=_differences(report),
        matrices=[_matrix(system) for system in report["systems"]],
        nothing=NOTHING,
    )
