"""The ZIP archive of an Office file. Only the parts that something links to are read, and written again."""

import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import BinaryIO
from urllib.parse import unquote

from spacy_pii.errors import InputError
from spacy_pii.formats.office.sections import Element, Section, join, split, to_bytes

MAX_BYTES = 200_000_000
MAX_PARTS = 10_000
#: The most tags and attributes in all parts.
MAX_MARKUP = 5_000_000
_SECTION_BYTES = 100_000

_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_OLE = bytes.fromhex("d0cf11e0a1b11ae1")
_USUAL_NAME = re.compile(
    r"(?:(?:word|xl|ppt|docProps|customXml|glossary|theme|charts|drawings|diagrams|tables|comments|persons|slides"
    r"|(?:work|chart)sheets|slide(?:Layout|Master)s|notes(?:Slide|Master)s|handoutMasters|threadedComments|tags"
    r"|pivot(?:Cache|Tables)|externalLinks)/)+"
    r"(?:document|workbook|presentation|app|core|custom|item(?:Props)?|styles?|stylesWithEffects|settings|webSettings"
    r"|fontTable|numbering|header|footer|footnotes|endnotes|comments?(?:Extended|Ids|Extensible|Authors)?|people|theme"
    r"|chart|colors|drawing|vmlDrawing|data|layout|quickStyle|table|tableStyles|person|sheet|sharedStrings|calcChain"
    r"|slide(?:Layout|Master)?|notes(?:Slide|Master)|handoutMaster|(?:pres|view)Props|threadedComment|tag|authors"
    r"|pivot(?:Table|CacheDefinition|CacheRecords)|externalLink|metadata)\d{0,4}\.[xv]ml"
)


def remove(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)


@dataclass(eq=False)
class Link:
    """A relationship, to a part or to an address outside the file. `part` is None too if the archive lacks it."""

    id: str
    type: str
    address: str | None = None
    part: "Part | None" = None

    @property
    def kind(self) -> str:
        return self.type.rpartition("/")[2]


@dataclass(eq=False)
class Part:
    """`name` is the one to write, which holds no data. An XML part has `sections` instead of `data`."""

    name: str
    content_type: str
    data: bytes = b""
    sections: list[Section] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)

    @property
    def tag(self) -> str | None:
        """The name of its root element."""
        return self.sections[-1].tag if self.sections else None


