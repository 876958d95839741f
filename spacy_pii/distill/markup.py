"""The corpus's inline markup, and its checker.

A file ``corpus/<language>/<name>.txt`` holds passages. Each opens with a line ``=== genre``, or
``=== genre negative`` if it has no PII, and marks its spans as ``[[Anna Smith|PERSON]]``.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from spacy_pii.errors import InputError
from spacy_pii.gold.labelled import Labelled, Mark
from spacy_pii.labels import CLASSES
from spacy_pii.metrics.words import WORD

MIN_WORDS, MAX_WORDS = 20, 150

_MARK = re.compile(r"\[\[(?!\[)((?:(?!\[\[|\]\]).)+?)\|([A-Z_]+)\]\]", re.DOTALL)
_HEADER = re.compile(r"^=== ([a-z-]+)( negative)?\n", re.MULTILINE)
_LEFTOVER = re.compile(r"\|[A-Z]{2,}\]|\[\[[^\]\n]*\|[A-Za-z]|^=== [a-z]", re.MULTILINE)


def parse(marked: str) -> tuple[str, tuple[Mark, ...]]:
    """The plain text and its spans.

    >>> text, [span] = parse("Ask [[Ola|PERSON]].")
    >>> text, span.start, span.end
    ('Ask Ola.', 4, 7)
    """
    spans, removed = [], 0
    for mark in _MARK.finditer(marked):
        start = mark.start() - removed
        spans.append(Mark(start, start + len(mark[1]), mark[2]))
        removed += len(mark[0]) - len(mark[1])
    return _MARK.sub(r"\1", marked), tuple(spans)


def read_corpus(folder: Path) -> list[Labelled]:
    """Every passage, with ``<language>/<file>:<line>`` as its id. One error lists all faults."""
    passages, faults = [], []
    seen: set[str] = set()
    for path in sorted(folder.glob("*/*.txt")):
        for line, negative, marked in _passages(path):
            passage = Labelled(f"{path.parent.name}/{path.name}:{line}", *parse(marked), lang=path.parent.name)
            faults += [f"{passage.id}: {fault}" for fault in _faults(passage, negative, seen)]
            seen.add(passage.text.casefold())
            passages.append(passage)
    if faults:
        raise InputError("\n".join([f"{folder} has faults:", *faults]))
    return passages


def _passages(path: Path) -> Iterator[tuple[int, bool, str]]:
    text = path.read_text(encoding="utf-8-sig")
    headers = list(_HEADER.finditer(text))
    if not headers or text[: headers[0].start()].strip():
        raise InputError(f"{path}:1: the file must open with a line such as `=== ticket`.")
    for header, end in zip(headers, [*(h.start() for h in headers[1:]), len(text)], strict=True):
        yield text.count("\n", 0, header.start()) + 1, bool(header[2]), text[header.end() : end].strip("\n")


def _faults(passage: Labelled, negative: bool, seen: set[str]) -> Iterator[str]:
    values = [passage.text[span.start : span.end] for span in passage.spans]
    words = len(WORD.findall(passage.text))
    checks = {
        f"{words} words, not {MIN_WORDS} to {MAX_WORDS}": not MIN_WORDS <= words <= MAX_WORDS,
        "a broken mark or header": _LEFTOVER.search(passage.text),
        "an unknown label": any(span.label not in CLASSES for span in passage.spans),
        "a span starts or ends with a space": any(value != value.strip() for value in values),
        "a negative passage has a span": negative and passage.spans,
        "a duplicate": passage.text.casefold() in seen,
    }
    return (fault for fault, found in checks.items() if found)
