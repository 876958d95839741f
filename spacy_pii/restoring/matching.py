"""Finding surrogates in a text, as whole words in any case."""

import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

from spacy_pii.detect.rules.cues import cue_before
from spacy_pii.lang import DEFAULT_LANG
from spacy_pii.lang.tables import words
from spacy_pii.policy.modes import CODES
from spacy_pii.restoring.entries import DISTINCT, neighbours
from spacy_pii.text.escapes import escape_like, plain
from spacy_pii.text.folding import fold
from spacy_pii.text.words import SYLLABLE, TOKEN, in_case_of, normalise
from spacy_pii.vault.entries import Entry, Index

_YEARS = words("ages") - {"a", "and", "s", "m", "f", "de", "et", "an", "o", "y", "j", "early", "mid", "late"}


class Match(NamedTuple):
    """A surrogate's place, and what belongs there. That is None if it is ambiguous or may not be restored."""

    start: int
    end: int
    original: str | None


def scan(
    text: str,
    indexes: Sequence[Index],
    *,
    before: str = "",
    final: bool = True,
    awaits_more: Callable[[Sequence[str]], bool] = lambda words: True,
) -> tuple[list[Match], int]:
    """The longest surrogates from left to right, and how much of the text is settled whatever may follow it.

    `before` is the end of the text that was scanned last. The first index that has a surrogate decides.
    `awaits_more` may rule out that the last words begin a surrogate.
    """
    folded = fold(text)
    view = before + folded.text
    tokens = list(TOKEN.finditer(view, len(before)))
    normals = [normalise(token[0]) for token in tokens]

    def raw(start: int, end: int) -> tuple[int, int]:
        return folded.span(start - len(before), end - len(before))

    def longest(at: int, sizes: list[int]) -> tuple[Match, int, int] | None:
        for size in sizes:
            for index in indexes if at + size <= len(tokens) else ():
                found = index.entries(normals[at : at + size])
                start, end = tokens[at].start(), tokens[at + size - 1].end()
                fitting = [(e, may, span) for e, may in found if (span := _fit(e, view, start, end, settled))]
                if fitting:
                    entry, is_sure, (start, end) = _choose(fitting, view)
                    span = raw(start, end)
                    return Match(*span, _original(entry, text[slice(*span)]) if is_sure else None), size, end
        return None

    matches, at, settled = [], 0, len(before)
    while at < len(tokens):
        sizes = sorted({size for index in indexes for size in index.sizes(normals[at])}, reverse=True)
        # The word after a surrogate matters too.
        if sizes and not final and at + sizes[0] >= len(tokens) and awaits_more(normals[at:]):
            break
        if sizes and (found := longest(at, sizes)):
            match, size, settled = found
            matches.append(match)
            at += size
        else:
            settled = tokens[at].end()
            at += 1
    return matches, len(text) if final else raw(len(before), settled)[1]


def _layout(text: str) -> tuple[str, list[str], str]:
    """What stands before, between and after the words."""
    gaps = TOKEN.split(text)
    return gaps[0], gaps[1:-1], gaps[-1]


def _fit(entry: Entry, view: str, start: int, end: int, settled: int) -> tuple[int, int] | None:
    """Where an entry lies, with its own punctuation, if these words are really it."""
    new, found = plain(entry.new), view[start:end]
    front, gaps, back = _layout(new)
    is_distinct = len(normalise(found)) >= DISTINCT or entry.label == "TAG"
    its_gaps = _layout(found)[1]
    if entry.label in CODES and is_distinct:
        if not all(len(gap) <= 3 or gap == own for gap, own in zip(its_gaps, gaps, strict=True)):
            return None
    elif [_plain_gap(gap) for gap in gaps] != [_plain_gap(gap) for gap in its_gaps]:
        return None
    has_front, has_back = view.endswith(front, settled, start), view.startswith(back, end)
    if not (has_front and has_back) and (entry.label == "MONEY" or not is_distinct):
        return None
    # Without its brackets, a tag in small letters is a variable's name.
    if not _fits_case(entry, new, found) and not (entry.label == "TAG" and has_front and has_back):
        return None
    start, end = start - len(front) * has_front, end + len(back) * has_back
    before, after = view[max(0, start - 2) : start], view[end : end + 2]
    touches = _is_one_word(before[-1:] + view[start]) or _is_one_word(view[end - 1] + after[:1])
    if touches and not (is_distinct and entry.label in ("DATE", "PHONE", "IBAN", "CARD")):
        return None
    # A short number may be a piece of a longer one. A hyphen beside a date or an amount makes a range.
    marks = ".,:/" if entry.label in ("DATE", "MONEY") and "-" not in new and not entry.neighbours else ".,:/-"
    if entry.label in (*CODES, "POSTCODE") and len(found) > 3 and found.isdecimal():
        marks = marks.replace(",", "")  # it is too long to be a group of thousands
    for edge, outside in ((view[start], before[::-1]), (view[end - 1], after)):
        is_piece = edge.isdigit() and outside[1:].isdigit() and outside[0] in marks
        if is_piece and (not is_distinct or entry.label == "MONEY"):
            return None
    if entry.label in CODES and len(found) == 4 and not entry.neighbours and _is_other_number(entry, view, start):
        return None
    return (start, end) if not entry.neighbours or _is_at_home(entry, neighbours(view, start, end)) else None


