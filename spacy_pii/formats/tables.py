"""CSV and TSV as people save them.

The standard `csv` module forgets which cells had quotes and how each row ended, and both must come back.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import ClassVar, NamedTuple

from spacy_pii.cells import Cell, Edit, FieldPath, apply_edits, name_of
from spacy_pii.detect.fields import headers
from spacy_pii.errors import InputError
from spacy_pii.formats.base import Edits
from spacy_pii.formats.records import MAX_RECORD, TOO_LONG, Record, read_lines, splice
from spacy_pii.formats.text import TextFormat

_DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_SAMPLE_LINES = 200
_HEADER_WITHIN = 30
_SEP_LINE = re.compile(r"sep=([^\w\"\r\n])\s*", re.IGNORECASE)
_QUOTED_BODY = re.compile(r'(?>(?:[^"]++|"")*)')
_DATA = re.compile(r"[\W\d_]*\d[\W\d_]*|\S+@\S+")
_YEAR = re.compile(r"(?:19|20)\d\d")
_CUT_SHORT = "a quote is opened and never closed"


class Csv(TextFormat[Record]):
    name, units, can_skip_records = "csv", (Record,), True
    endings: ClassVar[tuple[str, ...]] = (".csv",)

    def read(self) -> Iterator[Record]:
        fields = self.options.fields
        return read_table(
            self.chunks,
            self.file_name,
            tabs=isinstance(self, Tsv),
            delimiter=self.options.delimiter,
            header_line=self.options.header_line,
            familiarity=lambda header: 2 if name_of((header[:200],)) in fields.named else headers.familiarity(header),
            is_dropped=fields.is_dropped,
        )

    def apply(self, unit: Record, edits: Edits) -> str:
        return splice(unit, edits, lambda raw, cell, inside: write_cell(raw, cell.text, inside, unit.delimiter or ","))


class Tsv(Csv):
    name, endings = "tsv", (".tsv", ".tab")


class _Row(NamedTuple):
    line: int
    last_line: int
    raw: str
    #: Each cell's start, end and text.
    cells: list[tuple[int, int, str]]
    #: Where the delimiter or the line end after each cell stands.
    ends: list[int]
    fault: str | None = None

    @property
    def filled(self) -> list[str]:
        return [text for _, _, text in self.cells if text.strip()]


def read_table(
    chunks: Iterable[str],
    name: str,
    *,
    tabs: bool = False,
    delimiter: str | None = None,
    header_line: int | None = None,
    familiarity: Callable[[str], int] = lambda header: 0,
    is_dropped: Callable[[FieldPath], bool] = lambda path: False,
) -> Iterator[Record]:
    """A table's rows. `familiarity` says how surely a text is a column's name, and `header_line=0` that none is."""
    lines = _limited(read_lines(chunks), name)
    sample = _sample(lines)
    first_line = 1
    if sample and (told := _SEP_LINE.fullmatch(sample[0])):  # Excel's way to name the delimiter
        yield Record(1, 1, sample.pop(0), is_data=False)
        delimiter, first_line = delimiter or told[1], 2
    delimiter = delimiter or _guess_delimiter(sample, name, tabs)
    head = [row for row in _rows(iter(sample), delimiter, name, first_line) if row.filled]
    header = _find_header(head, familiarity) if header_line is None else _header_at(head, header_line, name)
    names = [text.strip() for _, _, text in header.cells] if header else [""] * _usual_width(head)[0]
    paths = [(text or f"column {number}",) for number, text in enumerate(names, 1)]
    least = max((number for number, text in enumerate(names, 1) if text), default=len(names))
    dropped = {column for column, path in enumerate(paths) if is_dropped(path)}

    for row in _rows(chain(sample, lines), delimiter, name, first_line):
        filled = [(column, cell) for column, cell in enumerate(row.cells) if cell[2].strip()]
        is_data = bool(filled) and (header is None or row.line > header.line)
        fault, gone = row.fault, dropped
        if is_data and not fault and (len(row.cells) < least or filled[-1][0] >= len(paths)):
            where = f"the header on line {header.line} has" if header else "the others have"
            fault = (
                f"the row has {len(row.cells)} cell(s), and {where} {len(paths)} "
                "(check its quotes, or give --delimiter or --header-line)"
            )
        if fault:
            yield Record(row.line, row.last_line, fault=fault)
            continue
        if is_data:
            cells = [Cell(*cell, paths[column]) for column, cell in filled]
        elif header and row.line == header.line:
            cells = [Cell(*cell, paths[column], "name") for column, cell in filled]
        else:  # in "Exported by,Anna", each cell names the next
            cells = [Cell(*cell, (row.cells[i - 1][2],) if i else (), "title") for i, cell in filled]
            if len(row.cells) != len(paths):
                gone = set()
            elif filled and filled[-1][0] < len(paths) - len(dropped):  # a title loses its padding, not its words
                gone = set(range(len(paths) - len(dropped), len(paths)))
        yield Record(row.line, row.last_line, row.raw, cells, _cuts(row, gone), delimiter, is_data)


def write_cell(raw: str, text: str, edits: Sequence[Edit], delimiter: str) -> str:
    """A cell with edits made to its text: in quotes if it had or needs them, and never a formula of our making.

    >>> write_cell("Ann", "Ann", [Edit(0, 3, "=1,2")], ",")
    '"\\'=1,2"'
    """
    new = apply_edits(text, edits)
    if _became_formula(text.lstrip(), new.lstrip()):
        new = "'" + new
    needs_quotes = new.lstrip().startswith('"') or any(mark in new for mark in (delimiter, "\r", "\n"))
    if raw.startswith('"') or needs_quotes or new.count('"') > text.count('"'):
        return '"' + new.replace('"', '""') + '"'
    return new


def _became_formula(old: str, new: str) -> bool:
    """A phone number keeps its plus and a handle its at sign, as long as they gain nothing that calls or refers."""
    if not new.startswith(("=", "+", "-", "@")):
        return False
    return new[0] != old[:1] or any(new.count(mark) > old.count(mark) for mark in "=(|!")


def _limited(lines: Iterable[str | None], name: str) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if line is None:
            raise InputError(f"{name}:{number}: {TOO_LONG}.")
        yield line


def _sample(lines: Iterator[str]) -> list[str]:
    sample, size, filled = [], 0, 0
    for line in lines:
        sample.append(line)
        size, filled = size + len(line), filled + (not line.isspace())
        if filled == _SAMPLE_LINES or size > MAX_RECORD // 2:
            break
    return sample


@cache
def _bare_cell(delimiter: str) -> re.Pattern[str]:
    return re.compile(rf'( *+")|[^{re.escape(delimiter)}\r\n]*+')


def _rows(lines: Iterator[str], delimiter: str, name: str, number: int = 1) -> Iterator[_Row]:
    """Split lines into cells. A quoted cell draws further lines, and spaces around its quotes belong to no cell."""
    bare = _bare_cell(delimiter)
    for line in lines:
        raw, cells, ends, fault = [line], [], [], None
        offset = position = 0
        while True:
            match = bare.match(line, position)
            assert match
            if not match[1]:
                cells.append((offset + position, offset + match.end(), match[0]))
                position = match.end()
            else:
                start, position, body = offset + match.end() - 1, match.end(), []
                while (inside := _QUOTED_BODY.match(line, position)) and inside.end() == len(line):
                    body.append(inside[0])
                    offset, position, line = offset + len(line), 0, next(lines, "")
                    if not line:
                        yield _Row(number, number + len(raw) - 1, "", [*cells, (0, 0, "".join(body))], [], _CUT_SHORT)
                        return
                    if offset + len(line) > MAX_RECORD:
                        raise InputError(f"{name}:{number}: {TOO_LONG}. Is a quote left open?")
                    raw.append(line)
                assert inside
                position = inside.end() + 1
                cells.append((start, offset + position, "".join([*body, inside[0]]).replace('""', '"')))
                end = line.find(delimiter, position)
                end = len(line.rstrip("\r\n")) if end < 0 else end
                if line[position:end].strip():
                    fault = "text follows a closing quote (a quote inside a cell is written twice)"
                position = end
            ends.append(offset + position)
            if not line.startswith(delimiter, position):
                break
            position += 1
        yield _Row(number, number + len(raw) - 1, "".join(raw), cells, ends, fault)
        number += len(raw)


def _usual_width(rows: Iterable[_Row]) -> tuple[int, int]:
    """The commonest number of cells above one, and how many sound rows have it."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1 and row.fault in (None, _CUT_SHORT))
    return max(widths.items(), key=lambda item: (item[1], item[0]), default=(1, 0))


