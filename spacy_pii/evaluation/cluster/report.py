"""From the spans and their vectors to every figure of the report."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from spacy_pii.evaluation.cluster import advice, search
from spacy_pii.evaluation.cluster.embeddings import Embedding, Vectors
from spacy_pii.evaluation.cluster.measures import agreement, normalised_entropy, shuffled_agreement
from spacy_pii.evaluation.cluster.search import OUTLIER, Clusters, Points
from spacy_pii.evaluation.cluster.space import Space
from spacy_pii.evaluation.cluster.spans import Selection, Span

Figures = dict[str, Any]
#: Takes a step's name and size, and yields a function that reports its progress.
Progress = Callable[[str, int], AbstractContextManager[Callable[[int], None]]]

FORMAT = 1
DIMENSIONS = 5
_EXAMPLES = 3
_FLATTERY = {
    "bundled": "The bundled encoder learned our labels, so it flatters our own scheme, and repeats the mistakes of "
    "the text that it learned from. For a fair check, add --embedding hf:MODEL or spacy:PIPELINE.",
    "export": "An exported model flatters the scheme that it learned, and repeats the mistakes of its training text.",
}


@dataclass(frozen=True, slots=True)
class Analysis:
    """One embedding's figures, each span's cluster, and each span's place on the map (NaN without a vector)."""

    figures: Figures
    clusters: Clusters
    places: Points | None


def _silent(name: str, total: int) -> AbstractContextManager[Callable[[int], None]]:
    return nullcontext(lambda _: None)


def analyse(
    spans: Sequence[Span],
    vectors: Vectors,
    *,
    algorithms: Collection[str] = search.ALGORITHMS,
    seed: int = 0,
    quotes: bool = False,
    with_map: bool = False,
    progress: Progress = _silent,
) -> Analysis:
    with progress("Reducing with UMAP", 2 + with_map) as advance:
        space = Space(vectors, seed)
        advance(1)
        points = space.reduce(DIMENSIONS, min_dist=0.0)
        advance(1)
        embedded = space.point >= 0
        places = np.where(embedded[:, None], space.reduce(2, min_dist=0.3)[space.point], np.nan) if with_map else None
    # A label with a handful of spans cannot be expected to form a cluster.
    frequent = max(2, sum(n >= advice.MIN_CLEAN for n in Counter(spans[row].label for row in space.rows).values()))
    grid = search.settings(points, frequent, algorithms, seed)
    with progress("Searching clusters", len(grid)) as advance:
        trials = search.search(points, grid, seed, advance)
    best = search.choose(trials, frequent)

    def of_spans(trial: search.Trial) -> Clusters:
        return _by_size(np.where(embedded, trial.clusters[space.point], OUTLIER))

    def summary(trial: search.Trial) -> Figures:
        found = of_spans(trial)
        return {
            "algorithm": trial.algorithm,
            "parameters": trial.parameters,
            "silhouette": trial.silhouette,
            "outlier_share": float(np.mean(found == OUTLIER)),
            "cluster_count": int(found.max(initial=0)),
        }

    clusters = of_spans(best)
    figures: Figures = summary(best) | {"without_vector": int((~embedded).sum())} | _scores(spans, clusters, seed)
    shuffled = best.clusters.copy()
    shuffled[shuffled != OUTLIER] = np.random.default_rng(seed).permutation(shuffled[shuffled != OUTLIER])
    figures["baseline"]["silhouette"] = search.silhouette(points, shuffled, seed)
    nearest = space.rows[space.neighbours[space.point]].tolist()
    neighbours: list[list[int]] = [[] if c == OUTLIER else near for c, near in zip(clusters, nearest, strict=True)]
    figures |= _contents(spans, clusters, neighbours, quotes)
    makeup = {row["cluster"]: Counter(row["labels"]) for row in figures["clusters"]}
    above_chance = (figures["homogeneity"] or 0) - (figures["baseline"]["homogeneity"] or 0)
    figures["withheld"] = withheld = advice.unsupported(makeup, figures["outlier_share"], above_chance)
    if withheld:
        figures["advice"] |= {kind: [] for kind in withheld["advice"]}
    winners = {
        algorithm: search.choose(own, frequent)
        for algorithm in algorithms
        if (own := [trial for trial in trials if trial.algorithm == algorithm and trial.silhouette is not None])
    }
    figures["search"] = [
        summary(trial) | {"best_of_algorithm": trial is winners.get(trial.algorithm)} for trial in trials
    ]
    return Analysis(figures, clusters, places)


