"""Tables and SQL dumps inside a text, where a column's header is the cue for every cell under it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from spacy_pii.detect.fields import headers
from spacy_pii.detect.fields.headers import Meaning
from spacy_pii.findings import Finding

_Span = tuple[int, int]

_LINE = re.compile(r"[^\r\n]+")
_NAME = r"""["`*]{0,2}[^\W\d_][\w.#/()-]{0,30}+(?: [\w.#/()-]{1,30}+){0,2}["`*]{0,2}"""
# A comma or a semicolon with a space after it is prose. The first column of an export may have no name.
_HEADER = re.compile(
    rf"^(?: *+\|? *+(?:{_NAME}|#)(?>(?: *+(\|) *+{_NAME})+) *+\|? *+"
    rf"|(?:{_NAME}|#)?([\t,;]){_NAME}(?>(?:\2{_NAME})*))\r?$",
    re.MULTILINE,
)
_CELLS = {mark: re.compile(rf'(?:"((?>(?:[^"]|"")*))"(?![^{mark}])|([^{mark}]*+))(?:[{mark}]|\Z)') for mark in "|\t,;"}
_RULE = re.compile(r"[-+|=: ]+")
_STATEMENT = re.compile(
    r"""(?:COPY|INSERT INTO|insert into) (?P<table>[\w."`\[\]]{1,120}) ?\((?P<columns>[\w\s,"`\[\]]{1,4000}+)\)"""
    r"\s{0,20}(?:(?P<copy>FROM stdin;)|VALUES|values)"
)
_ROW_OPENS = re.compile(r"[\s,]{0,40}\(")
_SQL_VALUE = re.compile(r"\s*+(?:[NE]?'((?>(?:[^'\\]|''|\\.)*))'[:\w]*+|([^,()']*+)(?:\([^()]*+\))?)\s*+([,)])")


def cells_under_headers(text: str) -> list[Finding]:
    """Return the cells that their header shows to be personal.

    >>> [(f.span, f.label) for f in cells_under_headers("surname,qty\\nDay,4")]
    [((12, 15), 'PERSON')]
    """
    found = []
    for table, names, rows in (*_delimited(text), *_dumped(text)):
        meanings = _meanings(table, names)
        for row in rows if any(meanings) else ():
            for (start, end), meaning in zip(row, meanings, strict=False):
                value = text[start:end]
                if meaning and value != r"\N" and (cell := headers.whole_cell(value, meaning)):
                    found.append(replace(cell.moved(start), score=0.9, source="rule:table"))
    return found


def _meanings(table: str, names: Sequence[str]) -> list[Meaning | None]:
    """A bare "name" is a person's only in a table of people. Dates are left to the rules, which know where one ends."""
    meanings = [headers.meaning((name,)) or headers.meaning((table, name)) for name in names]
    of_people = headers.lists_people(table) or any(m and m.label in ("EMAIL", "PHONE", "AGE") for m in meanings)
    return [m if m and (m.sure or (m.label == "PERSON" and of_people)) else None for m in meanings]


def _delimited(text: str) -> Iterator[tuple[str, list[str], list[list[_Span]]]]:
    position = 0
    while header := _HEADER.search(text, position):
        mark = header[1] or header[2]
        names = [text[start:end].strip("`* \r") for start, end in _cells(text, *header.span(), mark)]
        rows, position = _rows(text, header.end(), mark, len(names))
        yield "", names, rows


def _dumped(text: str) -> Iterator[tuple[str, list[str], list[list[_Span]]]]:
    position = 0
    while statement := _STATEMENT.search(text, position):
        names = [name.strip('"`[] \t\r\n') for name in statement["columns"].split(",")]
        read = _rows(text, statement.end(), "\t", len(names)) if statement["copy"] else _tuples(text, statement.end())
        rows, position = read
        yield statement["table"].rpartition(".")[2].strip('"`[]'), names, rows


def _rows(text: str, position: int, mark: str, width: int) -> tuple[list[list[_Span]], int]:
    """The lines that follow and have as many cells as the header, and where the last one ends."""
    rows = []
    for line in _LINE.finditer(text, position):
        if text.count("\n", position, line.start()) > 1:
            break
        if not _RULE.fullmatch(line[0]):
            if len(cells := _cells(text, *line.span(), mark)) != width:
                break
            rows.append(cells)
        position = line.end()
    return rows, position


def _cells(text: str, start: int, end: int, mark: str) -> list[_Span]:
    cells = []
    for cell in _CELLS[mark].finditer(text, start, end):
        cells.append(cell.span(cell.lastindex or 0))
        if not cell[0].endswith(mark):
            break
    return cells


def _tuples(text: str, position: int) -> tuple[list[list[_Span]], int]:
    """The rows after VALUES, and where the last one ends."""
    rows: list[list[_Span]] = []
    while opening := _ROW_OPENS.match(text, position):
        rows.append([])
        position = opening.end()
        while value := _SQL_VALUE.match(text, position):
            # Without quotes, only a number is a value: the rest are placeholders, functions and NULL.
            is_value = value[1] is not None or value[2].strip().isdecimal()
            rows[-1].append(value.span(1 if value[1] is not None else 2) if is_value else (position, position))
            position = value.end()
            if value[3] == ")":
                break
    return rows, position