def _guess_delimiter(sample: list[str], name: str, tabs: bool) -> str:
    """The delimiter that gives the most rows of one width; of two such, the one that gives more columns."""
    fits = {}
    for delimiter in _DELIMITERS:
        width, count = _usual_width(_rows(iter(sample), delimiter, name))
        fits[delimiter] = (count, delimiter == "\t", width)
    best, second = sorted(fits, key=fits.__getitem__, reverse=True)[:2]
    if not fits[best][0] or (tabs and fits["\t"][0]):
        return "\t" if tabs else ","
    if fits[best] == fits[second]:
        raise InputError(
            f"{name}: both {_DELIMITERS[best]} and {_DELIMITERS[second]} could separate its columns. Give --delimiter."
        )
    return best


def _find_header(rows: list[_Row], familiarity: Callable[[str], int]) -> _Row | None:
    """The early row with the most familiar names; failing that, the first that fills most of the table's width."""
    width, _ = _usual_width(rows)
    used = len({column for row in rows for column, cell in enumerate(row.cells) if cell[2].strip()})
    ranks, past_full_row = [], False
    for row in rows[:_HEADER_WITHIN]:
        filled = row.filled
        has_index = not row.cells[0][2]  # pandas leaves its index column without a name
        is_wide = 2 * (len(filled) + has_index) > min(used, len(row.cells))
        points = sum(map(familiarity, filled))
        # One familiar word may be a value, or the label in "Date,2024-01-31".
        if points < 2 and (past_full_row or not is_wide or any(_DATA.fullmatch(text.strip()) for text in filled)):
            points = 0
        ranks.append((points, is_wide and len(row.cells) == width))
        past_full_row |= len(row.cells) == width and len(filled) >= min(used, width)
    if not rows:
        return None
    at = ranks.index(max(ranks))
    return None if _is_data(rows[at], rows[at + 1 :], familiarity) else rows[at]


