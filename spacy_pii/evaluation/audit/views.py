"""The report as tables, for a terminal and for the page."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from spacy_pii.evaluation.audit.answer import MARGIN, opening
from spacy_pii.evaluation.audit.causes import CAUSES
from spacy_pii.evaluation.audit.matching import MODES
from spacy_pii.evaluation.audit.report import MARGINS, Figures, without_quotes
from spacy_pii.evaluation.page import write_page
from spacy_pii.metrics.table import columns, percent, score

_TERMINAL_ROWS, _PAGE_ROWS = 10, 300
_QUOTE_CHARACTERS = 120
_EXAMPLES = 5  # on the page, for each label and cause
_WIDEST = 20  # points: an interval that reaches further runs off the plot
#: What each table's terms mean, where they first stand.
_TERMS = {
    "not_replaced": "Characters are counted from the start of the document's original text.",
    "coverage": "Gold spans are those labelled in your data. Masked ones were replaced, and coverage is their share. "
    "Pooled is all sets together.",
    "sets": "Recall is the share of the spans that the judges found, and its change is in percentage points. The 90% "
    "interval shows how far chance may move that change. The bootstrap does so by drawing whole documents: trust it "
    "where it is wider. Redaction and Faker, if shown, are the recall with stars or random made-up values instead.",
    "tests": "TOST (two one-sided tests) asks whether the change is within a margin of 1, 2 or 3 points. Equivalent: "
    "the interval lies inside the margin. Lower or higher: it lies beyond. Inconclusive: it crosses the edge. "
    "Underpowered: there are too few spans to tell. McNemar's test asks only whether there is any change, however "
    "small. A p under 0.05 means yes.",
    "retention": "Retention is recall after, divided by recall before. A span is found if a finding touches it "
    "(overlap), also has its kind of label (type), or also has its boundaries (exact).",
    "documents": "F1 is 1 if a judge finds every span and nothing else, and rank is its place by F1. Leakage is the "
    "share of the spans that the judge misses, not of those left in the text.",
    "lost": "A span is lost if a judge found the original but not its surrogate. That may be badly formed "
    "(malformed), less familiar (less salient), or stars or a tag (masked).",
}


class Table(NamedTuple):
    title: str
    head: list[str]
    rows: list[list[str]]


def points(change: float | None) -> str:
    """A change in points.

    >>> points(-0.0122), points(None)
    ('-1.2', 'n/a')
    """
    return "n/a" if change is None else f"{100 * change:+z.1f}"


def interval(ends: tuple[float, float] | None) -> str:
    return "n/a" if ends is None else f"[{points(ends[0])}, {points(ends[1])}]"


def _verdicts(report: Figures) -> str:
    test = report["pooled"]["tost"][str(MARGIN)]
    return f"Verdict at {MARGIN} points: {test['verdict']} (by the bootstrap: {test['bootstrap_verdict']})."


def _not_replaced(spans: list[Figures], most: int) -> Table:
    quotes = any("original" in span for span in spans)
    rest = f" (the first {most} of {len(spans):,}; --json has all)" if len(spans) > most else ""
    rows = [
        [span["label"], span["set"], Path(span["place"]).name, f"{span['start']}:{span['end']}"]
        + ([span["original"][:_QUOTE_CHARACTERS]] if quotes else [])
        for span in spans[:most]
    ]
    return Table(
        f"Spans that were not replaced{rest}", ["Label", "Set", "Place", "Characters", *["Text"] * quotes], rows
    )


def tables(report: Figures, most: int) -> dict[str, Table]:
    sets = [*report["sets"].items(), ("pooled", report["pooled"])]
    labels, detectors = list(report["labels"].items()), list(report["detectors"].items())
    recall = ["Masked", "Before", "After", "Change", "90% interval", "Bootstrap"]
    baselines = [name.capitalize() for name in report["pooled"]["baselines"]]
    return {
        "not_replaced": _not_replaced(report["not_replaced"], most),
        "coverage": Table(
            "Coverage",
            ["Set", "Documents", "Gold spans", "Masked", "Coverage"],
            [
                [name, *(f"{row[key]:,}" for key in ("documents", "spans", "masked")), percent(row["coverage"])]
                for name, row in sets
            ],
        ),
        "sets": Table("Recall on masked spans", ["Set", *recall, *baselines], [[n, *_recall(row)] for n, row in sets]),
        "tests": Table(
            "Equivalence (TOST) and McNemar's test",
            ["Set", *(f"Within {margin}" for margin in MARGINS), "McNemar"],
            [[name, *_tests(row)] for name, row in sets],
        ),
        "labels": Table(
            "Coverage and recall by label",
            ["Label", "Coverage", *recall, *baselines],
            [[name, percent(row["coverage"]), *_recall(row)] for name, row in labels],
        ),
        "retention": Table(
            "Recall retention on masked spans",
            ["Detector", *(mode.capitalize() for mode in MODES)],
            [[name, *(percent(row["retention"][mode]) for mode in MODES)] for name, row in detectors],
        ),
        "documents": Table(
            "Whole documents: F1 and rank (type matching), and leakage (overlap)",
            ["Detector", *(f"{what} {when}" for what in ("F1", "Rank", "Leakage") for when in ("before", "after"))],
            [[name, *_whole(name, report)] for name, _ in detectors],
        ),
        "lost": Table(
            "Lost spans, by label and likely cause",
            ["Label", *(cause.capitalize() for cause in CAUSES)],
            [
                [label, *(f"{row[cause]:,}" for cause in CAUSES)]
                for label, row in [*report["lost"]["by_label"].items(), ("all", report["lost"]["by_cause"])]
            ],
        ),
    }


def _recall(row: Figures) -> list[str]:
    return [
        f"{row['masked']:,}",
        percent(row["recall_before"]),
        percent(row["recall_after"]),
        points(row["change"]),
        interval(row["interval_90"]),
        interval(row["bootstrap_90"]),
        *(percent(baseline["recall_after"]) for baseline in row["baselines"].values()),
    ]


def _tests(row: Figures) -> list[str]:
    def with_p(text: str, p: float | None) -> str:
        return text if p is None else f"{text} (p={p:.2g})"

    mcnemar = with_p(score(row["mcnemar"]["chi_square"], 1), row["mcnemar"]["p"])
    return [*(with_p(test["verdict"], test["p"]) for test in row["tost"].values()), mcnemar]


def _whole(name: str, report: Figures) -> list[str]:
    versions = report["detectors"][name]["whole_documents"].values()
    return [
        *(score(scores["type"]["f1"]) for scores in versions),
        *(str(report["ranking"][when][name]) for when in ("before", "after")),
        *(percent(scores["overlap"]["leakage"]) for scores in versions),
    ]


def show(report: Figures) -> None:
    """Print the report, which quotes no document there."""
    print(opening(report).as_text(), *report["notes"], sep="\n")
    for name, (title, head, rows) in tables(without_quotes(report), _TERMINAL_ROWS).items():
        if rows:
            print("", *filter(None, [title, _TERMS.get(name), columns([head, *rows])]), sep="\n")
        if name == "tests":
            print(_verdicts(report))


def write_html(path: Path, report: Figures) -> None:
    examples: dict[tuple[str, str], list[Figures]] = {}
    for span in report["lost"]["spans"]:
        listed = examples.setdefault((span["label"], span["cause"]), [])
        if "original" in span and len(listed) < _EXAMPLES and all(s["original"] != span["original"] for s in listed):
            listed.append(span)
    several = len(report["detectors"]) > 1
    main = [*report["sets"].items(), *(report["detectors"].items() if several else ()), ("pooled", report["pooled"])]
    write_page(
        path,
        "audit.html",
        quotes=any(examples.values()) or any("original" in span for span in report["not_replaced"]),
        report=report,
        opening=opening(report),
        verdicts=_verdicts(report),
        terms=_TERMS,
        tables=tables(report, _PAGE_ROWS),
        margin=MARGIN,
        main_plot=_forest(main),
        label_plot=_forest(list(report["labels"].items())),
        examples=[span for listed in examples.values() for span in listed],
    )


def _forest(rows: list[tuple[str, Figures]]) -> Mapping[str, object]:
    """A forest plot's rows and ticks, with each position as a percentage of its width."""
    rows = [(name, row) for name, row in rows if row["masked"]]
    ends = [end for _, row in rows for key in ("interval_90", "bootstrap_90") for end in row[key] or [row["change"]]]
    reach = min(math.ceil(max([2 * MARGIN, *(abs(100 * end) for end in ends)]) / 2) * 2, _WIDEST)

    def place(change: float) -> str:
        return f"{50 + 45 * max(-1.1, min(1.1, 100 * change / reach)):.2f}%"

    return {
        "ticks": [(place(tick / 100), f"{tick:+}" if tick else "0") for tick in range(-reach, reach + 1, reach // 2)],
        "band": (place(-MARGIN / 100), f"{90 * MARGIN / reach:.2f}%"),
        "rows": [
            {
                "name": name,
                "at": place(row["change"]),
                "bars": {key: [place(end) for end in row[key]] for key in ("interval_90", "bootstrap_90") if row[key]},
                "figures": f"{points(row['change'])} {interval(row['interval_90'])}",
                "verdict": row["tost"][str(MARGIN)]["verdict"],
            }
            for name, row in rows
        ],
    }
