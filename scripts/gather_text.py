"""Fetch the real text that the bundled model learned from. It needs Debian 12, with pip, npm, gcc and java.

python scripts/gather_text.py configs/real-text.toml OUTPUT

OUTPUT/clean and OUTPUT/mixed get a JSON Lines file for each source. Packages are unpacked, and never installed.
"""

import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from typing import Any

from text_readers import READERS

_DOWNLOAD = {
    "apt": ["apt-get", "download"],
    "pip": [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"],
    "npm": ["npm", "pack", "--ignore-scripts"],
}


def expand(patterns: Iterable[str]) -> Iterator[str]:
    """Spell out each ``{a,b}``, as a shell does."""
    for pattern in patterns:
        if group := re.search(r"\{(.*?)\}", pattern):
            yield from expand(pattern.replace(group[0], choice, 1) for choice in group[1].split(","))
        else:
            yield pattern


def fetch(source: dict[str, Any], folder: Path) -> list[Path]:
    """The source's files: those of its packages that it names, or the output of its commands."""
    for registry in _DOWNLOAD.keys() & source.keys():
        subprocess.run([*_DOWNLOAD[registry], *expand(source[registry])], cwd=folder, check=True, capture_output=True)
    for archive in sorted(folder.iterdir()):
        if archive.suffix == ".deb":
            subprocess.run(["dpkg", "-x", archive, archive.with_suffix("")], check=True)
        else:
            shutil.unpack_archive(archive, archive.with_suffix(""), "zip" if archive.suffix == ".whl" else None)
    for number, command in enumerate(source.get("run", ())):
        with (folder / f"{number}.log").open("wb") as log:
            subprocess.run(shlex.split(command), stdout=log, stderr=log, check=True)
    return sorted({path for pattern in expand(source.get("files", ["*.log"])) for path in folder.glob(pattern)})


def sample(files: Iterable[Path], reader: str, characters: int) -> Iterator[str]:
    """Texts in random order. Of those that differ only in their digits, one is kept."""
    random = Random(0)
    texts = list({re.sub(r"\d+", "", text): text for file in files for text in READERS[reader](file, random)}.values())
    random.shuffle(texts)
    for text in texts:
        if (characters := characters - len(text)) < 0:
            break
        yield text


def gather(config: Path, output: Path) -> None:
    for name, source in tomllib.loads(config.read_text(encoding="utf-8")).items():
        target = output / ("clean" if source.get("clean") else "mixed") / f"{name}.jsonl"
        if target.exists():
            continue
        with tempfile.TemporaryDirectory() as folder:
            texts = list(sample(fetch(source, Path(folder)), source["reader"], source["characters"]))
        if not texts:
            raise SystemExit(f"{name} gave no text.")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts), encoding="utf-8")
        print(f"{name:20}{sum(map(len, texts)):12,} characters  {source['licence']}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    gather(Path(sys.argv[1]), Path(sys.argv[2]))
