"""Output that appears whole or not at all."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from spacy_pii.errors import InputError


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """A path at which to make a file or a folder. It becomes `target` if the block succeeds."""
    target = target.resolve()
    if not target.parent.is_dir():
        raise InputError(f"The folder {target.parent} does not exist.")
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".spacy-pii-") as scratch:
        draft = Path(scratch) / "draft"
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


@contextmanager
def whole_output(target: Path | None) -> Iterator[BinaryIO]:
    """A stream whose bytes reach `target`, or standard output, only if the block succeeds."""
    if target is not None and target.is_dir():
        raise InputError(f"{target} is a folder. Name a file to write.")
    if target is not None and (target.is_file() or not target.exists()):
        with staged(target) as draft, draft.open("w+b") as stream:
            yield stream
        return
    with tempfile.TemporaryFile() as spool:
        yield spool
        spool.seek(0)
        if target is None:
            shutil.copyfileobj(spool, sys.stdout.buffer)
            sys.stdout.buffer.flush()
        else:  # a device or a pipe, which a rename would destroy
            with target.open("wb") as device:
                shutil.copyfileobj(spool, device)
