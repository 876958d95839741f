"""Lists of values, found in a text whatever their case, accents and punctuation."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TypeVar

from spacy_pii.errors import SettingError
from spacy_pii.text.folding import Folded, fold
from spacy_pii.text.words import TOKEN, normalise

T = TypeVar("T")
Lists = Mapping[str, Sequence[str]]

_LONG_LIST = 200
_GAP = re.compile(r"\s*\S?\S?\s*")  # what may stand between two words of a value
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_HAS_TWO_SPELLINGS = re.compile("[äöüøåÄÖÜØÅ]")


def _plain(word: str, spelled_out: bool) -> str:
    return normalise(word.casefold().translate(_SPELLED_OUT) if spelled_out else word) or word


def _extend(key: str, token: str, spelled_out: bool) -> str:
    """Words stay apart, and digits close up: 0048-22-917 is 004822917."""
    return key + (" " if key[-1:].isalpha() and token[0].isalpha() else "") + _plain(token[:200], spelled_out)


class Terms:
    """Values with a label each. A search costs the same for ten values as for a million.

    With `forms`, Müller also finds Mueller and the genitive Müllers, and Mueller finds Müller.
    """

    def __init__(self, values: Iterable[tuple[str, str]], setting: str, *, forms: bool = True) -> None:
        self._values: dict[str, tuple[str, str, str]] = {}
        self._prefixes: set[str] = set()
        self._forms = forms
        respelled = []
        for value, label in values:
            plain = fold(value).text.strip()
            if not TOKEN.search(plain):
                raise SettingError(f"A value in `{setting}` has no letter or digit.")
            self._add(plain, label, spelled_out=False)
            if forms and _HAS_TWO_SPELLINGS.search(plain):
                respelled.append((plain, label))
        for plain, label in respelled:  # last, so that a value which is written that way keeps its label
            self._add(plain, label, spelled_out=True)

    def _add(self, plain: str, label: str, *, spelled_out: bool) -> None:
        key, tokens = "", list(TOKEN.finditer(plain))
        for token in tokens:
            known, key = len(key), _extend(key, token[0], spelled_out)
            self._prefixes.update(key[:n] for n in range(known + 1 if token[0].isdigit() else len(key), len(key) + 1))
        self._values.setdefault(key, (label, plain[: tokens[0].start()], plain[tokens[-1].end() :]))

    def __bool__(self) -> bool:
        return bool(self._values)

    def find(self, plain: Folded) -> Iterator[tuple[int, int, str]]:
        """Each occurrence as whole words: its offsets in the original text, and its label."""
        if not self._values:
            return
        text = plain.text
        tokens = list(TOKEN.finditer(text))
        spellings = (False, True) if self._forms and _HAS_TWO_SPELLINGS.search(text) else (False,)
        for first, opening in enumerate(tokens):
            ends: dict[int, str] = {}
            for spelled_out in spellings:
                self._follow(text, tokens, first, spelled_out, ends)
            for end, key in ends.items():
                label, before, after = self._values[key]
                start = opening.start() - len(before) * text.endswith(before, 0, opening.start())
                yield *plain.span(start, end + len(after) * text.startswith(after, end)), label

    def _follow(self, text: str, tokens: list[re.Match[str]], at: int, spelled_out: bool, ends: dict[int, str]) -> None:
        """Add to `ends` where each value that starts at a token ends, and its key."""
        key = ""
        while True:
            token = tokens[at]
            key = _extend(key, token[0], spelled_out)
            if key in self._values:
                ends.setdefault(token.end(), key)
            elif self._forms and key[-1] == "s" and key[:-1] in self._values and _may_be_genitive(token[0]):
                ends.setdefault(token.end(), key[:-1])
            at += 1
            if key not in self._prefixes or at == len(tokens) or not _joins(text[token.end() : tokens[at].start()]):
                return


def reusing_long_lists(compile: Callable[[Lists], T]) -> Callable[[Lists], T]:
    """Remember what was compiled from the last few long lists. A short one is about one text, and is not kept."""
    cached = lru_cache(maxsize=4)(lambda items: compile(dict(items)))

    def compiled(lists: Lists) -> T:
        if sum(map(len, lists.values())) < _LONG_LIST:
            return compile(lists)
        return cached(tuple((label, tuple(values)) for label, values in lists.items()))

    return compiled


def _may_be_genitive(word: str) -> bool:
    """Not "does" for Doe, "Has" for Ha or "Hess" for Hes."""
    return len(word) > (3 if word[0].isupper() else 5) and word[-2] not in "sS"


def _joins(gap: str) -> bool:
    return len(gap) <= 40 and bool(_GAP.fullmatch(gap))
