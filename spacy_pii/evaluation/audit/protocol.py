"""The paired design: every detector of the panel reads every version of every document."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from spacy_pii.errors import InputError
from spacy_pii.evaluation.audit.matching import Reading, compare
from spacy_pii.evaluation.audit.transforms import Case, PlainFaker, redacted
from spacy_pii.findings import cut
from spacy_pii.gold.labelled import Labelled, Mark
from spacy_pii.labels import IGNORE

BASELINES = ("redaction", "faker")
_BATCH = 32

#: A detector of the panel. It takes texts and their language tag, and gives each text's marks, with our labels.
Judge = Callable[[Sequence[str], str], Iterable[Iterable[Mark]]]


@dataclass(frozen=True, slots=True)
class Trial:
    """One document: its `versions` by name, and its `readings` by judge and version."""

    set: str
    case: Case
    versions: dict[str, Labelled]
    readings: dict[tuple[str, str], Reading]


def run(
    sets: Mapping[str, Sequence[Case]],
    panel: Mapping[str, Judge],
    *,
    baselines: bool = True,
    advance: Callable[[int], None] = lambda documents: None,
) -> list[Trial]:
    """Let the panel read the original, the transformed text and the `BASELINES`."""
    faker, trials = PlainFaker(), []
    by_lang: dict[str, list[Trial]] = defaultdict(list)
    for name, cases in sets.items():
        if all(span.label == IGNORE for case in cases for span in case.original.spans):
            raise InputError(f"The set {name} has no gold spans, so there is nothing to audit.")
        for case in cases:
            versions = {"original": case.original, "transformed": case.transformed}
            if baselines:
                versions |= {"redaction": redacted(case), "faker": faker(case)}
            trials.append(Trial(name, case, versions, {}))
            by_lang[str(case.original.lang)].append(trials[-1])
    for lang, listed in by_lang.items():
        for start in range(0, len(listed), _BATCH):
            batch = listed[start : start + _BATCH]
            for name, judge in panel.items():
                marks = _read(judge, [version.text for trial in batch for version in trial.versions.values()], lang)
                for trial in batch:
                    trial.readings.update({(name, key): compare(v, marks[v.text]) for key, v in trial.versions.items()})
            advance(len(batch))
    return trials


def _read(judge: Judge, texts: Sequence[str], lang: str) -> dict[str, list[Mark]]:
    """Each text's marks. A judge reads equal texts once, and long ones in parts."""
    parts = {text: list(cut([text])) for text in texts}
    distinct = list(dict.fromkeys(part for listed in parts.values() for part in listed))
    found = dict(zip(distinct, map(list, judge(distinct, lang)), strict=True))
    return {
        text: [
            replace(mark, start=mark.start + offset, end=mark.end + offset)
            for part, offset in zip(listed, accumulate(map(len, listed), initial=0), strict=False)
            for mark in found[part]
        ]
        for text, listed in parts.items()
    }
