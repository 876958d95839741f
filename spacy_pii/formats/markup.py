"""HTML and XML. Only the stretches with a finding are rewritten, so the markup stays as it is."""

import codecs
import html
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import BinaryIO, NamedTuple
from xml.parsers import expat

from spacy_pii.cells import Edit, apply_edits
from spacy_pii.errors import InputError
from spacy_pii.formats.base import Edits, Format, Options, Piece
from spacy_pii.formats.decoding import read_text
from spacy_pii.formats.joined import JoinedText
from spacy_pii.formats.mail_text import is_wrapped
from spacy_pii.formats.nested import GREY_GIF, read_whole

_MAX_MEGABYTES = 50
_DECLARED = re.compile(rb"""(?i)(?:\A<\?xml[^>]*?encoding|<meta[^>]{0,200}?charset)\s*=\s*["']?([\w-]+)""")
_ATTRIBUTE = re.compile(r"""([^\W\d][\w:.-]*+|[@:][\w:.-]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"'<>]++)))?""")
_TOKEN = re.compile(
    r"<!--(?P<comment>.*?)(?:-->|\Z)|<!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)"
    r"|<[!?](?P<instruction>[^<>]*+)>"
    rf"|<(?P<closes>/?)(?P<name>[^\W\d][\w:.-]*+)(?P<attributes>(?>(?:[\s/]*+{_ATTRIBUTE.pattern})*))[\s/]*+>",
    re.DOTALL,
)
_STANDARD_INSTRUCTION = re.compile(
    r"""(?i)xml(?:\s+(?:version|encoding|standalone)\s*=\s*["'][\w.-]+["'])+\s*\?"""
    r"""|doctype\s+[\w:]+(?:\s+public\s+"-//W3C//[^"]*"(?:\s+"https?://www\.w3\.org/[^"]*")?)?\s*"""
)
_CODED_FILE = re.compile(
    r"(?i)data:(?P<type>[\w/+.-]{0,100})(?:;[\w=.-]{1,50}){0,3};base64,(?>(?:[\w+/=%-]|[\r\n]\s*+|&#\w+;)*)"
    r"|(?<![a-z\d+/])(?=[a-z\d+/]{60})(?=(?:[a-z\d+/](?>(?:\s|&#\w+;)*)){200})"
    r"(?>(?:[a-z\d+/]{60,}+(?>(?:\s|&#\w+;)*))+)[a-z\d+/]*+=*+"
)
#: What can hold words in CSS. The names of fonts are matched only to be passed over.
_CSS_TEXT = re.compile(
    r"""(?is)font-family\s*:[^;{}<>]*|"([^"]*)"?|'([^']*)'?|url\((?!["'])([^)]*)|/\*(.*?)(?:\*/|\Z)"""
)
_AFTER_PATH = re.compile(r"(?s)[?#].*")
_LINK_CUE = re.compile(r"\b(?:href|src|data|poster|action|background): ")
_QUOTE_MARKS = re.compile(r"\s*+(?:&gt;\s*+)+")
_FOLDED_SPACE = re.compile(r"[ \t\r\n]{2,}|[\t\r\n]")
_WORD_GAP = re.compile(r"(?<=[a-z])(?=[A-Z])|[_.-]")
_INLINE = re.compile(
    r"a|abbr|[biqsu]|bd[io]|big|cite|code|data|dfn|em|font|ins|kbd|mark|nobr|samp|small|span|strong|su[bp]|time|tt|var"
    r"|wbr|o:p|st\d:\w+"  # the last two are Word's and Outlook's
)
_LAYOUT_ATTRIBUTE = re.compile(
    r"class|type|rel|role|target|lang|dir|charset|http-equiv|media|method|property|itemprop|face|(?:bg)?color|v?align"
    r"|width|height|sizes?|border|cell(?:padding|spacing)|(?:col|row)span|viewbox|d|points|transform|fill|stroke"
)
_SCHEMA_ATTRIBUTE = re.compile(r"xmlns(?::.*)?|xml:(?:lang|space)|xsi:(?:type|nil|schemalocation)")


class _Stretch(NamedTuple):
    """`text` is what the source says from `start` to `end`, and `write` makes new source from it and its edits."""

    start: int
    end: int
    text: str
    write: Callable[[str, list[Edit]], str]


def _as_text(text: str, edits: list[Edit]) -> str:
    return html.escape(apply_edits(text, edits), quote=False)


def _as_attribute(text: str, edits: list[Edit]) -> str:
    return html.escape(apply_edits(text, edits))


def _as_bare_attribute(text: str, edits: list[Edit]) -> str:
    return re.sub(r"\s", lambda space: f"&#{ord(space[0])};", _as_attribute(text, edits))


def _as_code(text: str, edits: list[Edit]) -> str:
    """A script or a comment has no entities, so a replacement loses what would end a string or the comment."""
    return apply_edits(text, (e._replace(new=re.sub("-(?=-)", "", e.new.replace("'", "’"))) for e in edits))


