"""Text that is spread over many XML elements, read as one, with each edit put back where it belongs."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from spacy_pii.cells import Edit

_SPACES = re.compile(r"(\s+)")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Story:
    """Stretches of text, each with an owner or fixed. An owner may occur twice, and its first edit then stands.

    >>> story = Story()
    >>> for owner, text in [(1, "Dear An"), (2, "na "), (3, "Berg")]: story.add(text, owner)
    >>> list(story.edited([Edit(5, 14, "Eva Lund")]))
    [(1, 'Dear Eva'), (2, ' '), (3, 'Lund')]
    """

    def __init__(self) -> None:
        self.texts: list[str] = []
        self._owners: list[object] = []
        self._starts = [0]

    def add(self, text: str, owner: object = None) -> None:
        self.texts.append(text)
        self._owners.append(owner)
        self._starts.append(self._starts[-1] + len(text))

    def edited(self, edits: Iterable[Edit]) -> Iterator[tuple[object, str]]:
        """Yield each owner that the edits touch, with its new text."""
        whole = "".join(self.texts)
        changes: dict[object, tuple[str, dict[int, str]]] = {}
        for start, end, new in (word for edit in edits for word in _by_word(whole, edit)):
            for position in range(start, end):
                at = bisect_right(self._starts, position) - 1
                if (owner := self._owners[at]) is not None:
                    changes.setdefault(owner, (self.texts[at], {}))[1].setdefault(position - self._starts[at], new)
                    new = ""
        for owner, (text, characters) in changes.items():
            yield owner, _NOT_IN_XML.sub("", "".join(characters.get(at, old) for at, old in enumerate(text)))


def _by_word(text: str, edit: Edit) -> Iterator[Edit]:
    """Pair old and new words if there are as many, so that each keeps its font and its line."""
    old, new = _SPACES.split(text[edit.start : edit.end]), _SPACES.split(edit.new)
    if len(old) != len(new) or not all(old):
        yield edit
        return
    start = edit.start
    for old_word, new_word in zip(old, new, strict=True):
        yield Edit(start, start + len(old_word), new_word)
        start += len(old_word)
