"""brat's standoff format: a ``.txt`` file, and its annotations in an ``.ann`` file of the same name."""

import re
from pathlib import Path

from spacy_pii.errors import InputError
from spacy_pii.gold.labelled import Labelled, Mark, numbered_lines, text_chunks

_TEXT_BOUND = re.compile(r"T\w*\s+(\S+) +(\d{1,12} +\d{1,12}(?: *; *\d{1,12} +\d{1,12})*)\s(.+)")
# Relations, events, attributes, normalisations, equivalences and notes mark no text.
_OTHER = re.compile(r"[REAMN]\d+\s|[#*]")


def read_brat(path: Path) -> Labelled:
    """The document of one ``.ann`` file. Each fragment of a discontinuous annotation is a span."""
    source = path.with_suffix(".txt")
    if not source.is_file():
        raise InputError(f"{path} has no {source.name} beside it.")
    text = "".join(text_chunks(source))
    # Offsets may count a byte-order mark, or date from before git changed the line ends. The quotes decide.
    errors = []
    for reading in (text, "\ufeff" + text, text.replace("\r\n", "\n")):
        try:
            return Labelled(path.stem, reading, _marks(path, reading), file=str(path), line=1)
        except InputError as error:
            errors.append(error)
    raise errors[0]


def _marks(path: Path, text: str) -> tuple[Mark, ...]:
    marks = []
    for number, line in numbered_lines(path):
        line = line.strip()
        if not line or _OTHER.match(line):
            continue
        match = _TEXT_BOUND.fullmatch(line)
        if not match:
            raise InputError(f"{path}:{number}: not a brat annotation: an id, then label and offsets, then the text.")
        fragments = [(int(start), int(end)) for start, end in re.findall(r"(\d+) +(\d+)", match[2])]
        if not all(start <= end <= len(text) for start, end in fragments):
            raise InputError(f"{path}:{number}: the span lies outside its text of {len(text)} characters.")
        if match[3].split() != " ".join(text[start:end] for start, end in fragments).split():
            raise InputError(f"{path}:{number}: the text at these offsets is not the text that the line quotes.")
        marks += [Mark(start, end, match[1]) for start, end in fragments]
    return tuple(marks)
