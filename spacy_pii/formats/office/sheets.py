"""The sheets of a workbook as tables."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

from spacy_pii.cells import Cell, Column, Edit, apply_edits
from spacy_pii.formats.base import Edits, Options
from spacy_pii.formats.joined import JoinedText
from spacy_pii.formats.office.markup import set_text
from spacy_pii.formats.office.package import Part, remove
from spacy_pii.formats.office.sections import Element, Section, local, to_bytes
from spacy_pii.formats.office.syntax import NUMBER, is_constant
from spacy_pii.formats.records import Record

#: The built-in number formats that show a date: ECMA-376, part 1, 18.8.30.
_DATE_FORMATS = {*range(14, 18), 22, *range(27, 32), 36, *range(50, 59)}
_SAMPLE_ROWS = 200
#: People write notes under a table, which have nothing to do with their column.
_WORDS_OF_A_NOTE = 5
_STRINGS_IN_A_SECTION = 2000
_TRUTH_OR_ERROR = re.compile(r"[01]|#[A-Z/0_]+[!?]?")


class _Source(NamedTuple):
    """A cell's element, and its own rich text, the number of its shared string, or else its stored value."""

    element: Element
    text: str
    string: Element = None
    stored: str = ""
    is_date: bool = False
    shared: int | None = None


_Row = tuple[int, dict[int, _Source]]


def is_date_format(code: str) -> bool:
    return bool(re.search("[dy]|mmm", re.sub(r'"[^"]*"|\[[^\]]*\]|[\\_*].', "", code.lower())))


