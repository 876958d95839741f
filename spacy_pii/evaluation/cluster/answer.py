"""The opening of the label check: what each clustering shows about the labels, and what to do about it."""

from spacy_pii.evaluation.cluster.report import Figures
from spacy_pii.evaluation.opening import Answer, Opening, counted

_NAMED = 3
_STEPS = {
    "shared": "Read the spans of labels that are hard to tell apart. Merge those labels only if you cannot say in "
    "your guideline what separates them.",
    "split": "Before you split a label, read its clusters with --quotes: they may differ only in language or layout.",
    "suspects": "Read each of the spans that may be mislabelled before you change it.",
}


def opening(report: Figures) -> Opening:
    results = report["embeddings"]
    steps = [step for kind, step in _STEPS.items() if any(result["advice"][kind] for result in results)]
    if any(result["withheld"] for result in results):
        steps.append("Merge no labels on the strength of a weak clustering. Try more spans or another --embedding.")
    steps.append("Run again with another --seed, and trust only what both runs show.")
    return Opening([_answer(result, report) for result in results], steps, report["about"])


def _answer(result: Figures, report: Figures) -> Answer:
    advice, withheld = result["advice"], result["withheld"]
    details = [
        f"{counted(report['spans'], 'span')} (labelled values) with {len(report['labels'])} labels fell into "
        f"{counted(result['cluster_count'], 'cluster')} (groups of similar spans). Similarity was measured by the "
        f"embedding {result['name']}, which turns each span into numbers."
    ]
    found = []
    if pairs := [" and ".join(row["labels"]) for row in advice["shared"]]:
        found.append(f"{counted(len(pairs), 'pair')} of labels may be hard to tell apart")
        details.append(f"Hard to tell apart: {_first(pairs)}.")
    if labels := [row["label"] for row in advice["split"]]:
        found.append(f"{counted(len(labels), 'label')} may hide finer ones")
        details.append(f"In several clusters of their own: {_first(labels)}.")
    if advice["suspects"]:
        found.append(f"{counted(len(advice['suspects']), 'span')} may be mislabelled")
    if withheld:
        question = "which labels to merge" if withheld["advice"] == ["shared"] else "anything about the labels"
        lead = f"This clustering is too weak to say {question}: {withheld['reason']}."
        return Answer(lead, [*details, *([f"It does show that {'; '.join(found)}."] if found else [])])
    return Answer(f"{'; '.join(found) or 'The clustering shows no reason to change a label'}.", details)


def _first(names: list[str]) -> str:
    return "; ".join(names[:_NAMED]) + (f"; and {len(names) - _NAMED} more" if len(names) > _NAMED else "")
