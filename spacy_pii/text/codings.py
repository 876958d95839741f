"""Base64, quoted-printable (RFC 2045) and encoded words (RFC 2047): finding them, and writing text in them."""

import base64
import binascii
import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from email.charset import BASE64, QP, Charset
from functools import cache, partial
from itertools import accumulate, repeat
from typing import NamedTuple

from spacy_pii.findings import Part, cut, with_overlaps
from spacy_pii.text.escapes import escape_like
from spacy_pii.text.folding import fold

#: The `kind` of a finding that is a whole file in Base64.
FILE = "file"

_SYMBOL = "[A-Za-z0-9+/_-]"
_RUN = re.compile(rf"(?<!{_SYMBOL})(?:{_SYMBOL}{{16,}}+={{0,2}}|{_SYMBOL}{{10,15}}+==?)(?![\w=])")
_LINE_BREAK = re.compile(r"\r?\n[ \t]{0,40}+")
#: The widths at which encoders wrap. A file may also have any other up to `_WIDEST`.
_WIDTHS, _WIDEST = (60, 64, 72, 76), 200
_NEXT_LINE = re.compile(rf"{_LINE_BREAK.pattern}({_SYMBOL}*+=*+)")
_DATA_URI = re.compile(r"(?i);base64,\s*\Z")
#: How archives, documents, pictures, sound and video begin. A random token starts so less than once in a million.
_SIGNATURE = re.compile(
    rb"(?s)\x1f\x8b\x08|PK\x03\x04|BZh[1-9]|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|.{257}ustar"
    rb"|%PDF-|\xd0\xcf\x11\xe0|SQLite format 3|PAR1\x15|.{128}DICM"
    rb"|\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|BM.{4}\0{4}|RIFF.{4}(?:WEBP|WAVE|AVI )"
    rb"|\0.{3}ftyp|OggS\0|ID3[\2-\4]"
)
_HEAD = 400  # symbols, which tell what a block holds
_OPEN_END = re.compile(r"[^\s,]{40}\s{0,42}\Z")
_SPACED = re.compile(r"\S[ ,]\S")
_STRAY_BYTE = re.compile(r"[\udc80-\udcff]")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f\x7f-\x9f]")

_WORD = re.compile(r"=\?([\w-]{1,30})(?:\*[\w-]{1,20})?\?([BbQq])\?([!->@-~]{1,2000}+)\?=", re.ASCII)
_WORDS = re.compile(rf"{_WORD.pattern}(?>(?:\s{{0,10}}{_WORD.pattern})*)", re.ASCII)
_Q_BYTE = re.compile("=[0-9A-Fa-f]{2}|.")

_QP_BODY = re.compile(
    r"(?s)-[Ee]ncoding: ?(?i:quoted-printable)\r?\n(?:[^\r\n]{1,200}+\r?\n){0,10}\r?\n(.+?)(?=\r?\n--\S{8}|\Z)"
)
_QP_BYTE = re.compile(r"(?s)=\r?\n|=[0-9A-F]{2}|.")
_UTF_8 = r"=(?:[CD][0-9A-F]|E[0-9A-F]=[89AB][0-9A-F]|F0(?:=[89AB][0-9A-F]){2})=[89AB][0-9A-F]"
#: What gives quoted-printable away without its header: an accent, an escaped "=", or a word broken at column 76.
_QP_SIGN = re.compile(
    rf"""{_UTF_8}|=(?<=[A-Za-z]=)(?:E[1345789D]|F[136AC]|DF)[a-z]{{1,20}}+(?![\w=/+-])|=3D["']"""
    r"|=(?<=[^\n]{70}[\w.@ -]=)(?<! =)\r?\n(?=[a-z0-9@.])(?![\w.]{1,80}=)"
)
# Without the header, "pin=2345" is no escape, and only a full line can end in a soft break.
_SOFT_BREAK = re.compile(r"=(?<=[^\n]{60}[^\n=]=)\r?\n")
_SURE_QP_BYTE = re.compile(
    rf"(?s){_SOFT_BREAK.pattern}|=(?:[89A-F][0-9A-F](?![0-9A-F]{{3}})|3D|(?:20|09)(?=\r?\n|\Z))|."
)
_QP_LINE = re.compile(rf"(?>(?:[^\n]*{_SOFT_BREAK.pattern})*)[^\r\n]*+")


