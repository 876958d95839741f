"""The SQLite file: its schema, its transactions, and its errors in our words."""

import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spacy_pii.errors import InputError, SettingError

FORMAT = 1

_APPLICATION = int.from_bytes(b"sPII")
_WAIT_SECONDS = 120
# Every BLOB but `sealed` and `salt` is an HMAC under a key of the tenant.
_SCHEMA = """
CREATE TABLE about (salt BLOB, fingerprint TEXT, scheme INTEGER);
CREATE TABLE choices (slot BLOB, subject BLOB, tenant BLOB, sealed BLOB, PRIMARY KEY (slot, subject)) WITHOUT ROWID;
CREATE INDEX choices_of_subject ON choices (subject);
CREATE TABLE claims (claim BLOB PRIMARY KEY, tenant BLOB) WITHOUT ROWID;
CREATE TABLE counters (label BLOB PRIMARY KEY, tenant BLOB, last INTEGER) WITHOUT ROWID;
CREATE TABLE entries (
    words BLOB, whole INTEGER, id BLOB, subject BLOB, tenant BLOB, first BLOB, size INTEGER, sealed BLOB,
    PRIMARY KEY (words, whole, id, subject)
) WITHOUT ROWID;
CREATE INDEX entries_of_subject ON entries (subject, words);
CREATE INDEX entries_by_first ON entries (first, size)
"""

# SQLite's locks break if a connection is carried across a fork, so all are closed before one, under one lock.
_lock = threading.RLock()
_open: "weakref.WeakSet[Database]" = weakref.WeakSet()


def _close_all() -> None:
    _lock.acquire()
    for database in list(_open):
        database.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_close_all, after_in_parent=_lock.release, after_in_child=_lock.release)


class Database:
    """One connection for each process, opened when it is needed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Database, (self.path,)

    def open(self, fingerprint: str, scheme: int | None, *, create: bool) -> bytes:
        """Check the file, or make it. Return its salt. Nothing is written to a file that is refused."""
        if create and not self.path.exists():
            if not self.path.parent.is_dir():
                raise InputError(f"The vault's folder {self.path.parent} does not exist.")
            self.path.touch(0o600)
        if not self.path.is_file():
            raise InputError(f"There is no vault at {self.path}.")
        try:
            if create and self.path.stat().st_size == 0:
                self._create(fingerprint, scheme or 1)
            salt = self._check(fingerprint, scheme)
            if create:
                self._log_ahead()
        except BaseException:
            self.close()
            raise
        return salt

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[sqlite3.Connection]:
        """All of the block's changes reach the file before it ends, or none."""
        with self._connected() as connection:
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            with connection:
                yield connection

    def purge(self) -> None:
        """Rewrite the file and empty its log. `secure_delete` misses the copies that are left when rows change page."""
        with self._connected() as connection:
            connection.execute("VACUUM")
            if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise InputError(f"The entries are erased, but {self.path}-wal is in use and holds copies. Try again.")

    def close(self) -> None:
        with _lock:
            if self._connection:
                self._closing()
                self._connection = None

    def damaged(self) -> InputError:
        return InputError(f"{self.path} is damaged, or is not a vault.")

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        with _lock:
            try:
                yield self._connection or self._connect()
            except sqlite3.Error as error:
                code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
                if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
                    raise self.damaged() from None
                raise InputError(f"The vault {self.path} cannot be used: {error}.") from None
            except UnicodeDecodeError:  # SQLite's own message quotes a damaged schema
                raise self.damaged() from None

    def _connect(self) -> sqlite3.Connection:
        self._connection = connection = sqlite3.connect(
            f"{self.path.as_uri()}?mode=rw", _WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=True
        )
        self._closing = weakref.finalize(self, connection.close)
        _open.add(self)
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("PRAGMA synchronous = NORMAL")
        return connection

    def _create(self, fingerprint: str, scheme: int) -> None:
        with self.transaction(write=True) as connection:
            if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():  # another process may have won
                for statement in _SCHEMA.split(";"):
                    connection.execute(statement)
                connection.execute("INSERT INTO about VALUES (?, ?, ?)", (os.urandom(16), fingerprint, scheme))
                connection.execute(f"PRAGMA application_id = {_APPLICATION}")
                connection.execute(f"PRAGMA user_version = {FORMAT}")

    def _check(self, fingerprint: str, scheme: int | None) -> bytes:
        with self.transaction(write=False) as connection:
            if connection.execute("PRAGMA application_id").fetchone() != (_APPLICATION,):
                raise self.damaged()
            if connection.execute("PRAGMA user_version").fetchone() != (FORMAT,):
                raise InputError(f"{self.path} was made by a later spacy-pii: upgrade to use it.")
            match connection.execute("SELECT salt, fingerprint, scheme FROM about").fetchall():
                case [(bytes(salt), str(its_key), int(its_scheme))] if its_key.isalnum():
                    pass
                case _:
                    raise self.damaged()
            if its_key != fingerprint:
                raise InputError(
                    f"Wrong key: {self.path} needs the key of fingerprint {its_key[:16]}, and this has {fingerprint}."
                )
            if scheme not in (None, its_scheme):
                raise SettingError(f"{self.path} holds surrogates of scheme {its_scheme}.")
            if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise self.damaged()
        return salt

    def _log_ahead(self) -> None:
        """With a write-ahead log, a commit needs no flush to outlive the process, and readers need not wait."""
        deadline = time.monotonic() + _WAIT_SECONDS
        with self._connected() as connection:
            while True:
                try:
                    connection.execute("PRAGMA journal_mode = WAL")
                    return
                except sqlite3.OperationalError as error:  # this statement does not wait for a lock by itself
                    if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                        raise
                    time.sleep(0.01)
