"""The vault, and one tenant's part of it."""

import json
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from sqlite3 import Connection
from typing import Any, Self

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from spacy_pii.errors import InputError, SettingError
from spacy_pii.keys import Key, resolve_key
from spacy_pii.surrogates import Assignment
from spacy_pii.text.escapes import plain
from spacy_pii.vault.database import Database
from spacy_pii.vault.entries import Entry, words_of

_NONCE = 12
_CHECK = 8


def checked_id(value: object, name: str) -> str | None:
    """A subject's or a tenant's id as a string, so that 17 and "17" are one."""
    if value is None:
        return None
    if not isinstance(value, str | int) or not str(value).strip():
        raise InputError(f"`{name}` must be a string or a whole number, and not empty.")
    return str(value).strip()


class Vault:
    """An encrypted SQLite file of surrogates and their originals. Threads and processes can share it.

    The key is found as for `Anonymizer`. Without `create`, the file must exist.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        key: str | Key | None = None,
        create: bool = False,
        scheme: int | None = None,
    ) -> None:
        key = key if isinstance(key, Key) else resolve_key(key)
        if key.is_random:
            raise SettingError(
                "A vault needs a key that lasts: with a random one it could never be opened again. "
                "Make one with `spacy-pii keygen`, and set SPACY_PII_KEY."
            )
        if not isinstance(path, str | os.PathLike) or not os.fspath(path):
            raise SettingError("`vault` must be the path of a file.")
        self._database = Database(Path(path).expanduser().resolve())
        salt = self._database.open(key.fingerprint, scheme, create=create)
        self._key = key.derive("vault", salt.hex())

    def __fspath__(self) -> str:
        return str(self._database.path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the file until the vault is next used."""
        self._database.close()

    def erase(self, *, subject: str | int | Iterable[str | int] | None = None, tenant: str | int | None = None) -> int:
        """Forget subjects of a tenant or, without `subject`, the whole tenant. Return the number of entries erased.

        Each call rewrites the file, so give many subjects as one list.
        """
        tenant = checked_id(tenant, "tenant")
        if subject is None and tenant is None:
            raise SettingError("Name the subject or the tenant to erase.")
        if isinstance(subject, Iterable) and not isinstance(subject, str | bytes):
            # None in a list must not come to mean the whole tenant.
            subjects = [checked_id("" if each is None else each, "subject") for each in subject]
        else:
            subjects = [checked_id(subject, "subject")]
        key = self._key.for_tenant(tenant)
        with self._database.transaction(write=True) as connection:
            counts = [Partition(connection, key, each).erase() for each in subjects]
        self._database.purge()
        if len(counts) > 1 and 0 in counts:
            warnings.warn(
                f"{counts.count(0)} of the subjects had no entries. The first is at place {counts.index(0) + 1}.",
                stacklevel=2,
            )
        return sum(counts)

    @contextmanager
    def _partition(self, tenant: str | None, subject: str | None, *, write: bool) -> Iterator["Partition"]:
        with self._database.transaction(write=write) as connection:
            try:
                yield Partition(connection, self._key.for_tenant(tenant), subject)
            except InvalidTag:
                raise self._database.damaged() from None