class Block(NamedTuple):
    """A coded stretch of a text. `places` has the offset at which each decoded character starts, and the last ends.

    `encode` takes the block's whole new text, or with `is_piecewise` any piece of it.
    """

    start: int
    end: int
    text: str
    places: Sequence[int]
    encode: Callable[[str], str]
    is_piecewise: bool = False
    #: Whether it is a picture, an archive or the like. It cannot be read, so all of it must be replaced.
    is_file: bool = False


def find_blocks(text: str, *, quoted_printable: bool = True) -> list[Block]:
    """Return the coded stretches that hold text or a file, sorted and not overlapping.

    >>> [block.text for block in find_blocks("=?UTF-8?Q?Am=C3=A9lie_R?= wrote SGVsbG8sIHdvcmxkIQ==")]
    ['Amélie R', 'Hello, world!']
    """
    found = [*_base64(text), *_encoded_words(text)]
    if quoted_printable and "=" in text:
        found += _quoted_printable(text)
    blocks: list[Block] = []
    for block in sorted(found, key=lambda block: (block.start, -block.end)):
        if not blocks or blocks[-1].end <= block.start:
            blocks.append(block)
    return blocks


def may_continue(text: str) -> bool:
    """Return whether a line after this text could be taken for more of its Base64."""
    return bool(_RUN.fullmatch(text[-min(_WIDTHS) :])) and len(text) >= min(_WIDTHS)


def parts_with_whole_blocks(chunks: Iterable[str]) -> Iterator[Part]:
    """Yield the parts of a long text. One that ends inside the Base64 of a text or a file goes on to take all of it."""

    def joined() -> Iterator[str]:
        held: list[str] = []
        for part in cut(chunks):
            held.append(part)
            if not ((len(held) > 1 and not _SPACED.search(part)) or _ends_in_block(part)):
                yield "".join(held)
                held = []
        yield from ["".join(held)] if held else ()

    return with_overlaps(joined())


def _ends_in_block(text: str) -> bool:
    if not _OPEN_END.search(text, max(0, len(text) - 90)):
        return False
    view = fold(text).text.rstrip()
    for start, ends, head in _runs(view):
        if len(view) - ends[0] <= 6:  # the cut may lie inside an escape
            return _is_file(view, start, head) or any(_read_text(head[: len(head) - n]) for n in range(4))
    return False


def _to_bytes(text: str, encoding: str) -> bytes:
    return text.encode(encoding, "surrogateescape" if encoding == "utf-8" else "replace")


