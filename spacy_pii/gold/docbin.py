"""Labelled documents as spaCy Docs."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from spacy_pii.errors import InputError
from spacy_pii.gold.labelled import Labelled, Mark

_TOKEN = re.compile(r"[^\W_]+|\s+|.")
# Where spaCy keeps `doc._.pii_lang` and `doc._.pii_known`.
_LANG: Any = ("._.", "pii_lang", None, None)
_KNOWN: Any = ("._.", "pii_known", None, None)
# What a Span has no field for. The key carries the format's version.
_DETAILS = "pii_gold_v1"


def to_doc(document: Labelled, vocab: Vocab) -> Doc:
    """A Doc with the gold in ``spans["pii"]``. Tokens are split at span edges, so that no span is lost or widened."""
    text = document.text
    starts, ends = {span.start for span in document.spans}, {span.end for span in document.spans}
    cuts = sorted({0, len(text), *starts, *ends, *(token.start() for token in _TOKEN.finditer(text))})
    words: list[str] = []
    spaces: list[bool] = []
    token_at = {}
    for start, end in pairwise(cuts):
        token_at[start] = len(words)
        if text[start:end] == " " and words and not spaces[-1] and start not in starts and end not in ends:
            spaces[-1] = True
        else:
            words.append(text[start:end])
            spaces.append(False)
    token_at[len(text)] = len(words)
    try:
        doc = Doc(vocab, words=words, spaces=spaces)
    except UnicodeEncodeError:
        raise InputError(f"{document.place}: a Doc cannot hold this text's lone surrogate character.") from None
    doc.spans["pii"] = [Span(doc, token_at[s.start], token_at[s.end], s.label) for s in document.spans]
    inputs = {"pii_scope": document.scope and list(document.scope), _LANG: document.lang, _KNOWN: document.known}
    doc.user_data.update({key: value for key, value in inputs.items() if value is not None})
    return doc


def write_docbin(path: Path, documents: Iterable[Labelled]) -> None:
    vocab, docbin = Vocab(), DocBin(attrs=["ORTH"], store_user_data=True)
    for document in documents:
        doc = to_doc(document, vocab)
        details = [[s.start, s.end, s.source_label, s.entity_id, s.identifier_type, s.score] for s in document.spans]
        doc.user_data[_DETAILS] = {"id": document.id, "spans": details}
        docbin.add(doc)
    path.parent.mkdir(parents=True, exist_ok=True)
    docbin.to_disk(path)


def read_docbin(path: Path) -> Iterator[Labelled]:
    """The documents of a ``.spacy`` file, with the spans of ``spans["pii"]``, else with their entities."""
    data = path.read_bytes()
    try:
        docs = list(DocBin(store_user_data=True).from_bytes(data).get_docs(Vocab()))
    except (ValueError, KeyError, TypeError, IndexError, AssertionError):
        raise InputError(f"{path} is not a spaCy DocBin, or is damaged.") from None
    if docs and not any("pii" in doc.spans or doc.has_annotation("ENT_IOB") for doc in docs if len(doc)):
        raise InputError(f'{path}:1: no document has gold. It belongs in spans["pii"] or in ents.')
    for number, doc in enumerate(docs, 1):
        data_of, stored = doc.user_data.get, doc.user_data.get(_DETAILS, {})
        details = {(start, end): rest for start, end, *rest in stored.get("spans", ())}
        spans = [(s.start_char, s.end_char, s.label_) for s in doc.spans.get("pii", doc.ents) if len(s)]
        marks = tuple(Mark(start, end, label, *details.get((start, end), ())) for start, end, label in spans)
        scope, name = tuple(data_of("pii_scope") or ()) or None, stored.get("id", str(number))
        known = {k: list(v) if isinstance(v, tuple) else v for k, v in (data_of(_KNOWN) or {}).items()} or None
        yield Labelled(name, doc.text, marks, data_of(_LANG), scope, known, str(path), number)
