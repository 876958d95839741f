"""E-mail, web, IP and MAC addresses, handles, and account names in paths."""

import ipaddress
import re
from collections.abc import Iterator

from spacy_pii.detect.rules.hit import Hit, Spot
from spacy_pii.lang import Lang
from spacy_pii.lang.vocabulary import patterns

# Each pattern starts with a literal, which the regular expression engine can skip to. What lies before is read after.
_DOMAIN = re.compile(r"@(?:[^\W_][\w-]{0,62}+\.){1,8}(?:xn--[a-z0-9]{2,20}|[^\W\d_]{2,24})(?![^\W\d_])")
_LOCAL_REVERSED = re.compile(r"[\w+-](?:[\w.+%-]|['&](?=\w)){0,127}")
_FILE_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".js", ".css", ".service")
_SPELLED = patterns(
    r"[\[({](?i:<<emails.at>>)[\])}] ?(?:[\w-]{1,63}+(?:\.| ?[\[({](?i:<<emails.dot>>)[\])}] ?)){1,5}[A-Za-z]{2,24}\b"
)
_HANDLE = re.compile(
    r"@(?<![\w@/.+-]@)(?=[0-9_]{0,20}[^\W\d_])(?=\w[.-]?\w)(\w{1,40}+(?>(?:[.-]\w{1,40}+){0,3}))(?![({/@\w])"
)
_CODE_WORD = re.compile(
    "params?|returns?|throws|type|see|since|deprecated|author|example|override|test|media|import|font-face|keyframes"
    "|charset|supports|property|staticmethod|classmethod|dataclass|abstractmethod|echo|interface|autowired|component"
    "|bean|entity|context|id|here|everyone|channel|all"
)
_DECORATED = re.compile(r"\s{1,40}(?:def|class|async|public|private|protected|export|fun|func) |\r?\n {2,40}@")
_TIME_OR_PRICE = re.compile(r"(?i)\d{1,4}(?:am|pm|h|k|x|mg|hz)")

_URL_BODY = r"""[^\s<>"'`|\\^{}]"""
_BRACKET = re.compile(r"[][()]")
_SCHEME = re.compile(r"://(?=[\w\[])")
_WEB_SCHEME = re.compile(r"(?i)(?:https?|s?ftps?|wss?)\Z")
# A comma or semicolon ends the host, as in a row of a table, but a path may hold one.
_URL_REST = re.compile(rf"(?>(?:(?![,;/?#]){_URL_BODY})*)(?:[/?#]{_URL_BODY}*+)?")
# Endings that are not also common attributes or file types; any ending counts after "www.".
_COMMON = "com|org|net|edu|gov|de|fr|nl|se|es|uk|eu|be|ch|ca|au|nz|ie|mx|fi"
_ENDING = re.compile(rf"\.(?:(?<=\b[wW]{{3}}\.)(?=\w)|(?:{_COMMON}|COM|ORG|io|nu|at|co|ly|me|info|ee|gg|tv|dev|app)\b)")
_HOST_REVERSED = re.compile(r"[^\W_](?>(?:[^\W_]|[-.](?=[^\W_])){0,252})")
_HOST_REST = re.compile(rf"(?:\.[^\W_][\w-]{{0,62}}+){{1,8}}(?P<path>(?::\d{{2,5}})?/{_URL_BODY}*+)?")
_SURE_HOST = re.compile(rf"(?i)www\..+\..+|(?!(?:self|this|java|system)\.)[\w.-]{{2,}}\.(?:{_COMMON})")

_OCTET = r"(?:25[0-5]|2[0-4]\d|[01]\d\d|[1-9]?\d)"
_IPV4 = re.compile(rf"(?:{_OCTET}\.){{3}}{_OCTET}(?![^\W_]|\.\d)")
_PRODUCT_BEFORE = re.compile(r"(?:[A-Z][a-z]+/|[=~<>]=|\d\.|[A-Za-z]|§ ?)\Z")
_COLONS = re.compile(r":[0-9a-fA-F]{0,4}+:[0-9a-fA-F:]*+(?:\.\d{1,3}\.\d{1,3}\.\d{1,3})?")
_FIRST_GROUP = re.compile(r"(?<![^\W_])[0-9a-fA-F]{1,4}\Z")
_MAC = re.compile(
    r"[-:](?<=\b[0-9a-fA-F]{2}.)[0-9a-fA-F]{2}([-:])(?:[0-9a-fA-F]{2}\1){3}[0-9a-fA-F]{2}(?![^\W_]|\1\w\w\b)"
)

# Mailboxes, crontabs and mounted drives are filed by account too. A web site's /media holds no accounts.
_PER_USER = r"(?:var|spool)/mail|cron/crontabs|media(?<![\w.}/-]/media)(?=/[a-z][\w.-]{1,31}/[A-Z\d])|run/media"
_HOME = re.compile(
    rf"[/\\](?:home|Users|users(?<=:\\users)|Documents and Settings|Benutzer|{_PER_USER})[/\\]{{1,2}}"
    r"([^\W_][\w.-]{0,40}(?:(?: [A-Z][\w.-]{0,30}){1,2}(?=[/\\]))?)(?<!\.)"
)
_SHARED_HOMES = frozenset({"public", "default", "shared", "all users", "user", "username", "runner", "ubuntu", "app"})


