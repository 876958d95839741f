"""The sheets of a workbook as tables."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from datetime import date, timedelta
from decimal import Decimal
from itertools import chain, zip_longest
from typing import NamedTuple

from spacy_pii.cells import Cell, Column, Edit, apply_edits
from spacy_pii.detect.fields.headers import familiarity
from spacy_pii.formats.base import Edits, Options
from spacy_pii.formats.joined import JoinedText
from spacy_pii.formats.office.markup import set_text
from spacy_pii.formats.office.package import Element, local, remove
from spacy_pii.formats.office.syntax import NUMBER, is_constant
from spacy_pii.formats.records import Record
from spacy_pii.formats.tables import header_among

#: The built-in number formats that show a date: ECMA-376, part 1, 18.8.30.
_DATE_FORMATS = {*range(14, 18), 22, *range(27, 32), 36, *range(50, 59)}
_SAMPLE_ROWS = 200
#: People write notes under a table, which have nothing to do with their column.
_WORDS_OF_A_NOTE = 5


class _Source(NamedTuple):
    """A cell's element, and its rich text or else its stored value."""

    element: Element
    text: str
    string: Element = None
    stored: str = ""
    is_date: bool = False


def is_date_format(code: str) -> bool:
    return bool(re.search("[dy]|mmm", re.sub(r'"[^"]*"|\[[^\]]*\]|[\\_*].', "", code.lower())))


