"""The frozen tables of surrogate scheme 1: ``pools.toml`` and ``tables.json`` of each language, and the shared ones."""

from functools import cache
from typing import Any

from spacy_pii.lang.folders import REGIONS, read_file, read_with

SHARED = "shared"


@cache
def tables(code: str = SHARED) -> dict[str, Any]:
    """Return the frozen tables of a language, or those that all share."""
    built, written = read_file(code, "tables.json"), read_file(code, "pools.toml")
    return {**built, **written, "more_months": [*built.get("more_months", ()), *written.get("more_months", ())]}


@cache
def words(*names: str) -> frozenset[str]:
    """Return the union of some lists of generic words, which stay in a surrogate."""
    return frozenset(word for name in names for word in read_file(SHARED, "words.toml")[name].split())


def entries(listing: str) -> tuple[str, ...]:
    """Split a comma-separated list."""
    return tuple(entry.strip() for entry in listing.split(",") if entry)


@cache
def pool(name: str, where: str = SHARED) -> tuple[str, ...]:
    """Return a pool of a language or a locale, or a shared one. It is empty where there is none."""
    code, _, region = where.partition("-")
    listing = tables(code).get(name, "")
    return entries(listing[region] if region else listing)


def states(code: str) -> dict[str, list[list[str]]]:
    """Return each country's states, each as its name and perhaps its code, as a language knows them."""
    return {**tables()["states"], **tables(code).get("states", {})}


def country_names(code: str) -> list[tuple[str, str]]:
    """Return each name of a country that counts in a language, with the country's code."""
    named = [(name, country) for other in read_with(code) for country, name in tables(other)["countries"].items()]
    aliases = tables()["country_aliases"]
    return named + [(alias, country) for country, listing in aliases.items() for alias in entries(listing)]


def city_names(code: str) -> list[str]:
    """Return the well-known cities that count in a language."""
    return [city for other in read_with(code) for r in REGIONS[other] for city in pool("cities", f"{other}-{r}")]
