"""XML in compressed sections, so that only one small tree is in memory at a time."""

import secrets
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from functools import lru_cache
from typing import Any

Element = Any
#: By root, the element whose children are as many as the document is long.
_LISTS = {"document": "body", "worksheet": "sheetData", "sst": "sst"}


@lru_cache(maxsize=4096)
def local(name: str) -> str:
    """Return a tag's or an attribute's name without its namespace."""
    return name.rpartition("}")[2]


class Section:
    """A part's root, or a copy of its long list with some of the children. The root then has none of them."""

    def __init__(self, root: Element) -> None:
        self.tag = local(root.tag)
        self.save(root)

    def xml(self) -> bytes:
        return zlib.decompress(self._packed)

    def tree(self) -> Element:
        from lxml import etree

        with _parsing():
            return etree.fromstring(self.xml(), etree.XMLParser(resolve_entities=False))

    def save(self, root: Element) -> None:
        self._packed = zlib.compress(to_bytes(root), 1)

    @contextmanager
    def edited(self) -> Iterator[Element]:
        yield (root := self.tree())
        self.save(root)


def split(chunks: Iterable[bytes]) -> list[Section]:
    """Parse XML into about one section for each chunk, and last its root. Raise `SyntaxError` if it is damaged.

    >>> sections = split([b"<document><body><p>a</p><p>", b"b</p></body></document>"])
    >>> [section.xml() for section in sections]
    [b'<body><p>a</p></body>', b'<body><p>b</p></body>', b'<document><body/></document>']
    >>> b"".join(join(sections)).splitlines()[1]
    b'<document><body><p>a</p><p>b</p></body></document>'
    """
    from lxml import etree

    tags = [f"{{*}}{name}" for name in _LISTS.values()]
    parser = etree.XMLPullParser(["start"], tag=tags, resolve_entities=False, remove_comments=True, remove_pis=True)
    sections = []
    items: Element = None

    def take(count: int) -> None:
        copy = deepcopy(items)
        copy.text = copy.tail = None
        del copy[count:], items[:count]
        sections.append(Section(copy))

    with _parsing():
        for chunk in chunks:
            parser.feed(chunk)
            for _, element in parser.read_events():
                items = _long_list(element.getroottree().getroot()) if items is None else items
            if items is not None and len(items) > 1:
                take(len(items) - 1)  # the parser may still be inside the last
        root = parser.close()
    if root.getroottree().docinfo.doctype:
        raise SyntaxError("ECMA-376 forbids a DOCTYPE.")
    if (items := _long_list(root)) is not None and len(items):
        take(len(items))
    return [*sections, Section(root)]


def join(sections: Sequence[Section]) -> Iterator[bytes]:
    """Yield a part's XML bit by bit."""
    *inner, outer = sections
    root, mark = outer.tree(), secrets.token_hex()
    if (items := _long_list(root)) is not None:
        items.text = (items.text or "") + mark
    head, _, tail = to_bytes(root, xml_declaration=True, standalone=True).partition(mark.encode())
    yield head
    for section in inner:
        xml = section.xml()
        yield xml[xml.index(b">") + 1 : xml.rindex(b"<")]
    yield tail


def to_bytes(root: Element, **options: bool) -> bytes:
    from lxml import etree

    return bytes(etree.tostring(root, encoding="UTF-8", **options))


def _long_list(root: Element) -> Element:
    name = _LISTS.get(local(root.tag))
    return root if name == local(root.tag) else name and root.find(f"{{*}}{name}")


@contextmanager
def _parsing() -> Iterator[None]:
    from lxml import etree

    try:
        yield
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
            raise MemoryError from None
        raise
