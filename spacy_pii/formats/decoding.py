"""Decode a file in parts, and encode its result in the same encoding."""

import codecs
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import BinaryIO, NamedTuple
from unicodedata import normalize

import chardet

from spacy_pii.errors import InputError, SettingError

_SAMPLE = 1 << 20
_BLOCK = 1 << 16
#: Western and Central European, Cyrillic, Greek, Turkish, Arabic, Japanese, Korean and Chinese, and
#: what Excel saves as "CSV (Macintosh)" and "CSV (MS-DOS)".
_CODE_PAGES = (
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1256"),
    *("cp932", "cp949", "gb18030", "big5hkscs", "mac-roman", "cp850"),
)
#: The confidence that the first code page starts with. On a row or two, the others lead by this much by chance.
_HEAD_START = 0.025
_SEPARATOR = re.compile(rb'[\x00-\x08\n-\x1f"]')
# No text has these control characters. Bell, backspace and escape are left out, since logs have them.
_BINARY = re.compile(r"[\x00-\x06]")
# Bytes that are words in UTF-8 and nonsense in a code page. In a double-byte one, only long runs are nonsense.
_UTF_8_ASIAN = rb"(?<![\x80-\xff])(?:[\xe3-\xed][\x80-\xbf]{2}){4}"
_UTF_8_WORD = rb"[a-z][\xc3-\xc5][\x80-\xbf]|[\xc3-\xc5][\x80-\xbf][a-z]|(?:[\xce-\xd1\xd8\xd9][\x80-\xbf]){3}"
_UTF_8_WESTERN = rb"[\xc2\xc3][\x80-\xbf]|\xe2[\x80-\x82][\x80-\xbf]"
_SPELLED_OUT = str.maketrans({"ß": "ss", "æ": "ae", "œ": "oe", "Æ": "Ae", "Œ": "Oe"}) | str.maketrans("øØłŁ", "oOlL")
_SIGNATURES = {
    b"%PDF-": "a PDF",
    b"{\\rtf": "an RTF document",
    b"PK\x03\x04": "an Office file or a ZIP archive",
    b"\xd0\xcf\x11\xe0": "an Office file",
    b"\x1f\x8b": "a gzip archive",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
}


class TextFile(NamedTuple):
    """A file's text in `chunks`. Encoding `bom` and the chunks with `encoding` gives the file's bytes back."""

    encoding: str
    bom: str
    chunks: Iterator[str]


def read_text(stream: BinaryIO, name: str, encoding: str | None = None, code_pages: Sequence[str] = ()) -> TextFile:
    """Decode UTF-8, UTF-16 or a Windows code page, or else the given `encoding`. `code_pages` narrows the guess."""
    head = stream.read(_SAMPLE)
    for signature, kind in _SIGNATURES.items():
        if head.startswith(signature):
            raise unsupported(name, kind)
    start = (head[i : i + _BLOCK] for i in range(0, len(head), _BLOCK))
    blocks: Iterator[bytes] = chain(start, iter(lambda: stream.read(_BLOCK), b""))
    if not encoding:
        if b"\x1b$B" in head:
            raise InputError(f"{name} switches to Japanese with escape sequences. Give --encoding iso2022-jp.")
        encoding = _guess(_sample(head, stream), code_pages or _CODE_PAGES)
        blocks = blocks if encoding.startswith("utf") else _refuse_utf_8(blocks, encoding, name)
    encoding = _exact(encoding, head)
    chunks = _decode(blocks, encoding, name)
    first = next(chunks)
    bom = "\ufeff" * first.startswith("\ufeff")
    return TextFile(encoding, bom, chain([first.removeprefix(bom)], chunks))


def unsupported(name: str, kind: str) -> InputError:
    return InputError(f"{name} is {kind}, which cannot be read. Convert it to text, CSV or JSON.")


