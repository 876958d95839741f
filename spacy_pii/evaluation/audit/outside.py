"""Another tool's output, paired with the gold that it was made from."""

import re
from collections.abc import Sequence
from pathlib import Path

from spacy_pii.errors import InputError
from spacy_pii.evaluation.audit.alignment import Edit, differences
from spacy_pii.evaluation.audit.transforms import Case, edited
from spacy_pii.gold.labelled import Labelled, Mark, fields_of, json_records, text_chunks

_WORD = re.compile(r"\w+")


def read_cases(path: Path, documents: Sequence[Labelled]) -> list[Case]:
    """Pair each document with its text in a JSON Lines file, or in a folder that has a file ``ID.txt`` for each."""
    texts = _from_folder(path, documents) if path.is_dir() else _from_records(path, documents)
    cases, kept, unmarked = [], 0, 0
    for document, text in zip(documents, texts, strict=True):
        try:
            edits = differences(document.text, text)
            cases.append(Case(document, edited(document, text, edits)))
        except InputError as error:
            raise InputError(f"{document.place}: {error}") from None
        kept += _words_outside(document.text, edits)
        unmarked += _words_outside(document.text, document.spans)
    if kept < unmarked / 2:
        raise InputError(
            f"{path}: most words outside the gold spans differ from the gold's, so the spans cannot be carried over. "
            "Are these the same documents, in the same order?"
        )
    return cases


def _words_outside(text: str, stretches: Sequence[Edit | Mark]) -> int:
    return len(_WORD.findall(text)) - sum(len(_WORD.findall(text, s.start, s.end)) for s in stretches)


def _from_folder(folder: Path, documents: Sequence[Labelled]) -> list[str]:
    files = {
        name: file
        for file in sorted(folder.rglob("*.[tT][xX][tT]"))
        for name in (file.name, file.stem, str(file.relative_to(folder).with_suffix("")))
    }
    for document in documents:
        if document.id not in files:
            raise InputError(f"{document.place}: {folder} has no .txt file that is named after this document's id.")
    _check_ids(documents)
    return ["".join(text_chunks(files[document.id])) for document in documents]


def _from_records(path: Path, documents: Sequence[Labelled]) -> list[str]:
    ids, texts = [], []
    for line, record in json_records(path):
        fields = fields_of(record) if isinstance(record, dict) else {}
        if not isinstance(fields.get("text"), str):
            raise InputError(f"{path}:{line}: not a JSON object with the transformed `text`.")
        texts.append(fields["text"])
        ids += [str(fields["id"])] if "id" in fields else []
    if len(texts) != len(documents):
        raise InputError(f"{path} has {len(texts)} documents, and its gold has {len(documents)}.")
    if not ids or ids == [document.id for document in documents]:
        return texts
    if len(ids) < len(texts):
        raise InputError(f"{path}: give every document an `id`, or none to pair them by their order.")
    _check_ids(documents)
    by_id = dict(zip(ids, texts, strict=True))
    for document in documents:
        if document.id not in by_id:
            raise InputError(f"{document.place}: no document of {path} has this one's id.")
    return [by_id[document.id] for document in documents]


def _check_ids(documents: Sequence[Labelled]) -> None:
    seen = set()
    for document in documents:
        if document.id in seen:
            raise InputError(f"{document.place}: an earlier document has the same id, so it cannot be paired by id.")
        seen.add(document.id)
