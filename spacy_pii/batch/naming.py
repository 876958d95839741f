"""Where each file goes in the output folder."""

from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path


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
