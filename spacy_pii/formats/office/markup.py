"""Where an XML part holds text. Whatever is not known to be markup is examined."""

import re
from collections.abc import Container, Iterator
from functools import lru_cache
from typing import NamedTuple

from spacy_pii.formats.joined import JoinedText
from spacy_pii.formats.office import syntax
from spacy_pii.formats.office.package import Element, local, remove
from spacy_pii.formats.office.syntax import Syntax


def _table(*rows: tuple[Syntax | None, str]) -> dict[str, Syntax | None]:
    return {name: how for how, names in rows for name in names.split()}


def _blank(value: str, swap: syntax.Swap) -> str:
    return ""


#: How to read an attribute, by `element@attribute` or by its name alone. None stands for markup.
_ATTRIBUTES = _table(
    (syntax.person, "author displayName userName refreshedBy cmAuthor@name author@name userInfo@name ed"),
    (syntax.person, "suggestedsigner"),
    (_blank, "initials userId"),
    (syntax.sheet, "sheet sheet@name sheetName@val"),
    (syntax.formula, "location formula cfvo@val"),
    (syntax.field, "instr"),
    (syntax.link, "href"),
    (syntax.number_format, "formatCode"),
    (syntax.column, "tableColumn@name cacheField@name totalsRowLabel s@v filter@val"),
    (syntax.cached, "n@v minValue maxValue customFilter@val"),
    (syntax.identifier, "bookmarkStart@name hyperlink@anchor definedName@name table@name table@displayName styleId"),
    (syntax.identifier, "worksheetSource@name pStyle@val rStyle@val tblStyle@val basedOn@val link@val next@val"),
    (syntax.identifier, "styleLink@val numStyleLink@val"),
    (syntax.text, "name descr title alt tooltip display displayText string caption prompt promptTitle error comment"),
    (syntax.text, "errorTitle description text value user alias@val tag@val default@val listEntry@val docVar@val"),
    (syntax.text, "name@val tblCaption@val tblDescription@val helpText@val statusText@val attr@val inputCells@val"),
    (None, "typeface panose script rFont@val altName@val font font@name ascii hAnsi eastAsia cs mathFont@val"),
    (None, "Ignorable Requires uri prefixMappings xpath lsdException@name compatSetting@name feature@name"),
    (None, "gd@name fmla f@eqn path adj style coordsize coordorigin from to points inset textboxrect connectlocs"),
    (None, "fillcolor strokecolor color color2 ObjectType mods spid spt shape@id shape@type shapetype@id providerId"),
    (None, "defaultTableStyle defaultPivotStyle defaultSlicerStyle defaultTimelineStyle tableStyleInfo@name styleName"),
    (None, "pivotTableStyleInfo@name hashValue saltValue hash salt algorithmName dateFormat@val action"),
    (None, "clrScheme@name=Office fontScheme@name=Office fmtScheme@name=Office"),
)
#: How to read an element's text.
_ELEMENTS = _table(
    (syntax.person, "creator lastModifiedBy Manager author"),
    (syntax.formula, "f formula formula1 formula2 definedName calculatedColumnFormula totalsRowFormula"),
    (syntax.formula, "FmlaLink FmlaRange"),
    (syntax.field, "instrText delInstrText"),
    (syntax.cached, "v"),
    (syntax.number_format, "formatCode"),
    (syntax.page_header, "oddHeader oddFooter evenHeader evenFooter firstHeader firstFooter"),
    (None, "col colOff row rowOff posOffset align pctWidth pctHeight pctPosHOffset pctPosVOffset sqref tableStyleId"),
    (None, "Anchor AutoFill Row Column Locked TextHAlign TextVAlign attrName revision language Application"),
    (None, "AppVersion TotalTime Pages Words Characters CharactersWithSpaces Lines Paragraphs Slides Notes MMClips"),
    (None, "HiddenSlides DocSecurity ScaleCrop LinksUpToDate SharedDoc HyperlinksChanged PresentationFormat bool"),
)
#: Paths, and copies of text in other forms, which Office makes again or does without.
_COPIES = (
    *("absPath", "revisionPtr", "Template", "TitlesOfParts", "HeadingPairs", "HLinks", "DigSig"),
    *("rPh", "fldData", "binData", "dateGroupItem"),
)
_PACKED_ATTRIBUTES = {"gfxdata", "equationxml"}
_OFFICE = re.compile(
    r"\{(?:http://(?:schemas\.openxmlformats\.org/|purl\.oclc\.org/ooxml/|purl\.org/dc/"
    r"|schemas\.microsoft\.com/office/(?!2006/(?:metadata|coverPage)|infopath))|urn:schemas-microsoft-com:)"
)
_GUID = r"\{?[\dA-Fa-f]{8}(?:-[\dA-Fa-f]{4}){3}-[\dA-Fa-f]{12}\}?"
_NO_TEXT = re.compile(rf"\s*|true|false|{_GUID}")
#: A keyword, a number, a colour, a language, or ranges of cells.
_TOKEN = re.compile(
    r"[a-z][A-Za-z\d]*|[-+\d.,% ]+(?:pt|in|cm|mm|px|f)?|#?[\dA-Fa-f]+|[a-z]{2,3}(?:-[A-Za-z]{2,4})+|_x0000_\w\d+"
    r"|(?>(?:\$?[A-Z]{1,3}\$?\d+[: ]?)+)|\$?[A-Z]{1,3}:\$?[A-Z]{1,3}|R[\da-f]{16}"
)
_BREAKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


