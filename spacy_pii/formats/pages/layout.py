"""The words of a page and where they are, and what edits make of them."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from spacy_pii.cells import Edit, apply_edits

MAX_PAGES = 2_000
MAX_PIXELS = 50_000_000
#: Scripts without spaces between words, for a character class.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"

#: Left, top, right and bottom, in pixels.
Box = tuple[int, int, int, int]


class PageError(Exception):
    """Why a file cannot be read, in words that follow its name or the number of its page."""


class Word(NamedTuple):
    """`gap` follows the word in the page's text. `angle` is 0, 90, 180 or 270 degrees, anticlockwise."""

    text: str
    box: Box
    gap: str = " "
    angle: int = 0
    is_legible: bool = True


class Patch(NamedTuple):
    """Neighbours on one line, as one word, and the text that takes their place."""

    old: Word
    new: str


@dataclass
class Layout:
    words: list[Word]
    is_scan: bool = False
    left_out: Counter[str] = field(default_factory=Counter)

    @property
    def text(self) -> str:
        return "".join(word.text + word.gap for word in self.words)


def check_pixels(width: float, height: float) -> None:
    if width * height > MAX_PIXELS:
        raise PageError(f"has more than {MAX_PIXELS:,} pixels. Save it at a smaller size.")


def union(boxes: Iterable[Box]) -> Box:
    left, top, right, bottom = zip(*boxes, strict=True)
    return min(left), min(top), max(right), max(bottom)


def edit_words(words: Sequence[Word], edits: Sequence[Edit]) -> list[Word | Patch]:
    """Return the words in order, with patches in the place of those that an edit touches.

    >>> words = [Word("(Jo", (0, 0, 30, 10)), Word("Lee),", (35, 0, 80, 10)), Word("hi", (85, 0, 99, 10))]
    >>> patch, word = edit_words(words, [Edit(1, 7, "Al Wu")])
    >>> patch.new, patch.old.box, word.text
    ('(Al Wu),', (0, 0, 80, 10), 'hi')
    """
    text = "".join(word.text + word.gap for word in words)
    starts = [0, *accumulate(len(word.text + word.gap) for word in words)]
    groups: list[tuple[int, int, list[Edit]]] = []
    for edit in sorted(edit for edit in edits if edit.new != text[edit.start : edit.end]):
        first, end, held = bisect_right(starts, edit.start) - 1, bisect_left(starts, edit.end), [edit]
        if groups and first < groups[-1][1]:
            first, _, earlier = groups.pop()
            held = [*earlier, edit]
        groups.append((first, max(end, first + 1), held))
    result: list[Word | Patch] = list(words)
    for first, end, held in reversed(groups):
        start = starts[first]
        moved = [Edit(edit.start - start, edit.end - start, edit.new) for edit in held]
        result[first:end] = _patches(words[first:end], apply_edits(text[start : starts[end]], moved))
    return result


def _patches(words: Sequence[Word], new: str) -> list[Patch]:
    """Share the new text among the lines of the old."""
    lines = [[words[0]]]
    for word in words[1:]:
        if _continues(lines[-1][-1], word):
            lines[-1].append(word)
        else:
            lines.append([word])
    patches, rest = [], new.split()
    for line in lines:
        count = len(rest) if line is lines[-1] else len(line)
        text = "".join(word.text + word.gap for word in line).strip()
        old = Word(text, union(word.box for word in line), line[-1].gap, line[0].angle)
        patches.append(Patch(old, " ".join(rest[:count])))
        rest = rest[count:]
    return patches


def _continues(word: Word, following: Word) -> bool:
    """Return whether two words are so close on one line that nothing stands between them."""
    a, b = word.box, following.box
    along, across = (1, 0) if word.angle % 180 else (0, 1)
    height = max(box[across + 2] - box[across] for box in (a, b))
    distance = [max(a[axis], b[axis]) - min(a[axis + 2], b[axis + 2]) for axis in (0, 1)]
    return word.angle == following.angle and distance[across] < height / 8 and distance[along] < 2 * height
