"""The addresses of cryptocurrency wallets, and the seed phrases that open them."""

import re
import unicodedata
from collections.abc import Iterator

from spacy_pii.detect.rules.hit import Hit
from spacy_pii.lang import Lang
from spacy_pii.lang.vocabulary import PerLanguage, Vocabulary, patterns, word_sets
from spacy_pii.text.numbers import stdnum_check
from spacy_pii.text.wallets import FORMS
from spacy_pii.text.words import has_ascii_run

_LONG_WORD = re.compile(r"(?<![\w+-])(?:bitcoincash:)?[A-Za-z0-9]{26,110}+(?![\w+=-])")
_ADDRESS = re.compile("|".join(form.pattern for form in FORMS))
_PRIVATE_KEY = re.compile(r"(?:5[HJK]|9[1-3]|[KLc][1-9A-Za-z])[1-9A-HJ-NP-Za-km-z]{49,50}")  # wallet import format
_WALLET = patterns(r"(?i)(?<![^\W_])<<secrets.wallet>>")
_SEED_CUE = patterns(r"(?i)<<secrets.seed>>")
_GRAMMAR = word_sets("secrets.seed_grammar")
_WORD = re.compile(r"[^\W\d_]+")
_SHORTEST_PHRASE = 12
#: Words with spaces, commas, quotes or a list's numbers between them.
_WORD_RUN = re.compile(
    rf"""(?<![^\W\d_])[^\W\d_]{{3,9}}+(?>(?:[\s,;"'|*-]{{1,12}}+(?:\d\d?[.):]?[ \t]{{0,4}})?[^\W\d_]{{3,9}}+)"""
    rf"{{{_SHORTEST_PHRASE - 1},}})"
)
# In the flags below, 1 is a word of the list. A phrase may have a mistyped word, and after a cue several.
_PHRASE, _CUED_PHRASE = re.compile("1{3,}(?:01{3,})?"), re.compile("1+(?:01+)*")


def _seed_words(vocabulary: Vocabulary) -> frozenset[str]:
    """The word lists of BIP 39."""
    from mnemonic import Mnemonic

    lists = (Mnemonic(name).wordlist for name in vocabulary.words("secrets.seed_list"))
    return frozenset(unicodedata.normalize("NFC", word) for words in lists for word in words)


_SEED_WORDS = PerLanguage(_seed_words)


def addresses(text: str, lang: Lang) -> Iterator[Hit]:
    """An address with a telling prefix or a valid checksum, and any other near a word such as "wallet"; and its key."""
    for word in _LONG_WORD.finditer(text) if has_ascii_run(text, 26) else ():
        if _PRIVATE_KEY.fullmatch(word[0]) and len(set(word[0])) > 20 and not word[0].isalpha():
            yield Hit(*word.span(), "SECRET", "wallet_key", "private_key", 0.97)
        if not _ADDRESS.fullmatch(value := word[0]) or value.isalpha():
            continue
        is_sure = any(re.fullmatch(form.pattern, value) for form in FORMS[:2]) or stdnum_check("bitcoin")(value)
        around = text[max(0, word.start() - 80) : word.end() + 40]
        if (is_sure and len(set(value)) > 8) or (not value.islower() and _WALLET[lang].search(around)):
            yield Hit(*word.span(), "ID", "wallet", "wallet", 0.97)


def seed_phrases(text: str, lang: Lang) -> Iterator[Hit]:
    """Twelve or more words of the list from which wallets draw them."""
    for run in _WORD_RUN.finditer(text):
        words = list(_WORD.finditer(text, *run.span()))
        flags = "".join("01"[word[0].lower() in _SEED_WORDS[lang]] for word in words)
        if flags.count("1") < _SHORTEST_PHRASE - 3:
            continue
        cues = list(_SEED_CUE[lang].finditer(text, max(0, run.start() - 80), run.end()))
        cued = [any(cue.start() <= word.start() < cue.end() for cue in cues[:3]) for word in words]
        flags = "".join("-" if is_cue else flag for is_cue, flag in zip(cued, flags, strict=True))
        for phrase in (_CUED_PHRASE if cues else _PHRASE).finditer(flags):
            first, last = phrase.span()
            if cues and last - first == _SHORTEST_PHRASE - 1:  # the mistyped word is at one end
                first, last = (first, last + 1) if flags[last : last + 1] == "0" else (max(0, first - 1), last)
            found = [word[0].lower() for word in words[first:last]]
            if len(found) >= _SHORTEST_PHRASE and (cues or _is_drawn_at_random(found, lang)):
                yield Hit(words[first].start(), words[last - 1].end(), "SECRET", "seed_phrase", "seed_phrase", 1.0)


def _is_drawn_at_random(words: list[str], lang: Lang) -> bool:
    """A sentence can be made of the list's words too, but a quarter or more of those are words of grammar."""
    is_sentence = 4 * sum(word in _GRAMMAR[lang] for word in words) > len(words)
    return len(set(words)) > 9 and words != sorted(words) and not is_sentence
