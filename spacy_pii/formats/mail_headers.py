"""The headers of a message or of one of its parts, and the name of an attachment."""

import re
from collections.abc import Iterator
from email.header import Header
from email.message import EmailMessage
from email.policy import default
from email.utils import formataddr
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from spacy_pii.cells import apply_edits
from spacy_pii.formats.base import Edits, Piece
from spacy_pii.formats.joined import JoinedText

_MAX_NAME = 255
_ADDRESSES = ("from", "sender", "reply-to", "to", "cc", "bcc")
_TEXTS = ("subject", "date", "message-id", "in-reply-to", "references")
#: These are written anew. Any other header is left out, since it may hold a route, a signature or coded data.
_STRUCTURE = ("mime-version", "content-type", "content-transfer-encoding", "content-disposition", "content-id")


class Headers:
    """A name and its address are read as in `From: Ann Lee <ann@lee.org>`."""

    def __init__(self, part: EmailMessage, place: str) -> None:
        self._text, self.left_out = JoinedText(place), 0
        self._values: list[str] = []
        self._headers: list[tuple[str, list[int]]] = []
        for name, raw in part.raw_items():
            if name.lower() in _ADDRESSES:
                numbers: list[int] = []
                for each in default.header_fetch_parse(name, raw).addresses:
                    # The model misses more names after a bare "Cc" than after "From".
                    cue = f"{name} name" if each.display_name and name.lower() != "from" else name
                    numbers += [self._add(each.display_name, ">" * bool(numbers) + f"\n{cue}: ")]
                    numbers += [self._add(each.addr_spec, " <")]
                self._add("", ">" * bool(numbers))
                self._headers.append((name, numbers))
            elif name.lower() in _TEXTS:
                value = default.header_fetch_parse("subject", _repaired(raw))
                self._headers.append((name, [self._add(str(value), f"\n{name}: ")]))
            elif name.lower() not in _STRUCTURE:
                self.left_out += 1
        self.file_name = _repaired(part.get_filename() or "")
        stem = self.file_name.removesuffix(PurePath(self.file_name).suffix)
        self._name = Piece(stem[:_MAX_NAME], place=f"{place}, file name", is_file_name=True)
        self.content_id = next((raw for name, raw in part.raw_items() if name.lower() == "content-id"), "").strip(
            "<> \t\r\n"
        )

    def pieces(self) -> list[Piece]:
        return [*self._text.pieces(), self._name]

    def write(self, edited: Iterator[tuple[Any, Edits]], part: EmailMessage) -> str:
        """Give `part` its new headers, and return its new file name without the ending."""
        edits = self._text.take(edited)
        new = [" ".join(apply_edits(value, edits.get(i, ())).split()) for i, value in enumerate(self._values)]
        for name, numbers in self._headers:
            values = [new[number] for number in numbers]
            if name.lower() in _ADDRESSES:
                addresses = (quote(address.strip("<>"), safe="@+*'=/!#$&") for address in values[1::2])
                part.set_raw(name, ",\n ".join(map(formataddr, zip(values[::2], addresses, strict=True))))
            else:
                part.set_raw(name, Header(values[0], header_name=name).encode())
        space = " " if " " in self._name.text else "_"
        safe = (edit._replace(new=edit.new.replace(" ", space)) for edit in next(edited)[1][0])
        return re.sub(r'[\x00-\x1f\x85\u2028\u2029/\\:*?"<>|]', "_", apply_edits(self._name.text, safe))

    def _add(self, value: str, before: str) -> int:
        self._values.append(_repaired(value))
        self._text.add(before)
        self._text.add(self._values[-1], len(self._values) - 1)
        return len(self._values) - 1


def _repaired(value: str) -> str:
    """Decode the bytes that a header holds without naming their encoding."""
    data = value.encode(errors="surrogateescape")
    try:
        return data.decode()
    except UnicodeError:
        return data.decode("cp1252", "replace")
