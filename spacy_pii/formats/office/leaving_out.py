"""Take out of a package what cannot be examined, and leave it valid."""

import io
import re
from collections import Counter

from spacy_pii.formats.base import Format, Unit
from spacy_pii.formats.nested import Nested, read_nested
from spacy_pii.formats.office.markup import remove_copies
from spacy_pii.formats.office.package import Link, Package, Part, remove
from spacy_pii.formats.office.sections import Element, local

#: Links to XML that is void after an edit, or holds earlier values of cells in a form of its own.
_LEFT_OUT = {"thumbnail", "origin", "signature", "revisionHeaders", "usernames", "aFChunk", "customProperty"}
#: Base64, which can hold anything.
PACKED = re.compile(r"(?:[A-Za-z\d+/]{60}\s*){3}|[A-Za-z\d+/]{64,76}\s+[A-Za-z\d+/]{64}")
#: Elements that are invalid without their children.
_LISTS = {"oleObjects", "controls", "customProperties", "Choice", "Fallback", "AlternateContent", "ext", "imgProps"}
_GREY = "#bbbbbb"
_GREY_SVG = f'<svg xmlns="http://www.w3.org/2000/svg"><rect width="100%" height="100%" fill="{_GREY}"/></svg>'


def leave_out(package: Package, file: Format[Unit]) -> tuple[Counter[str], dict[Part, Nested]]:
    """Return the counts of what was left out, and the embedded files that can be read."""
    counts = Counter({"other parts": package.unlinked})
    embedded: dict[Part, Nested] = {}
    stays: dict[Part, bool] = {}

    def examine(part: Part, kind: str) -> bool:
        if kind not in _LEFT_OUT and part.sections:
            texts = (text for section in part.sections for text in section.tree().itertext())
            if kind != "customXml" or not any(map(PACKED.search, texts)):  # as Power Query's data
                return True
        elif kind == "image" and part.content_type.startswith("image/"):
            if not file.options.keep_pictures:
                counts["pictures"] += 1
                _paint_grey(part)
            return True
        elif kind == "package" and (nested := read_nested(file, part.name, part.data, f"file {len(embedded) + 1}")):
            embedded[part] = nested
            return True
        counts["attachments" if kind in ("package", "oleObject", "aFChunk") else "other parts"] += 1
        return False

    for part in package.parts():
        gone = set()
        for link in part.links:
            if link.part and link.part not in stays:
                # Excel builds the order of calculation again, and rejects one that lists a removed formula.
                stays[link.part] = link.kind != "calcChain" and examine(link.part, link.kind)
            if link.address is None and not (link.part and stays[link.part]):
                gone.add(link.id)
        part.links = [link for link in part.links if link.id not in gone]
        for section in part.sections:
            with section.edited() as root:
                remove_copies(root)
                if gone:
                    _unlink(root, gone)
    return +counts, embedded


def is_path(link: Link) -> bool:
    """Names in a path are too easy to miss, so such a link stays only if its file is in the same run."""
    return bool(link.address and not re.match("(?i)https?:|mailto:|tel:|#", link.address))


def _paint_grey(part: Part) -> None:
    from PIL import Image

    if "svg" in part.content_type:
        part.data = _GREY_SVG.encode()
        return
    Image.new("RGB", (8, 8), _GREY).save(picture := io.BytesIO(), "PNG")
    part.name, part.content_type, part.data = f"{part.name.rpartition('.')[0]}.png", "image/png", picture.getvalue()


def _unlink(root: Element, ids: set[str]) -> None:
    for element in list(root.iter()):
        for key, value in element.items():
            if value not in ids or not ("/relationships}" in key or local(key) == "relid"):
                continue
            if local(element.tag) in ("pageSetup", "blip", "imagedata"):
                del element.attrib[key]
                continue
            gone = (
                next(element.iterancestors("{*}graphicFrame"), element) if local(element.tag) == "oleObj" else element
            )
            while (parent := gone.getparent()) is not None and len(parent) == 1 and local(parent.tag) in _LISTS:
                gone = parent
            remove(gone)
