"""A document's distinctive originals: replace them wherever else they occur, and then seek them in the output."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from spacy_pii.cells import Cell, Edit, apply_edits
from spacy_pii.detect.cells import outside
from spacy_pii.detect.detector import Detector
from spacy_pii.engine.corrections import COPY, KEPT
from spacy_pii.findings import Finding, lies_in, overlapping_parts, paint
from spacy_pii.formats.base import Edits, Piece, Unit
from spacy_pii.policy.modes import mask
from spacy_pii.text.folding import fold
from spacy_pii.text.terms import Terms

_MAX_LENGTH = 200
_LONG_NUMBER = 8
_ADDRESS = re.compile(r"(?<![\w.-])([\w.-]{1,64})@[\w-]+(?:\.[\w-]+)+")
_NEVER_DISTINCTIVE = ("DATE", "AGE", "MONEY", "URL")


class Original(NamedTuple):
    """A value that was found, and what was written for it. The two are equal where a policy keeps it."""

    old: str
    new: str
    label: str


def originals(text: str, findings: Iterable[Finding], edits: Iterable[Edit]) -> Iterator[Original]:
    new = {(edit.start, edit.end): edit.new for edit in edits}
    for finding in findings:
        if finding.span in new and finding.end_char - finding.start_char <= _MAX_LENGTH:
            yield Original(text[slice(*finding.span)], new[finding.span], finding.label)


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
        changed = {each.old: each for each in found if each.old != each.new}
        self._whole = {old: each for old, each in changed.items() if is_distinctive(old, each.label)}
        self._all = {part.old: part for each in changed.values() for part in self._name_parts(each)} | self._whole
        self._terms = Terms(((old, old) for old in self._all), "known", forms=False)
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
            spread.append(inside if is_kept else self._with_missed(text, inside, kept))
            self._expected.update(self._find(apply_edits(text, spread[-1])))
        return spread

    def pass_over(self, unit: Unit, edits: Edits) -> None:
        """Learn what later units need of this one, in a fraction of the time that `spread` takes."""
        for text, inside in zip(
            [unit.text] if isinstance(unit, Piece) else (c.text for c in unit.cells), edits, strict=False
        ):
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

    def _with_missed(self, text: str, edits: Sequence[Edit], kept: Sequence[Finding]) -> Sequence[Edit]:
        """A value that was found only in part is replaced as a whole."""
        hits = sorted(self._terms.find(fold(text)), key=lambda hit: hit[0] - hit[1])
        taken = paint(len(text), ((edit.start, min(edit.end, len(text))) for edit in edits if hits))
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
            if old not in self._whole and text[start:end] not in (old, old.upper()):
                continue
            holes = [k for k in kept if k.kind != COPY or (k.start_char <= start and end <= k.end_char)]
            for rest in outside(text, [Finding(start, end, label := self._all[old].label)], holes):
                value = old if rest.span == (start, end) else text[slice(*rest.span)]
                yield *rest.span, *self._all.get(value, Original(value, mask(value), label))

    def _name_parts(self, name: Original) -> Iterator[Original]:
        """Yield each word of a full name that is no everyday word, with its surrogate."""
        old, new, model = name.old.split(), name.new.split(), self._detector.model
        if model and name.label == "PERSON" and len(old) == len(new) > 1:
            for word, surrogate in zip(old, new, strict=True):
                is_name = len(word) > 2 and word.isalpha() and word.istitle() and surrogate.isalpha()
                if is_name and word != surrogate and not model.splitter.is_common(word.lower()):
                    yield Original(word, surrogate, name.label)