def encode(text: str, encoding: str, name: str, *, exact: bool = False) -> bytes:
    """Encode a text. Unless it must be `exact`, a letter that the encoding lacks loses its accent.

    >>> encode("Zoë Dvořák", "cp1252", "notes.txt").decode("cp1252")
    'Zoë Dvorák'
    """
    try:
        return text.encode(encoding)
    except UnicodeEncodeError:
        if exact:
            raise InputError(f"{name}: an original does not fit {encoding}. Use UTF-8.") from None
    bare = {
        ord(char): normalize("NFKD", char.translate(_SPELLED_OUT)).encode(encoding, "ignore").decode(encoding)
        for char in set(text)
        if not char.encode(encoding, "ignore")
    }
    if not all(bare.values()):
        raise InputError(f"{name}: a replacement does not fit {encoding}. Convert the file to UTF-8.")
    return text.translate(bare).encode(encoding)


def _sample(head: bytes, stream: BinaryIO) -> bytes:
    """The first lines that are not plain ASCII. Only a stream that can go back is searched beyond its head."""
    if head.startswith((codecs.BOM_LE, codecs.BOM_BE)):
        return head[:2]
    if head.isascii() and stream.seekable():
        position = stream.tell()
        head = next((block for block in iter(lambda: stream.read(_SAMPLE), b"") if not block.isascii()), b"")
        stream.seek(position)
    if len(head) == _SAMPLE:  # it may end in half a character
        head = head.rstrip(bytes(range(128, 256)))
    return b"".join(b"\n%b\n" % line for line in _SEPARATOR.split(head) if not line.isascii())


def _guess(sample: bytes, code_pages: Sequence[str]) -> str:
    results = chardet.detect_all(
        sample,
        ignore_threshold=True,
        include_encodings=["utf-8", "utf-16", *code_pages],
        no_match_encoding=None,
        compat_names=False,
    )
    scores = {result["encoding"]: result["confidence"] for result in results if result["encoding"]}
    scores[code_pages[0]] = scores.get(code_pages[0], 0) + _HEAD_START
    return max(scores, key=scores.__getitem__)


def _exact(encoding: str, sample: bytes) -> str:
    """The codec that keeps a byte-order mark as a character, and so the byte order too."""
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise SettingError("--encoding names no known text encoding. Examples: utf-8, utf-16, cp1252.") from None
    match name := codecs.lookup(encoding).name:
        case "utf-8-sig":
            return "utf-8"
        case "utf-16" | "utf-32":
            return f"{name}-be" if sample.startswith("\ufeff".encode(f"{name}-be")) else f"{name}-le"
    return name


def _refuse_utf_8(blocks: Iterator[bytes], encoding: str, name: str) -> Iterator[bytes]:
    """A code page decodes UTF-8 without an error, into words in which no cue or name is recognised."""
    is_single_byte = encoding.startswith(("cp125", "cp850", "mac"))
    signs = [_UTF_8_ASIAN] + [_UTF_8_WORD] * is_single_byte + [_UTF_8_WESTERN] * (encoding == "cp1252")
    pattern, tail = re.compile(b"|".join(signs)), b""
    for block in blocks:
        if not (joined := tail + block).isascii() and pattern.search(joined):
            raise InputError(f"{name} mixes UTF-8 with another encoding, such as Windows-1252. Save it all as UTF-8.")
        tail = block[-12:]
        yield block


def _decode(blocks: Iterator[bytes], encoding: str, name: str) -> Iterator[str]:
    line = 1
    try:
        for text in chain(codecs.iterdecode(blocks, encoding), [""]):
            if control := _BINARY.search(text):
                line += text.count("\n", 0, control.start())
                raise InputError(
                    f"{name} is binary: line {line} has a NUL or another control character. "
                    "For UTF-32, or UTF-16 without a byte-order mark, give --encoding."
                )
            line += text.count("\n")
            yield text
    except UnicodeError:
        raise InputError(f"{name} is not {encoding} throughout. Give its encoding with --encoding.") from None
