"""A text cut into passages; their language; and which of them are a parser's junk."""

import re
from collections.abc import Iterator

from spacy_pii.lang import DEFAULT_LANG
from spacy_pii.lang.guessing import guess_lang
from spacy_pii.metrics.words import WORD

MIN_WORDS, MAX_WORDS, MAX_CHARACTERS = 20, 150, 1500

PARAGRAPH = re.compile(r"\S.*(?:\n[^\S\n]*\S.*)*")

# Where to cut a long paragraph, from the best place to the worst. A line end in prose may lie inside a name.
_CUTS = [re.compile(cut) for cut in (r"(?<=[^\W_]{4}[.!?])\s", r"\n", r"[,;]", r"\s", r"\W")]
_GARBLED = re.compile(r"[\ufffd\ue000-\uf8ff\x7f-\x9f]|\(cid:\d+\)|[ÃÂ][\x80-\xbf]|â€.")
_BLOB = re.compile(r"[A-Za-z0-9+/=]{60,}")

Stretch = tuple[int, int]


def cut(text: str) -> Iterator[Stretch]:
    """Passages that cover every word. A heading or a greeting joins the paragraph after it.

    >>> list(cut("Dear Jo,\\n\\n" + "Some words. " * 12 + "\\n\\nYours, Al Berg\\n"))
    [(0, 153), (156, 170)]
    """
    held: Stretch | None = None
    for paragraph in PARAGRAPH.finditer(text):
        for start, end in _pieces(text, *paragraph.span()):
            if held and _words(text, *held) < MIN_WORDS and _fits(text, held[0], end):
                start = held[0]
            elif held:
                yield held
            held = start, end
    if held:
        yield held


def _pieces(text: str, start: int, end: int) -> Iterator[Stretch]:
    while start < end:
        stop = end
        if not _fits(text, start, end):
            words = list(WORD.finditer(text, start, start + MAX_CHARACTERS))
            limit = words[MAX_WORDS].start() if len(words) > MAX_WORDS else start + MAX_CHARACTERS
            places = (at.end() for rule in _CUTS for at in [*rule.finditer(text, (start + limit) // 2, limit)][-1:])
            stop = next(places, limit)
        piece = text[start:stop]
        if piece.strip():
            yield stop - len(piece.lstrip()), start + len(piece.rstrip())
        start = stop


def _words(text: str, start: int, end: int) -> int:
    return len(WORD.findall(text, start, end))


def _fits(text: str, start: int, end: int) -> bool:
    return end - start <= MAX_CHARACTERS and _words(text, start, end) <= MAX_WORDS


def junk(text: str) -> str | None:
    """Why a paragraph is no text, if it is none.

    >>> junk("(cid:3)(cid:41) (cid:7)"), junk("R e p o r t  o f  t h e  y e a r"), junk("id,name\\n7,Jo")
    ('garbled', 'spaced letters', None)
    """
    size, words = len("".join(text.split())), WORD.findall(text)
    if sum(map(len, _GARBLED.findall(text))) > 0.05 * size or re.search(r"[\x00\ud800-\udfff]", text):
        return "garbled"
    if sum(map(len, words)) < 0.25 * size:
        return "mostly symbols"
    if sum(map(len, _BLOB.findall(text))) > 0.8 * size:
        return "encoded data"
    if len(words) > 10 and sum(len(word) == 1 and word.isalpha() for word in words) > 0.7 * len(words):
        return "spaced letters"
    return None


def plain(text: str) -> str:
    """What two copies of a text have in common: their words, in lower case and with a space at each side."""
    return f" {' '.join(WORD.findall(text.casefold()))} "


def guess_language(text: str) -> str:
    """The code of a text's language, and English if that is unclear."""
    return (guess_lang(text) or DEFAULT_LANG).code
