"""What to do about the clusters: labels to merge or define better, labels to split, spans to read again."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

#: The labels in each cluster, without the outliers.
Makeup = Mapping[int, Counter[str]]
#: For each span, the indices of the nearest spans before UMAP. An outlier has none.
Neighbours = Sequence[Sequence[int]]

#: Two labels blur if this share of the rarer one's spans, and this many, can be paired with the other's in a cluster.
SHARED, MIN_SHARED = 0.25, 5
#: A coarse cluster also joins labels that only lie side by side. So this share of its neighbours must be the other's.
MINGLED = 0.1
#: A cluster is clean if one label has this share of it, and this many spans.
CLEAN, MIN_CLEAN = 0.9, 10
#: A span is suspect if another label has this share of its cluster, and this share of its nearest neighbours.
MAJORITY, NEAR = 0.7, 0.6
#: With fewer clusters than this for each label, labels share clusters because there are too few to go round.
CLUSTERS_PER_LABEL = 2 / 3
#: Clusters say something about the labels if their homogeneity is this far above that of shuffled labels.
ABOVE_CHANCE = 0.1


def unsupported(makeup: Makeup, outlier_share: float, above_chance: float) -> dict[str, Any] | None:
    """The kinds of advice that this clustering cannot support, and the reason."""
    every = ["shared", "split", "suspects"]
    if outlier_share > 0.5:
        return {"advice": every, "reason": "most spans lie in no cluster"}
    if above_chance < ABOVE_CHANCE:
        return {"advice": every, "reason": "its clusters match the labels hardly better than chance"}
    totals: Counter[str] = sum(makeup.values(), Counter())
    labels = sum(count >= MIN_SHARED for count in totals.values())
    if len(makeup) < CLUSTERS_PER_LABEL * labels:
        reason = f"it has only {len(makeup)} clusters for {labels} labels with {MIN_SHARED} spans or more"
        return {"advice": ["shared"], "reason": f"{reason}, so some must share one"}
    return None


def shared_clusters(labels: Sequence[str], makeup: Makeup, neighbours: Neighbours) -> list[dict[str, Any]]:
    """Pairs of labels that lie in the same clusters, those with the most such spans first."""
    totals: Counter[str] = sum(makeup.values(), Counter())
    around: dict[str, Counter[str]] = defaultdict(Counter)
    for index, label in enumerate(labels):
        around[label].update(labels[other] for other in neighbours[index] if other != index)
    paired: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)
    for cluster, counts in makeup.items():
        for one, other in combinations(sorted(counts, key=lambda label: (totals[label], label)), 2):
            paired[one, other][cluster] = min(counts[one], counts[other])
    return [
        {
            "labels": [rarer, other],
            "spans": by_cluster.total(),
            "share": by_cluster.total() / totals[rarer],
            "clusters": [cluster for cluster, _ in by_cluster.most_common()],
        }
        for (rarer, other), by_cluster in sorted(paired.items(), key=lambda item: (-item[1].total(), item[0]))
        if by_cluster.total() >= max(MIN_SHARED, SHARED * totals[rarer])
        and around[rarer][other] >= MINGLED * around[rarer].total()
    ]


def split_labels(makeup: Makeup) -> list[dict[str, Any]]:
    """Labels that fall into several clean clusters, those with the most such spans first."""
    totals: Counter[str] = sum(makeup.values(), Counter())
    clean: dict[str, Counter[int]] = defaultdict(Counter)
    for cluster, counts in makeup.items():
        [(label, count)] = counts.most_common(1)
        if count >= max(MIN_CLEAN, CLEAN * counts.total()):
            clean[label][cluster] = count
    return [
        {
            "label": label,
            "spans": by_cluster.total(),
            "share": by_cluster.total() / totals[label],
            "clusters": [cluster for cluster, _ in by_cluster.most_common()],
        }
        for label, by_cluster in sorted(clean.items(), key=lambda item: (-item[1].total(), item[0]))
        if len(by_cluster) > 1
    ]


def suspects(
    labels: Sequence[str], clusters: Sequence[int], makeup: Makeup, neighbours: Neighbours
) -> list[tuple[int, dict[str, Any]]]:
    """The index and the evidence of each span that may be mislabelled, the likeliest first.

    UMAP can misplace a span, so its `neighbours` in the unreduced space must agree with its cluster.
    """
    totals: Counter[str] = sum(makeup.values(), Counter())
    leaders = {cluster: counts.most_common(1)[0][0] for cluster, counts in makeup.items()}
    under = Counter((label, leaders[c]) for label, c in zip(labels, clusters, strict=True) if c in makeup)

    def found() -> Iterator[tuple[int, dict[str, Any]]]:
        for index, (label, cluster) in enumerate(zip(labels, clusters, strict=True)):
            leader = leaders.get(cluster, label)
            # Where most of a label lies among another, the scheme is in question and not each span.
            if leader == label or under[label, leader] >= max(MIN_SHARED, totals[label] / 2):
                continue
            share = makeup[cluster][leader] / makeup[cluster].total()
            others = [labels[other] for other in neighbours[index] if other != index]
            near = others.count(leader) / len(others)
            if share >= MAJORITY and near >= NEAR:
                evidence = {"cluster": cluster, "cluster_share": share, "neighbour_share": near}
                yield index, {"label": label, "suggested": leader, **evidence}

    return sorted(found(), key=lambda item: -item[1]["cluster_share"] * item[1]["neighbour_share"])
