"""People's names, part by part, wherever they stand."""

import re
from collections.abc import Iterable
from functools import partial

from spacy_pii.lang import Lang
from spacy_pii.lang.names import Lexicon, lexicon
from spacy_pii.lang.tables import tables
from spacy_pii.lang.vocabulary import word_sets
from spacy_pii.surrogates.inflection import analyse
from spacy_pii.surrogates.pools import Picker
from spacy_pii.surrogates.shapes import LETTERS, other_digit, permute, reshape
from spacy_pii.text.generic import generic_words
from spacy_pii.text.titles import is_degree, is_only_title
from spacy_pii.text.words import WORD, in_case_of, normalise

_TOKEN = re.compile(rf"S:ta?\b|{WORD}|\d+")
_RANKS = word_sets("names.ranks")
_PARTICLES = word_sets("names.particles")
_AFFIXES = re.compile(r"([dl]['´](?=..))?(.+?)(['´][sS])?")
_MAX_PARTS = 6  # of one name that are linked to its initials
_MAX_JOINED = 40  # letters in a word that may be several parts run together


#: A piece of a name: what it is (part, initial, number or kept), its text, and its normal form.
Piece = tuple[str, str, str]


class Names:
    """The names of one document. `learn` is told of all of them before any is replaced."""

    def __init__(self, picker: Picker, lang: Lang) -> None:
        self._picker, self._lang = picker, lang
        self._words = partial(generic_words, lang.code)
        self._parts: dict[str, str] = {}  # normal form to first spelling, in the order in which they are drawn
        self._spellings: dict[str, str] = {}  # "muller" and "mueller" to Müller's normal form
        self._beside: dict[tuple[str, str], str] = {}  # (a part, a letter) to the part beside it with that initial
        self._monograms: dict[str, list[str]] = {}
        self._by_initial: dict[str, set[str]] = {}
        self._accompanied: set[str] = set()
        self._parsed: dict[tuple[str, bool], list[Piece]] = {}

    @property
    def lexicon(self) -> Lexicon:
        """The locale's names, which a document without any never loads."""
        return lexicon(self._picker.locale)

    def learn(self, values: Iterable[str], *, handles: bool = False) -> None:
        """Take note of names, or of handles, which are then read in the light of the names."""
        for value in values:
            parts = [(normal, text) for what, text, normal in self._pieces(value, handles) if what == "part"]
            for normal, text in parts:
                if normal not in self._parts:
                    self._parts[normal] = text
                    self._by_initial.setdefault(normal[0], set()).add(normal)
                    for spelling in (
                        (normal,) if text.isascii() else (normal, normalise(text), normalise(text, umlauts=True))
                    ):
                        self._spellings.setdefault(spelling, normal)
                        self._picker.present.add(spelling)
                self._spellings[normal] = normal
            normals = [normal for normal, _ in parts[:_MAX_PARTS]]
            if len(normals) > 1:
                self._accompanied.update(normals)
                self._monograms.setdefault("".join([normal[0] for normal in normals]), normals)
                for one in normals:
                    for other in normals:
                        if one != other:
                            self._beside.setdefault((one, other[0]), other)

    def assign(self) -> None:
        """Draw for all parts in the order learnt, so that a subject's names go first and other values yield."""
        for normal, text in self._parts.items():
            self._part(normal, text)

    def holds(self, word: str) -> bool:
        """Whether a word is a part of a name in this document."""
        return self._picker.normalise(word) in self._parts

    def word(self, word: str) -> str:
        """The surrogate for one word, read as a part of a name."""
        return in_case_of(word, self._part(self._picker.normalise(word), word))

    def person(self, value: str) -> str:
        """A name with the same parts, initials, titles, case and punctuation."""
        return self._replace(value, handle=False)

    def handle(self, value: str) -> str:
        """As `person`, for a login or a mailbox: in ASCII, and with parts that may be run together."""
        return self._replace(value, handle=True)

    def _replace(self, value: str, *, handle: bool) -> str:
        pieces = self._pieces(value, handle)
        parts = [normal for what, _, normal in pieces if what == "part"][:_MAX_PARTS]
        monogram = [] if parts else self._monograms.get("".join([p[2] for p in pieces if p[0] == "initial"]), [])
        followed, new = iter(monogram), []
        for what, text, normal in pieces:
            if what == "part":
                name = self._part(normal, text)
                if handle and not name.isascii():
                    name = self._picker.normalise(name).capitalize()
                text = in_case_of(text, name)
            elif what == "initial":
                text = in_case_of(text, self._initial(normal, next(followed, None) or self._behind(normal, parts)))
            elif what == "number":
                text = (other_digit if handle and len(text) == 1 else reshape)(self._picker.key, text)
            new.append(text)
        return "".join(new)

    def _part(self, normal: str, text: str) -> str:
        stem = self._spellings.get(normal[:-1], normal[:-1])
        if (
            normal[-1:] == "s"
            and stem in self._parts
            and len(stem) > 2
            and stem[-1] != "s"
            and not self.lexicon.has(normal)
        ):
            return self._part(stem, self._parts[stem]) + "s"  # a genitive without an apostrophe, or a family
        locale = self._picker.locale
        name = analyse(text, locale, self._parts)
        normal = normal if name.lemma == text else self._picker.normalise(name.lemma)
        pool = name.pool(self.lexicon.role(normal), locale)
        return name.inflect(self._picker.pick("name", normal, name.lemma, pool, compose=True), locale)

    def _behind(self, letter: str, parts: list[str]) -> str | None:
        """The part that an initial stands for, if the document tells."""
        for part in parts:
            if found := self._beside.get((part, letter)):
                return found
        candidates = self._by_initial.get(letter, ())
        if len(candidates) == 1:
            [only] = candidates
            if not parts or (only not in self._accompanied and only not in parts):
                return only
        return None

    def _initial(self, letter: str, part: str | None) -> str:
        if part:
            return normalise(self._part(part, self._parts[part]))[0]
        if letter in LETTERS:
            return permute(self._picker.key, "initial", [letter], [LETTERS])[0]
        own = sorted({name[0].lower() for name in self.lexicon.pools["surname"]} - {letter})
        letters = LETTERS if own[0].isascii() else own
        return letters[self._picker.key.number("initial", letter) % len(letters)]

    def _pieces(self, value: str, handle: bool) -> list[Piece]:
        if (pieces := self._parsed.get((value, handle))) is None:
            pieces = self._parsed[value, handle] = self._parse(value, handle)
        return pieces

    def _parse(self, value: str, handle: bool) -> list[Piece]:
        tokens = list(_TOKEN.finditer(value))
        pieces: list[Piece] = []
        position, named = 0, False
        for token in tokens:
            word, after = token[0], ""
            pieces.append(("kept", value[position : token.start()], ""))
            position = token.end()
            if not word.isalnum() and (affixes := _AFFIXES.fullmatch(word)):
                pieces.append(("kept", affixes[1] or "", ""))
                word, after = affixes[2], affixes[3] or ""
            normal = self._picker.normalise(word) or "x"
            sign, last = value[position : position + 1], token is tokens[-1]
            if word.isdecimal():
                pieces.append(("number", word, ""))
            elif (
                self._stays(word, normal, named=named, last=last, sign=sign)
                or (not handle and self._stays_in_prose(token, last=last, dotted=sign == "."))
                or (word in ("v", "vs") and named and not (handle or last or value.islower()))
            ):
                pieces.append(("kept", word, ""))
            elif self._is_initials(word, normal):
                pieces += [("initial", letter, (normalise(letter) or "x")[0]) for letter in word]
            else:
                named = True
                pieces += (
                    self._unjoin(word, normal) if handle else [("part", word, self._spellings.get(normal, normal))]
                )
            if after:
                pieces.append(("kept", after, ""))
        return [*pieces, ("kept", value[position:], "")]

    def _stays(self, word: str, normal: str, *, named: bool, last: bool, sign: str) -> bool:
        if named and normal in self._words("suffixes"):
            return True
        if last:
            return False
        if normal in self._words("particles"):
            return len(word) > 1 or (word.islower() and sign != ".")
        if normal in ("don", "dona"):  # elsewhere, given names
            return normal in tables(self._lang.code).get("own_titles", "").split()
        return not named and normal in self._words("titles") and sign != ","  # "Lord, Mary" begins with a surname

    def _stays_in_prose(self, token: re.Match[str], *, last: bool, dotted: bool) -> bool:
        """Whether a word is a title after the surname, or a particle that is a name when it has a capital."""
        word, value = token[0], token.string
        if is_only_title(word, self._lang) or is_degree(value, *token.span(), self._lang):
            return True
        if last:
            return False
        is_elided = word == "t" and value.endswith(" '", 0, token.start())  # van 't Hof
        if (
            word.startswith("S:t")
            or is_elided
            or (word in _PARTICLES[self._lang] and token.start() > 0 and value[0].isupper())
        ):
            return True
        is_title = normalise(word) in self._words("titles") and normalise(word) not in ("don", "dona")
        opens_part = value.endswith((", ", ",", "("), 0, token.start())
        return opens_part and (is_title or (dotted and normalise(word) in _RANKS[self._lang]))

    def _is_initials(self, word: str, normal: str) -> bool:
        if len(word) == 1:
            return word.lower() != word.upper()  # one character of a script without case is a name
        if len(word) > 3 or not word.isupper() or normal in self._words("short_names") or normal in self._parts:
            return False
        return len(word) == 2 or normal in self._monograms or not re.search("[aeiouy]", normal)

    def _unjoin(self, word: str, normal: str) -> list[Piece]:
        """Read "jdevries" as an initial, a particle and a surname."""
        if normal in self._spellings or not 3 < len(word) <= _MAX_JOINED or not (word.isascii() and word.isalpha()):
            return [("part", word, self._spellings.get(normal, normal))]
        chunks = self._known_chunks(normal) or self._likely_chunks(normal)
        pieces: list[Piece] = []
        for chunk in chunks:
            text, word = word[: len(chunk)], word[len(chunk) :]
            if len(chunk) == 1:
                pieces.append(("initial", text, chunk))
            elif chunk in self._words("particles") and chunk not in self._spellings:
                pieces.append(("kept", text, ""))
            else:
                pieces.append(("part", text, self._spellings.get(chunk, chunk)))
        return pieces

    def _known_chunks(self, normal: str) -> list[str]:
        """The word as names of the document, with up to two initials before and one after; or nothing."""
        particles = self._words("particles")
        for start in range(3) if self._spellings and not self.lexicon.has(normal) else ():
            chunks, rest = list(normal[:start]), normal[start:]
            while len(rest) > 1:
                ends = range(len(rest), 1, -1)
                end = next((i for i in ends if rest[:i] in self._spellings or rest[:i] in particles), 0)
                if not end:
                    break
                chunks.append(rest[:end])
                rest = rest[end:]
            if len(rest) < 2 and any(len(chunk) > 2 and chunk in self._spellings for chunk in chunks):
                return [*chunks, *rest]
        return []

    def _likely_chunks(self, normal: str) -> list[str]:
        """The word as a given name or an initial and then a surname of the locale; or else whole."""
        known = self.lexicon
        for i in () if known.has(normal) else range(len(normal) - 4, 0, -1):
            if normal[i:] in known.surnames and (i == 1 or (i > 2 and known.role(normal[:i]) != "surname")):
                return [normal[:i], normal[i:]]
        return [normal]

    def rest(self, text: str, kept: frozenset[str]) -> str:
        """Replace what else a ragged finding holds: words as names, unless `kept` has them, and digits by digits."""

        def replace(token: re.Match[str]) -> str:
            word = token[0]
            if word.isdecimal():
                return reshape(self._picker.key, word)
            if normalise(word) in kept and (len(word) < 4 or not self.holds(word)):
                return word
            return self.person(word)

        return _TOKEN.sub(replace, text)
