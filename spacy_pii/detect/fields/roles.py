"""The roles that a user gives to columns and keys."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, get_args

from spacy_pii.cells import FieldPath, keys_of, name_of
from spacy_pii.errors import SettingError

Role = Literal["field", "keep", "drop"]


@dataclass(frozen=True)
class Fields:
    """Names of columns, or JSON keys joined by dots. A key's role holds for all below it, unless that has its own."""

    examine: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    subject: str | None = None
    lang: str | None = None
    #: Each field of known values, and their label.
    known: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if "" in self.named:
            raise SettingError("A field's name is empty.")
        lists = [_names(self.examine), _names(self.keep), _names(self.drop)]
        if twice := [name for name in self.named if sum(name in names for names in lists) > 1]:
            raise SettingError(f"{twice[0]} has more than one of the roles --field, --keep and --drop.")
        if self.subject_name in lists[1]:
            raise SettingError("The subject's id is always replaced, so --keep cannot name it.")

    def over(self, roles: Mapping[str, str]) -> "Fields":
        """These roles, and a policy's for the fields that have none here.

        >>> fields = Fields(keep=("ward",)).over({"Ward": "drop", "id": "subject", "surname": "PERSON drop"})
        >>> fields.keep, fields.drop, fields.subject, fields.known
        (('ward',), ('surname',), 'id', {'surname': 'PERSON'})
        """
        having: dict[str, list[str]] = {role: [] for role in ("field", "keep", "drop", "subject", "lang")}
        known = {}
        for name, listed in roles.items():
            for role in listed.replace(",", " ").split() or [""]:
                if role.lower() in having:
                    having[role.lower()].append(name)
                elif role.isupper():
                    known[name] = role
                else:
                    raise SettingError(f"The policy's role for {name} is none of {', '.join(having)}, and no LABEL.")
        if len(having["subject"]) > 1 or len(having["lang"]) > 1:
            raise SettingError("A policy has at most one subject field and one language field.")
        own = _names([*self.examine, *self.keep, *self.drop])
        examine, keep, drop = ([n for n in having[role] if name_of((n,)) not in own] for role in get_args(Role))
        return Fields(
            (*self.examine, *examine),
            (*self.keep, *keep),
            (*self.drop, *drop),
            self.subject or next(iter(having["subject"]), None),
            self.lang or next(iter(having["lang"]), None),
            {**known, **self.known},
        )

    @cached_property
    def subject_name(self) -> str | None:
        return None if self.subject is None else name_of((self.subject,))

    @cached_property
    def lang_name(self) -> str | None:
        return None if self.lang is None else name_of((self.lang,))

    @cached_property
    def known_labels(self) -> dict[str, str]:
        return {name_of((name,)): label for name, label in self.known.items()}

    @cached_property
    def context(self) -> frozenset[str]:
        """The fields that tell how to read the rest of their record."""
        return frozenset(name for name in (self.subject_name, self.lang_name, *self.known_labels) if name is not None)

    @cached_property
    def named(self) -> dict[str, Role]:
        roles: dict[str, Role] = {name: "keep" if name == self.lang_name else "field" for name in sorted(self.context)}
        roles |= dict.fromkeys(_names(self.examine), "field")
        roles |= dict.fromkeys(_names(self.keep), "keep")
        return roles | dict.fromkeys(_names(self.drop), "drop")

    @cached_property
    def required(self) -> frozenset[str]:
        """The names that must occur. A slip in one of them would leave data in that was meant to go."""
        return self.context.union(_names(self.examine), _names(self.drop))

    @cached_property
    def _above_named(self) -> frozenset[str]:
        return frozenset(name[:at] for name in self.named for at, char in enumerate(name) if char == ".")

    def role(self, path: FieldPath) -> Role | None:
        """None for a field that `examine` obliges the user to name."""
        role: Role | None = None if self.examine else "field"
        if self.named:
            keys = keys_of(path)
            for length in range(1, len(keys) + 1):
                if (role := self.named.get(name_of(keys[:length]), role)) == "drop":
                    break
        return role

    def is_schema(self, path: FieldPath) -> bool:
        """Whether the user has written this key, so that it is a name and not data."""
        return bool(self.named) and (name_of(path) in self.named or name_of(path) in self._above_named)

    def is_dropped(self, path: FieldPath) -> bool:
        return bool(self.drop) and self.role(path) == "drop"

    def is_context(self, path: FieldPath) -> bool:
        return bool(self.context) and name_of(path) in self.context


def _names(names: Iterable[str]) -> list[str]:
    return [name_of((name,)) for name in names]
