import io
import os
import subprocess
import sys

import pytest

from spacy_pii.batch.following import follow
from spacy_pii.batch.job import Job
from spacy_pii.settings import Settings

KEY = "ab" * 16


def followed(data, mode="tag"):
    target = io.BytesIO()
    follow(Job(Settings(detectors=["rules"], key=KEY, mode=mode)), io.BytesIO(data), target)
    return target.getvalue()


def test_a_line_is_written_before_the_pipe_ends():
    command = ["-m", "spacy_pii", "anonymize", "--follow", "--policy=logs", "--mode=tag", "--detectors=rules"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, *command], env=os.environ | {"SPACY_PII_KEY": KEY}, **pipes) as run:
        for name, number in (("jo", 1), ("al", 2), ("jo", 1)):
            run.stdin.write(f"2024-03-05 from {name}@fernpost.org\r\n".encode())
            run.stdin.flush()
            assert run.stdout.readline() == f"2024-03-05 from <EMAIL_{number}>\r\n".encode()
        assert b"EMAIL 3" in run.communicate()[1]
    assert run.returncode == 0


@pytest.mark.parametrize("lines_before", [0, 30])
def test_a_long_private_key_is_hidden_line_by_line(lines_before):
    begin, end = (f"-----{edge} RSA PRIVATE".encode() + b" KEY-----\n" for edge in ("BEGIN", "END"))
    start = b"all is well.\n" * lines_before + begin
    new = followed(start + (b"Ab3/" * 16 + b"\n") * 50 + end + b"done", "mask")
    assert new == start + (b"*" * 64 + b"\n") * 50 + end + b"done"


def test_a_stray_byte_hides_nothing():
    assert followed(b"caf\xe9 j\xf6rg@fernpost.org\n") == "café <EMAIL_1>\n".encode()


@pytest.mark.parametrize("options", ["app.log", "-o out.log", "--workers 2", "--format csv", "--field name"])
def test_options_for_files_are_refused(cli, options):
    outcome = cli(f"anonymize --follow {options}", {"app.log": "x"})
    assert outcome.status == 2 and "--follow" in outcome.err