def emails(text: str, lang: Lang) -> Iterator[Hit]:
    """Addresses, also with a bracketed "at"."""
    for domain in (*_DOMAIN.finditer(text), *_SPELLED[lang].finditer(text)):
        at = domain.start() - (domain[0][0] != "@" and text[domain.start() - 1 : domain.start()] == " ")
        local = _LOCAL_REVERSED.match(text[max(0, at - 128) : at][::-1])
        if local and not domain[0].endswith(_FILE_ENDINGS):
            # An ellipsis before an address is not part of it.
            name = local[0].partition("...")[0].rstrip(".-+")
            if name and name[::-1] != "git":
                yield Hit(at - len(name), domain.end(), "EMAIL", "email", None, 1.0)


def handles(text: str) -> Iterator[Hit]:
    """Names after an @, but not decorators, documentation tags or package scopes."""
    for match in _HANDLE.finditer(text):
        name = match[1]
        if not (
            _CODE_WORD.fullmatch(name.lower()) or _DECORATED.match(text, match.end()) or _TIME_OR_PRICE.fullmatch(name)
        ):
            yield Hit(*match.span(1), "USERNAME", "handle", "handle", 0.8)


def urls(text: str) -> Iterator[Hit]:
    """Web addresses with a scheme, with "www.", or with a common ending."""
    end = limit = 0
    for mark in _SCHEME.finditer(text):
        if mark.start() >= end and (scheme := _WEB_SCHEME.search(text, max(0, mark.start() - 5), mark.start())):
            # An address that a bracket cut short may be followed by another, in the same run of characters.
            if mark.end() > limit and (rest := _URL_REST.match(text, mark.end())):
                limit = rest.end()
            end = _url_end(text, mark.end(), limit)
            yield Hit(scheme.start(), end, "URL", "url", None, 1.0)
    end = 0
    for ending in _ENDING.finditer(text):
        dot = ending.start()
        if dot < end or not (head := _HOST_REVERSED.match(text[max(0, dot - 253) : dot][::-1])):
            continue
        if not (rest := _HOST_REST.match(text, dot)):
            continue
        start, end = dot - head.end(), rest.end()
        if text.endswith(("@", "/", "_", "import ", "package "), 0, start) or text.startswith(("@", "("), end):
            continue
        if rest["path"] or _SURE_HOST.fullmatch(text, start, end):
            yield Hit(start, _url_end(text, start, end), "URL", "domain", None, 0.8)


def _url_end(text: str, start: int, end: int) -> int:
    """Leave out a bracket that was opened before the address, and the sentence's punctuation."""
    depth = 0
    for bracket in _BRACKET.finditer(text, start, end):
        depth += 1 if bracket[0] in "([" else -1
        if depth < 0:
            end = bracket.start()
            break
    return start + len(text[start:end].rstrip(".,;:!?*(»”…"))


def ipv4(spot: Spot) -> Hit | None:
    """An IPv4 address, but not a version, a netmask or the machine's own address."""
    match = _IPV4.match(spot.text, spot.start)
    if not match or match[0].startswith(("0.", "127.", "255.")):
        return None
    if not spot.cue.says("ip") and (spot.cue.says("version") or _PRODUCT_BEFORE.search(spot.before(12))):
        return None
    return Hit(*match.span(), "IP", "ipv4", "ipv4", 0.97)


def ipv6(text: str) -> Iterator[Hit]:
    """IPv6 addresses, but not slices such as x[1::2] or names such as add::face."""
    for match in _COLONS.finditer(text):
        first = _FIRST_GROUP.search(text, max(0, match.start() - 4), match.start())
        start = first.start() if first else match.start() + (not match[0].startswith("::"))
        value = text[start : match.end()]
        value = value if value.endswith("::") else value.removesuffix(":")
        if text[match.end() : match.end() + 1].isalnum() or not re.search(r"(?=[a-fA-F]{0,3}\d)\w{4}|\.", value):
            continue
        # Some logs put the port after the address without brackets.
        for address in (value, value.rpartition(":")[0]):
            if _is_ipv6(address) and not re.fullmatch(r"\d{0,4}::\d{0,4}(?<!2001::)", address):
                yield Hit(start, start + len(address), "IP", "ipv6", "ipv6", 0.97)
                break


def _is_ipv6(value: str) -> bool:
    try:
        ipaddress.IPv6Address(value)
    except ValueError:
        return False
    return True


def mac_addresses(text: str) -> Iterator[Hit]:
    """Six pairs of hex digits that are not part of a longer fingerprint."""
    for match in _MAC.finditer(text):
        start = match.start() - 2
        in_longer = re.fullmatch(r"\W?[0-9a-fA-F]{2}[-:]", text[max(0, start - 4) : start])
        if match[0][0] == match[1] and not in_longer and not re.fullmatch(r"[\d-]+", text[start : match.end()]):
            yield Hit(start, match.end(), "ID", "mac", "mac", 0.97)


def home_paths(text: str) -> Iterator[Hit]:
    """The account name in /home/name, /Users/name and their Windows forms."""
    for match in _HOME.finditer(text):
        if match[1].lower() not in _SHARED_HOMES and not match[1].endswith((".html", ".php", ".aspx")):
            yield Hit(*match.span(1), "USERNAME", "home_path", "home_path", 0.9)
