"""Build the JSON tables of the six base languages from Faker, Babel, pycountry, num2words and names.toml.

The tables in the package are scheme 1 and must never change, so this writes to a folder of your choice, as the start
of another scheme. It needs `pip install num2words pycountry`, and Debian's word lists:
`apt-get install wamerican wngerman wspanish wfrench wdutch wswedish`.
"""

import argparse
import importlib
import json
import pkgutil
import re
import tomllib
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import faker.providers.person
import pycountry
from babel import Locale
from num2words import num2words

from spacy_pii.lang import REGIONS
from spacy_pii.lang.folders import BASE_LANGUAGES, read_file
from spacy_pii.lang.tables import SHARED, pool, words
from spacy_pii.text.words import normalise

NAMES = tomllib.loads(Path(__file__).with_name("names.toml").read_text(encoding="utf-8"))
DICTIONARIES = {
    "en": "american-english",
    "de": "ngerman",
    "es": "spanish",
    "fr": "french",
    "nl": "dutch",
    "sv": "swedish",
}
#: Where a region's names come from, if Faker has none or too few.
SOURCES = {
    "en_CA": ["en_US"], "en_AU": ["en_NZ", "en_GB"], "es_AR": ["es_AR", "es_ES"], "fr_FR": ["fr_FR", "fr_BE"],
    "fr_CH": ["fr_CH", "fr_FR"], "fr_CA": ["fr_CA", "fr_FR"], "sv_FI": ["sv_SE"],
}  # fmt: skip
EPONYMS = """
addison alzheimer apgar asperger babinski baker barrett barre bartholin becker behcet bell bishop bowen braden broca
brugada burkitt charcot chagas colles conn cooper creutzfeldt crohn cushing doppler douglas down duchenne dupuytren
edwards epstein ewing fabry fallot foley fowler gaucher gilbert gleason glasgow graves guillain hartmann hashimoto
heimlich henoch hickman hodgkin holter horner hunter huntington jakob kaposi kawasaki kegel klinefelter kocher
korsakoff lewy lyme lynch marfan mcburney meckel meniere mohs morton murphy noonan norton paget parkinson pott prader
raynaud reiter rett reye romberg roux sjogren stevens swan tanner tourette turner weber wegener wells wernicke whipple
willebrand wilms wilson wolff basedow bechterew billroth boeck pfeiffer scheuermann sudeck barthel ménière quincke
horton hamilton
"""
#: Nouns are capitalised in German, and its word list has names too, so it cannot tell the two apart.
GERMAN_NOUNS = """
adler bach bauer baum baumeister beck berg binder bischof bock brand brauer bruder brunner bucher burger busch dorn
drescher eck engel falk feld fink fischer fleischer flor forster förster frank freitag freund frey fried fritz
fröhlich frosch fuchs fürst gärtner geier geiger gerber glaser graf grund haas hafner hagen hahn hammer hase hauer
haupt hauser hecht heide held henne herr herzog hesse hirsch hofer holz horn huhn jäger junker kaiser kaufmann keller
kern kessler kiefer koch köhler kohl könig kopf korn krämer kranz kraft kraus krebs krug kuhn kunst lehrer linde
löffler löwe mahler mark mauer maurer meier meister metzger mohr moll moos müller nagel pfarrer pfeifer pilz rabe
rauch reich reiter richter ring ritter rose ross sack sänger sattler schäfer schenk schlosser schmied schneider
schreiber schreiner schumacher schuster schütz schütze seiler sommer sonntag specht speer spieß stahl stamm stark
steiger stein stern stock stoll strauch strauß sturm vogel vogt wagner wald wetter wiese winter winzer wirt wolf wurm
zander zimmer zimmermann ernst august iris erika veronika linde lotte kai jasmin viola
"""
COMMON_CURRENCIES = (
    "USD EUR GBP CHF SEK NOK DKK CAD AUD NZD INR MXN ARS COP CLP JPY CNY PLN TRY RUB BRL DEM FRF ESP NLG ATS"
)
FRENCH_REGIONS = """Bretagne Normandie Bourgogne Alsace Lorraine Aquitaine Auvergne Occitanie Provence Corse Picardie
Île-de-France"""


@cache
def faker_names(locale: str, role: str) -> list[str]:
    """Faker's one-word names of a role (female, male, surname), with those that names.toml adds."""
    provider = importlib.import_module(f"faker.providers.person.{locale}").Provider
    attribute = "last_names" if role == "surname" else f"first_names_{role}"
    names = getattr(provider, attribute, ())
    if isinstance(names, dict):
        names = sorted(names, key=names.__getitem__, reverse=True)
    elif not isinstance(names, list | tuple):
        return []
    names = [*names, *NAMES["added"][role].get(locale, "").split()]
    # "de Vries" gives Vries, and "José Luis" nothing.
    bare = (re.sub(r"^(?:[a-z']+ )+", "", name) for name in names)
    bare = (re.sub(r"(?<=^Mc).", lambda letter: letter[0].upper(), name) for name in bare)
    return list(dict.fromkeys(name for name in bare if name.replace("'", "").isalpha() and len(name) > 1))


