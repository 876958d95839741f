"""Secrets that a settings file's syntax delimits: YAML blocks, triple quotes, XML, and lines of a .env file."""

import re
from collections.abc import Iterator

from spacy_pii.detect.rules.hit import Hit
from spacy_pii.detect.rules.secrets import is_placeholder, kind_of_setting, reads_as_remark
from spacy_pii.lang import Lang

_KEY = r"(?P<key>[A-Za-z_][\w.:-]{0,80}+)"
_QUOTED = r"""(?P<quote>["'])(?P<value>[^\n]{1,500}?)(?P=quote)"""
#: Each form, after a literal that a text must have for it.
_FORMS = {
    ": |": r"(?m)^(?P<indent>[ \t]{0,80}+)(?P<item>- )?(?P<key>[\w.-]{1,80}+): [|>][-+\d]{0,2}[ \t]*+\r?\n"
    r"(?P<value>(?>(?:(?>(?:[ \t]*+\r?\n)*)(?P=indent)(?(item)  )[ \t][^\n]*+\n?)+))",
    '"""': rf'''(?<![\w.-]){_KEY} ?= ?"""(?P<value>[^"]{{1,4096}}+)"""''',
    "'''": rf"""(?<![\w.-]){_KEY} ?= ?'''(?P<value>[^']{{1,4096}}+)'''""",
    "</": rf"<{_KEY}(?: [^<>]{{0,200}}+)?>\s{{0,80}}+(?P<value>[^<]{{1,20000}}+)</(?P=key)>",
    "<![CDATA[": rf"<{_KEY}(?: [^<>]{{0,200}}+)?>\s{{0,80}}+<!\[CDATA\["
    r"(?P<value>(?>(?:[^\]]{1,4096}+|\](?!\]>)){1,20}))\]\]>",
    "value=": rf"""(?:name|key)=["']{_KEY}["']\s{{1,80}}+value={_QUOTED}""",
    '">': rf"""(?:name|key)="{_KEY}">(?P<value>[^<\n]{{1,500}}+)</(?:entry|property|string|param|setting|value)>""",
    "value>": rf"name>{_KEY}</[\w-]{{4,12}}>\s{{0,80}}+<(?:param-)?value>(?P<value>[^<]{{1,500}}+)</",
    "value:": rf"""name: ["']?{_KEY}["']?\r?\n[ \t]{{1,80}}+value: (?P<quote>["']?)(?P<value>[^\r\n]{{1,500}}?)"""
    r"(?P=quote)(?= #|[ \t]*+(?:[\r\n]|\Z))",
    "=": r"""(?m)^[ \t]{0,20}+(?:export |ENV |- )?(?P<key>[A-Z][A-Z0-9_]{1,80}+)=(?P<quote>["']?)"""
    r"""(?P<value>[^\s"'`$(][^\r\n"`$]{0,500}?)(?P=quote)(?= #|[ \t]*+(?:[\r\n]|\Z))""",
}
_FORMS[": >"] = _FORMS[": |"]
_PATTERNS = {literal: re.compile(form) for literal, form in _FORMS.items()}
# In a shell, a command or more settings may follow the value.
_COMMAND = re.compile(r" (?:[-./\\&|;<>]|\w+=|psql|pg_|mysql|docker|python|npm|node|make)")
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")


def delimited_secrets(text: str, lang: Lang) -> Iterator[Hit]:
    """The whole value of a setting that is named as a secret, spaces and all. Each of its lines is a hit."""
    for literal, pattern in _PATTERNS.items():
        position = 0
        while literal in text and (match := pattern.search(text, position)):
            value, kind = match["value"].strip(), kind_of_setting(match["key"], lang)
            position = match.end() if kind else match.end("key")
            is_reference = value[:1] in "/@" and literal != "<![CDATA["
            if not kind or len(value) < 4 or is_placeholder(value) or "-----BEGIN" in value or is_reference:
                continue
            if literal == "=" and (" " not in value or (not match["quote"] and _COMMAND.search(value))):
                continue  # the rule for assignments reads one word
            if reads_as_remark(value, lang, is_markup=literal in ("</", '">', "<![CDATA[")):
                continue
            for line in _LINE.finditer(text, *match.span("value")):
                yield Hit(*line.span(), "SECRET", kind, kind, 0.98)
