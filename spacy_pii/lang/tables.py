"""The frozen word lists and pools, each loaded when it is first needed, and how words are compared."""

import json
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def table(name: str) -> Any:
    """The content of a file in `data`."""
    text = (files("spacy_pii.surrogates") / "data" / name).read_text(encoding="utf-8")
    return tomllib.loads(text) if name.endswith(".toml") else json.loads(text)


@cache
def words(*names: str) -> frozenset[str]:
    """The union of some lists in words.toml."""
    return frozenset(word for name in names for word in table("words.toml")[name].split())


def entries(listing: str) -> tuple[str, ...]:
    """The entries of a comma-separated list."""
    return tuple(entry.strip() for entry in listing.split(",") if entry)


@cache
def pool(name: str, where: str = "any") -> tuple[str, ...]:
    """A pool of pools.toml, for a language or a locale. It is empty where there is none."""
    return entries(table("pools.toml")[name].get(where, ""))
