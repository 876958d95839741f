"""The opening of the evaluation report: what leaks, what is wrongly changed, and what a lower threshold would do."""

from collections.abc import Mapping
from typing import Any

from spacy_pii.evaluation.opening import Answer, Opening, by_label, counted
from spacy_pii.metrics.counting import NOTHING

Figures = Mapping[str, Any]


def opening(report: Figures) -> Opening:
    systems = report["systems"]
    steps = dict.fromkeys(step for system in systems for step in _steps(system))
    return Opening([_answer(system, report["documents"]) for system in systems], list(steps), report["about"])


def _answer(system: Figures, documents: int) -> Answer:
    words, confusion = system["scores"]["pii_counts"], system["label_confusion"]
    leaking, personal = system["leaking_documents"], system["documents_with_pii"]
    wrong = (
        f"It wrongly changed {counted(words['fp'], 'word')} of the {words['fp'] + words['tn']:,} "
        f"not labelled as personal{by_label(confusion.get(NOTHING, {}))}."
    )
    if not personal:
        return Answer(f"No word is labelled as personal, so this cannot show what {system['name']} misses.", [wrong])
    lead = (
        f"{system['name']} left personal information in {leaking:,} of the {counted(personal, 'document')} "
        "that had some."
    )
    missed = (
        f"It missed {words['fn']:,} of the {counted(words['tp'] + words['fn'], 'word')} labelled as personal"
        f"{by_label({label: row.get(NOTHING, 0) for label, row in confusion.items()})}."
    )
    return Answer(lead, [missed, wrong, *([_about_threshold(system, documents)] if words["fn"] else [])])


def _thresholds(system: Figures) -> tuple[Figures | None, Figures | None]:
    """The figures at the threshold in use, and at a lower one that misses less: about half of it, if that does."""
    rows = {row["threshold"]: row for row in system["thresholds"]}
    if (now := rows.get(system["threshold"])) is None:
        return None, None
    better = [level for level, row in rows.items() if level < now["threshold"] and row["missed"] < now["missed"]]
    return now, rows[min(better, key=lambda level: abs(level - 0.45 * now["threshold"]))] if better else None


def _about_threshold(system: Figures, documents: int) -> str:
    now, lower = _thresholds(system)
    if now is None:
        return "A lower threshold (the confidence that a finding needs) can be tried only with our detector's model."
    size = system["threshold_documents"]
    where = f", in a random {size:,} of the documents" if size < documents else ""
    if lower is None:
        return f"No lower threshold (the confidence that a finding needs) that was tried missed fewer words{where}."
    return (
        f"With the threshold (the confidence that a finding needs) at {lower['threshold']:g} in place of "
        f"{now['threshold']:g}{where}, missed words go from {now['missed']:,} to {lower['missed']:,}, documents that "
        f"leak from {now['leaking_documents']:,} to {lower['leaking_documents']:,}, and wrongly changed words from "
        f"{now['wrongly_changed']:,} to {lower['wrongly_changed']:,}."
    )


def _steps(system: Figures) -> list[str]:
    words, (_, lower) = system["scores"]["pii_counts"], _thresholds(system)
    steps = []
    if not system["documents_with_pii"]:
        steps.append("Label the personal information in these documents, or check --label-map and --scope.")
    elif words["fn"]:
        steps.append("Have a person check the output before it is released, with `spacy-pii review PATH -o OUT`.")
        steps.append("Read the commonest misses on the --html page. Give values that you know with --deny.")
    else:
        steps.append("Measure again on more of your own documents: no miss here does not rule out misses elsewhere.")
    if lower:
        steps.append(f"If a leak costs more than a wrong change, use --threshold {lower['threshold']:g}.")
    if words["fp"]:
        steps.append(
            "Read the commonest false hits (wrong changes) on the --html page. Keep harmless values with --allow. "
            "If your data marks only some labels, name them with --scope."
        )
    return steps
