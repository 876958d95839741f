"""Where each file goes in the output folder."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from urllib.parse import quote, unquote

from spacy_pii.formats.sources import Source


class NewNames:
    """Renames files and folders one by one. Two that would get one name, in any letter case, are numbered.

    `rename` takes a name and whether it is a folder's. `settled` has the files that an earlier run has placed.
    """

    def __init__(self, rename: Callable[[str, bool], str], settled: Mapping[Path, Path]) -> None:
        self._rename = rename
        self._settled = {
            old: new
            for source, target in settled.items()
            for old, new in zip([source, *source.parents], [target, *target.parents], strict=True)
        }
        self._taken = {str(path).casefold() for path in self._settled.values()}
        self._given = {Path(): Path()}
        self._last_number: Counter[str] = Counter()

    def of(self, relative: Path, *, is_folder: bool = False) -> Path:
        if relative not in self._given:
            # A settled name is renamed too, since that counts its findings.
            wanted = self.of(relative.parent, is_folder=True) / self._rename(relative.name, is_folder)
            self._given[relative] = self._settled.get(relative) or self._free(wanted)
        return self._given[relative]

    def _free(self, wanted: Path) -> Path:
        path, name = wanted, str(wanted).casefold()
        while str(path).casefold() in self._taken:
            self._last_number[name] += 1
            path = wanted.with_name(f"{wanted.stem}-{self._last_number[name] + 1}{wanted.suffix}")
        self._taken.add(str(path).casefold())
        return path


class Links:
    """Makes the links between the files of a run follow their new names."""

    def __init__(self, names: NewNames, sources: Iterable[Source]) -> None:
        self._names = names
        self._files = {os.path.abspath(each.path): each.relative for each in sources if each.path and not each.fault}
        self._folders = {
            str(folder): relative
            for path, file in self._files.items()
            for folder, relative in zip(Path(path).parents, file.parents[:-1], strict=False)
        }
        self._unnamed = iter(self._files.values())

    def renamed(self, source: Source, link: str) -> str | None:
        """Return the new relative path for a link in `source`, or None if it leads to nothing in the run."""
        path = unquote(link).replace("\\", "/").removeprefix("file://")
        old = os.path.abspath(os.path.join(source.path.parent, path)) if source.path and path else ""
        if not (target := self._files.get(old) or self._folders.get(old)):
            return None
        for file in self._unnamed:  # all in their order, so that a resumed run numbers equal names alike
            self._names.of(file)
        target = self._names.of(target, is_folder=old in self._folders)
        new = Path(os.path.relpath(target, self._names.of(source.relative).parent)).as_posix() + "/" * (path[-1] == "/")
        if unquote(link) != link:
            return quote(new)
        return "".join(char if char in link else quote(char) for char in new)