def _places(text: str, encoding: str, byte_places: Sequence[int]) -> list[int]:
    """Return the place of each character's first byte, and the end."""
    size = len(byte_places) - 1
    *starts, end = accumulate((len(_to_bytes(char, encoding)) for char in text), initial=0)
    if end != size:  # damaged bytes, or an encoding with shifts: it is enough that each has a place of its own
        starts = [i * size // len(text) for i in range(len(text))]
    return [byte_places[at] for at in [*starts, size]]


@cache
def _wrapped(width: int) -> re.Pattern[str]:
    """The full lines after the first, as group 1, and a last one."""
    return re.compile(
        rf"((?>(?:{_LINE_BREAK.pattern}{_SYMBOL}{{{width}}}(?![\w+/=-]))*))"
        rf"""(?:{_LINE_BREAK.pattern}{_SYMBOL}{{1,{width}}}+={{0,2}}(?=[ \t]*+(?:[\r\n"'<)]|\Z)))?"""
    )


def _runs(view: str) -> Iterator[tuple[int, list[int], bytes]]:
    """Yield where each run of symbols starts, where it may end, the furthest first, and its first bytes."""
    position = 0
    while run := _RUN.search(view, position):
        width, is_open = len(run[0]), run[0][-1] != "="
        more = _wrapped(width).match(view, run.end()) if is_open and width in _WIDTHS else None
        head = _head(view[run.start() : more.end(1) if more else run.end()])
        if is_open and not (more and more[1]) and _is_file(view, run.start(), head):
            line = _NEXT_LINE.match(view, run.end())  # the first line may be shorter, after a key or "data:"
            widest = max(width, len(line[1])) if line and len(line[1]) % 4 == 0 else 0
            if min(_WIDTHS) <= widest <= _WIDEST:
                more = _wrapped(widest).match(view, run.end())
        yield run.start(), list(dict.fromkeys([more.end(), more.end(1), run.end()] if more else [run.end()])), head
        position = more.end(1) if more else run.end()


def _head(coded: str) -> bytes:
    symbols = "".join(coded[: 2 * _HEAD].split())[:_HEAD].rstrip("=")
    return base64.urlsafe_b64decode(symbols[: len(symbols) // 4 * 4])


def _is_file(view: str, start: int, head: bytes) -> bool:
    return bool(_SIGNATURE.match(head) or _DATA_URI.search(view, max(0, start - 50), start))


def _base64(text: str) -> Iterator[Block]:
    if not _RUN.search(text):
        return
    folded, position = fold(text), 0  # JSON and web addresses escape its signs and line breaks
    for start, ends, head in _runs(view := folded.text):
        if start < position:
            continue
        for end in () if _SIGNATURE.match(head) else ends:
            coded = view[start:end]
            if read := _read_base64("".join(coded.split())):
                symbols = [start + i for i, char in enumerate(coded) if not char.isspace()]
                first, last = folded.span(start, end)
                # A byte starts in the symbol that has its first bit, so no two bytes share an offset.
                starts = (symbols[i * 4 // 3] for i in range(len(_to_bytes(*read))))
                places = _places(*read, [*(folded.span(at, at)[0] for at in starts), last])
                yield Block(first, last, read[0], places, partial(_write_base64, text[first:last], coded, read[1]))
                position = end
                break
        if position <= start and _is_file(view, start, head):
            position = ends[0]
            yield _file(text, *folded.span(start, position), view[start:position])


def _file(text: str, start: int, end: int, coded: str) -> Block:
    """A file's text is a digest of it. So no detector reads its symbols, and equal files get equal replacements."""
    # The dots keep the digest from being taken for Base64 in its turn.
    digest = hashlib.sha256("".join(coded.split()).encode()).digest()[:12].hex(".", 4)[: end - start]
    write = partial(_write_base64, "", "", "utf-8")
    return Block(start, end, digest, [*range(start, start + len(digest) - 1), end - 1, end], write, is_file=True)


def _utf_16(data: bytes) -> str | None:
    """Return the text's byte order, if a mark shows it, or the high bytes, which hardly vary within a script."""
    for encoding, high in (("utf-16-le", data[1::2]), ("utf-16-be", data[::2])):
        has_mark = data.startswith("\ufeff".encode(encoding))
        is_regular = len(data) >= 32 and sum(byte < 0x0A for byte in high) >= 0.9 * len(high)
        if len(data) >= 16 and (has_mark or is_regular or high.count(0) >= 0.8 * len(high)):
            with suppress(UnicodeDecodeError):
                text = data.decode(encoding)
                is_printable = "".join(text[1:].split()).isprintable() or len(data) > 100
                if is_printable and not _CONTROL.search(text) and re.search(r"[^\W_]{3}", text):
                    return encoding
    return None


def _read_base64(symbols: str) -> tuple[str, str] | None:
    """Return the text and its encoding, or None for other data."""
    try:
        return _read_text(base64.urlsafe_b64decode(symbols + "=="))
    except binascii.Error:
        return None


def _read_text(data: bytes) -> tuple[str, str] | None:
    whole = data.decode(errors="surrogateescape")
    if len(whole) > 300 and not _CONTROL.search(whole) and not _STRAY_BYTE.search(whole, 3, len(whole) - 3):
        return whole, "utf-8"  # an excerpt may start or end inside a character
    if encoding := _utf_16(data):
        return data.decode(encoding), encoding
    # Nearly any bytes are valid in Windows-1252, so there most of the text must be ASCII.
    for encoding, least_size, least_ascii in (("utf-8", 0, 0), ("cp1252", 30, 0.85)):
        with suppress(UnicodeDecodeError):
            text = data.decode(encoding)
            is_text = len(data) >= least_size and len(text.encode("ascii", "ignore")) >= least_ascii * len(text)
            if is_text and not _CONTROL.search(text) and re.search(r"[^\W_]{3}", text):
                return text, encoding
    return None


def _write_base64(raw: str, like: str, encoding: str, text: str) -> str:
    """Encode with the alphabet, the padding, the lines and the escapes of the original."""
    new = base64.b64encode(_to_bytes(text, encoding), b"-_" if re.search("[-_]", like) else None).decode()
    if len("".join(like.split())) % 4:
        new = new.rstrip("=")
    if line := _LINE_BREAK.search(like):
        new = line[0].join(new[at : at + line.start()] for at in range(0, len(new), line.start()))
    return new if raw == like else escape_like(raw, new)


def _encoded_words(text: str) -> Iterator[Block]:
    """Adjacent words are one block, since an encoder may split a name anywhere."""
    for run in _WORDS.finditer(text):
        words, decoded, places = list(_WORD.finditer(text, *run.span())), "", []
        try:
            for word in words:
                if word[2] in "Bb":
                    data = base64.b64decode(word[3] + "==")
                    starts = [word.start(3) + i * 4 // 3 for i in range(len(data))]
                else:
                    data = binascii.a2b_qp(word[3], header=True)
                    starts = [byte.start() for byte in _Q_BYTE.finditer(text, *word.span(3))]
                part = data.decode(word[1], "replace")
                decoded += part
                places += _places(part, word[1], [*starts, word.end(3)])[:-1]
        except (LookupError, ValueError):
            continue
        gap = text[words[0].end() : words[1].start()] if len(words) > 1 else " "
        yield Block(*run.span(), decoded, [*places, words[-1].end(3)], partial(_write_words, run[1], run[2], gap))


def _write_words(encoding: str, method: str, gap: str, text: str) -> str:
    fits = text.encode(encoding, "replace").decode(encoding) == text
    charset = Charset(encoding if fits else "utf-8")
    charset.header_encoding = BASE64 if method in "Bb" else QP
    return gap.join(filter(None, charset.header_encode_lines(text, repeat(75))))


def _quoted_printable(text: str) -> Iterator[Block]:
    """The body after a header that names the coding, and elsewhere each line that shows it."""
    for body in _QP_BODY.finditer(text):
        yield _read_quoted_printable(text, *body.span(1), _QP_BYTE)
    end = 0
    while sign := _QP_SIGN.search(text, end):
        start = max(end, text.rfind("\n", end, sign.start()) + 1)
        while start > end and _SOFT_BREAK.search(text, max(end, start - 3), start):
            start = max(end, text.rfind("\n", end, start - 1) + 1)
        line = _QP_LINE.match(text, start)
        end = max(sign.end(), line.end() if line else 0)
        if not _WORD.search(text, start, end):
            yield _read_quoted_printable(text, start, end, _SURE_QP_BYTE)


def _read_quoted_printable(text: str, start: int, end: int, unit: re.Pattern[str]) -> Block:
    data, starts = bytearray(), []
    for match in unit.finditer(text, start, end):
        new = binascii.a2b_qp(match[0]) if len(match[0]) > 1 else match[0].encode(errors="replace")
        data += new
        starts += [match.start()] * len(new)
    encoding = "utf-8" if data.decode(errors="replace").encode() == data or not text[start:end].isascii() else "cp1252"
    decoded = data.decode(encoding, "replace")
    places = _places(decoded, encoding, [*starts, end])
    return Block(start, end, decoded, places, partial(_write_quoted_printable, encoding), is_piecewise=True)


def _write_quoted_printable(encoding: str, text: str) -> str:
    return re.sub(r"[^\s -<>-~]", lambda char: "=" + char[0].encode(encoding, "replace").hex("=").upper(), text)
