"""All the text of an XML part, for the last check. Expat reads it, which shares no code with lxml."""

import re
from collections.abc import Iterator
from typing import IO
from xml.parsers import expat

from spacy_pii.formats.office.sections import local
from spacy_pii.formats.office.syntax import NUMBER

#: Attributes that name a font or a schema, which a document may well mention too.
_FONTS_AND_SCHEMAS = {"typeface", "ascii", "hAnsi", "eastAsia", "cs", "uri", "Type", "ContentType", "PartName"}
_NUMBER_OR_CELL = re.compile(rf"{NUMBER.pattern}|[A-Z]{{1,3}}\d{{1,7}}")
_LINE_STARTS = {"p", "si", "is", "text", "tab", "br", "cr", "del", "ins"}
_CHUNK = 500_000


def all_text(file: IO[bytes]) -> Iterator[str]:
    """Yield, bit by bit, the runs of each paragraph joined, all other texts, and the attributes that are no numbers."""
    runs: list[str] = []
    others: list[str] = []
    parser = expat.ParserCreate(namespace_separator="}")

    def start(tag: str, attributes: dict[str, str]) -> None:
        if (name := local(tag)) in _LINE_STARTS:
            runs.append("\n")
        for key, value in attributes.items():
            if not (local(key) in _FONTS_AND_SCHEMAS or _NUMBER_OR_CELL.fullmatch(value)):
                others.append(f"\0{value}")
        others.append("\0")
        parser.CharacterDataHandler = runs.append if name in ("t", "delText") else others.append

    def end(tag: str) -> None:
        others.append("\0")
        parser.CharacterDataHandler = others.append

    parser.StartElementHandler, parser.EndElementHandler, is_last = start, end, False
    while not is_last:
        is_last = not (chunk := file.read(_CHUNK))
        parser.Parse(chunk, is_last)
        # The last of each may go on in the next chunk.
        *lines, line = ("".join(runs) + "\n" * is_last).split("\n")
        *values, value = ("".join(others) + "\0" * is_last).split("\0")
        runs[:], others[:] = [line], [value]
        if text := "\n".join([*lines, *dict.fromkeys(values)]).strip():
            yield text
