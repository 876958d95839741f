"""An index of entries that grows with a chat, and is cheap to fill from stored rows."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from spacy_pii.text.escapes import plain
from spacy_pii.vault.entries import Entry, words_of

#: Entries as plain data, by their first word. Each row is an entry's words, joined by spaces, and its fields.
Rows = Mapping[str, Sequence[Sequence[Any]]]


class Lookup:
    """Of two entries that fit equally well, the one that was added first is used."""

    def __init__(self) -> None:
        self._rows: dict[str, list[Sequence[Any]]] = {}

    def __bool__(self) -> bool:
        return bool(self._rows)

    def new_rows(self, entries: Iterable[Entry]) -> Rows:
        """Return the rows for those of the entries that are not here yet."""
        rows: dict[str, list[Sequence[Any]]] = {}
        for entry in dict.fromkeys(entries):
            if words := words_of(plain(entry.new)):
                row = [" ".join(words), *entry[:-1], list(entry.neighbours)]
                if row not in self._rows.get(words[0], ()):
                    rows.setdefault(words[0], []).append(row)
        return rows

    def add(self, rows: Rows) -> None:
        for first, its in rows.items():
            self._rows.setdefault(first, []).extend(its)

    def sizes(self, first: str) -> Sequence[int]:
        return sorted({row[0].count(" ") + 1 for row in self._rows[first]}) if first in self._rows else ()

    def entries(self, words: Sequence[str]) -> Sequence[tuple[Entry, bool]]:
        joined = " ".join(words)
        return [(Entry(*row[1:]), True) for row in self._rows.get(words[0], ()) if row[0] == joined]

    def may_start(self, letters: str) -> bool:
        """Whether some entry's first word starts with these normalised letters."""
        return bool(letters) and any(first.startswith(letters) for first in self._rows)

    def awaits_more(self, words: Sequence[str], letters: str) -> bool:
        """Whether what follows these words decides which entry they are. The next starts with `letters`."""
        joined = " ".join(words)
        return any(
            its.startswith(f"{joined} {letters}") or (its == joined and (neighbours or not new[-1].isalnum()))
            for its, new, *_, neighbours in self._rows.get(words[0], ())
        )
