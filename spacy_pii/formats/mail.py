"""E-mail. Each message is built anew from its examined headers and parts, so nothing else can survive."""

import base64
import io
import mimetypes
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from email import message_from_bytes, policy
from email.errors import MessageError
from email.message import EmailMessage
from functools import partial
from pathlib import PurePath
from typing import Any, BinaryIO
from urllib.parse import unquote

from spacy_pii.errors import InputError
from spacy_pii.formats.base import Edits, Format, Options, Piece, Unit
from spacy_pii.formats.decoding import read_text
from spacy_pii.formats.mail_headers import Headers
from spacy_pii.formats.mail_text import MailText
from spacy_pii.formats.nested import GREY_GIF, Nested, read_nested, read_whole
from spacy_pii.formats.records import Record

_MAX_MEGABYTES = 200
_MAX_LEVELS = 20
_POLICY = policy.default.clone(refold_source="none")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_TRANSFER_ENCODINGS = ("7bit", "8bit", "binary", "base64", "quoted-printable")
_BODIES = {"text/plain": ".txt", "text/html": ".html"}
_PICTURES = ("image/png", "image/jpeg", "image/gif")
#: A file or a secret message inside a text.
_CODED = re.compile(
    r"(?m)^(?:begin [0-7]{3} \S|-----BEGIN PGP MESSAGE|[A-Za-z\d+/]{60,}\r?\n(?:[A-Za-z\d+/]{60,}\r?\n){4})"
)
_SEPARATOR = re.compile(rb"(?m)^From [^\n]*\n(?=[!-9;-~]+:)")


@dataclass
class _Part:
    """A part has `children`, a `file` or a `picture`. With none of them, it is left out."""

    headers: Headers
    type: str
    children: list["_Part"] = field(default_factory=list)
    file: Nested | None = None
    picture: bytes | None = None
    ending: str = ""
    #: The encoding in which a text came. Its `file` holds it as UTF-8.
    charset: str | None = None
    transfer_encoding: str = "7bit"
    flowed: dict[str, str] = field(default_factory=dict)


