"""The kept person's name in a record, where the given name and the surname may have cells of their own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from spacy_pii.cells import Cell, FieldPath
from spacy_pii.detect.fields.header_words import header_words
from spacy_pii.detect.fields.headers import core
from spacy_pii.findings import Finding
from spacy_pii.lang import Languages
from spacy_pii.policy.kept_person import OTHER, KeptPerson, Seen, verdict
from spacy_pii.policy.name_forms import Mention
from spacy_pii.text.words import split

Hits = Sequence[tuple[Cell, list[Finding]]]


def cell_mentions(person: KeptPerson, hits: Hits, languages: Languages) -> Iterator[tuple[Cell, Mention]]:
    """Yield each cell that makes up a name together with others, if that has a word of the kept one."""
    owners: dict[FieldPath, dict[Cell, str]] = {}
    for cell, [finding, *more] in hits:
        value = cell.text[slice(*finding.span)]
        is_name = finding.label == "PERSON" and not more and finding.span == core(cell.text) and cell.kind == "value"
        if is_name and person.is_piece(value, languages):
            owners.setdefault(_owner(cell.path), {})[cell] = value
    for values in (values for values in owners.values() if len(values) > 1):
        mentions = person.read_cells(list(values.values()), languages)
        yield from ((cell, mention) for cell, mention in zip(values, mentions, strict=True) if mention)


def marked_cells(person: KeptPerson, hits: Hits, languages: Languages, seen: Seen) -> list[tuple[Cell, list[Finding]]]:
    """Return the hits with the verdict on each such cell."""
    kinds = {cell: verdict(mention, seen) or OTHER for cell, mention in cell_mentions(person, hits, languages)}
    return [(cell, [replace(found[0], kind=kinds[cell])] if cell in kinds else found) for cell, found in hits]


def _owner(path: FieldPath) -> FieldPath:
    """What the cells of one person have in common: their object, and a header's word such as "manager"."""
    match path:
        case (*above, str(key)) | (*above, str(key), int()):
            return (*above, *(word for word in split(key) if word in header_words().people))
    return path[:-1]  # a row of a list, or a field of HL7
