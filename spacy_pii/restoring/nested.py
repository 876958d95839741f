"""Putting the originals back into dicts and lists."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from spacy_pii.cells import FieldPath, keys_of
from spacy_pii.errors import InputError
from spacy_pii.restoring.result import DataResult
from spacy_pii.text.typed import as_text, as_type_of

MAX_DEPTH = 100
TOO_DEEP = f"The data contains itself, or is nested deeper than the limit of {MAX_DEPTH} levels."


class Places:
    """What stood where in anonymised data. An age or a short id can be told from a count only by its place."""

    def __init__(self, results: Iterable[DataResult]) -> None:
        self._originals: dict[tuple[bool, FieldPath, str | None], dict[str | None, Any]] = {}
        for result in results:
            for path, (new, old) in result._cells.items():
                for place in _places(path, as_text(new)):
                    self._originals.setdefault(place, {})[as_text(old)] = old

    def restore(self, value: Any, restore_text: Callable[[str], str], path: FieldPath = ()) -> Any:
        """Return a restored copy of the data. Keys are restored too, unless two would become one."""
        if len(path) > MAX_DEPTH:
            raise InputError(TOO_DEEP)
        if isinstance(value, Mapping):
            members = {}
            for key, item in value.items():
                old = _restored(key, restore_text)
                is_taken = old in members or old in value
                members[key if is_taken else old] = self.restore(item, restore_text, (*path, key))
            return members
        if isinstance(value, list | tuple):
            items = [self.restore(item, restore_text, (*path, i)) for i, item in enumerate(value)]
            return tuple(items) if isinstance(value, tuple) else items
        if (text := as_text(value)) is None:
            return value
        for place in _places(path, text):
            if len(originals := self._originals.get(place, {})) == 1:
                return next(iter(originals.values()))
        return value if self._originals and text.isdecimal() and len(text) < 5 else _restored(value, restore_text)


def _places(path: FieldPath, text: str | None) -> list[tuple[bool, FieldPath, str | None]]:
    """A value at its exact place, and under the same keys anywhere in a list."""
    return [(True, path, text), (False, keys_of(path), text)]


def _restored(value: Any, restore_text: Callable[[str], str]) -> Any:
    text = as_text(value)
    return value if text is None or (old := restore_text(text)) == text else as_type_of(value, old)