class Value(NamedTuple):
    """An element's attribute, its "text()" or its "tail()". `label` is read before it, as its context."""

    element: Element
    key: str
    syntax: Syntax
    label: str = ""

    def get(self) -> str:
        is_text = self.key.endswith("()")
        return str(getattr(self.element, self.key[:-2]) if is_text else self.element.get(self.key))

    def set(self, new: str) -> None:
        if self.key == "text()":
            set_text(self.element, new)
        elif self.key == "tail()":
            self.element.tail = new
        else:
            self.element.set(self.key, new)


def set_text(element: Element, text: str) -> None:
    element.text = text
    if text != text.strip() and re.search("wordprocessingml|spreadsheetml", element.tag) and is_run(element):
        element.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")


def is_run(element: Element) -> bool:
    return local(element.tag) in ("t", "delText", "instrText", "delInstrText")


def remove_copies(root: Element) -> None:
    for element in list(root.iter(*(f"{{*}}{name}" for name in _COPIES))):
        parent = element.getparent()
        remove(parent.getparent() if parent is not None and local(parent.tag) == "Choice" else element)


def scan(root: Element, story: JoinedText, taken: Container[Element]) -> Iterator[Value]:
    """Add a part's paragraphs to the story, and yield its other values, except for the texts that are `taken`."""
    runs: set[Element] = set()
    for element in root.iter():
        tag = element.tag
        name, is_office = local(tag), _is_office(tag)
        if is_office and (name == "p" or (name == "text" and len(element))):
            runs.update(_add_paragraph(element, story))
        for key, value in element.items():
            if local(key) in _PACKED_ATTRIBUTES or (name == "ink" and key == "i"):
                del element.attrib[key]
            elif (how := _attribute_syntax(tag, key, value)) and not (is_office and _is_built_in(element)):
                label = _label(element, key) if not is_office or (name, local(key)) == ("docVar", "val") else ""
                yield Value(element, key, how, label)
        if (text := element.text) and element not in runs and element not in taken and not _NO_TEXT.fullmatch(text):
            how = _ELEMENTS.get(name, syntax.text) if is_office else syntax.text
            if how := syntax.timestamp if syntax.TIMESTAMP.fullmatch(text) else how:
                is_labelled = not is_office or "docPropsVTypes" in tag
                yield Value(element, "text()", how, _label(element, tag) if is_labelled else "")
        if element.tail and element.tail.strip():
            yield Value(element, "tail()", syntax.text)


@lru_cache(maxsize=4096)
def _is_office(tag: str) -> bool:
    return bool(_OFFICE.match(tag))


@lru_cache(maxsize=16384)
def _attribute_syntax(tag: str, key: str, value: str) -> Syntax | None:
    if _NO_TEXT.fullmatch(value) or "/relationships}" in key or "XMLSchema" in key or "XMLSchema" in tag:
        return None
    if syntax.TIMESTAMP.fullmatch(value):
        return syntax.timestamp
    if not _is_office(tag):
        return syntax.text
    place = f"{local(tag)}@{local(key)}"
    for name in (f"{place}={value}", place, local(key)):
        if name in _ATTRIBUTES:
            return _ATTRIBUTES[name]
    return None if _TOKEN.fullmatch(value) else syntax.text


def _is_built_in(element: Element) -> bool:
    """Whether an element names a font or one of Office's own styles."""
    if local(element.tag) != "name" or (parent := element.getparent()) is None:
        return element.get("builtinId") is not None
    is_custom = any(local(key) == "customStyle" for key in parent.attrib)
    return local(parent.tag) in ("font", "style") and not is_custom


def _label(element: Element, key: str) -> str:
    """The name of a custom property, of a document variable, or of an element in custom XML."""
    holder = element.getparent() if "docPropsVTypes" in key else element
    names = [value for name, value in holder.items() if local(name) == "name" and name != key]
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", names[0] if names else local(key))


def _add_paragraph(paragraph: Element, story: JoinedText) -> list[Element]:
    """A paragraph with tracked deletions is read twice: as it is, and as it was. Return its runs."""
    items, code = [], None
    for element, change in _contents(paragraph, ""):
        name = local(element.tag)
        if name in ("t", "delText"):
            items.append((element.text or "", element, change))
        elif name in _BREAKS:
            items.append((_BREAKS[name], None, change))
        elif name == "fldChar":
            code = None
        elif name in ("instrText", "delInstrText") and code is not None and code.tag == element.tag:
            set_text(code, (code.text or "") + (element.text or ""))  # a field's code is split over runs too
            element.text = None
        elif name in ("instrText", "delInstrText"):
            code = element
    if items:
        for hidden in ("del", "ins") if any(change == "del" for _, _, change in items) else ("del",):
            story.add("\t" if hidden == "del" and _starts_later_cell(paragraph) else "\n")
            for text, owner, change in items:
                if change != hidden:
                    story.add(text, owner)
    return [owner for _, owner, _ in items if owner is not None]


def _contents(parent: Element, change: str) -> Iterator[tuple[Element, str]]:
    for child in parent:
        name = local(child.tag)
        if name not in ("p", "pPr", "rPr"):  # a text box has paragraphs of its own
            yield child, change
            if len(child):
                yield from _contents(child, {"del": "del", "moveFrom": "del", "ins": "ins"}.get(name, change))


def _starts_later_cell(paragraph: Element) -> bool:
    cell = next(paragraph.iterancestors("{*}tc"), None)
    if cell is None or next(cell.iter("{*}p")) is not paragraph:
        return False
    return next(cell.itersiblings("{*}tc", preceding=True), None) is not None
