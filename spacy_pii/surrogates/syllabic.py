"""Names, places and organisations in Chinese, Japanese and Korean, where no space shows their parts."""

import re
from collections.abc import Callable, Iterable
from functools import cache, partial

from spacy_pii.lang import Lang
from spacy_pii.lang.names import lexicon
from spacy_pii.lang.tables import pool, tables
from spacy_pii.surrogates.gazetteer import Gazetteer
from spacy_pii.surrogates.pools import Picker
from spacy_pii.surrogates.shapes import reshape
from spacy_pii.surrogates.syllabic_dates import in_digits
from spacy_pii.text.generic import own_words
from spacy_pii.text.words import SYLLABLE, SYLLABLES, normalise

_RUN = re.compile(rf"[{SYLLABLES}]+|[^\W_{SYLLABLES}]+")
_KANA = {"katakana_names": re.compile("[\u30a1-\u30fc]+"), "hiragana_names": re.compile("[\u3041-\u3096]+")}
_NUMERALS = "〇一二三四五六七八九十百千"
_OF_PLACES = ("features", "streets", "street_endings", "units")
_OF_ORGANISATIONS = ("institutions", "institution_endings", "firms", "firm_endings", "qualifiers")


@cache
def _any_of(codes: tuple[str, ...], names: tuple[str, ...], least: int = 1) -> str:
    listed = {word for code in codes for word in own_words(code, *names) if len(word) >= least}
    return "|".join(sorted(listed, key=lambda word: (-len(word), word))) or "(?!)"


@cache
def _units(codes: tuple[str, ...], locale: Lang) -> re.Pattern[str]:
    """One unit of an address. A generic word of one character counts only after a name or a number, or by itself."""
    generic, units, particles = (_any_of(codes, names) for names in (_OF_PLACES, ("units",), ("particles",)))
    provinces, cities = ("|".join(pool(name, str(locale))) for name in ("provinces", "cities"))
    letter, numeral = f"[{SYLLABLES}]", rf"[{_NUMERALS}]{{1,7}}(?={units})"
    # In 여의도동 and 四日市市, the first of two types belongs to the name.
    kind = rf"(?:{generic})(?!(?:{_any_of(codes, ('features',))})(?!{letter})|市)"
    stays = (
        rf"(?<=[\d{_NUMERALS}])(?:{generic}|(?=(?:{particles})\Z))(?:(?:{particles})\Z)?",
        _any_of(codes, _OF_PLACES, 2),
        rf"(?<!{letter})(?:{units}|{_any_of(codes, ('links',))})(?!{letter})",
    )
    names = (  # a ward may have one character, as 中区 has
        rf"{letter}(?=[区區구](?!{generic}))",
        rf"{letter}{{2,20}}?(?={kind}|{numeral})",
        rf"{letter}(?={kind})",
        rf"{letter}{{1,20}}",
    )
    return re.compile(
        rf"(?P<province>{provinces})|(?P<city>{cities})(?!{generic})(?= |{letter}{{3}})|(?P<numeral>{numeral})"
        rf"|(?P<stays>{'|'.join(stays)})|(?P<name>{'|'.join(names)})(?P<kind>{kind}|)|[^\W_{SYLLABLES}]+"
    )