class Html(Format[Piece]):
    name, endings, units = "html", (".html", ".htm"), (Piece,)
    encoding: str
    _is_html = True

    def __init__(self, stream: BinaryIO, file_name: str, options: Options) -> None:
        super().__init__(stream, file_name, options)
        data = read_whole(stream, file_name, _MAX_MEGABYTES)
        encoding = options.encoding or _declared_encoding(data)
        self.encoding, self._bom, chunks = read_text(io.BytesIO(data), file_name, encoding, options.code_pages)
        self._source = "".join(chunks)
        self._text, self._attributes, self._code = map(JoinedText, ("text", "attributes", "scripts and comments"))
        self._last_text = self._line = ""
        self._links: list[_Stretch] = []
        self._cuts: list[Edit] = []

    def read(self) -> Iterator[Piece]:
        self._scan()
        for joined in (self._text, self._attributes, self._code):
            yield from joined.pieces()

    def write(self, edited: Iterable[tuple[Piece, Edits]], target: BinaryIO) -> None:
        edited = iter(edited)
        shared = self._text.take(edited) | self._attributes.take(edited) | self._code.take(edited)
        for link in self._links:
            if new := self.renamed(_AFTER_PATH.sub("", link.text)):
                rest = _AFTER_PATH.search(apply_edits(link.text, shared.get(link, ())))
                shared[link] = [Edit(0, len(link.text), new + (rest[0] if rest else ""))]
        changes = [*self._cuts, *(Edit(s.start, s.end, s.write(s.text, edits)) for s, edits in shared.items())]
        target.write((self._bom + apply_edits(self._source, changes)).encode(self.encoding, "xmlcharrefreplace"))

    def unpack(self, output: BinaryIO) -> Iterator[str]:
        source = output.read().decode(self.encoding)
        yield html.unescape(source)
        yield html.unescape(re.sub(r"<[^<>]*+>", lambda tag: "" if _is_inline(tag[0]) else "\n|\n", source))

    def _scan(self) -> None:
        source, position = self._source, 0
        tags: list[re.Match[str]] = []  # those since the last text
        keeps_space = not self._is_html
        search = 0
        while True:
            token = _TOKEN.search(source, search)
            if token and token["name"] and self._is_html and _is_prose(token):
                search = token.end()
                continue
            end = token.start() if token else len(source)
            if position < end and (self._is_html or not source[position:end].isspace() or not tags):
                rest = self._is_html and self._rest_of_quote(tags, position, end)
                self._add_text(rest or position, end, " " if rest else self._gap(tags), keeps_space)
                tags = []
            if token is None:
                return
            position = token.end()
            if token["cdata"] is not None:
                self._add(self._text, *token.span("cdata"), self._gap(tags), _as_code)
                tags = []
            elif token["comment"] is not None:
                self._add(self._code, *token.span("comment"), "\n", _as_code)
            elif token["instruction"] is not None:
                if not _STANDARD_INSTRUCTION.fullmatch(token["instruction"]):
                    self._add(self._code, *token.span("instruction"), "\n", _as_code)
            else:
                tags.append(token)
                self._add_attributes(token)
                name = token["name"].lower() if self._is_html else ""
                keeps_space = not token["closes"] if name in ("pre", "textarea") else keeps_space
                if name in ("script", "style") and not token["closes"]:
                    position = self._add_code(name, position)
            search = position

    def _gap(self, tags: list[re.Match[str]]) -> str:
        """Return what is read in place of the tags between two texts."""
        if len(tags) == 2 and tags[0]["name"] == tags[1]["name"] and _is_inline(tags[0][0]) and tags[0]["closes"]:
            return " " if tags[0]["name"].lower() == "a" else ""
        names = {tag["name"].lower() for tag in tags if not _is_inline(tag[0])}
        return "" if not names else "\t" if names <= {"td", "th"} else "\n"

    def _rest_of_quote(self, tags: list[re.Match[str]], start: int, end: int) -> int | None:
        """A reply quotes a wrapped line as `<br>&gt; `. Return where its text goes on, if it does."""
        marks = _QUOTE_MARKS.match(self._source, start, end)
        if not marks or [tag["name"].lower() for tag in tags] != ["br"]:
            return None
        return marks.end() if is_wrapped(self._line.strip(), self._source[marks.end() : end]) else None

    def _add_text(self, start: int, end: int, before: str, keeps_space: bool) -> None:
        """A line end in the source of HTML is shown as a space, and may lie inside a name."""
        if not keeps_space and not _CODED_FILE.search(self._source, start, end):
            for space in _FOLDED_SPACE.finditer(self._source, start, end):
                self._add(self._text, start, space.start(), before, _as_text)
                self._text.add(" ", _Stretch(*space.span(), " ", _as_text))
                start, before = space.end(), ""
        self._add(self._text, start, end, before, _as_text)

    def _add_attributes(self, tag: re.Match[str]) -> None:
        found = [each for each in _ATTRIBUTE.finditer(self._source, *tag.span("attributes")) if each.lastindex != 1]
        values = {each[1].lower(): each[each.lastindex or 0] for each in found}
        for each in found:
            name, span, cue = each[1].lower(), each.span(each.lastindex or 0), each[1]
            if _SCHEMA_ATTRIBUTE.fullmatch(name) or (self._is_html and _LAYOUT_ATTRIBUTE.fullmatch(name)):
                continue
            if name in ("content", "value"):
                cue = values.get("name") or values.get("property") or tag["name"]
            elif self._is_html and name in ("name", "id"):  # these name an element, and no person
                cue = "element"
            if self._is_html and name == "style" and not re.search(r"(?i)url|content|/\*", each[0]):
                continue
            self._add(self._attributes, *span, _cue(cue), _as_bare_attribute if each[4] else _as_attribute)

    def _add_code(self, name: str, start: int) -> int:
        """Add the content of a script or a style sheet, and return its end."""
        closing = re.compile(f"</{name}", re.IGNORECASE).search(self._source, start)
        end = closing.start() if closing else len(self._source)
        words = (each.span(each.lastindex) for each in _CSS_TEXT.finditer(self._source, start, end) if each.lastindex)
        for span in words if name == "style" else [(start, end)]:
            self._add(self._code, *span, "\n", _as_code)
        return end

    def _add(
        self, joined: JoinedText, start: int, end: int, before: str, write: Callable[[str, list[Edit]], str]
    ) -> None:
        """Add a stretch of the source, without the files that it carries in Base64."""
        for coded in [*_CODED_FILE.finditer(self._source, start, end), None]:
            raw = self._source[start : coded.start() if coded else end]
            text = raw if write is _as_code else _unescape(raw)
            joined.add(before)
            joined.add(text, stretch := _Stretch(start, start + len(raw), text, write))
            if joined is self._text:
                self._last_text = text
                self._line = (("" if "\n" in before else self._line) + text)[-100:]
            elif _LINK_CUE.search(before):
                self._links.append(stretch)
            if coded:
                start, before = coded.end(), "\n"
                self._leave_out(coded)

    def _leave_out(self, coded: re.Match[str]) -> None:
        if not (coded["type"] or "").lower().startswith("image/"):
            self.left_out["other parts"] += 1
            self._cuts.append(Edit(*coded.span(), "" if coded["type"] is None else "data:,"))
        elif not self.options.keep_pictures:
            self.left_out["pictures"] += 1
            self._cuts.append(Edit(*coded.span(), f"data:image/gif;base64,{GREY_GIF}"))


