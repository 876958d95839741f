"""`anonymize --follow`: each line of a pipe is written as soon as it has come."""

import io
import warnings
from collections import Counter
from typing import BinaryIO

from spacy_pii.batch.job import Job
from spacy_pii.batch.namesakes import NOT_FOUND
from spacy_pii.batch.tally import Tally
from spacy_pii.engine.core import Engine
from spacy_pii.engine.lines import Lines
from spacy_pii.errors import InputError, SettingError
from spacy_pii.policy.kept_person import KEPT

_LONGEST_LINE = 10_000_000


def follow(job: Job, source: BinaryIO, target: BinaryIO) -> Tally:
    """Anonymise lines of text until the source ends, and return what was found."""
    if job.fields.required or job.fields.named or job.format not in (None, "text") or job.workers > 1:
        raise SettingError("--follow reads lines of text in one process. Leave out --format, --workers and the fields.")
    encoding, tally, lacks_person = job.encoding or "utf-8", Tally(), bool(job.settings.keep_person)
    lines = Lines(Engine(job.settings), subject=job.subject, tenant=job.tenant, known=job.known)
    try:
        reader = io.TextIOWrapper(source, encoding, errors="surrogateescape", newline="\n")
    except LookupError:
        raise SettingError("--encoding names no known text encoding. Examples: utf-8, cp1252.") from None
    writer = io.TextIOWrapper(target, encoding, errors="replace", newline="\n")
    try:
        while line := reader.readline(_LONGEST_LINE):
            if len(line) == _LONGEST_LINE or "\0" in line:
                raise InputError(f"The input is binary, or has a line of over {_LONGEST_LINE:,} characters.")
            result = lines.anonymize(_readable(line))
            tally.count(Counter(finding.label for finding in result.findings))
            lacks_person &= all(finding.kind != KEPT for finding in result.findings)
            writer.write(result.text)
            writer.flush()
    finally:
        reader.detach()
        writer.detach()
    if lacks_person:
        warnings.warn(NOT_FOUND, stacklevel=1)
    return tally


def _readable(line: str) -> str:
    """Read stray bytes as Windows-1252, so that one odd line neither ends the run nor hides a name."""
    strays = {
        ord(char): bytes([ord(char) - 0xDC00]).decode("cp1252", "replace")
        for char in line
        if "\udc80" <= char <= "\udcff"
    }
    return line.translate(strays)
