"""Tables and SQL dumps inside a text, where a column's header is the cue for every cell under it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from spacy_pii.detect.fields import headers
from spacy_pii.detect.fields.headers import Meaning
from spacy_pii.detect.rules.coordinates import is_axis
from spacy_pii.findings import Finding
from spacy_pii.lang.vocabulary import ANY_LANG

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
_PAIR = re.compile(
    r"""(?<![\w-])(?P<key>[^\W\d][\w-]{2,40}+)(?:(?:["']: ?|=)(?:"([^"\n{<$%]{1,80})"|'([^'\n{<$%]{1,80})')"""
    r"""|=(?P<bare>[^\W\d_]{1,40}+(?>(?:['+-][^\W\d_]{1,40}+){0,4}))(?![\w(\[]|\.\w))"""
)
_NAME_PART = re.compile(r"[^+]+")  # a query string has "+" for a space
_ALIGNED_HEADER = re.compile(r"(?m)^ *+[A-Z][A-Z_]{1,30}+(?>(?: {2,}+[A-Z][A-Z_]{1,30}+){2,}) *+(?=\r?$)")
_ALIGNED_CELL = re.compile(r"\S++(?>(?: \S++)*)")
_HTML_ROW = re.compile(r"(?i)</?table\b|<tr\b(?>(?:[^<]++|<(?!/?t(?:r|able)\b))*)")
_HTML_CELL = re.compile(r"(?i)<t([hd])\b[^<>]*+>([^<]*+)")
_RULE = re.compile(r"[-+|=: ]+")
_STATEMENT = re.compile(
    r"""(?:COPY|INSERT INTO|insert into) (?P<table>[\w."`\[\]]{1,120})(?: ?\((?P<columns>[\w\s,"`\[\]]{1,4000}+)\))?"""
    r"\s{0,20}(?:(?P<copy>FROM stdin;)|VALUES|values)"
)
_CREATE = re.compile(r"""(?i)CREATE TABLE (?:IF NOT EXISTS )?([\w."`\[\]]{1,120})\s{0,20}\(([^;]{1,20000}+)""")
_IN_DEFINITION = re.compile(r"'[^']*+'|\([^()]*+\)|--.*")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_ANGLE = re.compile(r"-?(?:1[0-7]\d|\d\d?)[.,]\d{2,20}")
_AXIS = Meaning("LOCATION", "coordinates")
_ROW_OPENS = re.compile(r"[\s,]{0,40}\(")
_SQL_VALUE = re.compile(r"\s*+(?:[NE]?'((?>(?:[^'\\]|''|\\.)*))'[:\w]*+|([^,()']*+)(?:\([^()]*+\))?)\s*+([,)])")


def cells_under_headers(text: str) -> list[Finding]:
    """Return the cells that their header shows to be personal.

    >>> [(f.span, f.label) for f in cells_under_headers("surname,qty\\nDay,4")]
    [((12, 15), 'PERSON')]
    """
    found = []
    for table, names, rows in _tables(text):
        meanings = _meanings(table, names)
        for row in rows if any(meanings) else ():
            for (start, end), meaning in zip(row, meanings, strict=False):
                value = text[start:end]
                if meaning is _AXIS:
                    if _ANGLE.fullmatch(value.strip()):
                        first, last = headers.core(value)
                        found.append(Finding(start + first, start + last, "LOCATION", "coordinates", 0.9, "rule:table"))
                elif meaning and value != r"\N" and (cell := headers.whole_cell(value, meaning)):
                    found.append(replace(cell.moved(start), score=0.9, source="rule:table"))
    return found


def birth_date_cells(text: str) -> Iterator[_Span]:
    """Yield the places of the cells under a header such as `dob`."""
    for _, names, rows in _tables(text):
        columns = [at for at, name in enumerate(names) if (m := headers.meaning((name,))) and m.kind == "birth_date"]
        yield from (row[at] for row in rows for at in columns if at < len(row))


def names_after_keys(text: str) -> Iterator[Finding]:
    """Yield the values of keys such as `first_name` in a query string, a log line, JSON or a repr."""
    for pair in _PAIR.finditer(text) if "=" in text or '":' in text or "':" in text else ():
        meaning, group = headers.meaning((pair["key"],)), pair.lastindex or 0
        if not (meaning and meaning.sure and meaning.label == "PERSON"):
            continue
        is_variable = pair["bare"] and pair["bare"].islower() and not text.endswith(("?", "&"), 0, pair.start())
        if not is_variable and headers.meaning((pair[group],)) != meaning:  # or it is a form's label
            for part in _NAME_PART.finditer(text, *pair.span(group)):
                if cell := headers.whole_cell(part[0], meaning):
                    yield replace(cell.moved(part.start()), score=0.9, source="rule:key")


def _tables(text: str) -> list[tuple[str, list[str], list[list[_Span]]]]:
    if "\n" not in text and "\r" not in text:  # a header alone is no table
        return [*_in_html(text), *_dumped(text)]
    return [*_delimited(text), *_aligned(text), *_in_html(text), *_dumped(text)]


def _meanings(table: str, names: Sequence[str]) -> list[Meaning | None]:
    """A bare "name" is a person's only in a table of people. Dates are left to the rules, which know where one ends."""
    meanings = [_AXIS if is_axis(n, ANY_LANG) else headers.meaning((n,)) or headers.meaning((table, n)) for n in names]
    of_people = headers.lists_people(table) or any(m and m.label in ("EMAIL", "PHONE", "AGE") for m in meanings)
    return [m if m and (m.sure or (m.label == "PERSON" and of_people)) else None for m in meanings]


def _delimited(text: str) -> Iterator[tuple[str, list[str], list[list[_Span]]]]:
    position = 0
    while header := _HEADER.search(text, position):
        mark = header[1] or header[2]
        names = [text[start:end].strip("`* \r") for start, end in _cells(text, *header.span(), mark)]
        rows, position = _rows(text, header.end(), mark, len(names))
        yield "", names, rows


def _aligned(text: str) -> Iterator[tuple[str, list[str], list[list[_Span]]]]:
    """Columns that spaces align under a header in capitals, as commands print them."""
    position = 0
    while header := _ALIGNED_HEADER.search(text, position):
        names, rows, position = _ALIGNED_CELL.findall(header[0]), [], header.end()
        for line in _LINE.finditer(text, position):
            cells = [cell.span() for cell in _ALIGNED_CELL.finditer(text, *line.span())]
            if len(cells) != len(names) or text.count("\n", position, line.start()) > 1:
                break
            rows.append(cells)
            position = line.end()
        yield "", names, rows


def _in_html(text: str) -> Iterator[tuple[str, list[str], list[list[_Span]]]]:
    names: list[str] = []
    for row in _HTML_ROW.finditer(text):
        cells = list(_HTML_CELL.finditer(text, *row.span()))
        if all(cell[1] in "hH" for cell in cells):  # also at a table's edge, which has no cells
            names = [cell[2] for cell in cells]
        elif len(cells) == len(names):
            yield "", names, [[cell.span(2) for cell in cells]]


def _dumped(text: str) -> Iterator[tuple[str, list[str], list[list[_Span]]]]:
    if not _STATEMENT.search(text):
        return
    position = 0
    created = {_bare(table): _columns(body) for table, body in _CREATE.findall(text)}
    while statement := _STATEMENT.search(text, position):
        table = _bare(statement["table"])
        names = list(map(_bare, statement["columns"].split(","))) if statement["columns"] else created.get(table, [])
        read = _rows(text, statement.end(), "\t", len(names)) if statement["copy"] else _tuples(text, statement.end())
        rows, position = read
        yield table, names, rows


def _bare(name: str) -> str:
    return name.rpartition(".")[2].strip('"`[] \t\r\n')


def _columns(definitions: str) -> list[str]:
    """Return the first word of each definition in CREATE TABLE. Constraints come last, where no value meets them."""
    return [_bare("".join(part.split()[:1])) for part in _IN_DEFINITION.sub("", definitions).split(",")]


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
            is_value = value[1] is not None or _NUMBER.fullmatch(value[2].strip())
            rows[-1].append(value.span(1 if value[1] is not None else 2) if is_value else (position, position))
            position = value.end()
            if value[3] == ")":
                break
    return rows, position
