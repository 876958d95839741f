"""`restore` on a file. Tables and JSON go cell by cell, since an original may hold a comma or a quote."""

from collections.abc import Iterator

from spacy_pii.batch.reading import broken
from spacy_pii.cells import Edit, apply_edits
from spacy_pii.detect.fields.headers import familiarity
from spacy_pii.formats.json_records import read_json, read_json_lines, write_value
from spacy_pii.formats.records import Record
from spacy_pii.formats.tables import read_table, write_cell
from spacy_pii.restoring.restorer import Restorer


def restored(
    restorer: Restorer, chunks: Iterator[str], name: str, format: str, delimiter: str | None, header_line: int | None
) -> Iterator[str]:
    """A file's text with the originals in it, piece by piece."""
    if format == "text":
        yield from restorer.stream(chunks)
        return
    if format in ("json", "jsonl"):
        records = read_json(chunks, name) if format == "json" else read_json_lines(chunks)
    else:
        records = read_table(
            chunks, name, tabs=format == "tsv", delimiter=delimiter, header_line=header_line, familiarity=familiarity
        )
    for record in records:
        if record.fault:
            raise broken(name, record)
        yield apply_edits(record.raw, _edits(restorer, record))


def _edits(restorer: Restorer, record: Record) -> Iterator[Edit]:
    for cell in record.cells:
        if (new := restorer.restore(cell.text)) != cell.text:
            raw, whole = record.raw[cell.start : cell.end], [Edit(0, len(cell.text), new)]
            if record.delimiter:
                yield Edit(cell.start, cell.end, write_cell(raw, cell.text, whole, record.delimiter))
            else:
                yield Edit(cell.start, cell.end, write_value(raw, whole, ascii_only="\\u" in record.raw))