@cache
def unfit(code: str, dictionaries: Path) -> set[str]:
    """What no name in a language's pool may be: an ordinary word, an eponym, a place, a month or a kept word."""
    path = dictionaries / DICTIONARIES[code]
    listed = path.read_text(encoding="latin-1" if code == "sv" else "utf-8").split()
    ordinary = [word for word in listed if word.islower()] + (GERMAN_NOUNS.split() if code == "de" else [])
    cities = [city for region in REGIONS[code] for city in pool("cities", f"{code}-{region}")]
    places = [*cities, *Locale(code).territories.values(), *(n for r in REGIONS[code] for n, *_ in states(r))]
    months = [name for other in BASE_LANGUAGES for names in calendar(other)["months"] for name in names]
    kept = words(*(name for name, value in read_file(SHARED, "words.toml").items() if isinstance(value, str)))
    return {normalise(word) for word in [*ordinary, *EPONYMS.split(), "Adolf", *places, *months, *kept]}


@cache
def spanish_accents() -> dict[str, str]:
    """Spain's and Argentina's lists have "Gomez", and others "Gómez"."""
    lists = (faker_names(locale, "surname") for locale in ("es_MX", "es_CO", "es_CL"))
    return {
        name.translate(str.maketrans("áéíóúÁ", "aeiouA")): name
        for names in lists
        for name in names
        if not name.isascii()
    }


def is_cp1252(value: str) -> bool:
    return value.encode("cp1252", "replace").decode("cp1252") == value


def distinct(names: Iterable[str]) -> list[str]:
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(normalise(name), name)
    return sorted(first.values())


def spellings(names: Iterable[str]) -> set[str]:
    return {normalise(name, umlauts=umlauts) for name in names for umlauts in (False, True)}


def role_of(female: int, male: int, surname: int) -> str:
    """The role of a name, from the number of lists that have it in each."""
    given = max(female, male)
    if surname > 2 * given:
        return "surname"
    gender = "female" if female > male else "male"
    return f"{gender}_or_surname" if 2 * surname >= given else gender


def roles(locales: list[str]) -> dict[str, str]:
    counts = [
        Counter(name for locale in locales for name in spellings(faker_names(locale, role)) if name.isascii())
        for role in ("female", "male", "surname")
    ]
    return {name: role_of(*(count[name] for count in counts)) for name in sorted(set().union(*counts))}


def with_given_names(world: dict[str, str]) -> dict[str, str]:
    """The roles, with the given names of names.toml where Faker has no such name, or only a surname."""
    added = {
        name: f"{gender}_or_surname" if name in world else gender
        for gender, names in NAMES["given"].items()
        for name in spellings(names.split())
        if world.get(name, "surname") == "surname"
    }
    return dict(sorted((world | added).items()))


def grouped(role_by_name: dict[str, str]) -> dict[str, str]:
    return {
        role: " ".join(name for name, its in role_by_name.items() if its == role)
        for role in sorted(set(role_by_name.values()))
    }


def name_table(code: str, region: str, world: dict[str, str], everyone: list[str], dictionaries: Path) -> Any:
    """A locale's pools, and the names that play another role there than in the world."""
    sources = SOURCES.get(f"{code}_{region}", [f"{code}_{region}"])
    local = roles(sources)
    women, men = (spellings(n for s in sources for n in faker_names(s, gender)) for gender in ("female", "male"))
    for name, role in local.items():
        if name in women and name in men and world[name].startswith("female"):  # María is in José María's list too
            local[name] = role if role == "surname" else "fe" + role.removeprefix("fe")
        # Short local lists miss that Martin is a given name too, and that Kim is also a woman's.
        if role == "surname" and world[name] in ("male", "female", "male_or_surname", "female_or_surname"):
            local[name] = world[name].removesuffix("_or_surname") + "_or_surname"
    surnames = spellings(name for locale in everyone for name in faker_names(locale, "surname"))
    dropped = {name for source in sources for name in NAMES["dropped"].get(source, "").split()}
    accents = spanish_accents() if code == "es" else {}
    pools = {}
    for role in ("female", "male", "surname"):
        opposite = {"female": men, "male": women}.get(role, set())
        pools[role] = distinct(
            accents.get(name, name)
            for source in sources
            for name in faker_names(source, role)
            if name not in dropped
            if len(name) > 2 and name.isalpha() and name[0].isupper() and not name.isupper() and is_cp1252(name)
            if normalise(name) not in unfit(code, dictionaries) and normalise(name) not in opposite
            if role in (local[normalise(name)], world[normalise(name)].removesuffix("_or_surname"))
            or local[normalise(name)] == f"{role}_or_surname"
        )
    for gender in ("female", "male"):
        both = [name for name in pools[gender] if local[normalise(name)].endswith("_or_surname")]
        if len(both) < 40:
            both = [name for name in pools[gender] if normalise(name) in surnames]
        pools[f"{gender}_or_surname"] = both if len(both) >= 20 else pools[gender]
    return {
        "pools": {role: " ".join(names) for role, names in pools.items()},
        "roles": grouped({name: role for name, role in local.items() if role != world[name]}),
        "surnames": " ".join(name for name, role in local.items() if role.endswith("surname")),
    }


