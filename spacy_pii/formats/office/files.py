"""DOCX, XLSX and PPTX. They share a package and much of their markup, so one class reads all three."""

import re
import zipfile
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from io import BytesIO
from itertools import accumulate, filterfalse, islice
from typing import BinaryIO, ClassVar

from spacy_pii.cells import Cell, Column, Edit, apply_edits
from spacy_pii.errors import InputError
from spacy_pii.formats.base import Edits, Format, Options, Piece, Unit
from spacy_pii.formats.joined import JoinedText, whole_edits
from spacy_pii.formats.office import syntax
from spacy_pii.formats.office.leaving_out import PACKED, is_path, leave_out
from spacy_pii.formats.office.markup import Value, scan, set_text
from spacy_pii.formats.office.package import MAX_BYTES, Package, damaged, too_large
from spacy_pii.formats.office.sections import Element, Section, local
from spacy_pii.formats.office.sheets import Sheets, cell_texts, is_date_format
from spacy_pii.formats.office.unpacking import all_text
from spacy_pii.formats.records import Record
from spacy_pii.text.codings import parts_with_whole_blocks

_MAX_SHEET_NAME = 31
_OTHER_VALUES = "names of styles, properties, links and other values"
_PERSON = Column("personal", "PERSON")


class Office(Format[Unit]):
    """The units are the rows of the sheets, the paragraphs, all other values, the authors, and the embedded files."""

    units, needs_cap = (Piece, Record), True
    _main: ClassVar[str]

    def __init__(self, stream: BinaryIO, file_name: str, options: Options) -> None:
        super().__init__(stream, file_name, options)
        if not (find_spec("lxml") and find_spec("PIL")):
            raise InputError(f'{file_name} is an Office file. Install the extra: pip install ".[documents]"')
        #: The length of the paragraphs in each section that has any text.
        self._lengths: dict[Section, int] = {}
        self._pieces = self._scanned = self._counted = 0
        #: The values that are neither in a paragraph nor in a cell.
        self._story, self._seen, self._people = JoinedText(_OTHER_VALUES), set[str](), dict[str, None]()
        #: The new text of each value that changes.
        self._new: dict[str, str] = {}
        self._sheet_names: dict[str, str] = {}

    def read(self) -> Iterator[Unit]:
        if not self.stream.seekable():
            self.stream = BytesIO(self.stream.read())
        self._package = Package(self.stream, self.file_name)
        main = [link.part for link in self._package.top.links if link.kind == "officeDocument"]
        if not (main and main[0] and main[0].tag == self._main):
            raise damaged(self.file_name)
        self._removed, self._embedded = leave_out(self._package, self)
        parts = list(self._package.parts())
        try:
            self._sheets = Sheets(parts, self.options)
            self._sections = [section for part in parts for section in part.sections]
            self._section_bytes = self.stream.seek(0, 2) / len(self._sections)
            yield from self._rows()
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, ArithmeticError):
            raise damaged(self.file_name) from None
        self._links = [link for part in parts for link in part.links if link.address]
        prose = ""
        for part in () if self.options.needs_only_rows else parts_with_whole_blocks(self._texts()):
            self._pieces, prose = self._pieces + 1, prose or part.text
            yield Piece(part.text, part.offset, "text", part.before, part.after)
        yield from (piece._replace(prose=prose) for piece in self._story.pieces())
        authors = [Cell(at, at + 1, name, ("author",), "title", _PERSON) for at, name in enumerate(self._people)]
        yield Record(0, 0, cells=authors, is_data=False)
        yield from (unit for nested in self._embedded.values() for unit in nested.units)

    def _rows(self) -> Iterator[Record]:
        characters = 0
        for record in self._sheets.read():
            characters += sum(len(cell.text) for cell in record.cells)
            if characters > MAX_BYTES:  # any number of cells can share one long string
                raise too_large(self.file_name, f"{MAX_BYTES:,} characters in cells")
            yield record

    def _texts(self) -> Iterator[str]:
        """Yield the paragraphs of each section, and collect all other values."""
        for section in self._sections:
            with section.edited() as root:
                story, values = self._scan(section, root)
                for value in values:
                    self._label = value.label
                    value.syntax(value.get(), self._collect)
            text = story.text
            self._scanned += 1
            if text or values:
                self._lengths[section] = len(text)
                yield text
        self._label = ""
        for link in filterfalse(is_path, self._links):
            syntax.link(link.address or "", self._collect)

    def _scan(self, section: Section, root: Element) -> tuple[JoinedText, list[Value]]:
        story, taken = JoinedText(), cell_texts(root) if section in self._sheets.sections else ()
        return story, [self._dated(value) for value in scan(root, story, taken)]

    def _dated(self, value: Value) -> Value:
        """A chart keeps its dates as numbers."""
        if value.syntax is syntax.cached and syntax.NUMBER.fullmatch(old := value.get()) and 1 <= float(old) < 2.9e6:
            point = value.element.getparent()
            if local(point.tag) == "pt" and is_date_format(point.getparent().findtext("{*}formatCode") or ""):
                return value._replace(syntax=self._serial)
        return value

    def _serial(self, value: str, swap: syntax.Swap) -> str:
        return self._sheets.serial(value, swap(self._sheets.day(value), "cell")) or "0"

    def _collect(self, text: str, kind: syntax.Kind = "text") -> str:
        """Each distinct value is examined once, so that all references to a name change alike."""
        if kind == "person":
            self._people[text] = None
        elif PACKED.search(text):
            self._new[text] = ""
            self._removed["other parts"] += 1
        elif kind != "number" and text.strip() and not (kind == "cell" and text in self._sheets.new):
            shown = text.replace("_", " ") if kind == "sheet" else text
            if shown not in self._seen:
                self._seen.add(shown)
                self._story.add(f"\n\n{self._label}: " if self._label else "\n\n")
                self._story.add(shown, shown)
        return text

    def _replace(self, text: str, kind: syntax.Kind = "text") -> str:
        if kind == "sheet":
            return self._sheet_name(text)
        if "." in text and (path := self.renamed(text)):  # as in a HYPERLINK field or formula
            return path
        of_cell = self._sheets.new.get(text)
        if of_cell is not None and (
            kind in ("cell", "number") or (of_cell != text and kind == "text" and len(text) > 4)
        ):
            return of_cell
        return text if kind == "number" else self._new.get(text, text)

    def _sheet_name(self, old: str) -> str:
        if old not in self._sheet_names:
            shown = old.replace("_", " ")
            if (new := self._replace(shown)) == shown:
                return old
            name = stem = re.sub(r"[\[\]:*?/\\]", "-", new)[:_MAX_SHEET_NAME].strip("' ") or "_"
            taken, number = {each.lower() for each in [*self._sheet_names.values(), *self._seen]}, 1
            while name.lower() in taken:
                number += 1
                name = f"{stem[: _MAX_SHEET_NAME - 5]} {number}"
            self._sheet_names[old] = name
        return self._sheet_names[old]

    def write(self, edited: Iterable[tuple[Unit, Edits]], target: BinaryIO) -> None:
        pairs = iter(edited)
        self._sheets.write(pairs)
        *of_sections, _ = _share(whole_edits(islice(pairs, self._pieces)), self._lengths.values())
        of_values = self._story.take(pairs)
        self._new |= {name: apply_edits(name, own) for name, own in zip(self._people, next(pairs)[1], strict=True)}
        for owner, changes in of_values.items():
            self._new.setdefault(owner, apply_edits(owner, changes))
        for part, nested in self._embedded.items():
            part.data = nested.write(pairs)
            if isinstance(book := nested.inner, Xlsx):  # a chart shows copies of its cells
                self._sheets.new |= {old: new for old, new in book._sheets.new.items() if old != new}
                self._sheet_names |= book._sheet_names
        for section, own in zip(self._lengths, of_sections, strict=True):
            with section.edited() as root:
                story, values = self._scan(section, root)
                for run, changes in story.share(own).items():
                    set_text(run, apply_edits(run.text, changes))
                for value in values:
                    value.set(value.syntax(value.get(), self._replace))
        for link in self._links:
            if not is_path(link):
                link.address = syntax.link(link.address or "", self._replace)
            elif new := self.renamed((link.address or "").partition("#")[0]):
                link.address = new
            else:
                link.address = "removed"
                self._removed["links to files"] += 1
        self.left_out.update(self._removed)
        self._package.write(target)

    def unpack(self, output: BinaryIO) -> Iterator[str]:
        embedded = {part.name: nested for part, nested in self._embedded.items()}
        with zipfile.ZipFile(output) as archive:
            for name in archive.namelist():
                if name in embedded:
                    yield from embedded[name].unpack(archive.read(name))
                elif name.endswith((".xml", ".vml", ".rels")):
                    with archive.open(name) as file:
                        yield from all_text(file)

    def size(self, unit: Unit) -> int:
        """All sections count alike. That of a sheet counts when its rows are read."""
        done, before = int(max(self._sheets.sections_read, self._scanned) * self._section_bytes), self._counted
        self._counted = done
        return done - before


class Docx(Office):
    name, endings, _main = "docx", (".docx",), "document"


class Xlsx(Office):
    name, endings, _main = "xlsx", (".xlsx",), "workbook"


class Pptx(Office):
    name, endings, _main = "pptx", (".pptx",), "presentation"


def _share(edits: Iterable[Edit], lengths: Iterable[int]) -> list[list[Edit]]:
    """Share out the edits to texts that were read as one. The last text has no stated length.

    >>> _share([Edit(1, 4, "x")], [3])
    [[Edit(start=1, end=3, new='x')], [Edit(start=0, end=1, new='')]]
    """
    starts = [0, *accumulate(lengths)]
    shares: list[list[Edit]] = [[] for _ in starts]
    for start, end, new in edits:
        while start < end:
            at = bisect_right(starts, start) - 1
            stop = min([end, *starts[at + 1 : at + 2]])
            shares[at].append(Edit(start - starts[at], stop - starts[at], new))
            start, new = stop, ""
    return shares
