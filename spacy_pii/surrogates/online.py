"""E-mail addresses, URLs, IP addresses and secrets."""

import ipaddress
import re

from spacy_pii.keys import Key
from spacy_pii.lang.tables import words
from spacy_pii.surrogates import coordinates
from spacy_pii.surrogates.identifiers import identifier
from spacy_pii.surrogates.names import Names
from spacy_pii.surrogates.pools import Picker
from spacy_pii.surrogates.shapes import LETTERS, compact, permute, reshape, scramble
from spacy_pii.text.emails import is_role_mailbox, spelled_dots, split_email

_RESERVED = ("com", "org", "net")  # under "example", by RFC 2606
_SCHEMES = r"https?|s?ftps?|wss?|ssh|git|smb|ldaps?|amqps?|postgres(?:ql)?|mysql|mongodb(?:\+srv)?|rediss?|s3|gs"
_URL = re.compile(
    rf"(?P<scheme>(?i:{_SCHEMES})://|//)?(?:(?P<user>[^\s/@?#]+)@)?"
    r"(?P<www>(?i:www)\d?\.)?(?P<host>\[[\da-fA-F:]+\]|[\w-]+(?:\.[\w-]+)*)(?P<port>:\d{1,5}(?!\w))?(?P<rest>.*)",
    re.DOTALL,
)
# What follows the @ in katex@0.13.11 and logo@2x.png.
_NO_DOMAIN = r"\dx\.|(?:v?\d{1,4}(?:\.\d{1,4}){0,2}(?:-[a-z]{1,9}[.\d]{0,9})?|latest|next|main|master)(?![\w.-])"
_URL_PIECE = re.compile(
    r"(?<=[?&;])[a-z_]{1,24}=|(?P<angle>(?<=[=@,/])-?(?:1[0-7]\d|\d\d?)\.\d{3,20}(?![^,&#/]))"
    rf"|(?P<email>[\w.+-]{{1,64}}@(?!{_NO_DOMAIN})[\w.-]+)|(?P<word>[^\W_]+(?:[-_][^\W_]+)*)"
)
_POSITION = re.compile(r"\d\.\d{3,20}[,/]-?\d{1,3}\.\d{3}|[?&]m?lat(?:itude)?=")
_IPV4 = re.compile(r"(?<![\d.])(\d{1,3})\.(\d{1,3})\.(\d{1,3})\.(\d{1,3})(?!\d)")
_IPV6 = re.compile(r"(\[?)([\da-fA-F]{0,4}:[\da-fA-F:.]{1,44})((?:%[a-z]{2,4}\d{0,2}|/\d{1,3})?\]?)")
_OCTETS = [str(octet) for octet in range(256)]
_PUBLIC = [str(octet) for octet in range(1, 224) if octet not in (10, 100, 127)]
_SPECIAL = re.compile(r"(?:192\.168|172\.(?:1[6-9]|2\d|3[01])|169\.254)\.")
_KEY_PREFIX = re.compile(
    r"(?:[spr]k[-_](?:(?:live|test|proj|ant)[-_])?|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|A[KS]IA|AIza|eyJ|base64:)"
    r"(?=.{12})"
)