class Xml(Html):
    name, endings = "xml", (".xml", ".xhtml")
    _is_html = False

    def read(self) -> Iterator[Piece]:
        def refuse_definitions(name: str, system: str | None, public: str | None, has_definitions: int) -> None:
            if has_definitions:
                raise InputError(f"{self.file_name} has definitions in its DOCTYPE. Expand and remove them first.")

        parser = expat.ParserCreate()
        parser.StartDoctypeDeclHandler = refuse_definitions
        try:
            parser.Parse(self._source, True)
        except expat.ExpatError as error:
            advice = "Repair it, or give --format text."
            raise InputError(f"{self.file_name}:{error.lineno}: this is not well-formed XML. {advice}") from None
        return super().read()

    def _gap(self, tags: list[re.Match[str]]) -> str:
        """Text runs on into an element inside it, and out again. Any other text is read after its element's name."""
        is_mixed = len({tag["closes"] for tag in tags}) < 2 and not any(tag[0].endswith("/>") for tag in tags)
        if is_mixed and self._last_text.strip():
            return ""
        return _cue(tags[-1]["name"]) if tags and not tags[-1]["closes"] else "\n"


def _declared_encoding(data: bytes) -> str | None:
    """Return the encoding that a file names, unless its bytes are plainly Unicode."""
    if declared := _DECLARED.search(data[:4096]):
        with suppress(LookupError):
            "".encode(name := codecs.lookup(declared[1].decode()).name)
            is_utf_8 = not data.isascii() and data.decode(errors="ignore").encode() == data
            if not name.startswith("utf") and not is_utf_8:
                return "cp1252" if name in ("ascii", "iso8859-1") else name
    return None


def _unescape(raw: str) -> str:
    """Undo only entities with their semicolon, since `&copy=1` in a link is none."""
    return re.sub(r"&(?:#x?[\da-fA-F]{1,8};?|\w{1,32};)", lambda entity: html.unescape(entity[0]), raw)


def _cue(name: str) -> str:
    return f"\n{_WORD_GAP.sub(' ', name.rpartition(':')[2][:50]).lower()}: "


def _is_inline(tag: str) -> bool:
    name = re.match(r"</?([\w:.-]+)", tag)
    return bool(name and _INLINE.fullmatch(name[1].lower()))


def _is_prose(tag: re.Match[str]) -> bool:
    """Return whether a tag is words in angle brackets, such as `<Anna Smith>`."""
    return "=" not in tag[0] and any(word.istitle() for word in tag["attributes"].split())
