"""The `decisions` of a request, applied to its text."""

from spacy_pii.engine.corrections import Correction, correct
from spacy_pii.errors import InputError
from spacy_pii.findings import Finding, overlapping_parts
from spacy_pii.labels import CLASSES
from spacy_pii.review.everywhere import Everywhere
from spacy_pii.review.view import SUGGESTING
from spacy_pii.service.engines import Engines
from spacy_pii.service.schemas import AnonymizeRequest, ValueDecision

#: Each decision for everywhere reads the text again. This many characters take some seconds.
_MOST_SEARCHED = 10_000_000


def corrected(item: AnonymizeRequest, engines: Engines) -> tuple[list[Finding], list[Finding]]:
    """Return the marks of a text after the decisions, and what a lower threshold finds in it."""
    text, decisions, detector = item.text, item.decisions or [], engines.detector(item.labels).detector
    if sum(isinstance(each, ValueDecision) or each.everywhere for each in decisions) * len(text) > _MOST_SEARCHED:
        raise InputError("The text is too long for so many decisions that apply everywhere. Split it.")
    corrections: list[Correction] = []
    for step, each in enumerate(decisions):
        is_labelled = each.label in {*CLASSES, *engines.labels} or (each.decision, each.label) == ("keep", None)
        if not ((isinstance(each, ValueDecision) or 0 <= each.start < each.end <= len(text)) and is_labelled):
            raise InputError(f"decisions[{step}]: the span lies outside the text, or has an unknown label.")
        if isinstance(each, ValueDecision):
            sought = Everywhere(each.value, Correction(0, 0, each.label, each.decision, step), detector)
            corrections += (copy for part in overlapping_parts([text]) for copy in sought.copies(part))
            continue
        corrections.append(here := Correction(each.start, each.end, each.label, each.decision, step))
        if each.everywhere:
            sought = Everywhere(text[each.start : each.end], here, detector)
            copies = (copy for part in overlapping_parts([text]) for copy in sought.copies(part))
            corrections += (copy for copy in copies if copy.end <= here.start or here.end <= copy.start)
    threshold, lang = detector.settings.threshold, detector.language(text, item.lang)
    found, suggested = detector.sweep(text, lang, detector.known(item.known), [threshold, threshold * SUGGESTING])
    return correct(text, found, corrections), suggested
