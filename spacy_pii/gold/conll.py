"""CoNLL files: a token a line, with IOB, IOB2, BILUO, IOBES or bare tags."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from spacy_pii.errors import InputError
from spacy_pii.gold.labelled import Labelled, Mark, numbered_lines

_TAG = re.compile(r"O|([BIELSU])[-_](\S+)", re.IGNORECASE)
_BARE_TAG = re.compile(r"[^\W\d]\w+")
_NEW_DOCUMENT = re.compile(r"-DOCSTART-|# ?newdoc\b")
_METADATA = re.compile(r"# ?[\w.]+ ?= ")


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_conll(path: Path) -> Iterator[Labelled]:
    """A document for each ``-DOCSTART-`` or ``# newdoc``; without those, one for each sentence.

    The text is the tokens with spaces between them, and a line for each sentence.
    """
    documents = _documents(path)
    sentences = [sentence for document in documents for sentence in document]
    if not sentences:
        return
    token, tags = _columns(path, sentences)
    for number, document in enumerate(documents, 1):
        lines, marks, offset = [], [], 0
        for sentence in document:
            words = [row.cells[token] for row in sentence]
            for column in tags:
                marks += _marks(words, [row.cells[column] for row in sentence], offset)
            lines.append(" ".join(words))
            offset += len(lines[-1]) + 1
        yield Labelled(str(number), "\n".join(lines), tuple(marks), file=str(path), line=document[0][0].line)


def _documents(path: Path) -> list[list[list[_Row]]]:
    documents: list[list[list[_Row]]] = [[[]]]
    for number, line in numbered_lines(path):
        line = line.strip(" \t")
        cells = re.split(r" *\t[ \t]*" if "\t" in line else " +", line)
        if _NEW_DOCUMENT.match(line):
            documents.append([[]])
        elif not line.strip():
            documents[-1].append([])
        elif not _is_comment(line, cells):
            documents[-1][-1].append(_Row(number, cells))
    if len(documents) == 1:
        documents = [[sentence] for sentence in documents[0]]
    return [sentences for document in documents if (sentences := [rows for rows in document if rows])]


def _is_comment(line: str, cells: list[str]) -> bool:
    """A hashtag is a token, and has a tag beside it."""
    is_token = any(map(_TAG.fullmatch, cells[1:])) or (len(cells) == 2 and cells[0] != "#" and cells[1].isupper())
    return line.startswith("#") and (bool(_METADATA.match(line)) or not is_token)


def _columns(path: Path, sentences: list[list[_Row]]) -> tuple[int, list[int]]:
    """The tokens' column, and the columns of entity tags: nested entities take several."""
    rows = [row for sentence in sentences for row in sentence]
    width = max(2, Counter(len(row.cells) for row in rows).most_common(1)[0][0])
    for row in rows:
        if len(row.cells) != width:
            raise InputError(f"{path}:{row.line}: a CoNLL line here needs {width} columns, with a token and its tag.")
    numbered = width > 2 and all(row.cells[0] == str(i) for rows in sentences for i, row in enumerate(rows, 1))
    tags = []
    for column in range(1 + numbered, width):
        cells = Counter(row.cells[column] for row in rows)
        matches = {cell: match for cell in cells if (match := _TAG.fullmatch(cell))}
        labels = {match[2] for match in matches.values() if match[2]}
        is_tags = 2 * sum(cells[cell] for cell in matches) >= len(rows) or (matches and column == width - 1)
        if not is_tags or (column < width - 1 and labels & {"NP", "VP", "PP"}):  # CoNLL-2003 tags phrases too
            continue
        for row in rows:
            if row.cells[column] not in matches and (labels or not _BARE_TAG.fullmatch(row.cells[column])):
                raise InputError(f"{path}:{row.line}: column {column + 1} is not a tag such as O or B-PER.")
        tags.append(column)
    if not tags:
        raise InputError(f"{path}:{rows[0].line}: no column has CoNLL tags such as O and B-PER.")
    return int(numbered), tags


def _marks(words: Sequence[str], tags: Sequence[str], offset: int) -> list[Mark]:
    marks: list[Mark] = []
    open_label = None
    for word, tag in zip(words, tags, strict=True):
        match = _TAG.fullmatch(tag)
        position, label = ((match[1] or "O").upper(), match[2]) if match else ("I", tag)
        if label:
            continues = position in "IEL" and label == open_label
            marks.append(Mark(marks.pop().start if continues else offset, offset + len(word), label))
        open_label = label if position in "BI" else None
        offset += len(word) + 1
    return marks
