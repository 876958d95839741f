"""Where a review writes. Only the released files go into the output."""

import json
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from spacy_pii.batch.reading import sha256_of
from spacy_pii.errors import InputError, SettingError
from spacy_pii.formats.sources import Source, check_output


class Outputs:
    """The decisions, the gold and the report are in ``OUT.review`` beside the output, unless they are named."""

    def __init__(
        self, output: Path, decisions: Path | None = None, gold: Path | None = None, report: Path | None = None
    ) -> None:
        self.output = output if output.name not in ("", "..") else output.resolve()
        self.folder = self.output.with_name(f"{self.output.name}.review")
        self.decisions = decisions or self.folder / "decisions.jsonl"
        self.gold = gold or self.folder / "gold.jsonl"
        self.report = report or self.folder / "report.json"
        #: A release is made in here, and then moved.
        self._scratch = self.folder / "release.incomplete"
        self.draft = self._scratch / "output"
        self._stamp = self.folder / "released.sha256"

    def check(self, paths: Sequence[Path], sources: Sequence[Source], others: Sequence[Path]) -> None:
        """Refuse now what would fail, overwrite an input or one of the `others`, or be released by mistake."""
        self._is_folder = len(paths) > 1 or paths[0].is_dir()
        own = {"--decisions": self.decisions, "--gold": self.gold, "--report": self.report}
        taken = [path.expanduser().resolve() for path in (self.output, *own.values(), *others)]
        for option, path in {"-o": self.output, **own}.items():
            check_output(path, paths, sources, folder=False)
            if taken.count(path.resolve()) > 1 or (option in own and path.resolve().is_relative_to(taken[0])):
                raise SettingError(f"{option} needs a place of its own. The output holds only what is released.")
            if path.is_dir() and (option in own or not self._is_folder):
                raise InputError(f"{path} is a folder. Name a file to write.")
            if path.parent != self.folder and not path.resolve().parent.is_dir():
                raise InputError(f"The folder {path.parent} does not exist.")
        self._check_replaceable()

    @property
    def released(self) -> str | None:
        """The fingerprint of what the output was made from, if there is a release."""
        return self._stamp.read_text() if self._stamp.exists() and self.output.exists() else None

    def clear_draft(self) -> None:
        shutil.rmtree(self._scratch, ignore_errors=True)

    def start_draft(self) -> None:
        self._check_replaceable()
        self.clear_draft()
        self._scratch.mkdir()

    def publish(self, fingerprint: str) -> None:
        """Put the draft in the place of the output, and of an earlier release."""
        target = self.output.resolve()
        if target.is_dir():
            shutil.copymode(target, self.draft)
            shutil.rmtree(target)
        shutil.move(self.draft, target)
        self._stamp.write_text(fingerprint)

    def _check_replaceable(self) -> None:
        """An output folder may hold the files that the report of an earlier release lists, and no others."""
        if not (self._is_folder and self.output.exists()):
            return
        released = set()
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            released = {file.get("output_sha256") for file in json.loads(self.report.read_bytes())["files"]}
        inside = (path for path in self.output.rglob("*") if not path.is_dir())
        if not self.output.is_dir() or any(not (path.is_file() and sha256_of(path) in released) for path in inside):
            raise InputError(f"{self.output} holds what this review has not released. Name a new or empty folder.")