class Sheets:
    """The cells of all sheets. The shared strings are written anew, so that one which no cell uses is gone."""

    def __init__(self, parts: list[Part], options: Options) -> None:
        self._options, self.sections_read = options, 0
        named = {part.tag: part for part in parts}
        self._sheets = [part for part in parts if part.tag == "worksheet"]
        #: The sections that hold rows.
        self.sections = {section for sheet in self._sheets for section in sheet.sections[:-1]}
        self._shared = named.get("sst")
        #: The text of each shared string, and the XML of those that have fonts of their own.
        self._texts, self._rich = list[str](), dict[int, bytes]()
        if self._shared:
            self._take_strings(self._shared)
        self._date_styles = _date_styles(named["styleSheet"].sections[-1].tree()) if "styleSheet" in named else set()
        settings = named["workbook"].sections[-1].tree().findall("{*}workbookPr") if "workbook" in named else []
        is_1904 = any(each.get("date1904") in ("1", "true") for each in settings)
        self.epoch = date(1904, 1, 1) if is_1904 else date(1899, 12, 30)
        #: What each cell's text, and each stored number, becomes.
        self.new: dict[str, str] = {}
        self._written: dict[tuple[int, tuple[Edit, ...]], int] = {}
        self._new_strings: list[Element] = []

    def _take_strings(self, part: Part) -> None:
        for string in (each for section in part.sections for each in section.tree().iterfind("{*}si")):
            self._texts.append(_text(string))
            if [local(child.tag) for child in string.iter()] != ["si", "t"]:
                self._rich[len(self._texts) - 1] = to_bytes(string, with_tail=False)
        del part.sections[:-1]
        with part.sections[0].edited() as root:
            root.clear()
            self._namespace = root.tag[1:].partition("}")[0] if root.tag.startswith("{") else ""

    def read(self) -> Iterator[Record]:
        # The sheets take turns, because the first records decide what each column is.
        tables = (self._table(self._rows(part), number) for number, part in enumerate(self._sheets, 1))
        return filter(None, chain.from_iterable(zip_longest(*tables)))

    def _rows(self, sheet: Part) -> Iterator[_Row]:
        number = 0
        for section in sheet.sections[:-1]:
            self.sections_read += 1
            for row in section.tree().iterchildren("{*}row"):
                number = int(row.get("r", number + 1))
                if cells := dict(self._cells(row)):
                    yield number, cells

    def _table(self, rest: Iterator[_Row], sheet: int) -> Iterator[Record]:
        from spacy_pii.formats.tables import header_among  # it takes a second to load, which a letter need not wait

        rows = list(islice(rest, _SAMPLE_ROWS + 1))
        columns = sorted({column for _, cells in rows[:_SAMPLE_ROWS] for column in cells})
        head = {n: [cells[c].text if c in cells else "" for c in columns] for n, cells in rows[:_SAMPLE_ROWS]}
        line = self._options.header_line
        header = (header_among(head, self._options.fields) if line is None else line) or 0
        if line is None and not self._options.fields.named and len(rows) <= _SAMPLE_ROWS and _is_form(head, header):
            header = max(head) + 1
        numbers = Counter(column for _, cells in rows for column, source in cells.items() if source.stored)
        numeric = {column for column, count in numbers.items() if 2 * count > len(rows)}
        names: dict[int, str] = {}
        for number, cells in chain(rows, rest):
            self.new |= {source.text: source.text for source in cells.values()}
            if number == header:
                names |= {column: source.text.strip() for column, source in cells.items()}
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
            yield Record(number, number, cells=listed, is_data=number > header)

    def _cells(self, row: Element) -> Iterator[tuple[int, _Source]]:
        column = 0
        for cell in row.iterchildren("{*}c"):
            column = max(column + 1, _column_number(cell.get("r", "")))
            kind, value, string = cell.get("t", "n"), cell.find("{*}v"), cell.find("{*}is")
            stored = "" if value is None else value.text or ""
            if kind == "s" and stored:
                source = _Source(cell, self._texts[int(stored)], shared=int(stored) % len(self._texts))
            elif string is not None:
                source = _Source(cell, _text(string), string)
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
                continue
            if source.text.strip():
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

    def write(self, edited: Iterator[tuple[Any, Edits]]) -> None:
        """Take the rows from `edited`, in the order in which they were read."""
        for sources in filter(None, chain.from_iterable(zip_longest(*map(self._sources, self._sheets)))):
            self._write_row(sources, *next(edited))
        self._add_strings()

    def _sources(self, sheet: Part) -> Iterator[list[_Source]]:
        for section in sheet.sections[:-1]:
            with section.edited() as rows:
                for row in rows.iterchildren("{*}row"):
                    if sources := [source for _, source in self._cells(row)]:
                        yield sources

    def _write_row(self, sources: list[_Source], record: Record, edits: Edits) -> None:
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
            elif source.shared is not None:
                element.find("{*}v").text = str(self._write_shared(source.shared, own))
            elif source.string is not None:
                _edit(source.string, own)
            elif new != source.text:
                self._write_value(source, new)

    def _remember(self, old: str, new: str) -> None:
        if old and self.new.get(old, old) == old:
            self.new[old] = new

    def _write_shared(self, old: int, edits: Sequence[Edit]) -> int:
        """Return the number of a shared string with these edits."""
        from lxml import etree

        if (key := (old, tuple(edits))) not in self._written:
            if old in self._rich:
                string = etree.fromstring(self._rich[old])
            else:
                string = etree.Element(f"{{{self._namespace}}}si", nsmap={None: self._namespace})
                set_text(etree.SubElement(string, f"{{{self._namespace}}}t"), self._texts[old])
            _edit(string, edits)
            self._written[key] = len(self._written)
            self._new_strings.append(string)
            if len(self._new_strings) >= _STRINGS_IN_A_SECTION:
                self._add_strings()
        return self._written[key]

    def _add_strings(self) -> None:
        if self._shared and self._new_strings:
            root = self._shared.sections[-1].tree()
            root.extend(self._new_strings)
            self._shared.sections.insert(-1, Section(root))
            self._new_strings = []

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


def cell_texts(root: Element) -> set[Element]:
    """Return the elements of a section of rows whose text `Sheets` reads."""
    taken = set()
    for cell in root.iterfind("{*}row/{*}c"):
        kind, value, string = cell.get("t"), cell.find("{*}v"), cell.find("{*}is")
        stored = "" if value is None else value.text or ""
        if string is not None and not (kind == "s" and stored):
            taken.update(string.iter("{*}t"))
        elif kind not in ("b", "e") or _TRUTH_OR_ERROR.fullmatch(stored):
            taken.add(value)
    return taken


def _text(string: Element) -> str:
    runs = list(string.iter("{*}t"))
    for run in runs:
        if "_x000" in (run.text or ""):
            run.text = re.sub("_x000([9AD])_", lambda match: chr(int(match[1], 16)), run.text)
    return "".join(run.text or "" for run in runs)


def _edit(string: Element, edits: Sequence[Edit]) -> None:
    story = JoinedText()
    for run in string.iter("{*}t") if edits else ():
        story.add(run.text or "", run)
    for run, own in story.share(edits).items():
        set_text(run, apply_edits(run.text, own))


def _is_form(rows: dict[int, list[str]], header: int) -> bool:
    """Whether the labels stand in the first column, each once, and not in a row."""
    from spacy_pii.detect.fields.headers import familiarity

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
