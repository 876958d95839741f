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
from spacy_pii.formats.base import Edits
from spacy_pii.formats.joined import JoinedText

_ADDRESSES = ("from", "sender", "reply-to", "to", "cc", "bcc")
_TEXTS = ("subject", "date", "message-id", "in-reply-to", "references", "content-id")
#: These are written anew. Any other header is left out, since it may hold a route, a signature or coded data.
_STRUCTURE = ("mime-version", "content-type", "content-transfer-encoding", "content-disposition")
_WORD_GAP = re.compile(r"_|(?<=[^\W\d])[.-]|[.-](?=[^\W\d])")


class Headers:
    """`text` holds all that is passed on. A name and its address are read as in `From: Ann Lee <ann@lee.org>`."""

    def __init__(self, part: EmailMessage, place: str) -> None:
        self.text, self.left_out = JoinedText(place), 0
        self._values: list[str] = []
        self._headers: list[tuple[str, list[int]]] = []
        for name, raw in part.raw_items():
            if name.lower() in _ADDRESSES:
                numbers: list[int] = []
                for each in default.header_fetch_parse(name, raw).addresses:
                    numbers += [self._add(each.display_name, ">\nFrom: " if numbers else "\nFrom: ")]
                    numbers += [self._add(each.addr_spec, " <")]
                self._add("", ">" * bool(numbers))
                self._headers.append((name, numbers))
            elif name.lower() in _TEXTS:
                value = default.header_fetch_parse("subject", _repaired(raw))
                self._headers.append((name, [self._add(str(value), f"\n{name}: ")]))
            elif name.lower() not in _STRUCTURE:
                self.left_out += 1
        self.file_name = _repaired(part.get_filename() or "")
        self._stem = self.file_name.removesuffix(PurePath(self.file_name).suffix)
        self._name = self._add(self._stem if "@" in self._stem else _WORD_GAP.sub(" ", self._stem), "\n")

    def write(self, edited: Iterator[tuple[Any, Edits]], part: EmailMessage) -> str:
        """Give `part` its new headers, and return its new file name without the ending."""
        edits = self.text.take(edited)
        new = [" ".join(apply_edits(value, edits.get(i, ())).split()) for i, value in enumerate(self._values)]
        for name, numbers in self._headers:
            values = [new[number] for number in numbers]
            if name.lower() in _ADDRESSES:
                addresses = (quote(address.strip("<>"), safe="@+*'=/!#$&") for address in values[1::2])
                part.set_raw(name, ",\n ".join(map(formataddr, zip(values[::2], addresses, strict=True))))
            else:
                part.set_raw(name, Header(values[0], header_name=name).encode())
        space = " " if " " in self._stem else "_"
        safe = (edit._replace(new=edit.new.replace(" ", space)) for edit in edits.get(self._name, ()))
        return re.sub(r'[\x00-\x1f\x85\u2028\u2029/\\:*?"<>|]', "_", apply_edits(self._stem, safe))

    def _add(self, value: str, before: str) -> int:
        self._values.append(_repaired(value))
        return self.text.add(self._values[-1], before)


def _repaired(value: str) -> str:
    """Decode the bytes that a header holds without naming their encoding."""
    data = value.encode(errors="surrogateescape")
    try:
        return data.decode()
    except UnicodeError:
        return data.decode("cp1252", "replace")