@cache
def calendar(code: str) -> dict[str, list[list[str]]]:
    """The long and the short names of months and weekdays."""
    locale = Locale(code)
    return {
        name: [
            [names["format"][width][i].rstrip(".") for i in sorted(names["format"][width])]
            for width in ("wide", "abbreviated")
        ]
        for name, names in (("months", locale.months), ("weekdays", locale.days))
    }


@cache
def states(region: str) -> list[list[str]]:
    """A country's states or provinces, each as its name and, where people write one, its code."""
    if region in ("US", "CA", "AU", "IN"):
        found = pycountry.subdivisions.get(country_code=region)
        return sorted(
            [s.name, *([s.code[3:]] if region != "IN" else [])]
            for s in found
            if s.type in ("State", "Province") and is_cp1252(s.name)
        )
    locale = {"CH": "de_CH", "BE": "nl_BE", "GB": "en_GB", "IE": "en_IE", "NZ": "", "FI": "", "CL": "", "FR": ""}.get(
        region
    )
    locale = next(f"{c}_{region}" for c in REGIONS if region in REGIONS[c]) if locale is None else locale
    if not locale:
        return [[name] for name in FRENCH_REGIONS.split()] if region == "FR" else []
    provider = importlib.import_module(f"faker.providers.address.{locale}").Provider
    listed = next(
        getattr(provider, a)
        for a in ("regions", "states", "provinces", "counties", "cantons", "departments")
        if hasattr(provider, a)
    )
    names = (n if isinstance(n, str) else n[1] for n in (listed.values() if isinstance(listed, dict) else listed))
    return sorted([name] for name in set(names) if is_cp1252(name) and not re.search(r"[,'’.]", name))


def numbers(code: str) -> dict[str, list[str]]:
    ordinals = [num2words(n, lang=code, to="ordinal") for n in range(1, 32)]
    ordinals = ["tjugonde" if word == "tjugode" else word for word in ordinals]  # num2words misspells it
    series = {"cardinals": [num2words(n, lang=code) for n in range(100)], "ordinals": ["", *ordinals]}
    if code == "es":  # only here are the hundreds words of their own
        series["hundreds"] = ["", "", *(num2words(100 * n, lang=code) for n in range(2, 10))]
    if code == "fr":  # first, so that they count only for septante, huitante and nonante
        return {region: [num2words(n, lang=region) for n in range(100)] for region in ("fr_CH", "fr_BE")} | series
    return series


def currencies() -> str:
    names = [
        name
        for code in BASE_LANGUAGES
        for currency in COMMON_CURRENCIES.split()
        for name in [
            Locale(code).currencies[currency],
            *Locale(code)._data["currency_names_plural"].get(currency, {}).values(),
        ]
    ]
    found = {normalise(word) for name in names for word in re.findall(r"[^\W\d_]+", name)}
    return " ".join(
        sorted(found | {str(code).lower() for code in Locale("en").currencies} | {"lira", "liras", "schillings"})
    )


def build(dictionaries: Path) -> dict[str, Any]:
    """Each file's name and content."""
    # "en" has thousands of rare given names, among them Smith.
    everyone = [m.name for m in pkgutil.iter_modules(faker.providers.person.__path__) if m.name not in ("en", "en_TH")]
    world = with_given_names(roles(["en"]) | roles(everyone))
    countries = sorted(country.alpha_2 for country in pycountry.countries)
    base_regions = sorted({region for code in BASE_LANGUAGES for region in REGIONS[code]})
    tables = {
        "shared/given_names": grouped({name: role for name, role in world.items() if role != "surname"}),
        "shared/tables": {"states": {region: states(region) for region in base_regions}, "currencies": currencies()},
    }
    for code in BASE_LANGUAGES:
        territories = {country: Locale(code).territories[country] for country in countries}
        tables[f"{code}/tables"] = {**calendar(code), "numbers": numbers(code), "countries": territories}
        for region in REGIONS[code]:
            tables[f"{code}/names_{region}"] = name_table(code, region, world, everyone, dictionaries)
    return tables


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--dictionaries", type=Path, default=Path("/usr/share/dict"))
    arguments = parser.parse_args()
    for name, content in build(arguments.dictionaries).items():
        text = json.dumps(content, ensure_ascii=False, indent=None if name.endswith("tables") else 0)
        (arguments.output / name).parent.mkdir(parents=True, exist_ok=True)
        (arguments.output / f"{name}.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
