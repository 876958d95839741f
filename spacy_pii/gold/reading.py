"""Gold in any of the formats that we read, with its labels in our scheme."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from spacy_pii.errors import InputError, SettingError
from spacy_pii.gold.brat import read_brat
from spacy_pii.gold.conll import read_conll
from spacy_pii.gold.labelled import Labelled, Mark, numbered_lines, read_jsonl
from spacy_pii.labels import CLASSES, IGNORE

#: From a file's label to ours. None or "O" says that the label is not PII.
LabelMap = Mapping[str, str | None]

_OTHER_NAMES = {
    "PERSON": "PER PRS PERS",
    "ORG": "ORGANIZATION ORGANISATION",
    "LOCATION": "LOC GPE FAC",
    "ADDRESS": "STREET_ADDRESS",
    "POSTCODE": "ZIP_CODE",
    "DATE": "DATE_TIME DATETIME",
    "EMAIL": "EMAIL_ADDRESS",
    "PHONE": "PHONE_NUMBER",
    "URL": "DOMAIN_NAME",
    "IP": "IP_ADDRESS",
    "IBAN": "IBAN_CODE",
    "CARD": "CREDIT_CARD",
    "ID": "US_SSN US_ITIN US_PASSPORT US_DRIVER_LICENSE US_BANK_NUMBER UK_NHS MEDICAL_LICENSE ES_NIF ES_NIE CRYPTO",
    "DEMOGRAPHIC": "NRP NORP",
}
#: What CoNLL, spaCy's pipelines and Presidio call our labels.
USUAL_LABELS = {name: label for label in (*CLASSES, IGNORE) for name in (label, *_OTHER_NAMES.get(label, "").split())}


def read_gold(path: str | Path, label_map: LabelMap | None = None) -> list[Labelled]:
    """The documents of our JSON Lines, presidio-research's JSON, a DocBin, a CoNLL file or a brat folder.

    A label is renamed by `label_map`, else by `USUAL_LABELS`, in any letter case; any other stays as it is.
    A renamed span keeps its old label as `source_label`.
    """
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    documents = [relabel(document, label_map) for document in _read(path)]
    if not any(document.text.strip() for document in documents):
        raise InputError(f"{path}:1: the set is empty: it has no document with any text.")
    return documents


def is_json(path: Path) -> bool:
    """Whether a file is JSON or JSON Lines, by its name or else by its first character."""
    if path.suffix.lower() in (".jsonl", ".json", ".ndjson"):
        return True
    if path.is_dir() or path.suffix.lower() in (".spacy", ".ann"):
        return False
    if not path.is_file():  # a pipe can be read only once
        return True
    first = next((line.strip() for _, line in numbered_lines(path) if line.strip()), "")
    return first in ("{", "[") or first.replace(" ", "").startswith(('{"', "[{"))


def _read(path: Path) -> Iterator[Labelled]:
    if path.is_dir():
        for file in _gold_files(path):
            yield from _read(file)
    elif path.suffix.lower() == ".spacy":
        from spacy_pii.gold.docbin import read_docbin  # only this format needs spaCy

        yield from read_docbin(path)
    elif path.suffix == ".ann" or (path.suffix == ".txt" and path.with_suffix(".ann").is_file()):
        yield read_brat(path.with_suffix(".ann"))
    else:
        yield from read_jsonl(path) if is_json(path) else read_conll(path)


def _gold_files(folder: Path) -> list[Path]:
    files = sorted(file for file in folder.rglob("*") if not file.name.startswith("."))
    if annotations := [file for file in files if file.suffix == ".ann"]:
        for file in files:
            if file.suffix == ".txt" and not file.with_suffix(".ann").is_file():
                raise InputError(f"{file} has no .ann file. Give it an empty one if it has no PII, or move it away.")
        return annotations
    if docbins := [file for file in files if file.suffix == ".spacy"]:
        return docbins
    raise InputError(f"{folder} has no .ann and no .spacy files. For another format, name the file itself.")


def relabel(document: Labelled, label_map: LabelMap | None) -> Labelled:
    """A document whose spans and scope are renamed as `read_gold` describes."""
    given = {theirs.upper(): ours for theirs, ours in (label_map or {}).items()}

    def rename(label: str) -> str | None:
        new = given.get(label.upper(), USUAL_LABELS.get(label.upper(), label))
        return None if new == "O" else new

    def renamed(mark: Mark, label: str) -> Mark:
        return mark if label == mark.label else replace(mark, label=label, source_label=mark.source_label or mark.label)

    spans = tuple(renamed(mark, label) for mark in document.spans if (label := rename(mark.label)))
    scope = document.scope and tuple(dict.fromkeys(filter(None, map(rename, document.scope))))
    return replace(document, spans=spans, scope=scope)


def parse_label_map(items: Iterable[str] | None) -> dict[str, str | None]:
    """Read the values of ``--label-map``: pairs such as ``NAME=PERSON,JOB=O``, or JSON files of such pairs.

    >>> parse_label_map(["Name=person, JOB=O"])
    {'Name': 'PERSON', 'JOB': 'O'}
    """
    pairs: dict[str, str | None] = {}
    for item in items or ():
        try:
            if "=" in item:
                new = dict(pair.split("=") for pair in item.split(",") if pair.strip())
            else:
                new = json.loads(item if item.lstrip().startswith("{") else Path(item).read_bytes())
            pairs |= {theirs.strip(): ours and ours.strip().upper() for theirs, ours in new.items()}
        except (ValueError, AttributeError, FileNotFoundError):
            raise SettingError("A label map is pairs such as NAME=PERSON,JOB=O, or a JSON file of them.") from None
    return pairs