class Package:
    def __init__(self, stream: BinaryIO, file_name: str) -> None:
        self._file_name, self._markup = file_name, 0
        self.top = Part("", "")
        if stream.read(len(_OLE)) == _OLE:
            raise InputError(
                f"{file_name} has a password, or is in the format of Office 97-2003. "
                "Open it, and save it without a password as .docx, .xlsx or .pptx."
            )
        try:
            with zipfile.ZipFile(stream) as archive:
                self._load(archive)
        except InputError:
            raise
        except (zipfile.BadZipFile, zlib.error, SyntaxError, LookupError, ValueError, RuntimeError, EOFError, OSError):
            raise damaged(file_name) from None

    def _load(self, archive: zipfile.ZipFile) -> None:
        entries = {unquote(e.filename).replace("\\", "/").lower(): e for e in archive.infolist() if not e.is_dir()}
        if len(entries) > MAX_PARTS or sum(entry.file_size for entry in entries.values()) > MAX_BYTES:
            raise too_large(self._file_name, f"{MAX_BYTES // 10**6} MB unpacked, or {MAX_PARTS:,} parts")

        def read(name: str) -> Iterator[bytes]:
            entry = entries[name.lower()]
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise damaged(self._file_name)
            with archive.open(entry) as file:  # it stops at the stated size, even where that is a lie
                yield from iter(partial(file.read, _SECTION_BYTES), b"")

        types = {
            unquote(each.get("PartName") or each.get("Extension", "")).lower(): each.get("ContentType", "")
            for each in self._parse(read("[Content_Types].xml"))[-1].tree()
        }
        parts, waiting = dict[str, Part](), [("", self.top)]
        for source, part in waiting:
            if _links_name(source).lower() not in entries:
                continue
            for each in self._parse(read(_links_name(source)))[-1].tree():
                link, target = Link(each.attrib["Id"], each.attrib["Type"]), each.get("Target", "")
                part.links.append(link)
                if each.get("TargetMode") == "External" or target.startswith("#"):
                    link.address = target
                    continue
                name = posixpath.normpath(posixpath.join("/", posixpath.dirname(source), unquote(target))).lstrip("/")
                if (key := name.lower()) in entries and key not in parts:
                    ending = key.rpartition(".")[2]
                    content_type = types.get(f"/{key}") or types.get(ending, "")
                    parts[key] = self._part(name, ending, content_type, read(name), len(parts))
                    waiting.append((name, parts[key]))
                link.part = parts.get(key)
        #: How many parts nothing links to.
        self.unlinked = sum(key not in parts and not key.endswith((".rels", "[content_types].xml")) for key in entries)

    def _part(self, name: str, ending: str, content_type: str, chunks: Iterable[bytes], number: int) -> Part:
        if not _USUAL_NAME.fullmatch(name):
            folder = name.partition("/")[0] if name.startswith(("word/", "xl/", "ppt/")) else "parts"
            folder += next((f"/{kind}" for kind in ("media", "embeddings") if f"/{kind}/" in name), "")
            name = f"{folder}/part{number}.{ending if re.fullmatch('[a-z0-9]{1,4}', ending) else 'bin'}"
        if ending == "vml":  # Excel writes HTML's line breaks there
            return Part(
                name, content_type, sections=self._parse([re.sub(rb"<br>(?!</br>)", b"<br/>", b"".join(chunks))])
            )
        if content_type.endswith(("+xml", "/xml")) and not re.search("^image/|inkml|activeX|xhtml", content_type):
            return Part(name, content_type, sections=self._parse(chunks))
        return Part(name, content_type, b"".join(chunks))

    def _parse(self, chunks: Iterable[bytes]) -> list[Section]:
        return split(map(self._counted, chunks))

    def _counted(self, chunk: bytes) -> bytes:
        self._markup += chunk.count(b"<") + chunk.count(b"=")
        if self._markup > MAX_MARKUP:
            raise too_large(self._file_name, f"{MAX_MARKUP:,} XML tags and attributes")
        return chunk

    def parts(self) -> Iterator[Part]:
        """Yield `top`, and each part that is still linked. The caller may remove links from the part it is given."""
        waiting, seen = [self.top], set()
        for part in waiting:
            yield part
            for link in part.links:
                if link.part and link.part not in seen:
                    seen.add(link.part)
                    waiting.append(link.part)

    def write(self, target: BinaryIO) -> None:
        from lxml import etree

        def listing(kind: str, tag: str, items: list[tuple[str, dict[str, str]]]) -> list[bytes]:
            root = etree.Element(f"{{{_PACKAGE}/{kind}}}{tag}", nsmap={None: f"{_PACKAGE}/{kind}"})
            for item, attributes in items:
                etree.SubElement(root, f"{{{_PACKAGE}/{kind}}}{item}", attributes)
            return [to_bytes(root, xml_declaration=True, standalone=True)]

        parts = list(self.parts())
        types = [
            (
                "Default",
                {"Extension": "rels", "ContentType": "application/vnd.openxmlformats-package.relationships+xml"},
            ),
            ("Default", {"Extension": "xml", "ContentType": "application/xml"}),
            *(("Override", {"PartName": f"/{part.name}", "ContentType": part.content_type}) for part in parts[1:]),
        ]
        with zipfile.ZipFile(target, "w") as archive:

            def add(name: str, chunks: Iterable[bytes]) -> None:
                entry = zipfile.ZipInfo(name)  # with no time, so that two runs give the same bytes
                entry.compress_type = zipfile.ZIP_DEFLATED
                with archive.open(entry, "w") as file:
                    file.writelines(chunks)

            add("[Content_Types].xml", listing("content-types", "Types", types))
            for part in parts:
                if part.links:
                    links = [("Relationship", _attributes(link, part)) for link in part.links]
                    add(_links_name(part.name), listing("relationships", "Relationships", links))
                if part is not self.top:
                    add(part.name, join(part.sections) if part.sections else [part.data])


def too_large(file_name: str, limit: str) -> InputError:
    return InputError(f"{file_name} is past the limit of {limit}. Split it, or save a large sheet as CSV.")


def damaged(file_name: str) -> InputError:
    return InputError(f"{file_name} is damaged, or is not what its ending says. Open it in Office, and save it again.")


def _links_name(name: str) -> str:
    return posixpath.join(posixpath.dirname(name), "_rels", f"{posixpath.basename(name)}.rels")


def _attributes(link: Link, source: Part) -> dict[str, str]:
    if link.part:
        target = posixpath.relpath(f"/{link.part.name}", posixpath.dirname(f"/{source.name}"))
        return {"Id": link.id, "Type": link.type, "Target": target}
    mode = {} if (link.address or "").startswith("#") else {"TargetMode": "External"}
    return {"Id": link.id, "Type": link.type, "Target": link.address or "", **mode}
