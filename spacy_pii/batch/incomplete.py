"""An output folder while it is being made. A run that stops leaves it as ``OUT.incomplete``, for the next to resume."""

import json
import shutil
import sqlite3
import warnings
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from spacy_pii.batch.job import Job
from spacy_pii.batch.reading import File, sha256_of
from spacy_pii.batch.report import report
from spacy_pii.batch.tally import Tally
from spacy_pii.errors import InputError
from spacy_pii.keys import Key
from spacy_pii.policy.kept_person import KEPT, verdict
from spacy_pii.policy.name_forms import Mention
from spacy_pii.vault import Vault

_JOURNAL = "journal.db"


def job_key(job: Job, key: Key, vault: Vault | None) -> Key:
    """Derive a key from all that decides a file's output. Workers, threads and `--on-error` do not."""
    settings = dict(job.settings) | {"threads": None}
    versions = report(job, [], Tally())["versions"]
    same = replace(job, skips=False, workers=1)
    return key.derive("resume", repr([same, settings, versions, vault and vault._key.fingerprint]))


class IncompleteFolder:
    """The finished files, and a journal of them. It knows each input only by HMACs under the `job_key`."""

    def __init__(self, target: Path, key: Key, files: Sequence[File], seen: Collection[Mention] = ()) -> None:
        # A repaired or added file may bring a namesake of the kept person, which changes the other files.
        self._verdicts = "".join(
            sorted(
                ascii([m.fit, sorted(m.words), sorted(m.initials), m.middle]) for m in seen if verdict(m, seen) == KEPT
            )
        )
        self._target, self._key, self._inputs = target.resolve(), key, files
        self._root = self._target.with_name(f"{self._target.name}.incomplete")
        self._files = self._root / "files"
        #: Where to write the next file.
        self.draft = self._root / "draft"
        #: The input and the output of each file that an earlier run has finished, as relative paths.
        self.resumed: dict[Path, Path] = {}

    def __enter__(self) -> Self:
        if not self._root.parent.is_dir():
            raise InputError(f"The folder {self._root.parent} does not exist.")
        if self._root.exists() and not (self._root / _JOURNAL).is_file():
            raise InputError(f"{self._root} is in the way. Move it, or name another output.")
        if self._root.exists() and any(self._root in Path(f.source.name).resolve().parents for f in self._inputs):
            raise InputError(f"{self._root} holds an input, and an input is never overwritten.")
        self._root.mkdir(0o700, exist_ok=True)
        self._journal = sqlite3.connect(self._root / _JOURNAL, timeout=0, isolation_level=None)
        try:
            self._resume()
        except BaseException:
            self._journal.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._journal.close()
        self.draft.unlink(missing_ok=True)
        if any(path.is_file() for path in self._files.rglob("*")):
            advice = "They cannot be resumed without a key." if self._key.is_random else "The same command resumes."
            warnings.warn(f"The output is incomplete. The finished files are in {self._files}. {advice}", stacklevel=1)
        else:
            shutil.rmtree(self._root)

    def add(self, file: File, name: Path) -> None:
        """Make the draft the output of a file. One with skipped lines is done again on resuming, to list them."""
        (self._files / name).parent.mkdir(parents=True, exist_ok=True)
        self.draft.replace(self._files / name)
        if file.source.path and file.source.path.is_file() and not file.skipped_lines:
            content = self._key.digest("content", file.input_sha256 or "").hex()
            entry = [content, str(name), file.output_sha256, file.encoding, file.tally.to_json(), self._decisions(file)]
            try:
                self._journal.execute("REPLACE INTO finished VALUES (?, ?)", (self._id(file), json.dumps(entry)))
            except sqlite3.Error as error:
                raise InputError(f"{self._root / _JOURNAL} cannot be written: {error}.") from None

    def publish(self) -> None:
        """Turn the finished files into the output folder."""
        if self._target.exists():
            shutil.copymode(self._target, self._files)
        self._files.replace(self._target)

    def discard(self) -> None:
        shutil.rmtree(self._files, ignore_errors=True)

    def _id(self, file: File) -> bytes:
        return self._key.digest("name", str(file.source.relative))

    def _decisions(self, file: File) -> str:
        """Repairing one table may change how the keys of another are decided, which must then be written again.

        So must a file on which a reviewer has decided otherwise.
        """
        return self._key.digest(
            "columns", ascii([file.table, file.decided.spans, file.hidden_in_name, self._verdicts])
        ).hex()

    def _resume(self) -> None:
        entries = self._read_journal()
        for file in self._inputs:
            if file.source.path and not file.error and (entry := entries.pop(self._id(file), None)):
                self._take_over(file, file.source.path, entry)
        if entries:
            raise self._refusal("another key, other settings, or inputs that are now missing")
        kept = {self._files / path for name in self.resumed.values() for path in (name, *name.parents)}
        for path in sorted(set(self._files.rglob("*")) - kept, reverse=True):
            path.rmdir() if path.is_dir() else path.unlink()

    def _read_journal(self) -> dict[bytes, str]:
        """The lock is held until the run ends. No flush is needed, since every output is checked on resuming."""
        try:
            self._journal.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF; BEGIN EXCLUSIVE;"
                "CREATE TABLE IF NOT EXISTS finished (id BLOB PRIMARY KEY, entry TEXT); COMMIT"
            )
            return dict(self._journal.execute("SELECT id, entry FROM finished"))
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise InputError(f"Another run is writing to {self._root}.") from None
            raise self._refusal("a journal that cannot be read") from None

    def _take_over(self, file: File, path: Path, entry: str) -> None:
        content, name, output_sha256, encoding, tally, decisions = json.loads(entry)
        input_sha256, output = sha256_of(path), self._files / name
        if self._key.digest("content", input_sha256).hex() != content:
            raise self._refusal(f"an earlier version of {file.source.name}")
        if output.is_file() and sha256_of(output) == output_sha256 and decisions == self._decisions(file):
            file.is_resumed, file.encoding, file.tally = True, encoding, Tally.from_json(tally)
            file.input_sha256, file.output_sha256 = input_sha256, output_sha256
            self.resumed[file.source.relative] = Path(name)

    def _refusal(self, cause: str) -> InputError:
        return InputError(
            f"{self._root} is from a run with {cause}, so it cannot be resumed. "
            "Repeat that run as it was, or delete the folder to start again."
        )
