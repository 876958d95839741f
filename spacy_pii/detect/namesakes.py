"""Find each word of the kept person's name, and the names beside it, so that a namesake is always hidden whole."""

import re
from collections.abc import Callable, Iterator, Sequence

from spacy_pii.findings import Finding
from spacy_pii.lang import Lang
from spacy_pii.lang.names import lexicon
from spacy_pii.lang.tables import words
from spacy_pii.lang.vocabulary import ANY_LANG, patterns
from spacy_pii.text.folding import Folded
from spacy_pii.text.person_names import NAME_WORD, is_given_name, is_title, spelled
from spacy_pii.text.words import normalise

_GAP = re.compile(r"[ \u00a0-]|(?<=\b[A-Z])\. ?")
_GREETING = patterns(r"(?i:<<names.greetings>>)")
_POSSESSIVE = re.compile(r"['´][sS]\Z")


class Namesakes:
    """`is_common` says whether a word in lower case is an everyday one."""

    def __init__(self, names: Sequence[str], is_common: Callable[[str], bool]) -> None:
        parts = (word for name in names for word in NAME_WORD.findall(name) if not is_title(word, ANY_LANG))
        self._words = {form for part in parts for form in spelled(part) if len(form) > 1} - words(
            "particles", "suffixes"
        )
        self._is_common = is_common

    def find(self, plain: Folded, lang: Lang) -> Iterator[Finding]:
        """Yield findings with offsets into the plain view."""
        text = plain.text
        tokens = list(NAME_WORD.finditer(text))
        for i, token in enumerate(tokens):
            own = _POSSESSIVE.sub("", token[0])
            if not self._is_own(own):
                continue
            start, end = token.start(), token.start() + len(own)
            before = tokens[i - 1] if i and _GAP.fullmatch(text, tokens[i - 1].end(), start) else None
            after = next((t for t in tokens[i + 1 : i + 2] if _GAP.fullmatch(text, end, t.start())), None)
            is_full = any(each and self._is_own(_POSSESSIVE.sub("", each[0])) for each in (before, after))
            if before and self._is_name(before, own, lang, is_settled=is_full or is_given_name(own, lang)):
                start = before.start()
            is_hyphenated = text.startswith("-", end) and not text.endswith("-", 0, token.start())
            if after and self._is_name(after, own, lang, is_settled=is_full and not is_hyphenated):
                end = after.end()
            if is_full or end - start > len(own) or not own.islower():
                yield Finding(start, end, "PERSON", source="repeat")

    def _is_own(self, word: str) -> bool:
        return not self._words.isdisjoint(spelled(word))

    def _is_name(self, neighbour: re.Match[str], own: str, lang: Lang, *, is_settled: bool) -> bool:
        """Where the name `is_settled` on that side, as in "Dear Jane", only a listed name is more of it."""
        word = neighbour[0]
        if len(word) == 1:
            return word.isupper() and not is_settled and neighbour.string.startswith(".", neighbour.end())
        if self._is_own(word) or is_title(word, lang) or not word.isalpha() or word.islower() != own.islower():
            return False
        is_listed = lexicon(lang).has(normalise(word))
        is_everyday = self._is_common(word.lower()) or bool(_GREETING[lang].fullmatch(word))
        return is_listed and not is_everyday if is_settled or word.islower() else is_listed or not is_everyday