def build_report(selection: Selection, analyses: dict[Embedding, Analysis], seed: int, context: int) -> Figures:
    used, total = Counter(span.label for span in selection.spans), selection.totals.total()
    notes, warnings = [], [warning for kind, warning in _FLATTERY.items() if any(e.kind == kind for e in analyses)]
    if used.total() < total:
        notes.append(
            f"Sampled by label: {used.total():,} of {total:,} spans, at most {max(used.values()):,} of each label. "
            "Only those were checked for wrong labels. --max-spans takes more."
        )
    if selection.left_out:
        notes.append(f"Spans left out because they are blank or labelled IGNORE: {selection.left_out:,}.")
    for embedding, analysis in analyses.items():
        if missing := analysis.figures["without_vector"]:
            notes.append(f"{embedding} has no vector for {missing:,} of the spans. They count as outliers.")
        if analysis.figures["outlier_share"] > 0.5:
            warnings.append(f"With {embedding}, most spans are outliers, and the scores speak only of the others.")
    return {
        "format": FORMAT,
        "seed": seed,
        "context": context,
        "spans": used.total(),
        "spans_in_set": total,
        "labels": {label: {"spans": used[label], "spans_in_set": n} for label, n in selection.totals.most_common()},
        "warnings": warnings,
        "notes": notes,
        "embeddings": [{"name": str(embedding), **analysis.figures} for embedding, analysis in analyses.items()],
    }


def _by_size(clusters: Clusters) -> Clusters:
    """The same clusters, numbered from 1 with the largest first."""
    sizes = Counter(clusters[clusters != OUTLIER].tolist())
    numbers = {cluster: number for number, (cluster, _) in enumerate(sizes.most_common(), 1)}
    return np.array([numbers.get(cluster, OUTLIER) for cluster in clusters.tolist()])


def _scores(spans: Sequence[Span], clusters: Clusters, seed: int) -> Figures:
    def both(measure: Callable[..., Figures], rows: Sequence[int], *more: int) -> Figures:
        detailed = measure([spans[row].label for row in rows], clusters[rows], *more)
        return detailed | {"general": measure([spans[row].general for row in rows], clusters[rows], *more)}

    inside = np.flatnonzero(clusters != OUTLIER).tolist()
    return both(agreement, inside) | {
        "baseline": both(shuffled_agreement, inside, seed),
        "with_outliers": both(agreement, list(range(len(spans)))),
    }


def _contents(spans: Sequence[Span], clusters: Clusters, neighbours: list[list[int]], quotes: bool) -> Figures:
    """What each cluster holds, what none holds, and the advice that follows."""
    members: dict[int, list[Span]] = defaultdict(list)
    for span, cluster in zip(spans, clusters.tolist(), strict=True):
        members[cluster].append(span)
    outliers = Counter(span.label for span in members.pop(OUTLIER, []))
    makeup = {cluster: Counter(span.label for span in members[cluster]) for cluster in sorted(members)}
    labels, classes = Counter(span.label for span in spans), {span.general for span in spans}

    def describe(cluster: int) -> Figures:
        own = members[cluster]
        row = {
            "cluster": cluster,
            "spans": len(own),
            "entropy": normalised_entropy(makeup[cluster], len(labels)),
            "general_entropy": normalised_entropy(Counter(span.general for span in own), len(classes)),
            "labels": dict(makeup[cluster].most_common()),
        }
        if quotes:
            row["examples"] = [text for text, _ in Counter(span.text for span in own).most_common(_EXAMPLES)]
        return row

    given = [span.label for span in spans]
    suspects = advice.suspects(given, clusters.tolist(), makeup, neighbours)
    return {
        "clusters": [describe(cluster) for cluster in makeup],
        "outliers_by_label": {
            label: {"spans": count, "outliers": outliers[label], "share": outliers[label] / count}
            for label, count in labels.most_common()
        },
        "advice": {
            "shared": advice.shared_clusters(given, makeup, neighbours),
            "split": advice.split_labels(makeup),
            "suspects": [spans[index].locate(quotes=quotes) | evidence for index, evidence in suspects],
        },
    }