class Online:
    """The addresses of one document. Each domain becomes its own subdomain of a reserved one."""

    def __init__(self, picker: Picker, names: Names) -> None:
        self._picker, self._key, self._names = picker, picker.key, names

    def email(self, value: str) -> str:
        """The names in the mailbox change as they do elsewhere. A mailbox such as "info" names nobody, and stays."""
        mailbox, at, domain = split_email(value)
        if at == "@" and not (":" in mailbox or " " in value):
            return (
                f"{mailbox if is_role_mailbox(mailbox) else self._names.handle(mailbox)}@{self._domain_in(domain, '.')}"
            )
        scheme = "mailto:" if mailbox.startswith("mailto:") else ""
        pieces = spelled_dots().split(mailbox.removeprefix(scheme))
        pieces[::2] = map(self._names.handle, pieces[::2])
        dot = spelled_dots().search(domain)
        return scheme + "".join(pieces) + at + self._domain_in(spelled_dots().sub(".", domain), dot[0] if dot else ".")

    def _domain_in(self, text: str, dot: str) -> str:
        match = re.search(r"[^\W_](?:[\w.-]*[^\W_])?", text)
        if not match:
            return text
        after = self._names.rest(text[match.end() :], frozenset())
        return text[: match.start()] + self._domain(match[0]).replace(".", dot) + after

    def _domain(self, host: str) -> str:
        if _IPV4.fullmatch(host) or host.startswith("["):
            return ip_address(self._key, host)
        normal = host.lower()
        stem = self._picker.pick("domain", normal, host, self._names.lexicon.pools["surname"], compose=True)
        new = f"{self._picker.normalise(stem)}.example.{_RESERVED[self._key.number('domain', normal) % 3]}"
        return new.upper() if host.isupper() else new

    def url(self, value: str) -> str:
        """The scheme, the port, common path words and the names of parameters stay."""
        match = _URL.fullmatch(value)
        if not match:
            return _URL_PIECE.sub(self._url_piece, value)
        name, colon, password = (match["user"] or "").partition(":")
        user = f"{self._names.handle(name)}{colon}{secret(self._key, password)}@" if match["user"] else ""
        front = f"{match['scheme'] or ''}{user}{match['www'] or ''}{self._domain(match['host'])}{match['port'] or ''}"
        return front + _URL_PIECE.sub(self._url_piece, match["rest"])

    def _url_piece(self, match: re.Match[str]) -> str:
        if match["email"]:
            return self.email(match[0])
        if match["angle"] and _POSITION.search(match.string):
            return coordinates.move(self._key, match[0])
        if match["angle"]:
            return re.sub(r"\d+", lambda number: identifier(self._key, number[0]), match[0])
        word = match["word"]
        if not word or (word.lower() in words("url") and not self._names.holds(word)):
            return match[0]
        pieces = re.split(r"([-_])", word)
        if any(map(str.isdecimal, word)) and not any(
            len(p) > 2 and self._names.holds(p.rstrip("0123456789")) for p in pieces
        ):
            return identifier(self._key, word)
        return self._names.handle(word)


def ip_address(key: Key, value: str) -> str:
    """Another address, one-to-one. A private address stays in its range, and a public one stays public."""
    if parts := _IPV6.fullmatch(value):
        try:
            return parts[1] + _ipv6(key, parts[2]) + parts[3]
        except ValueError:
            pass  # perhaps IPv4 with a port
    match = _IPV4.search(value)
    if not match or any(int(octet) > 255 for octet in match.groups()):
        return reshape(key, value) if re.search("[g-zG-Z]", value) else scramble(key, value, "abcdef")
    after = value[match.end() :]
    after = after if re.fullmatch(r"/\d\d?|:\d{1,5}", after) else reshape(key, after)
    return reshape(key, value[: match.start()]) + _ipv4(key, [str(int(octet)) for octet in match.groups()]) + after


def _ipv4(key: Key, octets: list[str]) -> str:
    def is_special(octets: list[str]) -> bool:
        return bool(_SPECIAL.match(".".join(octets)))

    special = is_special(octets)
    fixed = 2 if special else 0 if octets[0] in _PUBLIC else 1
    alphabets = [[octet] for octet in octets[:fixed]] + [_PUBLIC, _OCTETS, _OCTETS, _OCTETS][fixed:]
    new = permute(key, "ipv4", octets, alphabets)
    while is_special(new) != special:
        new = permute(key, "ipv4", new, alphabets)
    return ".".join(new)


def _ipv6(key: Key, value: str) -> str:
    address = ipaddress.IPv6Address(value)
    if address.ipv4_mapped:
        return "::ffff:" + _ipv4(key, str(address.ipv4_mapped).split("."))
    # The first group tells the sort of address.
    octets = permute(key, "ipv6", [str(octet) for octet in address.packed[2:]], [_OCTETS] * 14)
    new = ipaddress.IPv6Address(address.packed[:2] + bytes(map(int, octets)))
    text = new.exploded if len(value) == 39 else new.compressed
    return text.upper() if value.isupper() else text


def secret(key: Key, value: str) -> str:
    """Random characters of the same classes. A vendor's prefix stays, since it is what marks the value as a key."""
    prefix = match[0] if (match := _KEY_PREFIX.match(value)) else ""
    body = value[len(prefix) :]
    if body.isdecimal() and len(body) < 12:
        return prefix + reshape(key, body)
    return prefix + scramble(key, body, "abcdef" if re.fullmatch(r"[a-f\d]{12,}", compact(body)) else LETTERS)
