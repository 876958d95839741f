"""Telling countries, states and cities apart, and choosing another of the same sort."""

from functools import cache
from itertools import product

from spacy_pii.lang import REGIONS, Lang, read_with
from spacy_pii.lang.tables import city_names, country_names, pool, states, tables
from spacy_pii.lang.vocabulary import Vocabulary, entry
from spacy_pii.surrogates.declension import cases, decline, pattern_of
from spacy_pii.surrogates.pools import Picker
from spacy_pii.text.words import in_case_of, normalise

_LEAST_POOL = 5


@cache
def _countries(code: str) -> dict[str, str]:
    further = Vocabulary(read_with(code)).entries("places.countries")
    names = [*country_names(code), *(pair for table in further for pair in table.items())]
    kindred = [pair for other in _same_script(code) for pair in _own_countries(other).items()]
    return {normalise(name): country for name, country in kindred + names}


def _own_countries(code: str) -> dict[str, str]:
    listed = {name: country for country, name in tables(code)["countries"].items()}
    return listed | (entry(code, "places.countries") or {})


def _same_script(code: str) -> list[str]:
    """Without a `lang`, one language stands for all of its script, so Russian must know Ukrainian's countries."""
    scripts = set(entry(code, "scripts") or ()) - {"Latin"}
    return [c for c in REGIONS if scripts and c != code and scripts.intersection(entry(c, "scripts") or ())]


@cache
def _declined(code: str) -> dict[str, tuple[str, int]]:
    """Each form of a country or a well-known city, in lower case, to its nominative and its case."""
    forms: dict[str, tuple[str, int]] = {}
    for other in [code, *_same_script(code)] if cases(code) else ():
        names = [*_own_countries(other), *(city for r in REGIONS[other] for city in pool("cities", f"{other}-{r}"))]
        for case, name in product((0, *cases(other)), names):
            forms.setdefault(decline(name, case, other).lower(), (name, case))
    return forms


@cache
def _country_pool(code: str) -> tuple[str, ...]:
    return tuple(tables(code)["countries"][country] for country in pool("country_pool"))


@cache
def _cities(code: str) -> frozenset[str]:
    return frozenset(map(normalise, [*city_names(code), *pool("cities_too")]))


@cache
def _states(lang: Lang) -> dict[str, tuple[str, str]]:
    """Each state's name and code to its country and name. Of two alike, the nearer country's counts."""
    listed = states(lang.code)
    return {
        normalise(spelling): (region, state[0])
        for region in [*listed, *reversed(REGIONS[lang.code]), lang.region]
        for state in listed.get(region, ())
        for spelling in (state if region in REGIONS[lang.code] else state[:1])
    }


@cache
def _state_codes(language: str, region: str) -> dict[str, str]:
    """A country's states, with their codes where they have any."""
    return {name: "".join(code) for name, *code in states(language).get(region, ())}


class Gazetteer:
    """The places of one document."""

    def __init__(self, picker: Picker, lang: Lang) -> None:
        self._picker, self._lang = picker, lang

    def learn(self, name: str) -> None:
        """Take note of a place, so that no other becomes it, in any spelling."""
        name, _ = self._nominative(name.strip())
        normal = normalise(name)
        self._picker.present.add(self._picker.normalise(name))
        if country := _countries(self._lang.code).get(normal):
            self._picker.present.add(self._picker.normalise(self._local_name(country)))
        if state := _states(self._lang).get(normal):
            self._picker.present.add(self._picker.normalise(state[1]))

    def is_country(self, name: str) -> bool:
        return normalise(name) in _countries(self._lang.code)

    def known(self, name: str) -> str | None:
        """The surrogate, if the name is that of a country, a state or a well-known city."""
        nominative, case = self._nominative(name)
        if case:
            new, code = self.known(nominative) or self.city(nominative), self._picker.locale.code
            return in_case_of(name, decline(new, case, code) if code == self._lang.code and " " not in new else new)
        normal = normalise(name)
        if normal in _cities(self._lang.code):
            return self.city(name)
        state, country = _states(self._lang).get(normal), _countries(self._lang.code).get(normal)
        # Georgia is a state to Americans.
        if state and (not country or state[0] == self._lang.region):
            is_code = normal != normalise(state[1])
            return self._state(name, *state, is_code=is_code) if name.isupper() or not is_code else None
        if country:
            itself = self._local_name(country)
            new = self._picker.pick("country", country.lower(), name, self._other_countries(itself), like=itself)
            return new if len(normal) < 5 and name.isupper() else in_case_of(name, new)
        return None

    def city(self, name: str) -> str:
        """A well-known city of the locale."""
        picker = self._picker
        new = picker.pick("city", picker.normalise(name).removesuffix("city"), name, pool("cities", str(picker.locale)))
        return new if len(name) < 4 and name.isupper() else in_case_of(name, new)

    def _nominative(self, name: str) -> tuple[str, int]:
        nominative, case = _declined(self._lang.code).get(name.lower(), (name, 0))
        return nominative if case else name, case

    def _local_name(self, country: str) -> str:
        """A part of a country, such as GB-NIR, has a surrogate of its own, which is never that country."""
        return str(tables(self._picker.locale.code)["countries"][country[:2]])

    def _other_countries(self, itself: str) -> list[str]:
        """One ending may stand for several cases, and is then right only on a country that is declined alike."""
        code = self._picker.locale.code
        others = [name for name in _country_pool(code) if name != itself]
        if not cases(code):
            return others
        declinable = [name for name in others if pattern_of(name, code)]
        alike = [name for name in declinable if pattern_of(name, code) == pattern_of(itself, code)]
        return alike if len(alike) >= _LEAST_POOL else declinable

    def _state(self, name: str, region: str, full: str, *, is_code: bool) -> str:
        local = _state_codes(*self._picker.locale)
        has_code = bool(_state_codes(self._lang.code, region)[full])
        codes = local if local and (any(local.values()) or not has_code) else _state_codes(self._lang.code, region)
        new = self._picker.pick("state", self._picker.normalise(full), name, list(codes))
        return (codes.get(new) or new) if is_code else in_case_of(name, new)
