"""Find and replace PII in the cells of a record: a row of a table, or a JSON value."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from spacy_pii.cells import Cell, Edit, FieldPath, apply_edits
from spacy_pii.detect.cells import CellDetector
from spacy_pii.detect.fields.context import Context, read_context
from spacy_pii.detect.fields.date_parts import Part, read_parts
from spacy_pii.detect.fields.pairs import as_keyed
from spacy_pii.detect.fields.roles import Fields
from spacy_pii.detect.fields.serials import read_serial
from spacy_pii.engine.core import Engine
from spacy_pii.findings import Finding
from spacy_pii.text.codings import may_continue


class Examined(NamedTuple):
    """The cells that were examined, those with findings, and what the record says about itself."""

    cells: list[Cell]
    hits: list[tuple[Cell, list[Finding]]]
    context: Context
    date_parts: dict[Cell, Part]


class Records:
    """An engine applied to record after record. `given` holds the subject and the known values of all of them."""

    def __init__(self, engine: Engine, fields: Fields, given: Context, tenant: str | None = None) -> None:
        self._engine, self._fields, self._given, self._tenant = engine, fields, given, tenant
        self._detector = CellDetector(engine.detector, fields)

    def examine(self, record: Sequence[Cell], chosen: list[Cell], *, is_data: bool = True) -> Examined:
        """Find the PII in the `chosen` cells of a record. A header row is not `is_data`, and needs no subject."""
        context = read_context(record, self._fields, self._given, is_data=is_data)
        parts = read_parts(chosen)
        found = self._detector.examine(chosen, context, as_keyed(record), parts)
        hits = [(cell, findings) for cell, findings in zip(chosen, found, strict=True) if findings]
        return Examined(chosen, hits, context, parts)

    def shown(self, path: FieldPath, context: Context) -> str:
        """Return a field's name for a message or a report, with a star for each key that is itself personal."""
        return self._detector.shown(path, context)

    def edits(self, record: Examined) -> dict[Cell, list[Edit]]:
        """Return the edits to each cell's text. A serial number, or a part of a date, is replaced as its date."""
        hits, parts, context = record.hits, record.date_parts, record.context
        texts, found, days = [cell.text for cell, _ in hits], [findings for _, findings in hits], {}
        for i, (cell, [first, *others]) in enumerate(hits):
            if first.label != "DATE" or others:
                continue
            form = parts.get(cell) or read_serial(cell.text[first.start_char : first.end_char])
            if form and form.day:
                days[i], texts[i] = (first, form), str(form.day)
                found[i] = [replace(first, start_char=0, end_char=len(texts[i]))]
        edits = self.replace_texts(texts, found, context)
        for i, (first, form) in days.items():
            edits[i] = [Edit(first.start_char, first.end_char, form.moved_to(edits[i][0].new))]
        return _keep_names_apart(record.cells, {cell: inside for (cell, _), inside in zip(hits, edits, strict=True)})

    def replace_texts(
        self,
        texts: list[str],
        found: list[list[Finding]],
        context: Context,
        earlier: Any = None,
        *,
        is_running_text: bool = False,
    ) -> list[list[Edit]]:
        """Replace the findings of several texts as one document's, so that two names in a row never merge."""
        if not any(found) and earlier is None:
            return [[] for _ in texts]
        texts = [text + "\n" * may_continue(text) for text in texts]
        offsets = [0]
        for text in texts:
            offsets.append(offsets[-1] + len(text) + 1)
        moved = [f.moved(offset) for offset, findings in zip(offsets, found, strict=False) for f in findings]
        # A guess for each row would read one column's dates in two orders, so only running text is guessed at.
        languages = self._engine.languages.choose(texts[0] if is_running_text else "", context.lang)
        result = self._engine.replace_in(
            languages,
            "\n".join(texts),
            moved,
            subject=context.subject,
            tenant=self._tenant,
            known=context.known,
            earlier=earlier,
        )
        edits: list[list[Edit]] = [[] for _ in texts]
        index = 0
        for f in result.findings:
            while f.start_char >= offsets[index + 1]:
                index += 1
            edits[index].append(Edit(f.start_char - offsets[index], f.end_char - offsets[index], f.replacement or ""))
        return edits


def _keep_names_apart(cells: list[Cell], edits: dict[Cell, list[Edit]]) -> dict[Cell, list[Edit]]:
    """Number the keys of an object that a mask would make equal, since a reader would keep only one of them."""
    renamed = [cell for cell in edits if cell.kind == "name"]
    if not renamed:
        return edits
    taken = Counter((cell.path[:-1], cell.text) for cell in cells if cell.kind == "name" and cell not in edits)
    for cell in renamed:
        place = (cell.path[:-1], apply_edits(cell.text, edits[cell]))
        taken[place] += 1
        if taken[place] > 1:
            edits[cell].append(Edit(len(cell.text), len(cell.text), f" ({taken[place]})"))
    return edits