def _is_other_number(entry: Entry, view: str, start: int) -> bool:
    """Whether four digits are an amount, or a year and not the end of a card."""
    before = view[max(0, start - 40) : start]
    if before and unicodedata.category(before[-1]) == "Sc":
        return True
    if entry.label != "CARD" or entry.new[:2] not in ("19", "20") or before.rstrip(" -").endswith(tuple("*•…")):
        return False
    return not cue_before(view, start, DEFAULT_LANG).says("last_four")


def _is_one_word(pair: str) -> bool:
    return len(pair) == 2 and pair.isalnum() and not SYLLABLE.search(pair)


def _plain_gap(gap: str) -> str:
    """Lines may be wrapped, and Markdown escapes an underscore."""
    return " ".join(gap.replace("\\", "").split()) or " " * bool(gap)


def _fits_case(entry: Entry, new: str, found: str) -> bool:
    """A town may be called Reading, and "reading" is then not it. People's surrogates are no ordinary words."""
    if entry.label == "SECRET":
        return found in new
    if entry.label == "TAG":
        return found[0].isupper()
    if entry.label == "PERSON" and not entry.neighbours:
        return True
    return not found.isalpha() or found in new or found.isupper() or new.islower()


def _is_at_home(entry: Entry, around: tuple[str, str]) -> bool:
    same = [now for then, now in zip(entry.neighbours, around, strict=True) if then == now]
    is_age = entry.label == "AGE" and (around[1] in _YEARS or around[0] in ("age", "aged"))
    return is_age or len(same) == 2 or any(len(word) > 3 for word in same)


def _choose(fitting: list[tuple[Entry, bool, tuple[int, int]]], view: str) -> tuple[Entry, bool, tuple[int, int]]:
    """The entry that was spelled like this if there is one, and whether all agree on what is meant."""
    entry, may, span = max(fitting, key=lambda fit: (view[slice(*fit[2])] == plain(fit[0].new), _is_mixed(fit[0].new)))
    return entry, may and len({other.identity for other, *_ in fitting}) == 1, span


def _is_mixed(text: str) -> bool:
    return not (text.isupper() or text.islower())


def _original(entry: Entry, raw: str) -> str:
    """The original in the case, the layout and the escapes in which its surrogate came back."""
    if entry.new == entry.original:
        return raw
    if raw == entry.new:
        return entry.original
    found, new, original = plain(raw), plain(entry.new), plain(entry.original)
    if entry.label != "TAG":
        (front, _, back), (its_front, _, its_back) = _layout(new), _layout(found)
        if TOKEN.split(new) == TOKEN.split(original):  # word for word, so the reply's own punctuation can stay
            pairs = zip(TOKEN.findall(new), TOKEN.findall(original), strict=True)
            original = TOKEN.sub(lambda word: _recased(word[0], *next(pairs)), found)
        else:
            original = original.removeprefix("" if its_front else front).removesuffix("" if its_back else back)
            original = _recased(found, new, original)
    return original if raw == found else escape_like(raw, original)


def _recased(found: str, new: str, original: str) -> str:
    if (found.isupper(), found.islower()) == (new.isupper(), new.islower()):
        return original
    return original.title() if found.istitle() and not found.isupper() else in_case_of(found, original)
