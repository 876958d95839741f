"""Places, addresses, postcodes and organisations: the words that say what it is stay, and its name changes."""

import re
from collections.abc import Callable
from functools import cache, partial
from itertools import pairwise

from spacy_pii.lang import Languages
from spacy_pii.lang.tables import pool, tables, words
from spacy_pii.lang.vocabulary import VOWEL_SIGNS, entry, patterns
from spacy_pii.surrogates import institutions, traits
from spacy_pii.surrogates.compounds import Compound, compound
from spacy_pii.surrogates.gazetteer import Gazetteer
from spacy_pii.surrogates.names import Names
from spacy_pii.surrogates.pools import Picker
from spacy_pii.surrogates.shapes import DIGITS, alphabets_of, compact, lay_out, permute, reshape
from spacy_pii.text.generic import generic_words, own_words
from spacy_pii.text.words import WORD, in_case_of, normalise

_TOKEN = re.compile(rf"\d+(?:(?:st|nd|rd|th)\b|[ºª])?|(?:[^\W\d_]\.){{2,}}|S:ta?\b|S\.[AL]\b|[dlDL]'|{WORD}")
_FLOOR = patterns(
    r"(?i)((?<![^\s,(-])(?:\d\d?(?:\.|:[ae]|[a-zè]{1,4})? ?<<places.floor_after>>(?-i:(?![a-z]))"
    r"|<<places.floor_before>>\.? \d\d?\b[ºª]?))"
)
_LAST_WORD = re.compile(rf"({WORD}) \Z")
_WITHIN_NAME = re.compile(r"\.? ?|-|(?<=') ?")
_PLAIN_NAME = re.compile(rf"[\w{VOWEL_SIGNS} .'-]*[\w{VOWEL_SIGNS}.]")
_BRITISH = re.compile(r"[a-z]{1,2}\d[a-z\d]?\d[a-z]{2}")
_BRITISH_AREAS = "ab ba bn bs cb cf cv de eh ex le ls ne ng nr ox pl rg".split()  # noqa: SIM905
_IN_NAMES = ("el", "la", "le", "los", "las", "les", "den", "s")  # as in El Paso and Den Bosch
_DOORS = "abdf"
_POSTAL_LETTERS = "abehjlnprtx"  # allowed in every place of British, Canadian and Dutch codes


@cache
def _street_pattern(code: str) -> re.Pattern[str]:
    endings = "|".join(sorted(words("street_endings").union(own_words(code, "street_endings"))))
    endings = endings.replace("ss", "(?:ss|ß)").replace("vag", "v[aä]g").replace("grand", "gränd")
    return re.compile(rf"(?s)(.{{2,40}}?)-?({endings})", re.IGNORECASE)


@cache
def _hospitals() -> frozenset[str]:
    return frozenset(map(normalise, pool("hospitals")))


def _runs(value: str, code: str, generic: frozenset[str], *, drop_links: bool = False) -> list[tuple[int, int]]:
    """Where the names lie: runs of words that are not generic, with the articles before them and links inside."""
    runs: list[tuple[int, int]] = []
    start: int | None = None  # of the run that the next word would join
    position = 0
    for token in _TOKEN.finditer(value):
        normal = normalise(token[0])
        if not _WITHIN_NAME.fullmatch(value, position, token.start()):
            start = None
        position = token.end()
        is_link = normal in generic_words(code, "links")
        if (
            normal in generic
            or token[0][0] in DIGITS
            or (len(normal) == 1 and normal.isascii() and "'" not in token[0] and not is_link)
        ):
            start = None
        elif is_link or normal in words("articles"):
            if start is None and (drop_links or not is_link) and (drop_links or token.start() or normal in _IN_NAMES):
                start = token.start()
        elif start is not None and runs and runs[-1][0] == start:
            runs[-1] = start, position
        else:
            start = token.start() if start is None else start
            runs.append((start, position))
    return runs


