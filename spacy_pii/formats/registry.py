"""The list of formats, and the choice of one for a file."""

from pathlib import PurePath
from typing import Any

from spacy_pii.errors import SettingError
from spacy_pii.formats.base import Format
from spacy_pii.formats.decoding import unsupported
from spacy_pii.formats.hl7 import Hl7
from spacy_pii.formats.json_records import Json, JsonLines
from spacy_pii.formats.parquet import Parquet
from spacy_pii.formats.tables import Csv, Tsv
from spacy_pii.formats.text import PlainText

FORMATS: dict[str, type[Format[Any]]] = {
    format.name: format for format in (PlainText, Csv, Tsv, Json, JsonLines, Hl7, Parquet)
}

_UNSUPPORTED = {
    "a PDF": "pdf",
    "an Office file": "doc docx docm dot dotx xls xlsx xlsm xlsb ppt pptx odt ods odp rtf pages numbers",
    # Their bodies and attachments are often Base64, which would pass unexamined.
    "an e-mail file": "eml msg mbox mht pst",
    "an archive": "zip gz tgz bz2 xz zst 7z rar tar",
    "an image": "png jpg jpeg gif tif tiff bmp webp heic dcm",
    "a binary data file": "avro orc feather sqlite db sav dta sas7bdat rds pkl spacy",
}


def format_of(path: PurePath, file_name: str, given: str | None = None) -> type[Format[Any]]:
    """Return the `given` format, else the one that claims the file, else plain text. Refuse an unsupported type."""
    given = given and given.lower()
    if given and given not in FORMATS:
        raise SettingError(f"Unknown --format. Valid formats: {', '.join(FORMATS)}.")
    format = FORMATS[given] if given else next((each for each in FORMATS.values() if each.claims(path)), PlainText)
    suffix = path.suffix.lower()
    for kind, endings in _UNSUPPORTED.items():
        if suffix[1:] in endings.split() and not format.claims(path):
            raise unsupported(file_name, f"{kind} ({suffix})")
    return format