class Partition:
    """One tenant's rows during one transaction. Its key finds and opens no other tenant's."""

    def __init__(self, connection: Connection, key: Key, subject: str | None) -> None:
        self._run, self._key = connection.execute, key
        self._cipher = AESGCM(key.digest("seal"))
        self._has_subject = subject is not None
        self._tenant, self._subject = self._blind("tenant")[:_CHECK], self._blind("subject", subject or "")
        self.sizes, self._entries = lru_cache(4096)(self._sizes), lru_cache(4096)(self._look_up)

    def get(self, slot: str) -> str | None:
        """The surrogate that stands for a slot."""
        blind = self._blind("slot", slot)
        row = self._run("SELECT sealed FROM choices WHERE slot = ? LIMIT 1", (blind,)).fetchone()
        return self._open(row[0], blind) if row else None

    def __contains__(self, claim: str) -> bool:
        return bool(self._run("SELECT 1 FROM claims WHERE claim = ?", (self._blind("claim", claim),)).fetchone())

    def number(self, label: str, identity: str) -> int:
        """A value's tag number, which no other value of the tenant has."""
        slot = f"tag:{label}:{identity}"
        if (number := self.get(slot)) is None:
            counter = self._blind("counter", label)
            self._run("INSERT OR IGNORE INTO counters VALUES (?, ?, 0)", (counter, self._tenant))
            self._run("UPDATE counters SET last = last + 1 WHERE label = ?", (counter,))
            number = str(self._run("SELECT last FROM counters WHERE label = ?", (counter,)).fetchone()[0])
        self._choose(slot, number)
        return int(number)

    def record(self, assignments: Iterable[Assignment], entries: Iterable[Entry]) -> None:
        """Add what a document used. A slot's first surrogate stands, even if this document needed another."""
        for made in assignments:
            self._choose(made.slot, self.get(made.slot) or made.surrogate)
            self._run("INSERT OR IGNORE INTO claims VALUES (?, ?)", (self._blind("claim", made.claim), self._tenant))
        for entry in entries:
            if words := words_of(plain(entry.new)):
                blind, row_id = self._blind("words", *words), self._blind("entry", json.dumps(entry))[:_CHECK]
                first, sealed = self._blind("first", words[0])[:_CHECK], self._seal(entry, blind)
                self._run(
                    "INSERT OR IGNORE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                    (blind, entry.whole, row_id, self._subject, self._tenant, first, len(words), sealed),
                )

    def entries(self, words: Sequence[str]) -> Sequence[tuple[Entry, bool]]:
        """The subject's entries; else the whole ones of the tenant; else one that may not be restored."""
        return self._entries(self._blind("words", *words))

    def erase(self) -> int:
        """Claims and counters outlive a subject, or an old text's surrogates would come to mean someone else."""
        if self._has_subject:
            self._run("DELETE FROM choices WHERE subject = ?", (self._subject,))
            return self._run("DELETE FROM entries WHERE subject = ?", (self._subject,)).rowcount
        for table in ("choices", "claims", "counters", "entries"):
            count = self._run(f"DELETE FROM {table} WHERE tenant = ?", (self._tenant,)).rowcount
        return count

    def _sizes(self, first: str) -> Sequence[int]:
        blind, sizes = self._blind("first", first)[:_CHECK], [0]
        # A hop for each size, since a hundred thousand phone numbers may start with one word.
        query = "SELECT min(size) FROM entries WHERE first = ? AND size > ?"
        while size := self._run(query, (blind, sizes[-1])).fetchone()[0]:
            sizes.append(size)
        return sizes[1:]

    def _look_up(self, words: bytes) -> Sequence[tuple[Entry, bool]]:
        def select(condition: str, *values: bytes) -> list[Entry]:
            rows = self._run(f"SELECT sealed FROM entries {condition}", values)
            # The rows come in the order of their HMACs, which differs with each file's salt.
            return sorted(Entry(*self._open(sealed, words)) for (sealed,) in rows)

        own = "INDEXED BY entries_of_subject WHERE subject = ? AND words = ?"
        found = select(own, self._subject, words) if self._has_subject else []
        found = found or select("WHERE words = ? AND whole = 1 GROUP BY id", words)
        return [(entry, bool(found)) for entry in found or select("WHERE words = ? LIMIT 1", words)]

    def _choose(self, slot: str, surrogate: str) -> None:
        """Each subject has its own row, so that a surname stands until the last who bears it is erased."""
        blind = self._blind("slot", slot)
        row = blind, self._subject, self._tenant, self._seal(surrogate, blind)
        self._run("INSERT OR IGNORE INTO choices VALUES (?, ?, ?, ?)", row)

    def _blind(self, *parts: str) -> bytes:
        return self._key.digest(*parts)[:16]

    def _seal(self, value: object, row: bytes) -> bytes:
        nonce = os.urandom(_NONCE)
        return nonce + self._cipher.encrypt(nonce, json.dumps(value, separators=(",", ":")).encode(), row)

    def _open(self, sealed: object, row: bytes) -> Any:
        if not isinstance(sealed, bytes) or len(sealed) <= _NONCE:
            raise InvalidTag
        return json.loads(self._cipher.decrypt(sealed[:_NONCE], sealed[_NONCE:], row))