class Syllabic:
    """The values of one document in one such locale."""

    def __init__(self, picker: Picker, lang: Lang, gazetteer: Gazetteer) -> None:
        self._picker, self._gazetteer, self._code = picker, gazetteer, picker.locale.code
        self._codes = lang.code, self._code
        self._words = partial(_any_of, self._codes)
        self._lexicon = lexicon(picker.locale)
        self.makers: dict[str, Callable[[str], str]] = {
            "PERSON": self.person,
            "ORG": partial(self._before_particle, self.organisation),
            "LOCATION": partial(self._before_particle, self.place),
            "ADDRESS": partial(self._before_particle, self.place),
        }

    def learn(self, names: Iterable[str]) -> None:
        """Take note of the people, so that no surrogate is one of them, and draw for them in this order."""
        names = list(names)
        runs = (run for name in names for run in _RUN.findall(name))
        self._picker.present.update(normalise(part) for run in runs for part in self._split(run))
        for name in names:
            self.person(name)

    def person(self, value: str) -> str:
        """Replace the surname and the given name, each as it is replaced alone. A title or a particle stays."""

        is_spaced = bool(re.fullmatch(f"[{SYLLABLES}]{{1,3}} [{SYLLABLES}]+", value)) and not self._is_title(
            value.split()[-1]
        )

        def replace(run: re.Match[str]) -> str:
            if not SYLLABLE.match(run[0]):
                return reshape(self._picker.key, run[0])
            if run.start() and self._is_title(run[0]):
                return run[0]
            surname, given, rest = self._split(run[0])
            if is_spaced:  # 早乙女 薫
                surname, given = ("", surname + given) if run.start() else (surname + given, "")
            return self._part(surname, "surname") + self._part(given, "given") + rest

        return _RUN.sub(replace, value)

    def _is_title(self, value: str) -> bool:
        return bool(re.fullmatch(self._words(("titles",)), value))

    def _split(self, run: str) -> tuple[str, str, str]:
        """Return the surname, the given name, and the title and particle after them."""
        titles, particles = self._words(("titles",)), self._words(("particles",))
        parts = re.fullmatch(rf"(.+?)((?:{titles})(?:{particles})?|(?<=...)(?:{particles})|)", run)
        name, rest = parts.groups() if parts else (run, "")
        if self._kana_pool(name) or self._lexicon.role(normalise(name)) in ("female", "male"):
            return "", name, rest
        surnames, more = self._lexicon.surnames, pool("more_surnames", self._code)
        listed = (size for size in (3, 2, 1) if normalise(name[:size]) in surnames or name[:size] in more)
        size = next(listed, tables(self._code)["surname_length"])
        return name[:size], name[size:], rest

    def _kana_pool(self, name: str) -> tuple[str, ...]:
        """A name in kana alone is one part, and stays in its script."""
        return next((pool(names, self._code) for names, letters in _KANA.items() if letters.fullmatch(name)), ())

    def _part(self, name: str, role: str) -> str:
        if not name:
            return ""
        if in_kana := self._kana_pool(name):
            return self._picker.pick("name", normalise(name), name, in_kana, compose=True)
        pools = self._lexicon.pools
        gender = self._lexicon.role(normalise(name)).removesuffix("_or_surname")
        names = (
            pools[role]
            if role == "surname"
            else pools["female"] + pools["male"]
            if gender == "surname"
            else pools[gender]
        )
        # 林 is a surname and a given name, and must not be the one where it is the other.
        return self._picker.pick("name", normalise(name) + "." * (role == "given"), name, names, compose=True)

    def _before_particle(self, make: Callable[[str], str], value: str) -> str:
        """Keep a particle after a known place or a generic word. Elsewhere it may be a name's last syllable."""
        if parts := re.fullmatch(rf"(.{{2,}}?)({self._words(('particles',))})", value):
            generic = self._words((*_OF_PLACES, *_OF_ORGANISATIONS), 2)
            is_whole = self._gazetteer.known(value) or re.search(rf"(?:{generic})\Z", value)
            if not is_whole and (self._gazetteer.known(parts[1]) or re.search(rf"(?:{generic})\Z", parts[1])):
                return make(parts[1]) + parts[2]
        return make(value)

    def place(self, value: str) -> str:
        """Replace each unit of a place or an address by another of its type, and the numbers."""

        def replace(unit: re.Match[str]) -> str:
            if unit["province"]:
                return self._province(unit[0])
            if unit["numeral"]:
                return reshape(self._picker.key, in_digits(unit[0]))
            if name := unit["name"]:
                return self._unit(name, unit["kind"], is_alone=unit[0] == value)
            if unit["city"]:
                return self._gazetteer.city(unit[0])
            return unit["stays"] or reshape(self._picker.key, unit[0])

        return self._gazetteer.known(value) or _units(self._codes, self._picker.locale).sub(replace, value)

    def is_generic(self, value: str) -> bool:
        """Whether a value is only a type of place or unit, such as 号 or 区."""
        return bool(re.fullmatch(self._words(_OF_PLACES), value))

    def organisation(self, value: str) -> str:
        """Replace all but the words that say what it is."""
        is_institution = re.search(self._words(("institutions", "institution_endings")), value)
        names = pool("cities", str(self._picker.locale)) if is_institution else pool("firms", self._code)

        def rename(name: str) -> str:
            return self._gazetteer.known(name) or self._pick("town" if is_institution else "firm", name, names)

        new = self._rename(value, self._words(_OF_ORGANISATIONS, 2), rename)
        return new if new != value else rename(value) + re.sub(rf"\A(?:{self._words(('qualifiers',))})", "", value)

    def _unit(self, name: str, kind: str, *, is_alone: bool) -> str:
        """A name without a type is a town if it stands alone, and a neighbourhood inside an address."""
        if kind in tables(self._code)["province_endings"].split():
            return self._province(name + kind)
        if re.fullmatch(self._words(("streets", "street_endings")), kind):
            return self._pick("street", name, pool("streets", self._code)) + kind
        if not kind and (known := self._gazetteer.known(name)):
            return known
        if kind == tables(self._code)["town_endings"] or (is_alone and not kind):
            return self._gazetteer.city(name) + kind
        return self._pick("district", name, pool("districts", self._code)) + kind

    def _province(self, name: str) -> str:
        """The type is replaced with the name, since Japan has only one 都 and Korea one 특별시."""
        listed = pool("provinces", str(self._picker.locale))
        alike = tuple(province for province in listed if province[-1] == name[-1])
        return self._pick("state", name, alike if len(alike) > 4 else listed)

    def _pick(self, space: str, name: str, names: tuple[str, ...]) -> str:
        return self._picker.pick(space, normalise(name), name, names)

    def _rename(self, value: str, generic: str, rename: Callable[[str], str]) -> str:
        """A name ends at a generic word."""
        pieces = rf"(?P<stays>{generic})|(?P<name>[{SYLLABLES}]{{2,20}}?|[{SYLLABLES}])(?={generic}|(?![{SYLLABLES}]))"

        def replace(piece: re.Match[str]) -> str:
            return rename(piece["name"]) if piece["name"] else piece["stays"] or reshape(self._picker.key, piece[0])

        return re.sub(rf"{pieces}|[^\W_{SYLLABLES}]+|[{SYLLABLES}]", replace, value)
