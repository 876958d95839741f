"""``collect``: documents to passages, without duplicates and junk."""

import hashlib
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from spacy_pii.distill.passages import PARAGRAPH, cut, guess_language, junk, plain
from spacy_pii.distill.store import Passage
from spacy_pii.errors import InputError
from spacy_pii.formats.base import Options, Piece
from spacy_pii.formats.records import Record
from spacy_pii.formats.registry import format_of
from spacy_pii.formats.sources import Source, list_sources
from spacy_pii.lang import parse_lang

_LEAST_WORDS = 3


def collect(docs: Path, counts: Counter[str], lang: str | None = None) -> Iterator[Passage]:
    """The passages of a file or a folder. `counts` gains what was read, kept and dropped."""
    code = lang and parse_lang(lang).code
    seen: set[bytes] = set()
    for source in list_sources([docs.expanduser()]):
        try:
            for name, text in _documents(source, counts):
                counts["documents"] += 1
                language = code or guess_language(text)
                yield from (Passage(name, language, passage) for passage in _passages(text, seen, counts))
        except InputError as error:
            counts["dropped: unreadable files"] += 1
            warnings.warn(str(error), stacklevel=2)
    if not counts["passages"]:
        raise InputError(f"{docs} has no usable text.")


def _passages(text: str, seen: set[bytes], counts: Counter[str]) -> Iterator[str]:
    def unless_junk(paragraph: re.Match[str]) -> str:
        if reason := junk(paragraph[0]):
            counts[f"dropped: {reason}"] += 1
        return "" if reason else paragraph[0]

    text = PARAGRAPH.sub(unless_junk, re.sub(r"\r\n?", "\n", text))
    text = re.sub(r"\n\s*\n", "\n\n", text)
    for start, end in cut(text):
        words = plain(text[start:end])
        digest = hashlib.sha256(words.encode()).digest()[:16]
        if len(words.split()) < _LEAST_WORDS:
            counts["dropped: too short"] += 1
        elif digest in seen:
            counts["dropped: duplicates"] += 1
        else:
            seen.add(digest)
            counts["passages"] += 1
            yield text[start:end]


def _documents(source: Source, counts: Counter[str]) -> Iterator[tuple[str, str]]:
    """A text file is one document. In a table or in JSON, each record is one."""
    format = format_of(source.relative, source.name)
    name = source.relative.as_posix().encode(errors="backslashreplace").decode()
    pieces, number = list[str](), 0
    with source.open() as stream:
        for unit in format(stream, source.name, Options()).read():
            if isinstance(unit, Piece):
                pieces.append(unit.text if unit.offset or not pieces else "\n\n" + unit.text)
                continue
            number += unit.is_data
            if unit.fault:
                counts["dropped: broken records"] += 1
                if counts["dropped: broken records"] <= 5:
                    warnings.warn(str(unit.error(source.name, unit.fault)), stacklevel=2)
            elif unit.is_data:
                yield f"{name}#{number}", _record_text(unit)
    if pieces:
        yield name, "".join(pieces)


def _record_text(record: Record) -> str:
    """A record's field `text` if it has one, and else all its values, each after its name."""
    fields = [
        (next((key for key in reversed(cell.path) if isinstance(key, str)), "value"), cell.text.strip())
        for cell in record.cells
        if cell.kind == "value"
    ]
    texts = [value for name, value in fields if name.strip().lower() == "text"]
    return "\n\n".join(texts) if texts else "\n".join(f"{name}: {value}" for name, value in fields)
