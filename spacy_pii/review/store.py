"""The decisions file of a review. Each change is on disk before it counts."""

import json
import os
from collections.abc import Collection, Mapping, Sequence
from hashlib import sha256
from pathlib import Path

from spacy_pii.batch.decided import Decided
from spacy_pii.batch.places import Place
from spacy_pii.engine.corrections import Correction
from spacy_pii.errors import InputError
from spacy_pii.formats.output import staged

Spans = Mapping[Place, Sequence[Correction]]


class Store:
    """Each change has the next `step`, so undoing removes the highest, in every document and after a restart too."""

    def __init__(
        self, path: Path, decided: dict[str, Decided], path_hashes: Mapping[str, str], everywhere: Collection[int]
    ) -> None:
        self._path, self._decided, self._path_hashes = path, decided, path_hashes
        #: The steps that decided for everywhere, and the documents that could not be searched for them.
        self._everywhere, self.unreadable = set(everywhere), set[str]()
        self._lines = {digest: self._line(digest, own) for digest, own in decided.items()}
        self._steps = {digest: _last_step(own) for digest, own in decided.items()}
        self._stamp = self._read_stamp()

    def __getitem__(self, digest: str) -> Decided:
        return self._decided.get(digest, Decided())

    @property
    def step(self) -> int:
        """The last step, or 0 if there is nothing to undo."""
        return max(self._steps.values(), default=0)

    def fingerprint(self) -> str:
        """Return a hash of the inputs and their spans. Marking a document as reviewed does not change it."""
        spans = {d: self._lines[d].partition('"spans"')[2] for d, own in self._decided.items() if own.spans}
        return sha256("".join(d + spans.get(d, "") for d in sorted(self._path_hashes)).encode()).hexdigest()

    def last_changed(self) -> list[str]:
        """Return the documents that the last step changed."""
        step = self.step
        return [digest for digest, own in self._steps.items() if own == step > 0]

    def add(self, added: Mapping[str, Spans], *, everywhere: bool = False) -> None:
        """Save corrections in any documents. Those that have no step yet make up the next."""
        step, changed = self.step + 1, {}
        for digest, spans in added.items():
            old = self[digest].spans
            new = {at: [*old.get(at, ()), *(c._replace(step=c.step or step) for c in cs)] for at, cs in spans.items()}
            changed[digest] = self[digest]._replace(spans={**old, **new})
        self.save(changed, self._everywhere | {step} if everywhere else None)

    def mark(self, digest: str, *, is_reviewed: bool) -> None:
        self.save({digest: self[digest]._replace(is_reviewed=is_reviewed, step=(self.step + 1) * is_reviewed)})

    def undo(self) -> None:
        step, changed = self.step, {}
        for digest in self.last_changed():
            old = self[digest]
            spans = {at: left for at, own in old.spans.items() if (left := [c for c in own if c.step != step])}
            changed[digest] = Decided(spans) if old.step == step else old._replace(spans=spans)
        self.save(changed, self._everywhere - {step})

    def save(self, changed: Mapping[str, Decided], everywhere: set[int] | None = None) -> None:
        """Replace the file as a whole, so that a kill leaves the old one or the new one."""
        if self._read_stamp() != self._stamp:
            raise InputError(f"Another program has changed {self._path}. Start the review again to read it.")
        lines = self._lines | {digest: self._line(digest, own) for digest, own in changed.items()}
        everywhere = self._everywhere if everywhere is None else everywhere
        written = list(filter(None, lines.values()))
        if everywhere and written:
            searched = {d: bool(lines.get(d)) for d in self._path_hashes if d not in self.unreadable}
            more = {"everywhere": sorted(everywhere), "searched": searched}
            for at in (0, -1):  # twice, since the line of a changed document gets deleted
                written[at] = json.dumps(json.loads(written[at]) | more) + "\n"
        with staged(self._path) as draft, draft.open("w", encoding="ascii") as file:
            file.writelines(written)
            file.flush()
            os.fsync(file.fileno())
        self._stamp, self._lines, self._everywhere = self._read_stamp(), lines, everywhere
        self._decided |= changed
        self._steps |= {digest: _last_step(own) for digest, own in changed.items()}
        _sync_folder(self._path.resolve().parent)

    def _read_stamp(self) -> tuple[int, ...] | None:
        stat = self._path.stat() if self._path.exists() else None
        return stat and (stat.st_ino, stat.st_mtime_ns, stat.st_size)

    def _line(self, digest: str, decided: Decided) -> str:
        spans = [
            place.to_json() | {name: value for name, value in c._asdict().items() if value or name == "start"}
            for place, own in decided.spans.items()
            for c in own
        ]
        line = {"sha256": digest, "path_sha256": self._path_hashes[digest], "reviewed": decided.is_reviewed}
        step = {"step": decided.step} if decided.step else {}
        return json.dumps({**line, **step, "spans": spans}) + "\n" if spans or decided.is_reviewed else ""


def _last_step(decided: Decided) -> int:
    return max([decided.step, *(c.step for own in decided.spans.values() for c in own)])


def _sync_folder(folder: Path) -> None:
    """A rename survives a power cut only once its folder is written. Windows cannot open one."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
