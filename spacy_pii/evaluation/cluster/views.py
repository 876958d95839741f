"""The report as tables, for a terminal and for the page."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from spacy_pii.evaluation.cluster.answer import opening
from spacy_pii.evaluation.cluster.measures import MEASURES
from spacy_pii.evaluation.cluster.report import Analysis, Figures
from spacy_pii.evaluation.cluster.search import OUTLIER
from spacy_pii.evaluation.cluster.spans import Span
from spacy_pii.evaluation.page import write_page
from spacy_pii.metrics.table import columns, percent, score

_TERMINAL_ROWS, _PAGE_ROWS = 10, 300
_QUOTE_CHARACTERS = 40
_SILHOUETTE = (
    "Outliers are spans in no cluster. The silhouette says how well the clusters stand apart, from -1 to 1. It leaves "
    "the outliers out, so it rises as more are dropped: read the two together. A shuffled score is that of chance."
)
_AGREEMENT = (
    "Homogeneity is 1 if each cluster holds one label, and matters most. Completeness is 1 if each label lies in one "
    "cluster. The V-measure is their harmonic mean. In the last column, the outliers count as one more cluster. "
    "Detailed labels are your own, and general ones are their classes, such as name or place."
)


class Table(NamedTuple):
    """The first `left` columns are text, and the others are numbers."""

    title: str
    head: list[str]
    rows: list[list[str]]
    left: int = 1
    explanation: str = ""

    def first(self, count: int) -> "Table":
        if len(self.rows) <= count:
            return self
        title = f"{self.title} (the first {count} of {len(self.rows):,}; --json has all)"
        return self._replace(title=title, rows=self.rows[:count])


def comparison(report: Figures) -> list[Table]:
    """The embeddings side by side."""
    chosen, scores = [], []
    for result in report["embeddings"]:
        chosen.append([result["name"], *_trial(result), score(result["baseline"]["silhouette"])])
        for level in ("detailed", "general"):
            real, chance, whole = (
                part.get(level, part) for part in (result, result["baseline"], result["with_outliers"])
            )
            cells = [f"{score(real[name])} ({score(chance[name])})" for name in MEASURES]
            scores.append([result["name"], level, *cells, score(whole["v_measure"])])
    return [
        Table("The best clustering", ["Embedding", *_TRIAL, "Shuffled silhouette"], chosen, 3, _SILHOUETTE),
        Table(
            "Agreement with the labels, without outliers (in brackets: with shuffled labels)",
            ["Embedding", "Labels", "Homogeneity", "Completeness", "V-measure", "V with outliers"],
            scores,
            2,
            _AGREEMENT,
        ),
    ]


_TRIAL = ["Algorithm", "Parameters", "Clusters", "Outliers", "Silhouette"]


def _trial(trial: Figures) -> list[str]:
    parameters = ", ".join(f"{name}={value}" for name, value in trial["parameters"].items())
    figures = [f"{trial['cluster_count']:,}", percent(trial["outlier_share"]), score(trial["silhouette"])]
    return [trial["algorithm"], parameters, *figures]


def details(result: Figures, *, quotes: bool) -> dict[str, Table]:
    """One embedding's advice, and the tables behind it."""
    advice = result["advice"]
    outliers = sorted(result["outliers_by_label"].items(), key=lambda item: -item[1]["outliers"])
    withheld = result["withheld"]["advice"] if result["withheld"] else ()
    tables = {
        "shared": Table(
            "Labels that share clusters",
            ["Label", "Lies among", "Clusters", "Spans", "Share of label"],
            [[*row["labels"], *_where(row)] for row in advice["shared"]],
            3,
            "This embedding does not tell them apart. Merge them, or say in the guideline what separates them.",
        ),
        "split": Table(
            "Labels that fall into several clean clusters",
            ["Label", "Clusters", "Spans", "Share of label"],
            [[row["label"], *_where(row)] for row in advice["split"]],
            2,
            "A clean cluster holds nearly only one label. Such clusters may be finer labels, or only other spellings.",
        ),
        "suspects": Table(
            "Spans that may be mislabelled",
            ["Place", "Offsets", *["Id", "Text"] * quotes, "Label", "Suggested", "Of its cluster", "Of its neighbours"],
            [_suspect(row) for row in advice["suspects"]],
            4 + 2 * quotes,
            "The last columns say how many of the most similar spans have the suggested label.",
        ),
        "outliers": Table(
            "Outliers by label",
            ["Label", "Spans", "Outliers", "Share"],
            [
                [name, f"{r['spans']:,}", f"{r['outliers']:,}", percent(r["share"])]
                for name, r in outliers
                if r["share"]
            ],
        ),
        "clusters": Table(
            "Clusters",
            ["Cluster", "Labels", *["Examples"] * quotes, "Spans", "Entropy", "General entropy"],
            [_cluster(row) for row in result["clusters"]],
            2 + quotes,
            "Entropy is 0 if a cluster holds one label, and 1 if it is as mixed as it can be.",
        ),
        "search": Table(
            "The best setting of each algorithm",
            _TRIAL,
            [_trial(trial) for trial in result["search"] if trial["best_of_algorithm"]],
            2,
        ),
    }
    return {name: table for name, table in tables.items() if name not in withheld}


