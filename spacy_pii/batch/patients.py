"""The names of a FHIR export's patients, which the notes in its other files mention."""

from collections.abc import Iterable
from contextlib import suppress

from spacy_pii.batch.reading import File
from spacy_pii.errors import InputError
from spacy_pii.formats.base import Options
from spacy_pii.formats.json_records import Json

_PEEK = 65_536


def learn_patients(files: Iterable[File], options: Options) -> None:
    """Read the files that start with patients, which fills `options.patients`. A fault is raised by the run itself."""
    for file in files:
        if not (file.format and issubclass(file.format, Json) and file.source.path and file.source.path.is_file()):
            continue
        with suppress(InputError), file.source.open() as stream:
            if b'"Patient"' not in stream.read(_PEEK).replace(b"\0", b""):
                continue
            stream.seek(0)
            for record in file.format(stream, file.source.name, options).read():
                if record.cells and not any(c.text == "Patient" and "resourceType" in c.path for c in record.cells):
                    break
