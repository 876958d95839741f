"""Credentials that their form gives away: connection strings, commands, cookies, issuers' keys and private keys."""

import re
from collections.abc import Iterator

from spacy_pii.detect.rules.cues import cue_before
from spacy_pii.detect.rules.hit import Hit
from spacy_pii.detect.rules.secrets import is_placeholder
from spacy_pii.lang import Lang
from spacy_pii.text.words import has_ascii_run

# People leave "/", "@" and "#" unescaped. So a password ends at the first "@" before a sure host, or else at the last
# one before the query or the next address.
_IN_PASSWORD = r"""(?:(?!://|\?\w{1,30}=)[^\s"'])"""
_SURE_HOST = r"[\w-]{1,63}+(?:(?>(?:\.[\w-]{1,63}+){1,8})|:\d{2,5}+|/\w{1,63}+(?=[,;|]))(?![\w#!$%*]*+@)"
_USERINFO = re.compile(
    rf"""://([^\s:/\["']{{0,128}}+):({_IN_PASSWORD}{{1,256}}?(?=@{_SURE_HOST})|{_IN_PASSWORD}{{1,256}})@(?=[\w\[])"""
)
_PORT = re.compile(r"\d{0,5}|(?i:port)")
_WEB = re.compile(r"(?i)(?:http|ws)s?\Z")
_HOST_GOES_ON = re.compile(r"[\w.-]{1,253}+[:/]")
_PASSWORD_OPTION = re.compile(
    r""" -([pPa] ?)(?:"([^"\n]{1,256}+)"|'([^'\n]{1,256}+)'|([^\s"'`-][^\s"'`]{2,255}(?<!;)))"""
)
#: The commands that take a password after each option. After "mysql -p " with a space comes the database.
_COMMANDS = {
    option: re.compile(rf"(?:(?<![\w/.-])|(?<=bin/))(?:{names})(?:\.exe)? (?:(?:[^\n|;&]|\\\n)*\s)?\Z")
    for option, names in {
        "p": r"mysql[a-z]{0,8}|mariadb(?:-[a-z]{1,8})?|sshpass",
        "p ": r"sshpass(?= \Z)|(?:docker|podman|az|oc) login|mongo(?:sh|dump|restore|export|import)",
        "P ": "sqlcmd|bcp|mosquitto_[ps]ub",
        "a ": "redis-cli",
    }.items()
}
_COOKIES = re.compile(
    r"""ookie(?<=[Cc]ookie)["']?(?:: ?| ?= ?| (?=["']))["']?((?>(?:[\w.-]{1,80}+=[^\s;"']*+;? ?)+))"""
)
_COOKIE = re.compile(r"([\w.-]++)=([^\s;]*+)")
_SESSION_NAME = re.compile(r"(?i)sess|sid\Z|auth|token|jwt|[cx]srf|remember")
_OPAQUE = re.compile(r"(?=\D*+\d)(?=[^A-Za-z]*+[A-Za-z])[\w+/=]{20,}")
_CURL_USER = re.compile(r""" -(?:u|-user) ["']?([\w.@-]{1,64}+):(?!\d+\b)([^\s"']{3,256}+)""")
_SSH_LOGIN = re.compile(r" for (?:(?<=password for )|(?<=publickey for ))(?:invalid user )?([\w.-]{1,64}+) from \d")
_VENDOR_KEY = re.compile(
    r"(?:AKIA[A-Z0-9]{16}|ASIA[A-Z0-9]{16}|AIza[\w-]{30,}+|gh[pousr]_\w{30,}+|github_pat_\w{30,}+|glpat-[\w-]{20,}+"
    r"|sk-[\w-]{20,}+|sk_(?:live|test)_\w{16,}+|rk_(?:live|test)_\w{16,}+|whsec_\w{24,}+|xox[abeprs]-[\w-]{10,}+|hf_\w{30,}+"
    r"|npm_\w{36,}+|pypi-[\w-]{50,}+|shpat_\w{32,}+|SG\.[\w-]{16,64}+\.[\w-]{16,}+|ya29\.[\w-]{20,}+"
    r"|eyJ[\w-]{8,}+(?>(?:\.[\w-]++){0,4}))",
    re.ASCII,
)
_LONG_TOKEN = re.compile(
    r"(?<![\w/\\.+@$#-])[A-Za-z][\w+-]{27,400}+(?:[\w/+-]{0,400}+=[\w/+=-]{0,100}+)?(?![\w/@(]|\.\w)", re.ASCII
)
_PREFIXED = re.compile(
    r"(?P<prefix>(?:[a-z]{2,10}|[A-Z]{2,10})\d?(?:[_-](?:[a-z]{1,8}|[A-Z]{1,8}|[a-z]{0,4}\d{1,2})){0,2}[_-]"
    r"|[A-Z]{2}(?=[\da-f]{32}\Z)"
    r"|[a-z]{0,4}[g-z](?=[\da-f]{32}(?:-\d)?\Z))(?P<body>[A-Za-z\d]{16}.*)"
)
_HEX_BODY = re.compile(r"[\da-f]{32,}(?:-\d)?|[\da-f]{16,}(?:[_-][\da-f]{16,})+")
#: Prefixes of checksums, and of the ids that programs give to their own objects.
_NO_KEY = re.compile(
    r"(?i)(?<![a-z])(?:sha\d*|md\d|blake\w*|hash|digest|etag|checksum|git|rev|tree|blob|cache|tmp|temp"
    r"|docker|cri|containerd|layer|image|chunk|file|ch|pi|cs|evt|chatcmpl|cmpl|call|toolu|resp|asst|fc|rs|id|uuid|nonce)[_=:-]"
)
_KEY_EDGE = re.compile(r"-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-{0,5}")
# Without its END line, a key goes on for as long as its lines are headers or base64, quoted or not.
_CUT_KEY = re.compile(
    r"""(?>(?:[\s"'>#,]*+(?:(?:Proc-Type|DEK-Info|Version|Comment):[^\n]*+|[A-Za-z0-9+/=]{20,}+"""
    r"""|[A-Za-z0-9+/=]++(?=[ \t]*+(?:[\r\n"'…]|\.\.\.|\Z))))*)"""
)
_CUT_KEY_REVERSED = re.compile(r"\s*+[A-Za-z0-9+/=]*+(?>(?:\s*+[A-Za-z0-9+/=]{20,}+)*)")
_BASE64 = re.compile(r"[A-Za-z0-9+/=]{16}|MII|b3Bl")  # a long run, or how the usual formats begin


