import re

import pytest
from babel import Locale

from spacy_pii.lang import parse_lang
from spacy_pii.lang.tables import pool, states

STATES = dict(states("en")["US"])


def test_a_place_keeps_its_sort(each):
    city, village, country, short, state, code = each("LOCATION", "Chicago", "Kuşadası", "Turkey", "UK", "Ohio", "OH")
    assert {city, village} <= set(pool("cities", "en-US"))
    assert {country, short} <= set(Locale("en").territories.values())
    assert STATES[state] == code != "OH"


def test_places_come_from_the_locale(each):
    city, country, state = each("LOCATION", "Chicago", "France", "Bayern", locale="de-AT")
    assert city in pool("cities", "de-AT") and [state] in states("en")["AT"]
    assert country in Locale("de").territories.values() and country != "Frankreich"


def test_a_place_never_stays_when_its_pool_is_used_up(each):
    cities = pool("cities", "en-US")
    assert all(old != new and new in cities for old, new in zip(cities, each("LOCATION", *cities), strict=True))


def test_a_city_is_the_same_wherever_it_stands(drawn):
    items = ("LOCATION", "Chicago"), ("ORG", "University of Chicago"), ("LOCATION", "CHICAGO, IL")
    city, university, pair = drawn(*items).replacements
    assert university == f"University of {city}" and pair.startswith(f"{city.upper()}, ")


@pytest.mark.parametrize(
    ("lang", "label", "value", "pattern"),
    [
        ("en", "ORG", "St. Brigid's Hospital", r"St\. (?!Brigid)\w+'s Hospital"),
        ("en", "LOCATION", "Lakeside Medical Center", r"(?!Lakeside)[\w ]+ Medical Center"),
        ("en", "ORG", "Cedars-Sinai", r"[\w ]+ Hospital"),
        ("en", "ORG", "Thornquist Logistics Ltd", r"(?!Thornquist)\w+ Logistics Ltd"),
        ("en", "ORG", "Supreme Court", r"(?!Supreme)[\w ]+ Court"),
        ("en", "ORG", "WBA", r"(?!WBA)[A-Z]{3,6}"),
        ("de", "ORG", "Marienhospital", r"(?!Marien)\w+hospital"),
        ("es", "ORG", "Hospital Universitario La Paz", r"Hospital Universitario \w+"),
        ("en", "LOCATION", "Cook County", r"(?!Cook)[\w ]+ County"),
        ("en", "ADDRESS", "4827 Larkmoor Avenue, Apt 6", r"(?!4827)\d{4} (?!Larkmoor)\w+ Avenue, Apt [^6]"),
        ("en", "ADDRESS", "P.O. Box 123", r"P\.O\. Box (?!123)\d{3}"),
        ("de", "ADDRESS", "Hauptstraße 12a", r"(?!Haupt)\w+straße \d\d[b-f]"),
        ("sv", "ADDRESS", "Almvägen 5", r"(?!Alm)\w+vägen \d"),
        ("fr", "ADDRESS", "25, rue de la République", r"\d\d, rue [A-ZÉ][\w -]+"),
        ("en", "POSTCODE", "SW1A 1AA", r"[A-Z]{2}\d[A-Z] \d[A-Z]{2}"),
        ("es", "POSTCODE", "28036", r"([1-4]\d|5[0-2])\d{3}"),
        ("nl", "POSTCODE", "1012 AB", r"[1-9]\d{3} [A-Z]{2}"),
    ],
)
def test_what_it_is_stays(one, lang, label, value, pattern):
    new = one(label, value, lang=lang)
    assert re.fullmatch(pattern, new) and new != value


def test_a_family_firm_follows_the_family(drawn):
    name, firm = drawn(("PERSON", "Oyelaran"), ("ORG", "Oyelaran & Sons")).replacements
    assert firm == f"{name} & Sons"


def test_zip_plus_four_agrees_with_the_zip_code(one):
    assert one("POSTCODE", "45417-1234").startswith(one("POSTCODE", "45417") + "-")


@pytest.mark.parametrize(
    ("lang", "label", "value", "pattern"),
    [
        ("de", "ORG", "Rehaklinik Sonnenhalde", "Rehaklinik {town}"),
        ("de", "LOCATION", "augenklinik ilmenaupark", "augenklinik (?i:{town})"),
        ("de", "ORG", "Bezirksgericht Hallein", "Bezirksgericht {town}"),
        ("de", "ORG", "Hautarztpraxis Wexcombe", r"Hautarztpraxis (?!Wexcombe)\w+"),
        ("de", "ORG", "Wexcombeschule Hallein", "(?!Wexcombe)\\w+schule {town}"),
        ("nl", "ORG", "Vrije Basisschool Klavertje", "Vrije Basisschool {town}"),
        ("nl", "ORG", "Tandartspraktijk Wexcombe", r"Tandartspraktijk (?!Wexcombe)\w+"),
        ("sv", "ORG", "Mälarsjukhuset", r"(?!Mälar)\w+sjukhuset"),
        ("sv", "ORG", "Barnmottagningen i Trosa", "Barnmottagningen i {town}"),
    ],
)
def test_a_compound_keeps_its_type_and_loses_its_name(one, lang, label, value, pattern):
    towns = "|".join(pool("cities", str(parse_lang(lang))))
    assert re.fullmatch(pattern.format(town=f"({towns})"), one(label, value, lang=lang))


@pytest.mark.parametrize(
    ("lang", "label", "value", "pattern"),
    [
        ("en", "ORG", "Ankara Martial Law Court", "{town} Martial Law Court"),
        ("en", "ORG", "Van State Hospital", "{town} State Hospital"),
        ("en", "ORG", "Crown Dental Clinic", "{town} Dental Clinic"),
        ("en", "ORG", "Turkish Government", r"(?!Turkish|{town})\w+ Government"),
        ("en", "ORG", "United Kingdom Government", r"(?!.*Kingdom|{town})[\w ]+ Government"),
        ("de", "ORG", "Klinik für Onkologie Bärental", "Klinik für Onkologie {town}"),
        ("es", "ORG", "Hospital del Sureste", "Hospital de {town}"),
        ("sv", "ORG", "S:t Görans sjukhus", r"S:t (?!Göran)\w+ sjukhus"),
        ("sv", "ADDRESS", "S:t Eriksgatan 5, 3 tr", r"S:t (?!Erik)\w+gatan [^5], 3 tr"),
        ("fr", "ADDRESS", "4 rue Foch, 2ème étage", r"[^4] rue (?!Foch)[\w -]+, 2ème étage"),
        ("es", "ADDRESS", "C/ Mayor 12, 3º B", r"C/ (?!Mayor)[\w ]+, 3º [ADF]"),
        ("en", "ADDRESS", "3rd Floor", "3rd Floor"),
    ],
)
def test_only_the_naming_part_changes(one, lang, label, value, pattern):
    towns = "|".join(pool("cities", str(parse_lang(lang))))
    assert re.fullmatch(pattern.format(town=f"({towns})"), one(label, value, lang=lang))
