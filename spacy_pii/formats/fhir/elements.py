"""What the values of a FHIR resource are, by their data types: https://hl7.org/fhir/datatypes.html

A data type is told by the names of its elements, so profiles and all releases are read alike.
"""

import html
import re
import tomllib
from collections.abc import Iterator, Mapping
from importlib.resources import files
from typing import Any, NamedTuple

from spacy_pii.cells import Column
from spacy_pii.detect.fields import headers
from spacy_pii.formats.attachments import read_attachment

_NAMES = tomllib.loads(files(__package__).joinpath("names.toml").read_text("utf-8"))
RESOURCES, _CODES = frozenset(_NAMES["resources"].split()), frozenset(_NAMES["codes"].split())

KEEP, KEY, TEXT, _CODE = Column("keep"), Column("key"), Column("text"), Column("code")
_PEOPLE = ("Patient", "Practitioner", "RelatedPerson", "Person", "FamilyMemberHistory")
_PLACES = ("Organization", "Location")
#: References that lead to a person where they do not say what they lead to.
_ROLES = ("subject", "patient", "beneficiary", "subscriber", "individual", "practitioner", "recorder", "asserter")
_ADDRESS = {"line": "ADDRESS", "text": "ADDRESS", "postalCode": "POSTCODE"}
_ADDRESS |= dict.fromkeys(("city", "district", "state"), "LOCATION")
_CONTACTS = {"email": "EMAIL", "url": "URL"} | dict.fromkeys(("phone", "fax", "sms", "pager"), "PHONE")
_IDS = ("id", "subscriberId", "serialNumber", "distinctIdentifier", "carrierHRF", "preAuthRef", "altId")
_LINKS = ("reference", "fullUrl", "url", "location", "ifNoneExist", "valueUri", "valueUrl", "valueUuid")
_BINARY = ("data", "blob", "carrierAIDC", "valueBase64Binary")

_DATE = re.compile(r"(\d{4}-(?:0[1-9]|1[0-2])(?:-\d\d)?)(?:[T ]\d\d:[\d:.]+(?:Z|[-+][\d:]+)?)?")
_DATE_KEY = re.compile(r"(?i)date|instant|^(?:start|end|created|issued|authoredOn|recorded)$")
_CONCEPT_KEY = re.compile(r"(?i)(?:code|concept|type|category|site|route|manifestation|substance)$")
_TOKEN = re.compile(r"[^\s@]+")
_URN = re.compile(r"(?:urn:(?:uuid|oid):|#)(.+)")
_PATH = re.compile(r"(?:(https?://[^?]*?)/)?([A-Z][A-Za-z]+)(?:/([^/?]+)(?:/_history/[\w.-]+)?)?(?:\?(.*))?")
_PARAMETER = re.compile(r"(?<![^&])([\w.:-]+)=(?:[^&]*(?:\||%7[Cc])|[A-Z][A-Za-z]+/)?([^&]*)")
_QUERY = re.compile(r"[\w.:-]+=[^&]*(?:&[\w.:-]+=[^&]*)*")
_PLAIN_PARAMETERS = ("_count", "_format", "_sort", "_include", "_revinclude", "code", "category", "status")
_TAG = r"""/?[A-Za-z][\w:-]*+(?>(?:\s++[\w:-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'))*)\s*+/?"""
_XHTML = re.compile(rf"<!--(.*?)(?:-->|\Z)|<({_TAG})>|(.[^<]*+)", re.DOTALL)
_ATTRIBUTE = re.compile(r"""(?<![\w:-])([\w:-]++)\s*=\s*(["'])(.*?)\2""", re.DOTALL)
_LAYOUT = ("xmlns", "class", "style", "lang", "xml:lang", "border", "width", "colspan", "rowspan", "align", "valign")


class Part(NamedTuple):
    """A stretch of a value. `text` is what it says, in the `coding` "xml" or, for Base64, in that encoding."""

    start: int
    end: int
    text: str
    column: Column
    coding: str | None = None


class Place(NamedTuple):
    """An object, the key that it stands under, and what its whole file says."""

    members: Mapping[str, Any]
    key: str
    #: The type of the resource at each `fullUrl`.
    types: Mapping[str, str]
    #: The descriptions of the codes.
    displays: frozenset[str]

    def string(self, key: str) -> str:
        return value if isinstance(value := self.members.get(key), str) else ""


