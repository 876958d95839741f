"""An index of entries that grows with a chat, and is cheap to fill from stored rows."""

import json
from collections.abc import Iterable, Mapping, Sequence

from spacy_pii.text.escapes import plain
from spacy_pii.vault.entries import Entry, words_of

#: Entries by their first word, as JSON arrays that each end in a comma. Most are never needed, and so never parsed.
Rows = Mapping[str, str]


class Lookup:
    """Of two entries that fit equally well, the one that was added first is used."""

    def __init__(self) -> None:
        self._rows: dict[str, str] = {}
        self._parsed: dict[str, list[tuple[str, Entry]]] = {}

    def __bool__(self) -> bool:
        return bool(self._rows)

    def new_rows(self, entries: Iterable[Entry]) -> Rows:
        """Return the rows for those of the entries that are not here yet."""
        rows: dict[str, str] = {}
        for entry in dict.fromkeys(entries):
            if words := words_of(plain(entry.new)):
                row = json.dumps([" ".join(words), *entry], separators=(",", ":")) + ","
                if row not in self._rows.get(words[0], ""):
                    rows[words[0]] = rows.get(words[0], "") + row
        return rows

    def add(self, rows: Rows) -> None:
        longer = {first: self._rows[first] + rows[first] for first in rows.keys() & self._rows.keys()}
        self._rows.update(rows)
        self._rows.update(longer)
        for first in longer.keys() & self._parsed.keys():
            self._parsed[first] += _parse(rows[first])

    def sizes(self, first: str) -> Sequence[int]:
        return sorted({its.count(" ") + 1 for its, _ in self._starting(first)}) if first in self._rows else ()

    def entries(self, words: Sequence[str]) -> Sequence[tuple[Entry, bool]]:
        joined = " ".join(words)
        return [(entry, True) for its, entry in self._starting(words[0]) if its == joined]

    def may_start(self, letters: str) -> bool:
        """Whether some entry's first word starts with these normalised letters."""
        return bool(letters) and any(first.startswith(letters) for first in self._rows)

    def awaits_more(self, words: Sequence[str], letters: str) -> bool:
        """Whether what follows these words decides which entry they are. The next starts with `letters`."""
        joined = " ".join(words)
        return any(
            its.startswith(f"{joined} {letters}")
            or (its == joined and (entry.neighbours or not entry.new[-1].isalnum()))
            for its, entry in self._starting(words[0])
        )

    def _starting(self, first: str) -> list[tuple[str, Entry]]:
        if first not in self._parsed and first in self._rows:
            self._parsed[first] = _parse(self._rows[first])
        return self._parsed.get(first, [])


def _parse(rows: str) -> list[tuple[str, Entry]]:
    return [(words, Entry(*fields)) for words, *fields in json.loads(f"[{rows[:-1]}]")]
