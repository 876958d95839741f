"""A document's distinctive originals: replace them wherever else they occur, and then seek them in the output."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from spacy_pii.cells import Cell, Edit, apply_edits
from spacy_pii.detect.cells import outside
from spacy_pii.detect.detector import Detector
from spacy_pii.engine.corrections import COPY, KEPT
from spacy_pii.findings import Finding, is_prediction, lies_in, overlapping_parts, paint
from spacy_pii.formats.base import Edits, Piece, Unit, texts_of
from spacy_pii.policy.modes import mask
from spacy_pii.text.folding import fold
from spacy_pii.text.terms import Terms

_MAX_LENGTH = 200
_LONG_NUMBER = 8
_ADDRESS = re.compile(r"(?<![\w.-])([\w.-]{1,64})@[\w-]+(?:\.[\w-]+)+")
_NEVER_DISTINCTIVE = ("DATE", "AGE", "MONEY", "URL")
#: A value of these labels is also replaced where it is spelled the same, if it is unusual.
_REPEATED = ("USERNAME", "SECRET", "ID", "PERSON", "ORG")
_SHORT_NUMBER = 5
#: A false hit would multiply, so a predicted name needs this score. Most abbreviations are no names, and need more.
_LIKELY, _SURE = 0.7, 0.9
_ABBREVIATION = re.compile(r"[A-Z]{2,5}s?")


class Original(NamedTuple):
    """A value that was found, and what was written for it. The two are equal where a policy keeps it."""

    old: str
    new: str
    label: str
    score: float = 1.0


def originals(text: str, findings: Iterable[Finding], edits: Iterable[Edit]) -> Iterator[Original]:
    new = {(edit.start, edit.end): edit.new for edit in edits}
    for finding in findings:
        if finding.span in new and finding.end_char - finding.start_char <= _MAX_LENGTH:
            score = finding.score if is_prediction(finding) else 1.0
            yield Original(text[slice(*finding.span)], new[finding.span], finding.label, score)


def is_distinctive(value: str, label: str) -> bool:
    """Return whether a value is too unusual to occur by chance.

    >>> is_distinctive("Ann Lee", "PERSON"), is_distinctive("Lee", "PERSON"), is_distinctive("03.05.2021", "DATE")
    (True, False, False)
    """
    if label in ("PERSON", "ADDRESS"):
        return len(re.findall(r"\w{2,}", value)) > 1
    return label == "EMAIL" or (label not in _NEVER_DISTINCTIVE and sum(map(str.isdigit, value)) >= _LONG_NUMBER)


class Originals:
    """Those of one file. `is_kept` says whether a cell stays on purpose, by its column or by the user's word."""

    def __init__(self, found: Iterable[Original], detector: Detector, is_kept: Callable[[Cell], bool]) -> None:
        self._detector, self._is_kept = detector, is_kept
        changed, likeliest = dict[str, Original](), dict[str, Original]()
        for each in (each for each in found if each.old != each.new):
            changed[each.old] = each
            if each.label in _REPEATED and each.score > likeliest.setdefault(each.old, each).score:
                likeliest[each.old] = each
        self._whole = {old: each for old, each in changed.items() if is_distinctive(old, each.label)}
        self._all = {old: each for old, each in likeliest.items() if old not in self._whole and self._is_unusual(each)}
        self._all |= {part.old: part for each in changed.values() for part in self._name_parts(each)} | self._whole
        # Of two spellings, `Terms` reports the first.
        ordered = sorted(self._all, key=lambda old: old not in self._whole)
        self._terms = Terms(((old, old) for old in ordered), "known", forms=False)
        #: Those that the output rightly holds: inside a surrogate, an allowed value or a kept cell.
        self._expected: set[str] = set()
        #: The first surrogate of the mailbox of each e-mail address.
        self._mailboxes: dict[str, str] = {}
        #: The label of each value that `spread` has added.
        self.added: list[str] = []
        #: The label of each replacement that `spread` has written.
        self.labels: dict[str, str] = {}

    def spread(self, unit: Unit, edits: Edits, marks: Sequence[Sequence[Finding]] = ()) -> Edits:
        """Add an edit for each original that the detectors missed in this unit, unless its `marks` keep it."""
        if not self._all:
            return edits
        if isinstance(unit, Piece):
            texts = [(unit.text, False)]
        else:
            texts = [(cell.text, cell.kind == "context" or self._is_kept(cell)) for cell in unit.cells]
        spread = []
        for (text, is_kept), inside, own in zip(texts, edits, marks or [()] * len(texts), strict=True):
            kept = [mark for mark in own if mark.source == KEPT]
            inside = [self._with_first_mailboxes(text, edit) for edit in inside]
            is_settled = is_kept or any(edit[:2] == (0, len(text)) for edit in inside)
            hits = [] if is_settled else list(self._terms.find(fold(text)))
            spread.append(self._with_missed(text, hits, inside, kept) if hits else inside)
            if hits or inside or is_kept:
                self._expected.update(self._find(apply_edits(text, spread[-1])))
        return spread

    def pass_over(self, unit: Unit, edits: Edits) -> None:
        """Learn what later units need of this one, in a fraction of the time that `spread` takes."""
        for text, inside in zip(texts_of(unit), edits, strict=False):
            for edit in inside:
                self._with_first_mailboxes(text, edit)

    def survivors(self, texts: Iterable[str]) -> list[str]:
        """Return the label of each original that an output's texts hold, and should not."""
        found = {old for text in (texts if self._whole else ()) for old in self._find(text)}
        return [self._whole[old].label for old in found - self._expected]

    def unless_held(self, renamed: Callable[[str], str | None], link: str) -> str | None:
        """Return a link's new target, unless the other file's new name still holds an original."""
        new = renamed(link)
        return None if new and self.survivors([new]) else new

    def _find(self, text: str) -> Iterator[str]:
        for part in overlapping_parts([text]):
            yield from (old for *_, old in self._terms.find(fold(part.text + part.after)) if old in self._whole)

    def _with_first_mailboxes(self, text: str, edit: Edit) -> Edit:
        """A mailbox such as jdoe follows the name only in a text that has the name, which a link's target lacks."""
        if self._detector.settings.vault or not re.search("[@%]", edit.new):  # a vault restores only what it has seen
            return edit
        new = fold(edit.new)
        before, after = (
            list(_ADDRESS.finditer(fold(text[edit.start : edit.end]).text)),
            list(_ADDRESS.finditer(new.text)),
        )
        changes = []
        for old, made in zip(before, after, strict=True) if len(before) == len(after) else ():
            if old[0] != made[0] and (first := self._mailboxes.setdefault(old[0], made[1])) != made[1]:
                changes.append(Edit(*new.span(*made.span(1)), first))
        return edit._replace(new=apply_edits(edit.new, changes))

    def _with_missed(
        self, text: str, hits: list[tuple[int, int, str]], edits: Sequence[Edit], kept: Sequence[Finding]
    ) -> Sequence[Edit]:
        """A value that was found only in part is replaced as a whole."""
        hits = sorted(hits, key=lambda hit: hit[0] - hit[1])
        taken = paint(len(text), ((edit.start, min(edit.end, len(text))) for edit in edits))
        for start, end, old, new, label in self._outside_kept(text, hits, kept):
            value, finding = text[start:end], Finding(start, end, label)
            if lies_in(taken, text, finding):
                continue
            others = [edit for edit in edits if edit.start < start or edit.end > end]
            is_crossed = any(edit.start < end and start < edit.end for edit in others)
            if not is_crossed and self._detector.lets_through(text, finding):
                taken[start:end] = b"\1" * (end - start)
                self.added += [label] * (len(others) == len(edits))
                new = new.upper() if value.isupper() and value != old else new
                edits, self.labels[new] = sorted([*others, Edit(start, end, new)]), label
        return edits

    def _outside_kept(
        self, text: str, hits: Iterable[tuple[int, int, str]], kept: Sequence[Finding]
    ) -> Iterator[tuple[int, int, str, str, str]]:
        """Yield the offsets and the `Original` of each hit, or of what is left of it where a reviewer keeps a part."""
        for start, end, old in hits:
            if old not in self._whole and (value := text[start:end]) != old.upper():
                if value not in self._all:
                    continue
                old = value
            holes = [k for k in kept if k.kind != COPY or (k.start_char <= start and end <= k.end_char)]
            for rest in outside(text, [Finding(start, end, label := self._all[old].label)], holes):
                value = old if rest.span == (start, end) else text[slice(*rest.span)]
                yield *rest.span, *self._all.get(value, Original(value, mask(value), label))[:3]

    def _is_unusual(self, original: Original) -> bool:
        """Return whether a value was found with confidence, and can be neither an everyday word nor a short number."""
        old, model = original.old, self._detector.model
        least = _SURE if _ABBREVIATION.fullmatch(old) else _LIKELY if original.label in ("PERSON", "ORG") else 0
        if original.score < least:
            return False
        digits, words = sum(map(str.isdigit, old)), re.findall(r"[^\W\d_]{3,}", old)
        is_code = digits > 0 and any(map(str.isalpha, old)) and sum(map(str.isalnum, old)) > 4
        if is_code or digits > _SHORT_NUMBER or (len(words) > 1 and not re.search(r"[\s-]", old)):
            return True
        return model is not None and not all(model.splitter.is_common(word.lower()) for word in words)

    def _name_parts(self, name: Original) -> Iterator[Original]:
        """Yield each word of a full name that is no everyday word, with its surrogate."""
        old, new, model = name.old.split(), name.new.split(), self._detector.model
        if model and name.label == "PERSON" and len(old) == len(new) > 1:
            for word, surrogate in zip(old, new, strict=True):
                is_name = len(word) > 2 and word.isalpha() and word.istitle() and surrogate.isalpha()
                if is_name and word != surrogate and not model.splitter.is_common(word.lower()):
                    yield Original(word, surrogate, name.label)
