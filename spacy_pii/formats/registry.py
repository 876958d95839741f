"""The list of formats, and the choice of one for a file."""

from pathlib import PurePath
from typing import Any

from spacy_pii.errors import InputError, SettingError
from spacy_pii.formats.base import Format
from spacy_pii.formats.decoding import unsupported
from spacy_pii.formats.hl7 import Hl7
from spacy_pii.formats.json_records import Json, JsonLines
from spacy_pii.formats.mail import Eml, Mbox
from spacy_pii.formats.markup import Html, Xml
from spacy_pii.formats.office.files import Docx, Pptx, Xlsx
from spacy_pii.formats.pages.formats import Pdf, Scan
from spacy_pii.formats.parquet import Parquet
from spacy_pii.formats.tables import Csv, Tsv
from spacy_pii.formats.text import PlainText

FORMATS: dict[str, type[Format[Any]]] = {
    format.name: format
    for format in (
        *(PlainText, Csv, Tsv, Json, JsonLines, Hl7, Parquet),
        *(Eml, Mbox, Html, Xml, Docx, Xlsx, Pptx, Pdf, Scan),
    )
}

_UNSUPPORTED = {
    "an Office file": "docx xlsx pptx",
    # Their bodies and attachments are often Base64, which would pass unexamined.
    "an e-mail file": "eml mbox",
    "an archive": "zip gz tgz bz2 xz zst 7z rar tar",
    "an image": "gif bmp webp heic dcm",
    "a binary data file": "avro orc feather sqlite db sav dta sas7bdat rds pkl spacy",
}
_OTHER_OFFICE = "doc docm dot dotx xls xlsm xlsb ppt pptm odt ods odp rtf pages numbers"


def format_of(path: PurePath, file_name: str, given: str | None = None) -> type[Format[Any]]:
    """Return the `given` format, else the one that claims the file, else plain text. Refuse an unsupported type."""
    given = given and given.lower()
    if given and given not in FORMATS:
        raise SettingError(f"Unknown --format. Valid formats: {', '.join(FORMATS)}.")
    format = FORMATS[given] if given else next((each for each in FORMATS.values() if each.claims(path)), PlainText)
    suffix = path.suffix.lower()
    if suffix in (".msg", ".mht", ".pst"):
        raise InputError(f"{file_name} is in a mail program's own format ({suffix}). Export it as .eml or .mbox.")
    if suffix[1:] in _OTHER_OFFICE.split():
        raise InputError(f"{file_name} is an Office file ({suffix}). Open it, and save it as .docx, .xlsx or .pptx.")
    for kind, endings in _UNSUPPORTED.items():
        if suffix[1:] in endings.split() and not format.claims(path):
            raise unsupported(file_name, f"{kind} ({suffix})")
    return format
