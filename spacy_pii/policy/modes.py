"""The modes other than ``surrogate``."""

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from spacy_pii.errors import SettingError
from spacy_pii.findings import Finding
from spacy_pii.keys import Key
from spacy_pii.text.escapes import plain
from spacy_pii.text.words import normalise

BUILT_IN = ("surrogate", "tag", "mask", "hash", "keep")
TAG = re.compile(r"<([A-Z][A-Z0-9_]*)_([1-9]\d{0,8})>")
#: Labels whose values are the same in any layout.
CODES = frozenset({"PHONE", "IBAN", "CARD", "ID", "POSTCODE"})

Function = Callable[[str, Finding], str]
Mode = str | Function
_F = TypeVar("_F", bound=Function)

_registered: dict[str, Function] = {}


def register_mode(name: str) -> Callable[[_F], _F]:
    """Name a function of a value and its finding, so that `mode` and policies can use it as a mode."""
    if not isinstance(name, str) or not re.fullmatch(r"[a-z][a-z0-9_.-]*", name) or name in BUILT_IN:
        raise SettingError(f"A mode's name is in small letters, and is none of {', '.join(BUILT_IN)}.")

    def register(function: _F) -> _F:
        _registered[name] = function
        return function

    return register


def resolve_mode(mode: object) -> Mode:
    """A built-in mode's name, or else the function, which a worker process then gets without registering it."""
    if callable(mode):
        return mode
    name = mode.strip().lower() if isinstance(mode, str) else ""
    if name not in BUILT_IN and name not in _registered:
        raise SettingError(f"Unknown mode. Valid modes: {', '.join([*BUILT_IN, *sorted(_registered)])}.")
    return _registered.get(name, name)


def call(function: Function, value: str, finding: Finding) -> str:
    """What a user's function puts in place of a value."""
    new = function(value, finding)
    if not isinstance(new, str):
        raise SettingError(f"The mode for {finding.label} must return a string, not {type(new).__name__}.")
    return new


def identity(label: str, value: str) -> str:
    """What two spellings of one value have in common.

    >>> identity("PHONE", "(312) 555-0147"), identity("PERSON", "ANNA  Smith")
    ('3125550147', 'anna smith')
    """
    if label == "SECRET":
        return value
    text = plain(value)
    return (label in CODES and normalise(text)) or " ".join(text.casefold().split())


def mask(value: str) -> str:
    """As many asterisks, on the same lines."""
    return re.sub(r"[^\r\n]", "*", value)


def keyed_hash(key: Key, label: str, value: str) -> str:
    """The label and 64 bits of an HMAC."""
    return f"<{label}_{key.digest('hash', identity(label, value)).hex()[:16]}>"


class Tags:
    """Numbers each label's values in the order in which they first appear."""

    def __init__(self) -> None:
        self._tags: dict[tuple[str, str], str] = {}
        self._last: dict[str, int] = {}
        self._taken: set[str] = set()

    def reserve(self, text: str) -> None:
        """Give out no tag that a text already holds."""
        self._taken.update(match[0] for match in TAG.finditer(text.replace("&lt;", "<").replace("&gt;", ">")))

    def keep(self, tagged: Iterable[tuple[str, str]]) -> None:
        """Go on from values and the tags that they were given before."""
        for value, tag in tagged:
            if parts := TAG.fullmatch(tag):
                self._tags.setdefault((parts[1], identity(parts[1], value)), tag)
                self._taken.add(tag)

    def tag(self, label: str, value: str, number: Callable[[str, str], int] | None = None) -> str:
        """The value's tag. `number` is a vault's count, by label and identity, which then replaces ours."""
        slot = label, identity(label, value)
        if slot not in self._tags and number:
            self._tags[slot] = f"<{label}_{number(*slot)}>"
        while slot not in self._tags:
            self._last[label] = self._last.get(label, 0) + 1
            if (tag := f"<{label}_{self._last[label]}>") not in self._taken:
                self._tags[slot] = tag
        return self._tags[slot]
