"""Write tables.json and the names of a new language, from Babel, Faker, num2words and a Hunspell dictionary.

The language's folder must hold its language.toml and pools.toml. Released tables never change, so a file that exists is
left alone. It needs `pip install num2words`, and Debian's dictionary of the language, such as hunspell-pl.
"""

import argparse
import importlib
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from babel import Locale
from num2words import num2words

from spacy_pii import lang
from spacy_pii.lang.folders import read_file
from spacy_pii.lang.tables import entries, tables
from spacy_pii.text.words import SYLLABLE, WORD, normalise

#: Where Faker's name for a locale differs from ours.
FAKER = {"it_CH": "it_IT", "nb_NO": "no_NO", "ar_SA": "ar_AA", "ar_EG": "ar_AA", "ar_AE": "ar_AA"}
#: Faker's lists for each role, in the order in which they are tried. Women's surnames are inflected from men's.
LISTS = {
    "female": ["first_names_female"],
    "male": ["first_names_male"],
    "surname": ["last_names_male", "male_last_names", "last_names"],
}
#: Their numbers in words are inflected, or too short to be told from other words.
WITHOUT_NUMBER_WORDS = ("zh", "ja", "ko", "ar")


def calendar(code: str) -> dict[str, Any]:
    """The months and weekdays. Chinese, Japanese and Korean count their months, and so get English names."""
    locale = Locale("en" if code in ("zh", "ja", "ko") else code)

    def series(names: Any, context: str, width: str) -> list[str]:
        return [names[context][width][i].rstrip(".॰") for i in sorted(names[context][width])]

    months, weekdays = (series(names, "format", "wide") for names in (locale.months, locale.days))
    short, alone = series(locale.months, "format", "abbreviated"), series(locale.months, "stand-alone", "wide")
    # The short weekdays of these languages are ordinary words or single letters.
    return {"months": [months, short], "weekdays": [weekdays, weekdays], "more_months": [alone] * (alone != months)}


def numbers(code: str) -> dict[str, list[str]]:
    series: dict[str, list[str]] = {}
    try:
        if code not in WITHOUT_NUMBER_WORDS:
            series["cardinals"] = [num2words(n, lang=code.replace("nb", "no")) for n in range(100)]
            series["ordinals"] = [
                "",
                *(num2words(n, lang=code.replace("nb", "no"), to="ordinal") for n in range(1, 32)),
            ]
    except NotImplementedError:
        pass
    return series


def unfit(code: str, dictionaries: Path) -> set[str]:
    """What no name in a pool may be: an ordinary word, a place, a month or a word that stays in surrogates."""
    words: list[str] = []
    for path in dictionaries.glob(f"{code}_*.dic"):
        encoding = re.search(rb"SET (\S+)", path.with_suffix(".aff").read_bytes())
        text = path.read_text(encoding=encoding[1].decode() if encoding else "utf-8", errors="ignore")
        words += [word for word in re.findall(r"(?m)^[^\s/]+", text) if word.islower()]
    written = read_file(code, "pools.toml")
    words += [city for listing in written["cities"].values() for city in entries(listing)]
    words += [word for listing in written["words"].values() for word in listing.split()]
    words += [*Locale(code).territories.values(), *(month for series in calendar(code)["months"] for month in series)]
    return {word.lower() for word in words}


def name_table(code: str, region: str, unfit_words: set[str]) -> dict[str, Any]:
    source = FAKER.get(f"{code}_{region}", f"{code}_{region}")
    provider = importlib.import_module(f"faker.providers.person.{source}").Provider
    listed = {}
    for role, attributes in LISTS.items():
        names = next(found for attribute in attributes if (found := getattr(provider, attribute, None)))
        listed[role] = {normalise(name): name for name in names if re.fullmatch(WORD, name) and "'" not in name}
    roles = {name: role for role in ("surname", "male", "female") for name in listed[role]}
    roles |= {
        name: f"{role}_or_surname" for name, role in roles.items() if role != "surname" and name in listed["surname"]
    }

    def pool(role: str) -> Iterable[str]:
        own = [name for normal, name in listed[role].items() if roles[normal] == role]
        own = [name for name in own if (len(name) > 2 and not name.isupper()) or SYLLABLE.match(name)]
        fit = [name for name in own if name.lower() not in unfit_words]
        return sorted(fit if len(fit) >= 20 else own)  # some dictionaries list names in lower case

    pools = {role: " ".join(pool(role)) for role in LISTS}
    return {
        "pools": pools | {f"{gender}_or_surname": pools[gender] for gender in ("female", "male")},
        "roles": {
            role: " ".join(sorted(name for name in roles if roles[name] == role))
            for role in sorted(set(roles.values()))
        },
        "surnames": " ".join(sorted(listed["surname"])),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("codes", nargs="+")
    parser.add_argument("--dictionaries", type=Path, default=Path("/usr/share/hunspell"))
    arguments = parser.parse_args()
    for code in arguments.codes:
        countries = {country: Locale(code).territories[country] for country in tables("en")["countries"]}
        files = {"tables": {**calendar(code), "numbers": numbers(code), "countries": countries}}
        unfit_words = unfit(code, arguments.dictionaries)
        files |= {f"names_{region}": name_table(code, region, unfit_words) for region in lang.REGIONS[code]}
        for name, content in files.items():
            if not (path := Path(lang.__file__).parent / code / f"{name}.json").exists():
                path.write_text(json.dumps(content, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
