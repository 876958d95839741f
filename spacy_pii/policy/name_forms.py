"""Whether a name is a form of one given name, or that of someone else who shares a word of it."""

import re
from typing import Literal, NamedTuple

from spacy_pii.lang import Lang
from spacy_pii.lang.names import lexicon
from spacy_pii.lang.tables import words
from spacy_pii.lang.vocabulary import entry
from spacy_pii.surrogates.inflection import case_forms
from spacy_pii.text.generic import own_words
from spacy_pii.text.person_names import Name, is_given_name, read_name, spelled
from spacy_pii.text.words import SYLLABLE, normalise

#: From the surest to the least: the name as it was given, a given name with the surname, a part such as "J. Doe",
#: a part that may as well be a relative's, the name with more to it, and a name that is someone else's.
Fit = Literal["exact", "full", "part", "unsure", "longer", "other"]
FITS: tuple[Fit, ...] = ("exact", "full", "part", "unsure", "longer", "other")

_ENDING = re.compile(r"(?<=\w\w)['´](?:S|[^\W\dA-Z]{1,7})\Z")
_DEGREES = frozenset({"md", "phd", "rn", "esq"})


class Mention(NamedTuple):
    """What a name has of the kept one: its `words`, normalised. `initials` has the first letters of all its words."""

    fit: Fit
    words: frozenset[str]
    initials: frozenset[str]
    #: The middle names that it has and the kept name lacks.
    middle: str = ""

    def could_be(self, other: "Mention") -> bool:
        """Whether this could be a short form of another name. "Mr Doe" may have any initial."""
        has_no_more = len(other.initials) == 1 == len(other.words) and other.fit != "longer"
        return self.words <= other.words and (self.initials <= other.initials or has_no_more)


class NameForms:
    """One name, as it is written in one language."""

    def __init__(self, value: str, lang: Lang) -> None:
        name = read_name(value, lang)
        self._lang, self._words = lang, [normalise(word) for word in name.words]
        self._genders = name.genders or {lexicon(lang).role(self._words[0])} & {"male", "female"}
        self._plain = {form: normalise(word) for word in name.words for form in spelled(word)}
        self._inflected = {
            form: normalise(word) for word in name.words for case in case_forms(word, lang) for form in spelled(case)
        }
        self._suffixes = set(self._words[2:]) & words("suffixes")
        self._first, *_, self._last = 2 * [word for word in self._words if word not in self._suffixes]
        pairs = re.findall(r"(?=\b(\w{2,})-(\w{2,}))", value)
        self._joined = [{normalise(word) for word in pair} for pair in pairs]
        has_two = entry(lang.code, "names.two_surnames") and len(self._words) > 2
        #: The surname that the person goes by. In Spanish, it is not the last.
        self._main = self._words[-2] if has_two and not is_given_name(self._words[-2], lang) else self._last

    def compare(self, name: Name) -> Mention | None:
        """Return how a name fits, or None if it has no word of this one."""
        if self._is_run_together(name):
            return Mention("exact", frozenset(self._words), frozenset(word[0] for word in self._words))
        written = [word for word in name.words if normalise(word) not in _DEGREES or len(name.words) < 3]
        read = [self._read(word) for word in written]
        normals = [normal for normal, _ in read]
        own = frozenset(word for word in normals if word in self._words and len(word) > 1) - words("particles")
        if not own:
            return None
        middle = self._middle(normals)
        fit = self._fit([word for word in normals if word not in middle], own, name.genders)
        if fit in ("exact", "full", "part") and (inflected := {normal: form for normal, form in read if form}):
            fit = self._with_endings(fit, inflected, name.genders)
        fit = "full" if fit == "exact" and middle else fit
        return Mention(fit, own, frozenset(word[0] for word in normals if word), " ".join(middle))

    def _is_run_together(self, name: Name) -> bool:
        """As in "JaneDoe", and in scripts without spaces, where a title or a particle may follow."""
        whole, ours = normalise("".join(name.words)), "".join(self._words)
        if not SYLLABLE.search("".join(name.words)):
            return len(name.words) == 1 < len(self._words) and whole == ours
        endings = "|".join(map(normalise, own_words(self._lang.code, "titles", "particles")))
        return bool(re.fullmatch(f"{re.escape(ours)}(?:{endings}){{0,2}}", whole))

    def _read(self, word: str) -> tuple[str, str]:
        """Return the word of ours that this is, or its normal form, and that form if it has a case ending."""
        for form in (*sorted(spelled(word)), *sorted(spelled(_ENDING.sub("", word)))):
            if form in self._plain:
                return self._plain[form], ""
        normal = normalise(word)
        if normal in self._inflected:
            return self._inflected[normal], word.lower()
        is_genitive = self._lang.code != "en" and normal.endswith("s") and not lexicon(self._lang).has(normal)
        return (self._plain[normal[:-1]], normal) if is_genitive and normal[:-1] in self._plain else (normal, "")

    def _middle(self, normals: list[str]) -> list[str]:
        """The given names or initials after the first name, if this name was given without any."""
        has_own = set(self._words) - {self._first, self._last} - self._suffixes - words("particles")
        if has_own or not {self._first, self._last} <= set(normals) or self._first == self._last:
            return []
        first, last = normals.index(self._first), normals.index(self._last)
        between = [word for word in normals[first + 1 : last if first < last else None] if word not in self._words]
        roles = {lexicon(self._lang).role(word).removesuffix("_or_surname") for word in between if len(word) > 1}
        are_given = "surname" not in roles and not (self._genders and roles & ({"male", "female"} - self._genders))
        return between if are_given and len(between) < 3 else []

    def _fit(self, normals: list[str], own: frozenset[str], genders: frozenset[str]) -> Fit:
        is_full = self._first in own and self._main in own
        left = [word for word in self._words if word not in normals]
        if any(normals.count(word) > self._words.count(word) for word in own):
            return "longer"
        for word in normals:
            if word not in self._words:
                meant = next((each for each in left if len(word) == 1 and each[0] == word), None)
                if meant is None:
                    return "longer" if is_full else "other"
                left.remove(meant)
        if self._genders and genders - self._genders:
            return "longer" if is_full else "other"
        if any(len(pair & own) == 1 for pair in self._joined) or own.isdisjoint({self._first, self._main}):
            return "other" if len(normals) > 1 else "unsure"
        if not is_full:
            has_lost_first = self._first in left and len(normals) > 1 and len(normals[0]) == 1
            is_wrong = has_lost_first or (self._last in own and self._main not in own)
            return "other" if is_wrong or (genders and not self._genders) else "part"
        if normals.index(self._main) < normals.index(self._first) and is_given_name(self._main, self._lang):
            return "longer"  # Martin James is not James Martin
        return "unsure" if self._suffixes - set(normals) else "full" if left else "exact"

    def _with_endings(self, fit: Fit, inflected: dict[str, str], genders: frozenset[str]) -> Fit:
        """Kowalska is a case of Kowalski by its form, and Petra one of Petr, but each is also someone else."""
        first, last = inflected.get(self._first, ""), inflected.get(self._main, "")
        is_another = is_given_name(first, self._lang) and normalise(first[-1]) == first[-1]  # Annę is not Anne
        if fit == "part":
            return "unsure" if is_another or (last and not genders) else fit
        return (
            "unsure"
            if is_another and (not last or lexicon(self._lang).has(normalise(last)) or last[-1] == "а")
            else fit
        )
