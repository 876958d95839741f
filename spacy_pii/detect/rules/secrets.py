"""Passwords, keys and logins after a keyword. Code that only refers to one stays."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from spacy_pii.detect.rules.hit import Hit
from spacy_pii.lang import Lang
from spacy_pii.lang.vocabulary import PerLanguage, Vocabulary
from spacy_pii.text.folding import Folded
from spacy_pii.text.words import split

_COMMANDS = ("identified by", "convertto-securestring")
_TYPE = r"(?:optional\[|final\[)?&?(?:str|string|bytes|secretstr)\]?\??(?: ?\| ?(?:none|null|undefined))?"
_LINK = (
    # A declaration with a type, or a look-up with a fallback; then an argument of a call.
    rf"""(?P<declare>(?:(?:: ?| ){_TYPE} ?= ?|["'][)\]] or |(?:["'][)\]])? (?:\|\||\?\?) )(?=[bru]?["']))"""
    r"""|(?P<argument>(?:\(|["'] ?,\s{0,40}(?:default ?= ?)?)(?=[bru]?["']))"""
    r"""|(?P<assign>\d?["'\]*]{0,2}[ \t]{0,20}(?::=|=>|=(?!=)|:(?![:?]))\*{0,2}[ \t]{0,40})|(?P<tag>>)"""
    r"|(?P<prose>(?: <<secrets.for>>(?: [\w.@'-]{1,30}){1,3}?"
    r"| (?:has been |was |is )?(?:set|reset|changed))?"
    r" <<secrets.is>>(?: now| still)?(?: ?:)?\s{1,2})"
    r"| \| |\r?\n|[ \t]{1,20}"
)
_LONGEST_VALUE = 4096
_VALUE = re.compile(
    r"""[bru]?(?:"([^"\n]*+)"|'([^'\n]*+)'|`([^`\n]++)`|[“„«] ?([^\n“”»]{1,200}?) ?[”“»])"""
    r"""|["'`]?(?P<bare>(?>(?:[^\s"'`&;,|<]++|'(?=\w)|[&;,|](?![A-Za-z_]{1,30}+(?: \w{1,20}+)?=)|<(?!/))+))"""
)
_LINE_END = re.compile(r"[ \t]*+(?:[\r\n]|\Z|(?<=[ \t])(?:#|//))")
_LAST_IN_FIELD = re.compile(rf"{_LINE_END.pattern}|(?<=[,;])")
# What stands before the keyword in setPassword("…"), and in getenv("DB_PASSWORD", "…").
_SETTER = re.compile(r"(?:(?:set|with|check|verify|hash)\w{0,24}|\.)\Z")
_NAMES_A_SETTING = re.compile(r"""(?:define|env|config|fetch|[gs]et|put)\w{0,24}\(\s{0,20}["'][\w.-]{0,60}\Z""")
_STARTS_LINE = re.compile(r"(?m)^[ \t>*-]{0,20}+[\w.-]{0,40}\Z")
_PASSPHRASE = re.compile(rf"[^\W\d_]{{2,30}}+(?>(?: [\w!-]{{1,30}}+){{1,9}})(?={_LINE_END.pattern})")

_PLACEHOLDER = re.compile(
    r"\$[{(].*|\$[a-z_]+|\$[a-z]+[A-Z][a-z]+|\$[A-Z_][A-Z0-9_]*|%[A-Za-z_]+%|%s|%\(\w+\)s|\{[{\w .\[\]]*+\}*"
    r"|<[\w -]*+>?|\[[A-Za-z ]*+\]?|[*•xX.…_-]+|(?i:your[-_ ].*)"
)
_CALL = re.compile(r"[A-Za-z_][\w.]*+(?:[(\[](?:[A-Za-z_.]*+|\d{1,3})(?:[)\],(=].*)?|::\w.*|->\w.*)")
_EXPRESSION = re.compile(r"\(?[a-z_]++(?:\.[A-Za-z_]++){0,8}[(\[](?![A-Z0-9])")
_VARIABLE = re.compile(r"[A-Za-z_]++(?>(?:\.[A-Za-z_]++)*)")
_VARIABLE_WORDS = frozenset(
    {"password", "passwd", "pass", "pwd", "pw", "secret", "token", "key", "user", "username", "name", "login", "env"}
)
_LOOKUP = re.compile(
    r"""\$\{[\w.]{1,80}\}|\$[A-Z_]{2,80}\b|\{\{ ?[\w.]{1,80} ?\}\}"""
    r"""|[A-Za-z_][\w.]{0,80}+[(\[](?:["'](?:[A-Z_]{1,80}|[a-z_]{0,40}(?:password|secret|token|key))["'])?[)\]](?!\w)"""
)
_LOOKUP_SIGN = re.compile(r"""\$[{A-Z_]|\{\{|\(["')\]]|\[["')\]]""")
_PLAIN_WORD = re.compile(r"[^\W\d_][^\W\dA-Z_]*+(?>(?:[-'/][^\W\dA-Z_]++)*)[!?]*+|[A-Z]++[!?]*+")
_LOGIN = re.compile(r"(?=[\d_]*+[^\W\d_])\w[\w.\\-]{1,63}")
_KEY_TEXT = re.compile(r"[\w.~+/=:|-]+")
_PATH_OR_PATTERN = re.compile(r"\A(?:[.~]{0,2}/|<.*>\Z)|://|\.\.\.|\.[a-z]{3,4}\Z|a-z|0-9|\\[dsw]|\{\w*\}")
_MIXED = re.compile(r"\d[-_]?[A-Za-z]|[A-Za-z][-_]?\d")


class _Words:
    """The keywords of some languages, and the words around them."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.kinds = {word: kind for kind in _TESTS for word in vocabulary.words(f"secrets.{kind}")}
        # Grouped by their first letter, the words are not all tried at each place.
        groups = groupby(sorted(self.kinds, key=lambda word: (word[0], -len(word))), lambda word: word[0])
        keywords = "|".join(f"{first}(?:{'|'.join(word[1:] for word in group)})" for first, group in groups)
        self.keyword = re.compile(rf"(?:{keywords})(?![^\W\d_])")
        self.speakers = frozenset(vocabulary.words("secrets.speakers"))
        #: Keywords that are also ordinary words, or the ends of some.
        self.weak = self.speakers.union(vocabulary.words("secrets.ordinary"))
        self.key_owner = vocabulary.pattern(r"<<secrets.key_owners>>[-_ ]?\Z")
        self.link = vocabulary.pattern(_LINK)
        #: Words that make a remark or an expression of what follows "password:".
        self.remarks = frozenset(vocabulary.words("secrets.remarks"))
        self.no_value = frozenset(vocabulary.words("secrets.no_value"))


_WORDS = PerLanguage(_Words)


class _Value(NamedTuple):
    """What follows a keyword."""

    start: int
    text: str
    keyword: str
    weak: bool  # the keyword may be an ordinary word
    link: str  # "assign", "prose" or, for a mere space, ""
    quoted: bool
    literal: bool  # even a plain word is a value here, not prose or a variable
    setting: bool  # the keyword ends the name of a setting, as in JWT_SECRET=…

    @property
    def odd(self) -> bool:
        """Whether the value is no ordinary word."""
        return not _PLAIN_WORD.fullmatch(self.text) and any(map(str.isalnum, self.text))


def _lower(text: str) -> str:
    """Lower case with the same offsets: U+0130 is the one character that would grow."""
    return text.replace("İ", "I").lower()


def assignments(folded: Folded, lang: Lang) -> Iterator[Hit]:
    """The value after a word such as "password", "api_key" or "username"."""
    lower, end, words = _lower(folded.text), 0, _WORDS[lang]
    for keyword in words.keyword.finditer(lower):
        if keyword.start() < end or not (value := _read_value(folded, lower, keyword, words)):
            continue
        kind, stop = words.kinds[keyword[0]], value.start + len(value.text)
        found = value.text.lower() not in words.no_value and not _is_code(value) and _TESTS[kind](value)
        if found and kind == "login":
            yield Hit(value.start, stop, "USERNAME", "login", None, 0.89)
        elif found:
            yield Hit(value.start, stop, "SECRET", kind, kind, 0.98)
        end = stop if found else end


def _read_value(folded: Folded, lower: str, keyword: re.Match[str], words: _Words) -> _Value | None:
    text, word, at = folded.text, keyword[0], keyword.start()
    is_owned = words.kinds[word] == "api_key" and words.key_owner.search(lower, max(0, at - 14), at)
    weak = word in words.weak and not is_owned
    ends_a_word = text[at - 1 : at].isalpha() and not (text[at - 1].islower() and text[at].isupper())
    link = None if weak and ends_a_word else words.link.match(lower, keyword.end())
    if not link or not (match := _VALUE.match(text, link.end(), link.end() + (256 if weak else _LONGEST_VALUE))):
        return None
    if link.lastgroup == "tag" and "<![CDATA[" in match[0]:
        return None  # the rule for settings files reads it
    group, quoted = match.lastindex or 0, match.lastgroup != "bare"
    found = _whole_string(folded, *match.span(group)) if quoted else _trimmed(match[group])
    how, capitals = link.lastgroup or "", text[at : keyword.end()].isupper()
    if how == "argument":
        call = _SETTER if link[0] == "(" else _NAMES_A_SETTING
        if (weak and not capitals) or not call.search(lower, max(0, at - 100), at):
            return None
    if how == "tag" and not text.startswith("</", match.end()):
        how = ""
    elif how in ("tag", "declare", "argument") or text.endswith("--", 0, at):
        how = "assign"
    ends_field = ":" not in link[0] or _LAST_IN_FIELD.match(text, match.end())
    literal = bool(how or word in _COMMANDS) if quoted else how == "assign" and " =" not in link[0] and bool(ends_field)
    if word in words.speakers and ":" in link[0] and not quoted:
        literal = False  # "User: hello" is a turn in a chat
    may_be_phrase = how == "assign" and words.kinds[word] == "password" and not (weak or quoted or link[0] == "=")
    if may_be_phrase and (phrase := _passphrase(lower, at, link.end(), words)):
        found, literal = text[slice(*phrase)], True
    # In Client(api_key=credentials), a plain word is a variable.
    named = link[0] == "=" or text.endswith(("_", "-", "."), 0, at) or text[at - 1 : at].islower()
    setting = named and (capitals or bool(_LINE_END.match(text, match.start(group) + len(found))))
    return _Value(match.start(group), found, word, weak, how, quoted, literal, setting)


def _whole_string(folded: Folded, start: int, end: int) -> str:
    """A quoted value, read on past the quotes in it that are doubled, or escaped in the original."""

    def width(at: int) -> int:
        first, last = folded.span(at, at + 1)
        return last - first

    text, quote = folded.text, folded.text[start - 1]
    while quote in "\"'":
        doubled = end > start and text.startswith(quote * 2, end) and text[end + 2 : end + 3].isalnum()
        # In JSON within JSON, the outer quotes are escaped too, and the inner ones twice.
        escaped = width(end) > width(start - 1)
        following = text.find(quote, end + 1 + doubled, start + 256) if doubled or escaped else -1
        if following < 0 or "\n" in text[end:following]:
            break
        end = following
    return text[start:end]


def _passphrase(lower: str, keyword: int, start: int, words: _Words) -> tuple[int, int] | None:
    """Several unquoted words that fill the rest of a setting's line, and do not read as a remark."""
    phrase = _PASSPHRASE.match(lower, start)
    if not phrase or not _STARTS_LINE.search(lower, max(0, keyword - 60), keyword):
        return None
    parts = phrase[0].split()
    is_remark = parts[0] in words.no_value or not words.remarks.isdisjoint(re.findall(r"\w+", phrase[0]))
    return None if is_remark or not _VARIABLE_WORDS.isdisjoint(parts) else phrase.span()


def _trimmed(value: str) -> str:
    """An unquoted value without the punctuation around it."""
    value = value.rstrip(".,;:")
    for opening, closing in ("()", "{}", "[]"):
        if opening not in value:
            value = value.rstrip(closing)
    return value


def is_placeholder(value: str) -> bool:
    """Whether a value only stands for a secret.

    >>> is_placeholder("${DB_PASSWORD}"), is_placeholder("********"), is_placeholder("Tr0ut!")
    (True, True, False)
    """
    return bool(_PLACEHOLDER.fullmatch(value))


def kind_of_setting(name: str, lang: Lang) -> str | None:
    """Return the kind of secret that a setting of this name holds, if any.

    >>> [kind_of_setting(name, Lang("en", "US")) for name in ("SMTP_PASS", "signingKey", "key", "password_hint")]
    ['password', 'api_key', None, None]
    """
    words, (*owner, last) = _WORDS[lang], split(name) or [""]
    kind = words.kinds.get(last)
    if last in words.weak and not (owner and (kind == "password" or words.key_owner.search(owner[-1]))):
        return None
    return None if kind == "login" else kind


def reads_as_remark(value: str, lang: Lang, *, is_markup: bool) -> bool:
    """Return whether a setting's value speaks of a secret, as the label of a form does, and is not one."""
    words, parts = _WORDS[lang], value.lower().rstrip(".:!?").split() or [""]
    if len(parts) == 1 and parts[0] in words.no_value:
        return True
    return is_markup and (len(parts) > 8 or any(part in words.kinds or part in words.no_value for part in parts))


def _is_code(value: _Value) -> bool:
    """Whether a value is a placeholder, a call, or a variable that holds the real value."""
    text = value.text
    if is_placeholder(text):
        return True
    if value.quoted:
        return "_" in text and text.isupper() and not _VARIABLE_WORDS.isdisjoint(split(text))
    if not _VARIABLE.fullmatch(text):
        return bool(_CALL.fullmatch(text) or (value.link == "assign" and not value.literal and _EXPRESSION.match(text)))
    if text != "secret" and not _VARIABLE_WORDS.isdisjoint(split(text)):
        return True
    return text.startswith(("self.", "this.", "settings.", "config.", "args."))


def _is_login(value: _Value) -> bool:
    if not _LOGIN.fullmatch(value.text):
        return False
    return value.literal or (value.odd and (value.link == "assign" or not value.weak) and bool(value.link))


def _is_password(value: _Value) -> bool:
    text = value.text
    if len(text) < 3 or (value.keyword == "pwd" and text.startswith("/")):
        return False
    if value.literal and not value.weak:
        return not (value.quoted and text.count(" ") > 5)  # a sentence is a form's message
    if not value.odd or re.fullmatch(r"\d+[-+][a-z-]*\d*", text):
        return False
    if value.link == "assign":
        return len(text) >= 6 or not value.weak
    if not value.link and text.startswith("("):
        return False
    if value.link == "prose" and not value.weak:
        return True
    # After a mere space or a weak keyword, only a mix of letters and digits will do.
    mixed = any(map(str.isdigit, text)) and any(map(str.isalpha, text))
    if value.keyword == "pass" and re.fullmatch(r"\w+(?:\.[a-z_]+)+", text):
        return False  # "pass to http2.request"
    return mixed and len(text) >= 6 and bool(value.link or not value.weak)


def _is_key(value: _Value) -> bool:
    text = value.text
    if value.keyword == "secret" and value.link == "assign" and len(text) >= 6 and (value.quoted or value.odd):
        return " " not in text
    if value.literal and not value.weak and _is_chosen_key(value):
        return True
    if not _KEY_TEXT.fullmatch(text) or len(text) < (8 if value.link and not value.weak else 16):
        return False
    if value.weak and value.keyword != "basic" and re.search("[-/:.]", text):
        return False  # the key of a cache, a request or a stored file
    return bool(_MIXED.search(text)) or len(re.findall("[a-z][A-Z]", text)) * 5 >= len(text)


def _is_chosen_key(value: _Value) -> bool:
    """Whether an assigned value is a key that no issuer made: plain words, or a mix with any signs."""
    text = value.text
    if len(text) < 8 or " " in text or _PATH_OR_PATTERN.search(text):
        return False
    if _MIXED.search(text):
        return value.quoted or value.setting
    if not (value.setting or value.quoted) or not _VARIABLE_WORDS.isdisjoint(split(text)) or text.istitle():
        return False
    # A token is also a word of a parser or a language model.
    return value.keyword != "token" or (len(text) >= 16 and text.isalpha())


_TESTS = {"login": _is_login, "password": _is_password, "api_key": _is_key}


def references(text: str, lang: Lang) -> Iterator[tuple[int, int]]:
    """Where code or a variable stands in place of a secret."""
    if not _LOOKUP_SIGN.search(text):
        return
    lower, words = _lower(text), _WORDS[lang]
    for keyword in words.keyword.finditer(lower):
        link = words.link.match(lower, keyword.end())
        if link and link.lastgroup == "assign" and words.kinds[keyword[0]] != "login":
            start = link.end() + text.startswith(('"$', "'$", '"{', "'{"), link.end())
            if code := _LOOKUP.match(text, start):
                yield code.span()