class Eml(Format[Unit]):
    name, endings, units = "eml", (".eml",), (Piece, Record)

    def __init__(self, stream: BinaryIO, file_name: str, options: Options) -> None:
        super().__init__(stream, file_name, options)
        self._data = read_whole(stream, file_name, _MAX_MEGABYTES).removeprefix(b"\xef\xbb\xbf").lstrip()
        self._policy = _POLICY.clone(linesep="\r\n" if b"\r\n" in self._data[:1000] else "\n")
        self._messages: list[_Part] = []
        self._written: list[tuple[Nested, bytes]] = []

    def read(self) -> Iterator[Unit]:
        faults = []
        for number, data in enumerate(self._split(self._data), 1):
            try:
                self._messages.append(self._read_message(data, f"message {number}"))
            except InputError as error:
                faults.append(error)
            else:
                yield from _units(self._messages[-1])
        if faults and not self._messages:
            raise faults[0]
        if faults:
            self.left_out["messages"] = len(faults)
            warnings.warn(f"Left out {len(faults):,} message(s). The first: {faults[0]}", stacklevel=1)

    def write(self, edited: Iterable[tuple[Unit, Edits]], target: BinaryIO) -> None:
        edited = iter(edited)
        for message in self._messages:
            target.write(self._frame(self._write_part(message, edited, _new_content_ids(message))))

    def unpack(self, output: BinaryIO) -> Iterator[str]:
        for data in self._split(output.read()):
            for part in message_from_bytes(data).walk():
                yield from (str(_POLICY.header_fetch_parse("subject", str(value))) for value in part.values())
                yield part.get_filename() or ""
                if isinstance(payload := part.get_payload(decode=True), bytes) and part.get_content_charset():
                    yield payload.decode(part.get_content_charset("utf-8"), "replace")
        for file, data in self._written:
            yield from file.unpack(data)

    def _split(self, data: bytes) -> list[bytes]:
        return [data]

    def _frame(self, message: EmailMessage) -> bytes:
        return message.as_bytes()

    def _read_message(self, data: bytes, place: str) -> _Part:
        damaged = InputError(f"{self.file_name}: {place} is damaged. Export it from its program again.")
        try:
            message = message_from_bytes(data, policy=_POLICY)
            if not any(name in message for name in ("from", "to", "subject", "date", "content-type")):
                raise damaged
            return self._read_part(message, place, 0)
        except InputError:
            raise
        except (MessageError, ValueError, LookupError, AttributeError, TypeError, RecursionError):
            raise damaged from None  # the standard parser raises all of these on broken headers

    def _read_part(self, source: Any, place: str, level: int) -> _Part:
        part = _Part(Headers(source, f"{place}, headers"), source.get_content_type())
        if part.type in _ENCRYPTED:
            raise InputError(f"{self.file_name}: {place} is encrypted or sealed. Save a decrypted copy of it.")
        if level > _MAX_LEVELS:
            raise InputError(f"{self.file_name}: {place} has more than {_MAX_LEVELS} levels of parts.")
        if part.type.startswith("multipart/") and source.is_multipart():
            inside = enumerate(source.get_payload(), 1)
            part.children = [self._read_part(each, f"{place}.{number}", level + 1) for number, each in inside]
        elif part.type == "message/rfc822":
            part.ending = ".eml"
            part.file = read_nested(self, "message.eml", source.get_payload(0).as_bytes(), place)
        elif not source.is_multipart():
            self._read_content(source, part, place)
        return part

    def _read_content(self, source: Any, part: _Part, place: str) -> None:
        part.transfer_encoding = str(source.get("content-transfer-encoding", "7bit")).strip().lower()
        del source["content-transfer-encoding"]  # with a space after its name, the parser would not decode
        source["content-transfer-encoding"] = part.transfer_encoding
        data = source.get_payload(decode=True) or b""
        is_broken = any(
            "Base64" in type(defect).__name__ and "Padding" not in repr(defect) for defect in source.defects
        )
        if is_broken or part.transfer_encoding not in _TRANSFER_ENCODINGS:
            return
        ending = _BODIES.get(part.type) or mimetypes.guess_extension(part.type) or ""
        if part.type in _PICTURES and ("content-id" in source or not source.is_attachment()):
            part.picture, part.ending = data, ending
            return
        part.ending = PurePath(part.headers.file_name).suffix.lower() or ending
        if part.type.startswith("text/") and part.ending in (".txt", ".html", ".htm", ".csv", ".tsv"):
            decoded = self._decode(data, source.get_content_charset())
            if decoded is None or (part.ending == ".txt" and _CODED.search(decoded[0])):
                return
            data, part.charset = decoded[0].encode(), decoded[1]
        if part.type != "text/plain" or part.headers.file_name:
            part.file = read_nested(self, f"file{part.ending}", data, place, part.charset and "utf-8")
            return
        if str(source.get_param("format")).lower() == "flowed":
            part.flowed = {"format": "flowed"} | (
                {"delsp": "yes"} if str(source.get_param("delsp")).lower() == "yes" else {}
            )
        with suppress(InputError):
            body = MailText(io.BytesIO(data), self.file_name, self.options, part.flowed)
            part.file = Nested(self, body, list(body.read()), place)

    def _decode(self, data: bytes, charset: str | None) -> tuple[str, str] | None:
        """Return a text and its encoding. Where the named one does not fit, it is guessed."""
        if charset and re.fullmatch(r"[\w.:-]+", charset, re.ASCII):
            with suppress(ValueError, LookupError):
                b"a".decode(charset, "replace")  # fails for a codec that is no character set, such as idna
                return data.decode(charset), charset
        with suppress(InputError):
            return "".join(read_text(io.BytesIO(data), "", None, self.options.code_pages).chunks), "utf-8"
        return None

    def _write_part(self, part: _Part, edited: Iterator[tuple[Unit, Edits]], ids: dict[str, str]) -> EmailMessage:
        new, content = EmailMessage(self._policy), EmailMessage(self._policy)
        stem = part.headers.write(edited, new)
        if part.headers.content_id:
            new["Content-ID"] = f"<{ids[part.headers.content_id]}>"
        if part.headers.left_out:
            self.left_out["headers"] += part.headers.left_out
        name = stem + part.ending if stem else None
        if part.children:
            is_known = part.type in ("multipart/alternative", "multipart/related")
            content["MIME-Version"] = "1.0"
            content["Content-Type"] = part.type if is_known else "multipart/mixed"
            content.set_boundary(f"=_{self.options.depth}_{_height(part)}_part")
            content.set_payload([self._write_part(child, edited, ids) for child in part.children])
        elif part.file:
            part.file.inner.renamed = partial(_new_link, ids)
            self._written.append((part.file, data := part.file.write(edited)))
            _set_file(content, part, data, name)
        elif part.picture is not None and self.options.keep_pictures:
            content.set_content(part.picture, *part.type.split("/"), disposition="inline", filename=name)
        elif part.picture is not None:
            self.left_out["pictures"] += 1
            content.set_content(base64.b64decode(GREY_GIF), "image", "gif", disposition="inline")
        else:
            self.left_out["attachments"] += 1
            content.set_content("[A part that could not be read was left out.]")
        for header, value in content.items():
            new[header] = value
        new.set_payload(vars(content)["_payload"])
        return new


