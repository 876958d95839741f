import sys
import warnings
from typing import NamedTuple

import pytest

from spacy_pii.cli import main

KEY = "0123456789abcdef" * 2


class Outcome(NamedTuple):
    status: int
    raw: bytes
    err: str

    @property
    def out(self):
        return self.raw.decode()


@pytest.fixture
def cli(tmp_path, monkeypatch, capsysbinary, no_key_from_the_shell):
    """Runs a command line in a folder of its own, on the rules alone, after writing `files` there."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SPACY_PII_KEY", KEY)

    def run(command, files=None, *, detectors="rules"):
        for name, content in (files or {}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        words = command.split() if isinstance(command, str) else command
        monkeypatch.setattr(sys, "argv", ["spacy-pii", *words, *(["--detectors", detectors] if detectors else [])])
        with warnings.catch_warnings(), pytest.raises(SystemExit) as stop:
            warnings.simplefilter("default")
            main()
        out, err = capsysbinary.readouterr()
        return Outcome(stop.value.code, out, err.decode())

    return run


@pytest.fixture
def surrogate():
    """What the library makes of one value under the same key."""
    from spacy_pii import Anonymizer, Finding

    anonymizer = Anonymizer(detectors=["rules"], key=KEY)
    return lambda value, label, **inputs: anonymizer.replace(value, [Finding(0, len(value), label)], **inputs).text
