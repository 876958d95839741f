"""DOCX, XLSX and PPTX. They share a package and much of their markup, so one class reads all three."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from io import BytesIO
from itertools import filterfalse
from typing import BinaryIO, ClassVar
from xml.etree import ElementTree

from spacy_pii.cells import Cell, Column, apply_edits
from spacy_pii.errors import InputError
from spacy_pii.formats.base import Edits, Format, Options, Piece, Unit
from spacy_pii.formats.joined import JoinedText
from spacy_pii.formats.office import syntax
from spacy_pii.formats.office.leaving_out import PACKED, is_path, leave_out
from spacy_pii.formats.office.markup import Value, scan, set_text
from spacy_pii.formats.office.package import Package, damaged, local
from spacy_pii.formats.office.sheets import Sheets, is_date_format
from spacy_pii.formats.records import Record

_MAX_SHEET_NAME = 31
_PERSON = Column("personal", "PERSON")
#: Attributes that name a font or a schema, which a document may well mention too.
_FONTS_AND_SCHEMAS = re.compile(r"typeface|ascii|hAnsi|eastAsia|cs|uri|Type|ContentType|PartName")


class Office(Format[Unit]):
    """The units are the rows of the sheets, the authors, all other text as one story, and the embedded files."""

    units = (Piece, Record)
    _main: ClassVar[str]

    def __init__(self, stream: BinaryIO, file_name: str, options: Options) -> None:
        super().__init__(stream, file_name, options)
        if not (find_spec("lxml") and find_spec("PIL")):
            raise InputError(f'{file_name} is an Office file. Install the extra: pip install ".[documents]"')
        self._story, self._seen, self._people = JoinedText("text"), set[str](), dict[str, None]()
        #: The new text of each value that changes.
        self._new: dict[str, str] = {}
        self._sheet_names: dict[str, str] = {}

    def read(self) -> Iterator[Unit]:
        stream = self.stream if self.stream.seekable() else BytesIO(self.stream.read())
        self._package = Package(stream, self.file_name)
        self._bytes = stream.seek(0, 2)
        main = [link.part for link in self._package.top.links if link.kind == "officeDocument"]
        if not (main and main[0] and main[0].root is not None and local(main[0].root.tag) == self._main):
            raise damaged(self.file_name)
        self._removed, self._embedded = leave_out(self._package, self)
        roots = [part.root for part in self._package.parts() if part.root is not None]
        try:
            self._sheets = Sheets(roots, self.options)
        except (ValueError, LookupError, TypeError, ArithmeticError):
            raise damaged(self.file_name) from None
        self._values = [self._dated(value) for root in roots for value in scan(root, self._story, self._sheets.taken)]
        self._links = [link for part in self._package.parts() for link in part.links if link.address]
        for value in self._values:
            self._label = value.label
            value.syntax(value.get(), self._collect)
        self._label = ""
        for link in filterfalse(is_path, self._links):
            syntax.link(link.address or "", self._collect)

        authors = [Cell(at, at + 1, name, ("author",), "title", _PERSON) for at, name in enumerate(self._people)]
        units: list[Unit] = [record for record, _ in self._sheets.rows]
        units.append(Record(0, 0, cells=authors, is_data=False))
        units += self._story.pieces()
        units += (unit for nested in self._embedded.values() for unit in nested.units)
        self._characters = sum(map(_characters, units))
        yield from units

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
        pairs = iter(list(edited))
        for at in range(len(self._sheets.rows) + 1):
            unit, edits = next(pairs)
            assert isinstance(unit, Record)
            if at < len(self._sheets.rows):
                self._sheets.write(unit, self._sheets.rows[at][1], edits)
            else:
                self._new |= {c.text: apply_edits(c.text, own) for c, own in zip(unit.cells, edits, strict=True)}
        for owner, changes in self._story.take(pairs).items():
            if isinstance(owner, str):
                self._new.setdefault(owner, apply_edits(owner, changes))
            else:
                set_text(owner, apply_edits(owner.text, changes))
        for part, nested in self._embedded.items():
            part.data = nested.write(pairs)
            if isinstance(book := nested.inner, Xlsx):  # a chart shows copies of its cells
                self._sheets.new |= {old: new for old, new in book._sheets.new.items() if old != new}
                self._sheet_names |= book._sheet_names
        for value in self._values:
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
                    yield "".join(_all_text(ElementTree.fromstring(archive.read(name))))

    def size(self, unit: Unit) -> int:
        return _characters(unit) * self._bytes // max(self._characters, 1)


class Docx(Office):
    name, endings, _main = "docx", (".docx",), "document"


class Xlsx(Office):
    name, endings, _main = "xlsx", (".xlsx",), "workbook"


class Pptx(Office):
    name, endings, _main = "pptx", (".pptx",), "presentation"


def _characters(unit: Unit) -> int:
    return len(unit.text) if isinstance(unit, Piece) else sum(len(cell.text) for cell in unit.cells)


def _all_text(root: ElementTree.Element) -> Iterator[str]:
    """The runs of each paragraph joined, and then all other texts and the attributes that are no numbers."""
    others = []
    for element in root.iter():
        name = local(element.tag)
        if name in ("t", "delText"):
            yield element.text or ""
        else:
            yield "\n" * (name in ("p", "si", "is", "text", "tab", "br", "cr", "del", "ins"))
            others.append(element.text)
        others.append(element.tail)
        for key, value in element.items():
            if not (syntax.NUMBER.fullmatch(value) or _FONTS_AND_SCHEMAS.fullmatch(local(key))):
                others.append(value)
    yield from (f"\n{text}" for text in dict.fromkeys(others) if text)
