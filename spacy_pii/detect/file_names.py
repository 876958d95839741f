"""What a file's name gives away. It has no context, and its words are joined by signs or by capitals."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from spacy_pii.detect.cells import outside
from spacy_pii.detect.columns.values import is_ordinary
from spacy_pii.detect.detector import Detector, Known
from spacy_pii.findings import Finding, is_prediction, merge

_LETTERS = re.compile(r"[^\W\d_]+")
# A record's number, such as CLM-2021-04417. Read word by word, its letters pass for names and its digits stay.
_CODE = re.compile(r"(?<![^\W_])[A-Z]{2,8}(?:-[A-Z\d]{1,12}){2,6}(?![^\W_])")
_SERIAL = re.compile(r"(?<!\d)(?!(?:19|20)\d\d(?!\d))\d{3}")


def find_in_file_name(stem: str, detector: Detector, known: Known) -> list[Finding]:
    """Read a name as it is, with spaces for its signs, and with the words of `JaneDoe` apart."""

    def detect(view: str) -> list[Finding]:
        found = detector.detect(view, detector.language(view), known)
        return [f for f in found if not (is_prediction(f) and is_ordinary(view, f, detector))]

    views = [stem, stem.replace("_", " "), re.sub(r"[_.-]", " ", stem)]
    found = [finding for view in dict.fromkeys(views) for finding in detect(view)]
    certain = [finding for finding in found if not is_prediction(finding)]
    if "rules" in detector.settings.detectors:
        codes = [code for code in _codes(stem) if not _meets(code, certain) and detector.lets_through(stem, code)]
        found, certain = [*codes, *(finding for finding in found if not _meets(finding, codes))], certain + codes
    # Each run of letters is also read alone, since the model takes "CV Jane Doe" for a firm.
    alone = (f.moved(run.start()) for run in _LETTERS.finditer(stem) for f in _with_words_apart(run[0], detect))
    apart = [finding for finding in _with_words_apart(views[-1], detect) if not _meets(finding, certain)]
    people = merge(f for f in [*apart, *alone] if f.label == "PERSON" and not _meets(f, certain))
    if not people:
        return merge(found)
    # Taken as one word or as a firm, the name would get another surrogate than it has elsewhere.
    return merge(
        [*people, *outside(stem, apart, people), *(finding for finding in found if not _meets(finding, people))]
    )


def _codes(stem: str) -> Iterator[Finding]:
    """Yield the codes that have six digits, and a number that is no year.

    >>> [code.span for code in _codes("CLM-2021-04417_scan FY-2023-2024 ISO-9001-A")]
    [(0, 14)]
    """
    for code in _CODE.finditer(stem):
        if sum(map(str.isdigit, code[0])) > 5 and _SERIAL.search(code[0]):
            yield Finding(*code.span(), "ID", source="rule:file_name")


def _with_words_apart(name: str, detect: Callable[[str], list[Finding]]) -> Iterator[Finding]:
    """Yield nothing for a name without joined words. Each word of a person's name is a finding of its own."""
    if not (gaps := list(_gaps(name))):
        return
    words = list(pairwise([0, *gaps, len(name)]))
    places = [at for start, end in words for at in range(start, end + 1)]
    for finding in detect(" ".join(name[start:end] for start, end in words)):
        start, end = places[finding.start_char], places[finding.end_char]
        cuts = [gap for gap in gaps if start < gap < end and finding.label == "PERSON"]
        yield from (finding.at(*span) for span in pairwise([start, *cuts, end]))


def _gaps(name: str) -> Iterator[int]:
    """Yield where a capital starts a new word. After a short start, as in McDonald or DeVito, it does not.

    >>> list(_gaps("CVJanMcDonald_IDs"))
    [2, 5]
    """
    for letters in _LETTERS.finditer(name):
        start = letters.start()
        for at in range(start + 1, letters.end()):
            before, after = name[start:at], name[at + 1 : min(at + 3, letters.end())]
            ends_word = before[-1].islower() and len(before) > 2 and before != "Mac"
            if name[at].isupper() and (
                ends_word or (before.isupper() and len(before) > 1 and len(after) == 2 and after.islower())
            ):
                yield (start := at)
        if start > letters.start() and name[letters.end() : letters.end() + 1].isdigit():
            yield letters.end()


def _meets(finding: Finding, others: list[Finding]) -> bool:
    return any(other.start_char < finding.end_char and finding.start_char < other.end_char for other in others)