def _where(row: Figures) -> list[str]:
    return [_listed([str(cluster) for cluster in row["clusters"]], 4), f"{row['spans']:,}", percent(row["share"])]


def _suspect(row: Figures) -> list[str]:
    place = f"{row['file']}:{row['line']}" if row["file"] else f"document {row['document']}"
    quoted = [_short(row["id"]), _short(row["text"])] if "text" in row else []
    shares = [percent(row["cluster_share"]), percent(row["neighbour_share"])]
    return [place, f"{row['start']}-{row['end']}", *quoted, row["label"], row["suggested"], *shares]


def _cluster(row: Figures) -> list[str]:
    labels = _listed([f"{label} {count:,}" for label, count in row["labels"].items()], 3)
    examples = [" · ".join(map(_short, row["examples"]))] if "examples" in row else []
    entropies = [score(row["entropy"], 2), score(row["general_entropy"], 2)]
    return [str(row["cluster"]), labels, *examples, f"{row['spans']:,}", *entropies]


def _listed(items: Sequence[str], most: int) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most} more" if len(items) > most else "")


def _short(text: str) -> str:
    text = " ".join(text.split()).encode(errors="replace").decode()
    return text if len(text) <= _QUOTE_CHARACTERS else f"{text[: _QUOTE_CHARACTERS - 1]}…"


def as_text(report: Figures, *, quotes: bool) -> str:
    def lines(table: Table) -> str:
        if not table.rows:
            return f"{table.title}: none"
        return "\n".join(filter(None, [table.title, table.explanation, columns([table.head, *table.rows], table.left)]))

    remarks = "\n".join([*report["notes"], *(f"Warning: {warning}" for warning in report["warnings"])])
    parts = [opening(report).as_text(), remarks, *map(lines, comparison(report))]
    for result in report["embeddings"]:
        tables = details(result, quotes=quotes)
        parts.append(f"== {result['name']}")
        parts += [lines(tables[name].first(_TERMINAL_ROWS)) for name in tables if name not in ("clusters", "search")]
    return "\n\n".join(filter(None, parts))


def write_html(
    path: Path, report: Figures, spans: Sequence[Span], analyses: Sequence[Analysis], *, quotes: bool
) -> None:
    from spacy_pii.evaluation.cluster import plots  # matplotlib is slow to import

    sections = []
    for result, analysis in zip(report["embeddings"], analyses, strict=True):
        assert analysis.places is not None
        numbers = [None if cluster == OUTLIER else str(cluster) for cluster in analysis.clusters]
        entropies = ([row[name] for row in result["clusters"]] for name in ("entropy", "general_entropy"))
        pictures = {
            "Spans by detailed label": plots.scatter(analysis.places, [span.label for span in spans], legend=True),
            "Spans by general class": plots.scatter(analysis.places, [span.general for span in spans], legend=True),
            "Spans by cluster, the largest numbered": plots.scatter(analysis.places, numbers, legend=False),
            "Entropy of the clusters": plots.histograms(*entropies),
        }
        tables = {name: table.first(_PAGE_ROWS) for name, table in details(result, quotes=quotes).items()}
        sections.append({"name": result["name"], "pictures": pictures, "tables": tables})
    write_page(
        path,
        "cluster.html",
        quotes=quotes,
        opening=opening(report),
        report=report,
        comparison=comparison(report),
        sections=sections,
    )