class Mbox(Eml):
    name, endings = "mbox", (".mbox",)

    def _split(self, data: bytes) -> list[bytes]:
        start, *messages = _SEPARATOR.split(data)
        if start:
            raise InputError(f"{self.file_name} is no mbox file. For a single message, give --format eml.")
        return messages

    def _frame(self, message: EmailMessage) -> bytes:
        end = self._policy.linesep.encode()
        text = re.sub(rb"(?m)^From ", b">From ", message.as_bytes())
        return b"From - Thu Jan  1 00:00:00 1970" + end + text.removesuffix(end) + end + end


def _units(message: _Part) -> Iterator[Unit]:
    for part in _parts(message):
        yield from part.headers.pieces()
        yield from part.file.units if part.file else ()


def _parts(part: _Part) -> Iterator[_Part]:
    yield part
    for child in part.children:
        yield from _parts(child)


def _new_content_ids(message: _Part) -> dict[str, str]:
    """An id may hold a file's name or an address, and only has to match the `cid:` links to it. So it is numbered."""
    return {part.headers.content_id: f"part{number}@example.org" for number, part in enumerate(_parts(message))}


def _new_link(ids: dict[str, str], link: str) -> str | None:
    scheme, _, old = unquote(link).partition(":")
    return f"cid:{ids[old]}" if scheme.lower() == "cid" and old in ids else None


def _height(part: _Part) -> int:
    return max((_height(child) + 1 for child in part.children), default=0)


def _set_file(content: EmailMessage, part: _Part, data: bytes, name: str | None) -> None:
    """A text goes back into its own encoding, or into UTF-8 if a replacement does not fit."""
    charset = part.charset
    if charset:
        text = data.decode()
        try:
            data = text.encode(charset)
        except UnicodeError:
            charset = "utf-8"
        if not name and part.type in _BODIES:
            coding = part.transfer_encoding if part.transfer_encoding in ("base64", "quoted-printable") else None
            charset = "utf-8" if charset.startswith("utf") else charset
            subtype = part.type.removeprefix("text/")
            content.set_content(text.rstrip("\r\n"), subtype, charset, coding, params=part.flowed)
            return
    if part.type == "message/rfc822":
        content.set_content(message_from_bytes(data, policy=content.policy), filename=name)
        return
    type = mimetypes.guess_type(f"file{part.ending}")[0] or ""
    type = type if type and not type.startswith("message/") else "application/octet-stream"
    params = {"charset": charset} if charset else {}
    content.set_content(data, *type.split("/"), disposition="attachment", filename=name, params=params)