def connection_strings(text: str) -> Iterator[Hit]:
    """The login and the password in scheme://login:password@host, and after curl's -u."""
    for match in (*_USERINFO.finditer(text), *_CURL_USER.finditer(text)):
        if _is_port_and_path(text, match):
            continue
        if match[1] and not is_placeholder(match[1]):
            yield Hit(*match.span(1), "USERNAME", "connection_string", None, 0.9)
        if not is_placeholder(match[2]):
            yield Hit(*match.span(2), "SECRET", "connection_password", "password", 1.0)


def _is_port_and_path(text: str, match: re.Match[str]) -> bool:
    """Whether a seeming password is the middle of host:8080/users/jo@example.org."""
    head, slash, _ = match[2].partition("/")
    if slash and match[1].startswith("git@"):
        return True  # git@host:owner/project@branch
    if match.re is not _USERINFO or not slash or not (_PORT.fullmatch(head) or is_placeholder(head)):
        return False
    return bool(_WEB.search(text, max(0, match.start() - 5), match.start())) or not _HOST_GOES_ON.match(
        text, match.end()
    )


def command_passwords(text: str) -> Iterator[Hit]:
    """The password after a short option of a command that takes one, as in mysql -pSECRET."""
    for match in _PASSWORD_OPTION.finditer(text):
        command, value = _COMMANDS.get(match[1]), match.lastindex or 0
        if not command or is_placeholder(match[value]) or re.fullmatch(r"\d+:\d+", match[value]):
            continue
        if command.search(text, max(0, match.start() - 200), match.start() + 1):
            yield Hit(*match.span(value), "SECRET", "command_password", "password", 0.95)


