"""Regular expressions that come with a request: ad hoc recognizers and allow lists."""

import math
import re
import time
from collections.abc import Iterable, Iterator
from typing import Annotated

import regex
from pydantic import Field

from spacy_pii.errors import SettingError
from spacy_pii.findings import Finding
from spacy_pii.service.responses import Body
from spacy_pii.text.words import split

DEFAULT_FLAGS = int(re.IGNORECASE | re.MULTILINE | re.DOTALL)

Score = Annotated[float, Field(ge=0, le=1)]
Entity = Annotated[str, Field(min_length=1, max_length=100)]

_SECONDS = 2.0
_MAX_SIZE = 200_000
_MAX_MATCHES = 100_000
_COUNT = re.compile(r"(?<=(.))(?:\{0*(\d{1,9})|\+)", re.DOTALL)
_TOKEN = re.compile(r"\{0*(\d{1,9})|\\.|\[\^?\]?(?>(?:\\.|[^\]\\])*)\]|.", re.DOTALL)
# Comments, POSIX classes and nested sets, in which `_TOKEN` could take a literal bracket for a group's.
_UNUSUAL = re.compile(r"\(\?(?:#|[a-zA-Z0-9]*V1)|\[:")
_VERBOSE = re.compile(r"\(\?[a-zA-Z0-9]*x")
# Presidio's defaults for what a context word adds to a score, the least score with one, and its reach in words.
_BOOST, _BOOSTED, _REACH = 0.35, 0.4, 5


class Pattern(Body):
    name: str | None = None
    regex: str
    score: Score


class Recognizer(Body):
    supported_entity: Entity
    name: Entity | None = None
    supported_language: str = "en"
    version: str | None = None
    country_code: str | None = None
    patterns: list[Pattern] | None = None
    deny_list: list[str] | None = None
    deny_list_score: Score = 1.0
    context: list[str] | None = None
    global_regex_flags: int = DEFAULT_FLAGS


class Patterns:
    """Runs the patterns of one request within one budget of time and size, so that no caller stalls the others."""

    def __init__(self) -> None:
        self._seconds, self._size, self._matches = _SECONDS, _MAX_SIZE, _MAX_MATCHES
        self._compiled: dict[tuple[str, int], regex.Pattern[str]] = {}

    def spans(self, pattern: str, flags: int, text: str) -> list[tuple[int, int]]:
        """The matches that are not empty."""
        compiled, started = self._compile(pattern, flags), time.process_time()
        spans = []
        try:
            for match in compiled.finditer(text, timeout=max(self._seconds, 0), concurrent=True):
                if match.end() > match.start():
                    spans.append(match.span())
                    self._matches -= 1
                if self._matches < 0:
                    raise SettingError(f"The request's regular expressions match over {_MAX_MATCHES} times.")
        except TimeoutError:
            self._seconds = 0
        self._seconds -= time.process_time() - started
        if self._seconds <= 0:
            raise SettingError(f"The request's regular expressions took over {_SECONDS:g} seconds.")
        return spans

    def _compile(self, pattern: str, flags: int) -> "regex.Pattern[str]":
        if (pattern, flags) not in self._compiled:
            if flags & ~(DEFAULT_FLAGS | int(re.UNICODE)) or _VERBOSE.search(pattern):
                raise SettingError("Of a regular expression's flags, IGNORECASE, MULTILINE and DOTALL are supported.")
            self._size -= len(pattern)
            if self._size >= 0:
                self._size -= _loose_size(pattern) if _UNUSUAL.search(pattern) else _unrolled_size(pattern)
            if self._size < 0:
                raise SettingError("The request's regular expressions are too large, or repeat too often.")
            try:
                self._compiled[pattern, flags] = regex.compile(pattern, flags, cache_pattern=False)
            except (regex.error, ValueError, RecursionError):
                raise SettingError("A regular expression in the request is not valid.") from None
        return self._compiled[pattern, flags]


def _unrolled_size(pattern: str) -> int:
    r"""An upper bound. The library unrolls repeats while it compiles, and that has no timeout.

    >>> _unrolled_size(r"\d{5}"), _unrolled_size("(a{100}){100}"), _unrolled_size("(a{9})(b{9}){9}")
    (7, 10303, 122)
    """
    open_groups, last = [0], 0  # the size of each so far, and of what a repeat would apply to
    for token in _TOKEN.finditer(pattern):
        if token[1] or token[0] == "+":
            added = last * int(token[1] or 1)
            open_groups[-1] += added
            last += added
        elif token[0] == "(":
            open_groups.append(0)
        else:
            last = open_groups.pop() if token[0] == ")" and len(open_groups) > 1 else 1
            open_groups[-1] += last
        if open_groups[-1] > _MAX_SIZE:
            break
    return sum(open_groups)


def _loose_size(pattern: str) -> int:
    """A bound that holds however the groups are nested."""
    counts = [(before in ")}", int(count or 1) + 1) for before, count in _COUNT.findall(pattern)]
    single = sum(count for of_group, count in counts if not of_group)
    return (len(pattern) + single) * math.prod([count for of_group, count in counts if of_group][:1000])


def recognize(recognizer: Recognizer, text: str, context: Iterable[str], patterns: Patterns) -> Iterator[Finding]:
    """What an ad hoc recognizer finds, with its entity as the label. `context` is the request's."""
    scored = [(pattern.regex, pattern.score) for pattern in recognizer.patterns or ()]
    if words := sorted(filter(None, recognizer.deny_list or ()), key=len, reverse=True):
        scored.append((rf"(?<!\w)(?:{'|'.join(map(re.escape, words))})(?!\w)", recognizer.deny_list_score))
    if not scored:
        raise SettingError("An ad hoc recognizer needs `patterns` or a `deny_list`.")
    cues, given = {" ".join(split(cue)) for cue in recognizer.context or ()} - {""}, split(" ".join(context))
    always = any(cue in " ".join(given) for cue in cues)
    for pattern, score in scored:
        for start, end in patterns.spans(pattern, recognizer.global_regex_flags, text):
            before = " ".join(split(text[max(0, start - 100) : start])[-_REACH:]) if cues else ""
            boosted = always or any(cue in before for cue in cues)
            final = min(1.0, max(score + _BOOST, _BOOSTED)) if boosted else score
            yield Finding(start, end, recognizer.supported_entity, None, final, recognizer.name or "PatternRecognizer")
