"""The given names and surnames of each locale."""

from dataclasses import dataclass
from functools import cache

from spacy_pii.lang.folders import read_file
from spacy_pii.lang.tables import SHARED
from spacy_pii.lang.tags import Lang


@dataclass(frozen=True, slots=True)
class Lexicon:
    """A locale's pools by role, and the role of each name that is not simply a surname."""

    pools: dict[str, tuple[str, ...]]
    roles: dict[str, str]
    surnames: frozenset[str]

    def role(self, normal: str) -> str:
        """It depends on the name alone, not on its place: only so is a lone name the same as in the full one."""
        return self.roles.get(normal) or _given_names().get(normal, "surname")

    def has(self, normal: str) -> bool:
        """Whether this is a known name."""
        return normal in self.surnames or self.role(normal) != "surname"


def _by_name(groups: dict[str, str]) -> dict[str, str]:
    return {name: role for role, names in groups.items() for name in names.split()}


@cache
def _given_names() -> dict[str, str]:
    return _by_name(read_file(SHARED, "given_names.json"))


@cache
def lexicon(locale: Lang) -> Lexicon:
    """The names of a locale."""
    data = read_file(locale.code, f"names_{locale.region}.json")
    pools = {role: tuple(names.split()) for role, names in data["pools"].items()}
    return Lexicon(pools, _by_name(data["roles"]), frozenset(data["surnames"].split()))
