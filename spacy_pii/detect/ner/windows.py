"""Text as overlapping windows of wordpieces. Training and use share this code, so that both see the same input."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tokenizers import Tokenizer

#: Pieces in a window, and how many at each inner edge serve only as context.
WINDOW = 128
MARGIN = 12


class Window(NamedTuple):
    """The model reads pieces `start:end`, and its answer counts for `keep_start:keep_end`."""

    start: int
    end: int
    keep_start: int
    keep_end: int


@dataclass(frozen=True, slots=True)
class Pieces:
    """A text's wordpieces, their character offsets, and the windows that cover them."""

    ids: list[int]
    offsets: list[tuple[int, int]]
    windows: list[Window]


class Splitter:
    """Splits text with a tokenizer that neither truncates nor pads, and that takes ``<s>`` in a text as text."""

    def __init__(self, tokenizer_json: str) -> None:
        self.tokenizer = Tokenizer.from_str(tokenizer_json)
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self.tokenizer.encode_special_tokens = True
        self._first, self._last = self.tokenizer.encode("").ids

    def split(self, text: str) -> Pieces:
        encoding = self.tokenizer.encode(text, add_special_tokens=False)
        offsets = encoding.offsets
        return Pieces(encoding.ids, offsets, list(_windows(text, offsets)))

    def is_common(self, word: str) -> bool:
        """Whether a word has a piece of its own. That makes the tokenizer a dictionary of all our languages."""
        return len(self.tokenizer.encode(word, add_special_tokens=False)) == 1

    def inputs(self, pieces: Pieces) -> list[list[int]]:
        """Each window's ids, between the two special pieces."""
        return [[self._first, *pieces.ids[w.start : w.end], self._last] for w in pieces.windows]


def _windows(text: str, offsets: Sequence[tuple[int, int]]) -> Iterator[Window]:
    def word_start(index: int) -> int:
        """The nearest piece up to `index` that starts a word, unless the word is very long."""
        for i in range(index, index - MARGIN, -1):
            at = offsets[i][0]
            if at == 0 or text[at - 1].isspace() or text[at].isspace():
                return i
        return index

    start = keep_start = 0
    while len(offsets) - start > WINDOW:
        end = word_start(start + WINDOW)
        yield Window(start, end, keep_start, end - MARGIN)
        keep_start = end - MARGIN
        start = word_start(keep_start - MARGIN)
    if offsets:
        yield Window(start, len(offsets), keep_start, len(offsets))