def is_resource(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(kind := value.get("resourceType"), str) and kind in RESOURCES


def is_coding(members: Mapping[str, Any], key: str) -> bool:
    return key.lower().endswith("coding") or (isinstance(members.get("code"), str) and "reference" not in members)


def target(reference: str) -> tuple[str, str]:
    """Return the type and the id that a reference names, as far as it does.

    >>> target("https://ehr.test/Patient/7/_history/2"), target("Patient?identifier=urn:mrn|81"), target("urn:uuid:a1")
    (('Patient', '7'), ('Patient', '81'), ('', 'a1'))
    """
    path = _PATH.fullmatch(reference)
    return path[2] if path else "", next((part.text for part in _link(reference) or () if part.column == KEY), "")


def parts(key: str, text: str, place: Place, *, is_number: bool) -> list[Part]:
    """Split a value into the parts to examine or replace. A part without text is an attachment that cannot be read."""

    def whole(column: Column) -> list[Part]:
        return [Part(0, len(text), text, column)]

    # An extension's address names its value.
    name = re.split(r"[/#]", place.string("url"))[-1] if key.startswith("value") and "url" in place.members else key
    if name in ("latitude", "longitude"):
        return whole(Column("position"))
    if key in _IDS or (key == "value" and place.key.lower().endswith("identifier")):
        return _link(text) or whole(KEY)
    if is_number:
        if key == "value" and place.key.endswith("Age") and place.string("code") in ("a", ""):
            return whole(_personal("AGE"))
        return whole(TEXT if headers.meaning((name,)) and name not in ("number", "sequence") else KEEP)
    if key == "data" and "dimensions" in place.members:  # a device's samples
        return whole(_CODE)
    if key in _BINARY or (key == "query" and place.key == "entity"):
        inside, encoding = read_attachment(text, place.string("contentType")) or ("", None)
        return [Part(0, len(text), inside, TEXT, encoding)]
    if key == "div":
        return list(_narrative(text))
    if label := _label(key, text, place):
        return whole(_personal(label))
    if key in ("code", "version") and is_coding(place.members, place.key):
        return whole(KEEP)
    if (date := _DATE.fullmatch(text)) or (re.fullmatch(r"\d{4}", text) and _DATE_KEY.search(key)):
        day = date[1] if date else text
        return [Part(0, len(day), day, _personal("DATE", "birth_date" if re.search("(?i)birth|born", name) else None))]
    if key == "url" and (place.key.lower().endswith("extension") or is_resource(place.members)):  # a definition
        return whole(KEEP)
    if key in _LINKS and (link := _link(text)) is not None:
        return link or whole(KEEP)
    if (
        (key in _CODES or key.endswith(("Code", "Canonical")))
        and _TOKEN.fullmatch(text)
        and not headers.meaning((key,))
    ):
        return whole(KEEP)
    if key == "value" and "system" in place.members and "code" not in place.members:  # an identifier by another name
        return _link(text) or whole(KEY)
    if name != key and key == "valueString" and (meaning := headers.meaning((name,))) and meaning.sure:
        return whole(_personal(meaning.label, meaning.kind))
    is_title = key in ("prefix", "suffix") and len(text) <= 4
    is_plain = is_title or key in ("country", "unit") or (key == "valueTime" or text in place.displays)
    is_concept = key == "text" and ("coding" in place.members or _CONCEPT_KEY.search(place.key))
    return whole(_CODE if is_plain else Column("description") if is_concept else TEXT)


def _personal(label: str, detail: str | None = None) -> Column:
    return Column("personal", label, detail)


def _label(key: str, text: str, place: Place) -> str | None:
    """The label of a part of a name, an address or a contact, or of the words for what a reference leads to."""
    above = place.key.lower()
    if key in ("family", "given", "authorString") or (key == "text" and above in ("name", "valuehumanname")):
        return "PERSON"
    if above.endswith("address"):
        return _ADDRESS.get(key)
    if key == "value" and (above in ("telecom", "valuecontactpoint") or place.string("system") in _CONTACTS):
        return _CONTACTS.get(place.string("system"), "EMAIL" if "@" in text else "ID")
    if key in ("name", "alias"):
        kind = place.string("resourceType")
    elif key == "display" and not is_coding(place.members, place.key):
        reference = place.string("reference")
        kind = place.types.get(reference) or target(reference)[0] or place.string("type")
        kind = kind or ("Person" if place.key in _ROLES else "")
    else:
        return None
    return "PERSON" if kind in _PEOPLE else "ORG" if kind in _PLACES else None


def _link(text: str) -> list[Part] | None:
    """The server and the ids in a reference or a search, or None if it is neither."""
    if urn := _URN.fullmatch(text):
        return [Part(*urn.span(1), urn[1], KEY)]
    found, query = [], 0
    if (path := _PATH.fullmatch(text)) and path[2] in RESOURCES:
        found = [Part(*path.span(i), path[i], column) for i, column in ((1, _personal("URL")), (3, KEY)) if path[i]]
        if not path[4]:
            return found
        query = path.start(4)
    if not _QUERY.fullmatch(text, query):
        return None
    values = (each for each in _PARAMETER.finditer(text[query:]) if each[2] and each[1] not in _PLAIN_PARAMETERS)
    return found + [Part(query + each.start(2), query + each.end(2), each[2], KEY) for each in values]


def _narrative(xhtml: str) -> Iterator[Part]:
    """The text, the comments and the attributes. The tags are never handed over, so they stay well-formed."""
    for piece in _XHTML.finditer(xhtml):
        spans = [piece.span(piece.lastindex or 0)]
        if piece[2]:
            spans = [each.span(3) for each in _ATTRIBUTE.finditer(xhtml, *piece.span(2)) if each[1] not in _LAYOUT]
        for start, end in spans:
            text = html.unescape(xhtml[start:end])
            if piece[2] and text.startswith("data:"):
                yield Part(start, end, "", TEXT, "xml")
            elif piece[2] and text == xhtml[start:end] and (link := _link(text)):
                yield from (part._replace(start=start + part.start, end=start + part.end) for part in link)
            elif text.strip():
                yield Part(start, end, text, TEXT, "xml")