def cookies(text: str) -> Iterator[Hit]:
    """The values in a Cookie or Set-Cookie header that may open a session."""
    for header in _COOKIES.finditer(text):
        for cookie in _COOKIE.finditer(text, *header.span(1)):
            named = _SESSION_NAME.search(cookie[1]) and len(cookie[2]) >= 8 and not is_placeholder(cookie[2])
            if named or _OPAQUE.fullmatch(cookie[2]):
                yield Hit(*cookie.span(2), "SECRET", "cookie", "api_key", 0.95)


def ssh_logins(text: str) -> Iterator[Hit]:
    """The account in a line of sshd's log."""
    for match in _SSH_LOGIN.finditer(text):
        yield Hit(*match.span(1), "USERNAME", "login", None, 0.9)


def vendor_keys(text: str) -> Iterator[Hit]:
    """Keys and tokens that their issuer's prefix gives away."""
    for match in _VENDOR_KEY.finditer(text):
        inside_word = text[match.start() - 1 : match.start()].isalnum()
        if not inside_word and not re.fullmatch("[a-z_-]+", match[0]) and ("." in match[0] or match[0][:3] != "eyJ"):
            yield Hit(*match.span(), "SECRET", "vendor_key", "api_key", 1.0)


def keys_by_shape(text: str, lang: Lang) -> Iterator[Hit]:
    """Any issuer's key: a short prefix, then a long random part. Checksums and the ids of requests look alike."""
    for token in _LONG_TOKEN.finditer(text) if has_ascii_run(text, 28) else ():
        key = _PREFIXED.fullmatch(token[0])
        if not key or not _is_random(key["body"]):
            continue
        if _NO_KEY.search(text, max(0, token.start() - 8), token.start() + key.end("prefix")):
            continue
        cues = (cue_before(text, token.start() + skip, lang) for skip in (0, key.end("prefix")))
        if not any(cue.says("thing") or cue.says("version") or cue.says("noun") for cue in cues):
            yield Hit(*token.span(), "SECRET", "vendor_key", "api_key", 0.9)


def _is_random(body: str) -> bool:
    """Random text changes between capitals, small letters and digits far more often than a name in code does."""
    if _HEX_BODY.fullmatch(body):
        return len(set(body)) > 8 and not body.isdecimal()
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", body)
    has_digits = sum(run.isdecimal() for run in runs) >= 2
    return len(body) >= 24 and has_digits and len(runs) * 3 >= len(body)


def private_keys(text: str) -> Iterator[Hit]:
    """What lies between a private key's BEGIN and END lines, also when one of them was cut off."""
    edges = list(_KEY_EDGE.finditer(text))
    for index, edge in enumerate(edges):
        previous = edges[index - 1] if index else None
        following = edges[index + 1] if index + 1 < len(edges) else None
        if edge[1] == "BEGIN" and following and following[1] == "END":
            start, end = edge.end(), following.start()
        elif edge[1] == "BEGIN":
            body = _CUT_KEY.match(text, edge.end())
            start, end = edge.end(), body.end() if body else edge.end()
        elif not previous or previous[1] == "END":
            body = _CUT_KEY_REVERSED.match(text[previous.end() if previous else 0 : edge.start()][::-1])
            start, end = edge.start() - (body.end() if body else 0), edge.start()
        else:
            continue
        key = text[start:end]
        if _BASE64.search(key):
            start += len(key) - len(key.lstrip())
            yield Hit(start, start + len(key.strip()), "SECRET", "private_key", "private_key", 1.0)
