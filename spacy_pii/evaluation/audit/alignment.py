"""Carries spans from a text over to its transformed version."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate
from typing import Any, NamedTuple

from rapidfuzz.distance import Indel

from spacy_pii.errors import InputError
from spacy_pii.gold.labelled import Mark

# A word takes its space along, or the spaces inside a long name would be paired with those around it.
_WORD = re.compile(r"""[^\s,;"|]+[,;"|]*\s*|[\s,;"|]+""")
_TOKEN = re.compile(r"[^\W\d_]+|\d+|\s+|.", re.DOTALL)
_MAX_WORDS = 50_000  # a longest common subsequence takes a bit of memory for each pair of words
_MAX_TOKENS = 500  # for difflib, which keeps runs together better, but can take cubic time


class Edit(NamedTuple):
    """A stretch of the original, and what stands for it in the new text."""

    start: int
    end: int
    new_start: int
    new_end: int


def differences(old: str, new: str) -> list[Edit]:
    """The edits between two texts, for a tool that does not tell what it has replaced."""
    a, b = _WORD.findall(old), _WORD.findall(new)
    return list(_between(_common(a, b), a, b, 0, 0))


def project(marks: Sequence[Mark], old: str, new: str, edits: Iterable[Edit]) -> list[Mark]:
    """Each mark at its place in the new text. One whose value was deleted is empty."""
    edges = sorted({edge for mark in marks for edge in (mark.start, mark.end)})
    ends = {mark.end for mark in marks}

    def holds_edge(edit: Edit) -> bool:
        return bisect_right(edges, edit.start) < bisect_left(edges, edit.end)

    def joined(edit: Edit) -> Edit:
        """A word that is added after a span and its space belongs to the span, as when Lee becomes Lee Hart."""
        at = edit.start
        is_after_span = at == edit.end and at - 1 in ends and at not in edges
        return Edit(*(i - 1 for i in edit)) if is_after_span and old[at - 1] == new[edit.new_end - 1] else edit

    fine = [part for edit in edits for part in (_split(old, new, edit) if holds_edge(edit) else [joined(edit)])]

    def new_start(at: int) -> int:
        index = bisect_left(fine, at, key=lambda edit: edit.start) - 1
        if index < 0:
            return at
        return fine[index].new_start if at < fine[index].end else fine[index].new_end + at - fine[index].end

    def new_end(at: int) -> int:
        index = bisect_right(fine, at, key=lambda edit: edit.end)
        if index < len(fine) and fine[index].start < at:
            return fine[index].new_end
        return fine[index - 1].new_end + at - fine[index - 1].end if index else at

    return [trimmed(replace(mark, start=new_start(mark.start), end=new_end(mark.end)), new) for mark in marks]


def trimmed(mark: Mark, text: str) -> Mark:
    """The mark without white space at its edges."""
    value = text[mark.start : mark.end]
    start = mark.start + len(value) - len(value.lstrip())
    return replace(mark, start=start, end=start + len(value.strip()))


def _split(old: str, new: str, edit: Edit) -> Iterable[Edit]:
    """An edit's smaller edits, found by the layout that the old and the new value share: words, numbers, commas."""
    a, b = _TOKEN.findall(old, edit.start, edit.end), _TOKEN.findall(new, edit.new_start, edit.new_end)
    while a and b and a[-1] == b[-1]:  # difflib would pair a final space with the first that it sees
        del a[-1], b[-1]
    # Short words and numbers recur by chance, so only a longer one is known by itself.
    shared = {token for token in set(a) & set(b) if len(token) > 3}
    shapes = [[t if t in shared or not t.isalnum() else "0" if t.isdigit() else "a" for t in side] for side in (a, b)]
    if max(len(a), len(b)) > _MAX_TOKENS:
        return _between(_common(*shapes), a, b, edit.start, edit.new_start)
    blocks = SequenceMatcher(None, shapes[0], shapes[1], autojunk=False).get_matching_blocks()
    return _between(blocks, a, b, edit.start, edit.new_start)


def _common(a: list[str], b: list[str]) -> Iterable[Any]:
    if max(len(a), len(b)) > _MAX_WORDS:
        raise InputError(f"a text of more than {_MAX_WORDS:,} words cannot be aligned. Split the document.")
    return Indel.editops(a, b).as_matching_blocks()


def _between(blocks: Iterable[Any], a: list[str], b: list[str], start: int, new_start: int) -> Iterator[Edit]:
    """The stretches between the matching blocks of two lists of tokens, and the pairs that match only in shape."""
    at, new_at = list(accumulate(map(len, a), initial=start)), list(accumulate(map(len, b), initial=new_start))
    i = j = 0
    for block in blocks:
        if (i, j) != (block.a, block.b):
            yield Edit(at[i], at[block.a], new_at[j], new_at[block.b])
        i, j = block.a + block.size, block.b + block.size
        for x, y in zip(range(block.a, i), range(block.b, j), strict=True):
            if a[x] != b[y]:
                yield Edit(at[x], at[x + 1], new_at[y], new_at[y + 1])