class Sheets:
    """The cells of all sheets. The shared strings are written anew, so that one which no cell uses is gone."""

    def __init__(self, roots: list[Element], options: Options) -> None:
        self._options = options
        named = {local(root.tag): root for root in roots}
        self._shared: Element = named.get("sst")
        self._strings = [] if self._shared is None else self._shared.findall("{*}si")
        if self._shared is not None:
            self._shared.clear()
        self._date_styles = _date_styles(named["styleSheet"]) if "styleSheet" in named else set()
        settings = [each for root in roots for each in root.iterfind("{*}workbookPr")]
        is_1904 = any(each.get("date1904") in ("1", "true") for each in settings)
        self.epoch = date(1904, 1, 1) if is_1904 else date(1899, 12, 30)
        #: The elements whose text is read here.
        self.taken: set[Element] = set()
        #: What each cell's text, and each stored number, becomes.
        self.new: dict[str, str] = {}
        self._written: dict[tuple[Element, tuple[Edit, ...]], int] = {}
        tables = [self._table(root, n) for n, root in enumerate((r for r in roots if local(r.tag) == "worksheet"), 1)]
        # The sheets take turns, because the first records decide what each column is.
        self.rows = [row for row in chain.from_iterable(zip_longest(*tables)) if row]

    def _table(self, root: Element, sheet: int) -> Iterator[tuple[Record, list[_Source]]]:
        rows, number = [], 0
        for row in root.iterfind("{*}sheetData/{*}row"):
            number = int(row.get("r", number + 1))
            if cells := dict(self._cells(row)):
                rows.append((number, cells))
        columns = sorted({column for _, cells in rows[:_SAMPLE_ROWS] for column in cells})
        head = {n: [cells[c].text if c in cells else "" for c in columns] for n, cells in rows[:_SAMPLE_ROWS]}
        line = self._options.header_line
        header = (header_among(head, self._options.fields) if line is None else line) or 0
        if line is None and not self._options.fields.named and len(rows) <= _SAMPLE_ROWS and _is_form(head, header):
            header = number + 1
        names = {column: source.text.strip() for n, cells in rows if n == header for column, source in cells.items()}
        numbers = Counter(column for _, cells in rows for column, source in cells.items() if source.stored)
        numeric = {column for column, count in numbers.items() if 2 * count > len(rows)}
        for number, cells in rows:
            listed = []
            for column, source in cells.items():
                path = (names.get(column) or f"column {column} of sheet {sheet}",)
                is_apart = column in numeric or (len(cells) == 1 and len(names) > 2)
                if number > header and is_apart and len(source.text.split()) >= _WORDS_OF_A_NOTE:
                    listed.append(Cell(column, column + 1, source.text, path, column=Column("text")))
                elif number >= header:
                    listed.append(Cell(column, column + 1, source.text, path, "value" if number > header else "name"))
                else:  # in "Exported by | Anna", each cell names the next
                    label = (cells[column - 1].text,) if column - 1 in cells else ()
                    listed.append(Cell(column, column + 1, source.text, label, "title"))
            yield Record(number, number, cells=listed, is_data=number > header), list(cells.values())

    def _cells(self, row: Element) -> Iterator[tuple[int, _Source]]:
        column = 0
        for cell in row.iterchildren("{*}c"):
            column = max(column + 1, _column_number(cell.get("r", "")))
            kind, value, string = cell.get("t", "n"), cell.find("{*}v"), cell.find("{*}is")
            stored = "" if value is None else value.text or ""
            if kind == "s" and stored:
                string = self._strings[int(stored)]
            if string is not None:
                runs = list(string.iter("{*}t"))
                for run in runs:
                    if "_x000" in (run.text or ""):
                        run.text = re.sub("_x000([9AD])_", lambda match: chr(int(match[1], 16)), run.text)
                self.taken.update(runs)
                source = _Source(cell, "".join(run.text or "" for run in runs), string)
            elif kind == "n" and NUMBER.fullmatch(stored):
                number = Decimal(stored)
                is_date = cell.get("s", "0") in self._date_styles and 1 <= number < 2_900_000
                text = self.day(stored) if is_date else f"{Decimal(f'{float(number):.15g}'):f}"
                source = _Source(cell, text, None, stored, is_date)
            elif kind == "d":
                source = _Source(cell, stored[:10], None, stored, True)
            elif kind not in ("b", "e"):
                source = _Source(cell, stored)
            else:
                if re.fullmatch(r"[01]|#[A-Z/0_]+[!?]?", stored):
                    self.taken.add(value)
                continue
            if string is None or kind == "s":
                self.taken.add(value)
            if source.text.strip():
                self.new[source.text] = source.text
                yield column, source
            elif kind == "s":
                _clear(cell)

    def day(self, serial: str) -> str:
        return str(self.epoch + timedelta(int(Decimal(serial))))

    def serial(self, old: str, day: str) -> str | None:
        """Return a stored date on another day, at the same time. A year stands for its first day."""
        try:
            new = date.fromisoformat(f"{day}-01-01" if len(day) == 4 else day)
        except ValueError:
            return None
        return str((new - self.epoch).days + Decimal(old) % 1) if NUMBER.fullmatch(old) else f"{new}{old[10:]}"

    def write(self, record: Record, sources: list[_Source], edits: Edits) -> None:
        for cell, source, own in zip(record.cells, sources, edits, strict=True):
            element = source.element
            is_dropped = cell.kind == "value" and self._options.fields.is_dropped(cell.path)
            new = "" if is_dropped else apply_edits(source.text, own)
            if new != source.text:
                self._remember(source.text, new)
                formula = element.find("{*}f")
                if formula is not None and not formula.get("t") and (is_dropped or is_constant(formula.text or "")):
                    remove(formula)  # it would bring the original back
            if is_dropped:
                self._remember(source.stored, "")
                _clear(element)
            elif source.string is not None:
                self._write_string(source, own)
            elif new != source.text:
                self._write_value(source, new)

    def _remember(self, old: str, new: str) -> None:
        if old and self.new.get(old, old) == old:
            self.new[old] = new

    def _write_string(self, source: _Source, edits: Sequence[Edit]) -> None:
        is_shared = source.element.get("t") == "s"
        key = (source.string, tuple(edits))
        if not is_shared or key not in self._written:
            string, story = deepcopy(source.string) if is_shared else source.string, JoinedText()
            for run in string.iter("{*}t"):
                story.add(run.text or "", run)
            for run, own in story.share(edits).items():
                set_text(run, apply_edits(run.text, own))
            if is_shared:
                self._written[key] = len(self._written)
                self._shared.append(string)
        if is_shared:
            source.element.find("{*}v").text = str(self._written[key])

    def _write_value(self, source: _Source, new: str) -> None:
        element, value = source.element, source.element.find("{*}v")
        if source.is_date:
            stored = self.serial(source.stored, new)
        else:  # Excel keeps 15 digits, and no leading zero
            stored = new if source.stored and re.fullmatch(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?", new) else None
        self._remember(source.stored, stored or new)
        value.text = stored or new
        if stored is None:
            element.set("t", "str")


def _is_form(rows: dict[int, list[str]], header: int) -> bool:
    """Whether the labels stand in the first column, each once, and not in a row."""
    first = [row[0] for row in rows.values() if row[0]]
    down, across = (sum(map(familiarity, texts)) for texts in (first, rows.get(header, [])))
    is_labelled = down > max(across, 2, len(first) / 3)
    return is_labelled and len(set(first)) == len(first) and all(len(row) <= 4 for row in rows.values())


def _clear(cell: Element) -> None:
    cell.attrib.pop("t", None)
    cell[:] = cell.findall("{*}f")


def _column_number(reference: str) -> int:
    number = 0
    for letter in reference.rstrip("0123456789")[:3]:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def _date_styles(styles: Element) -> set[str]:
    own = {int(each.get("numFmtId")): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
    formats = (int(style.get("numFmtId", 0)) for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(at) for at, id in enumerate(formats) if (is_date_format(own[id]) if id in own else id in _DATE_FORMATS)}