def _is_data(row: _Row, below: list[_Row], familiarity: Callable[[str], int]) -> bool:
    """Whether a row names no column that we know, and has numbers, dates or values like those below it."""
    if any(familiarity(text) > 1 for text in row.filled):
        return False
    alike = named = 0
    for column, (_, _, text) in enumerate(row.cells):
        others = [other.cells[column][2].strip() for other in below if column < len(other.cells)]
        if (text := text.strip()) and any(others):
            forms, is_number = set(map(_form, filter(None, others))), bool(_DATA.fullmatch(text))
            is_like = _form(text) in forms if is_number or re.search(r"\d{3}", text) else others.count(text) > 1
            alike += is_like and not _YEAR.fullmatch(text)
            is_familiar = familiarity(text) or headers.is_header_word(text)
            named += not is_like and (is_familiar or (not is_number and all(map(_DATA.fullmatch, forms))))
    is_counting = row.filled[-2:] == [str(len(row.filled) - 2), str(len(row.filled) - 1)]  # as pandas names columns
    return alike > 0 and not named and not is_counting


def _form(text: str) -> str:
    return "a@a" if "@" in text else re.sub(r"(?i)[\da-f]*\d[\da-f]*", "0", text.lstrip("-"))


def _header_at(rows: list[_Row], line: int, name: str) -> _Row | None:
    header = next((row for row in rows if row.line == line), None)
    if line and not header:
        raise InputError(f"{name}:{line}: --header-line names none of the rows in the first {_SAMPLE_LINES} lines.")
    return header


def _cuts(row: _Row, dropped: set[int]) -> list[Edit]:
    """Each dropped cell with one delimiter: the one before it, or the one after it while no cell has stayed."""
    if not dropped:
        return []
    edges = [-1, *row.ends]
    first_kept = next(column for column in range(len(row.cells) + 1) if column not in dropped)
    cuts = [Edit(edges[c], edges[c + 1], "") for c in sorted(dropped) if first_kept < c < len(row.cells)]
    return [Edit(0, min(edges[first_kept] + 1, edges[-1]), ""), *cuts] if first_kept else cuts