class Places:
    """The places and organisations of one document."""

    def __init__(self, picker: Picker, languages: Languages, names: Names) -> None:
        self._picker, self._key, self._names = picker, picker.key, names
        self._lang = languages.read
        self._words = partial(generic_words, languages.read.code)
        self._after_type: set[str] = set()
        self.gazetteer = Gazetteer(picker, languages.stated)

    def learn(self, organisation: str, before: str) -> None:
        """Take note of an institution whose type stands before its finding, as in "Hôpital [Tenon]"."""
        word = _LAST_WORD.search(before)
        if word and word[1][0].isupper() and institutions.is_type(normalise(word[1]), self._lang):
            self._after_type.add(organisation)

    def location(self, value: str) -> str:
        """A country for a country, a state for a state, and else a city."""
        if known := self._whole(value):
            return known
        normals = {normalise(word) for word in _TOKEN.findall(value)}
        is_compound = any(
            parts and parts.is_institution for parts in (compound(w, self._lang.code) for w in _TOKEN.findall(value))
        )
        if (
            is_compound
            or normals & self._words("institutions", "institution_endings")
            or normalise(value) in _hospitals()
        ):
            return self.organisation(value)
        if len(normals) > 1 and normals & self._words("streets") and re.search(r"\d", value):
            return self.address(value)
        pieces = re.split(r"(,\s*)", value)
        if len(pieces) > 1:
            pieces[::2] = map(self.location, pieces[::2])
            return "".join(pieces)
        runs = _runs(value, self._lang.code, self._words("features"))
        if len(runs) == 2 and value[runs[0][1] : runs[1][0]].strip(" ").lower() in self._words("features"):
            runs = [(runs[0][0], runs[1][1])]  # Salt Lake City is no lake
        return self._rewrite(value, runs or self._all_words(value), lambda name, _: self._place(name))

    def organisation(self, value: str) -> str:
        """A hospital stays a hospital and a firm keeps its legal form."""
        if known := self._whole(value):
            return known
        forms = tables(self._picker.locale.code)["patterns"]
        is_institution = value in self._after_type
        if normalise(value) in _hospitals() and value[0].isalpha() and value[-1].isalpha():
            return in_case_of(value, ("{}" if is_institution else forms["hospital"]).format(self._town(value)))
        tokens = list(_TOKEN.finditer(value))
        generic = self._words("institutions", "firms", "qualifiers", "institution_endings", "firm_endings")
        normals = {normalise(token[0]) for token in tokens}
        compounds = {
            token[0]: parts
            for token in tokens
            if normalise(token[0]) not in generic
            and not self._names.holds(token[0])
            and (parts := compound(token[0], self._lang.code))
        }
        is_institution |= bool(normals & self._words("institutions", "institution_endings"))
        if normals.isdisjoint(self._words("firms")):
            is_institution |= any(institutions.is_type(normal, self._lang) for normal in normals)
        is_institution |= any(parts.is_institution for parts in compounds.values())
        if is_institution:
            generic = generic | institutions.descriptive(normals, self._lang)
        for one, other in pairwise(tokens):
            if self.gazetteer.is_country(f"{one[0]} {other[0]}"):  # United Kingdom Government
                generic = generic - {normalise(other[0])}
        if compounds:
            generic = generic.union(map(normalise, compounds))
        named = [token.span() for token in tokens if token[0] in compounds and compounds[token[0]].is_named]
        runs = sorted(_runs(value, self._lang.code, generic) + named)
        if not runs and len(value) > 1:  # as in "Royal Infirmary"
            first = [token.span() for token in tokens if normalise(token[0]) in self._words("qualifiers")]
            if tokens and normalise(tokens[0][0]) in self._words("links", "articles"):
                first = first if institutions.is_link(tokens[0][0], value) else [tokens[0].span()]
            runs = first[:1] or [token.span() for token in tokens if token[0][0] not in DIGITS][:1]
            if len(tokens) == 1 and runs:
                return self._rewrite(value, runs, lambda word, _: f"{self._town(word)} {word}")
        is_bare = len(runs) == 1 and not normals & generic

        def rename(name: str, _: int) -> str:
            if known := self.gazetteer.known(name):
                return known
            first, *others = _TOKEN.findall(name) or [name]
            if all(map(self._names.holds, [first, *others])):
                return self._names.person(name)
            if is_institution and name in pool("nationalities", self._picker.locale.code):
                return traits.demographic(self._picker, name)
            if (normalise(first) in self._words("saints") or first == "S:ta") and others:
                saint = self._saint(normalise(first), "".join(others))
                gap = name[len(first) : name.index(others[0], len(first))]
                return first + gap + in_case_of(name, saint + ("'s" if name.lower().endswith("'s") else ""))
            if (parts := compounds.get(name)) and parts.is_named:
                return in_case_of(name, self._renamed(parts))
            if name.isupper() and len(normalise(name)) <= 5 and not others:
                return self._pick("acronym", name, pool("acronyms"))
            if is_institution:
                return in_case_of(name, self._town(name))
            firm = self._picker.pick(
                "firm", self._picker.normalise(name), name, self._names.lexicon.pools["surname"], compose=True
            )
            return in_case_of(name, forms["firm"].format(firm) if is_bare else firm)

        new = self._rewrite(value, runs, rename)
        return self._mend_links(new) if is_institution and runs else new

    def _mend_links(self, value: str) -> str:
        """A town takes no article, so "Hospital del Sureste" becomes "Hospital de Burgos"."""
        locale = self._picker.locale
        for old, new in (entry(locale.code, "places.before_town") or {}).items():
            towns = "|".join(pool("cities", str(locale)))
            value = re.sub(rf"(?<= ){old}(?=(?:{towns})\b)", new, value)
        return value

    def address(self, value: str) -> str:
        """Another street of the same type, with other numbers. The floor stays."""
        pieces = _FLOOR[self._lang].split(value)
        floors = iter(pieces[1::2])
        if len(pieces) == 1 or "\0" in value:
            return self._street(value)
        return re.sub("\0", lambda _: next(floors), self._street("\0".join(pieces[::2])))

    def is_floor(self, value: str) -> bool:
        """Whether an address is nothing but a floor."""
        return bool(_FLOOR[self._lang].fullmatch(value))

    def _street(self, value: str) -> str:
        """Any name after the street's is taken for a place."""
        generic = self._words("streets", "units")
        runs = _runs(value, self._lang.code, generic | {"sta"} if "S:ta" in value else generic, drop_links=True)
        has_type = any(normalise(word) in generic for word in _TOKEN.findall(value))
        if not runs and not re.search(r"\d", value):
            runs = self._all_words(value)
        elif (
            not runs and (types := [t for t in _TOKEN.finditer(value) if normalise(t[0]) in self._words("streets")])[1:]
        ):
            runs = [types[0].span()]  # as in "Court Street"
        code = self._picker.locale.code

        def rename(name: str, index: int) -> str:
            if index:
                return self._place(name)
            joined = _street_pattern(code).fullmatch(name) if tables(code).get("joins_streets") else None
            stem = self._pick("street", joined[1] if joined else name, pool("streets", code))
            if joined:
                stem += joined[2].lower()
            elif not has_type:
                stem = tables(code)["patterns"]["street"].format(stem)
            return in_case_of(name, stem)

        return self._rewrite(value, runs, rename)

    def postcode(self, value: str) -> str:
        """Another code of the same form. ZIP+4 agrees with the ZIP code, and a country's prefix stays."""
        if parts := re.fullmatch(r"((?:[A-Z]{1,2}-)?)(\d{5})(-\d{4})?|([A-Z]{1,2}-)(\d{4})", value):
            code = parts[2] or parts[5]
            if len(code) == 5 and self._picker.locale.region == "ES" and "01" <= code[:2] <= "52":
                provinces = [f"{n:02}" for n in (range(1, 10) if code[0] == "0" else range(10, 53))]
                code = "".join(permute(self._key, "postcode", [code[:2], *code[2:]], [provinces, *[DIGITS] * 3]))
            else:
                code = reshape(self._key, code)
            return (parts[1] or parts[4] or "") + code + reshape(self._key, parts[3] or "")
        symbols = compact(value)
        if not symbols.isascii() or not 2 < len(symbols) < 9 or symbols.isdecimal() or symbols.isalpha():
            return reshape(self._key, value)
        number, new = self._key.number("postcode", symbols), ""
        for alphabet in alphabets_of(symbols, _POSTAL_LETTERS):
            number, index = divmod(number, len(alphabet))
            new += alphabet[index]
        if _BRITISH.fullmatch(symbols):
            areas = _BRITISH_AREAS if symbols[1].isalpha() else "beglmns"
            area = areas[number % len(areas)]
            new = area + new[len(area)].replace("0", "1") + new[len(area) + 1 :]
        return lay_out(new, value)

    def _whole(self, value: str) -> str | None:
        if value[:1].isalpha() and _PLAIN_NAME.fullmatch(value) and (new := self.gazetteer.known(value)):
            return new + "." * (value.endswith(".") and value.count(".") == 1)
        return None

    def _place(self, name: str) -> str:
        return self.gazetteer.known(name) or self.gazetteer.city(name)

    def _saint(self, title: str, name: str) -> str:
        code = self._picker.locale.code
        if title in ("sainte", "ste", "santa", "sta"):
            return self._pick("woman saint", name, pool("women_saints", code) or pool("women_saints"))
        return self._pick("saint", name, pool("saints", code) or pool("saints", "en"))

    def _renamed(self, parts: Compound) -> str:
        if fronts := pool("fronts", self._picker.locale.code):
            return self._pick("front", parts.front, fronts) + parts.head.lower()
        return f"{self._town(parts.front)} {parts.head.capitalize()}"

    def _town(self, name: str) -> str:
        # Apart from the cities, so that hospitals do not use up their pool.
        return self._pick("town", name, pool("cities", str(self._picker.locale)))

    def _pick(self, space: str, name: str, choices: tuple[str, ...]) -> str:
        return self._picker.pick(space, self._picker.normalise(name), name, choices)

    @staticmethod
    def _all_words(value: str) -> list[tuple[int, int]]:
        match = re.search(rf"[^\W\d_](?:[ -]?[^\W\d_]|[{VOWEL_SIGNS}])*", value)
        return [match.span()] if match else []

    def _rewrite(self, value: str, runs: list[tuple[int, int]], rename: Callable[[str, int], str]) -> str:
        pieces, position = [], 0
        for index, (start, end) in enumerate(runs):
            pieces += [_TOKEN.sub(self._between, value[position:start]), rename(value[start:end], index)]
            position = end
        return "".join([*pieces, _TOKEN.sub(self._between, value[position:])])

    def _between(self, token: re.Match[str]) -> str:
        """Outside the names, numbers and lone letters change, and generic words stay unless they are someone's name."""
        word = token[0]
        if word[0] in DIGITS:
            number = word.rstrip("stndrhºª")
            new, ending = reshape(self._key, number), word[len(number) :]
            if len(ending) == 2:
                ending = "th" if new[-2:-1] == "1" else {"1": "st", "2": "nd", "3": "rd"}.get(new[-1], "th")
            return new + ending
        if len(word) == 1 and word.lower() not in self._words("units", "streets", "links"):
            if word.lower() in _DOORS:
                return in_case_of(word, permute(self._key, "door", word.lower(), [_DOORS])[0])
            return reshape(self._key, word)
        return self._names.word(word) if len(word) > 3 and self._names.holds(word) else word
