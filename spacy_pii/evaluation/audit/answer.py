"""The opening of the audit: whether the new text stays useful, what was not replaced, and who should judge."""

from spacy_pii.evaluation.audit.report import Figures
from spacy_pii.evaluation.opening import Answer, Opening, by_label, counted
from spacy_pii.metrics.table import percent

#: The margin of the answer and of the forest plot's band, in points.
MARGIN = 2

_LEADS = {
    "equivalent": "Detectors find the surrogates (the new values) as well as the originals",
    "lower": "Detectors find the surrogates (the new values) less often than the originals",
    "higher": "Detectors find the surrogates (the new values) more often than the originals",
}
_UNSETTLED = "This data cannot show whether detectors find the surrogates (the new values) as well as the originals"
_STEPS = {
    "equivalent": "For uses other than detection, try the new text in the tool that will read it.",
    "lower": "See which labels lose most under Lost spans, and check their --mode.",
    "higher": "Expect tools to score better on the new text than they would on real text.",
}


def opening(report: Figures) -> Opening:
    pooled = report["pooled"]
    left = pooled["spans"] - pooled["masked"]
    labels = by_label({label: row["spans"] - row["masked"] for label, row in report["labels"].items()})
    details = [
        f"Not replaced: {left:,} of the {counted(pooled['spans'], 'span')} labelled as personal{labels}. "
        "A span is one value, such as a name. It counts as replaced if any part of it changed, so others may leak too."
    ]
    steps = (
        ["Read the spans that were not replaced, below: each is a leak, unless you meant to keep it."] if left else []
    )
    steps.append("To measure what leaks, word by word, run spacy-pii evaluate on the same data.")
    verdict = _verdict(pooled)
    if pooled["masked"]:
        lead = _LEADS.get(verdict, _UNSETTLED)
        details.append(
            f"The judges, which are the detectors that read both texts ({', '.join(report['detectors'])}), found "
            f"{percent(pooled['recall_before'])} of the replaced spans before and {percent(pooled['recall_after'])} "
            f"after. A change of under {MARGIN} percentage points counts as none."
        )
        steps.append(_STEPS.get(verdict, "For a clear answer, audit more labelled documents, or add a judge."))
    else:
        lead = "Nothing was replaced, so there is no surrogate to judge"
    if pooled["masked"] and "ours" in report["detectors"]:
        steps.append(
            "Use a fairer judge than our own detector: --judge presidio, or --judge spacy:PIPELINE with a pipeline "
            "such as en_core_web_lg."
        )
    answer = Answer(f"{lead}. This measures usefulness, not privacy: it does not show that the text is safe.", details)
    return Opening([answer], steps, report["about"])


def _verdict(pooled: Figures) -> str:
    """The verdict, if the bootstrap over documents agrees. Judges that find nothing show nothing."""
    test = pooled["tost"][str(MARGIN)]
    disputed = pooled["bootstrap_90"] and test["bootstrap_verdict"] != test["verdict"]
    return "inconclusive" if disputed or not (pooled["recall_before"] or pooled["recall_after"]) else test["verdict"]
