"""Restore the texts of a chat's reply, whole or in chunks. One that is JSON stays valid JSON."""

import json
import re
from collections.abc import Container, Hashable
from functools import partial
from typing import Any

from spacy_pii.restoring.lookup import Lookup
from spacy_pii.restoring.matching import scan
from spacy_pii.text.folding import fold
from spacy_pii.text.typed import JSON_NUMBER
from spacy_pii.text.words import SYLLABLES, normalise, split

_CONTEXT = 40
_WORD_END = re.compile(rf'[\s"|{SYLLABLES}]')
_PUNCTUATION = " \t\r\n.,;:!?"
_ONE_WORD = re.compile(r"[\s.,;:!?]*([^\W\d_]*)[\s.,;:!?]*")
_MAY_BE_JSON = re.compile(r"[\s\[]*+(?:\{\s*+)?")
_IS_JSON = re.compile(r'\s*+(?:\[[\s\[]*+"|[\s\[]*+\{\s*+["}])')
# An escape is taken only when it is whole, and half of a surrogate pair only when what follows it is known.
_IN_STRING = re.compile(
    r'(?>(?:[^"\\]++|\\["\\/bfnrt]|\\u(?![dD][89abAB])[\da-fA-F]{4}'
    r"|\\u[\da-fA-F]{4}(?:\\u[dD][c-fC-F][\da-fA-F]{2}|(?=[^\\]|\\[^u]|\\u(?![dD][c-fC-F])..)))*)"
)
_LONGEST_ESCAPE = 12
_BARE = re.compile(r'[^][{}\s:,"]+')


def key_context(key: str) -> str:
    """Return the words that count as standing before a JSON value."""
    return " ".join([*split(key[-_CONTEXT:]), ""])


class Replies:
    """The texts of one reply, several of which may be under way. Keys among `parameters` stay as they are."""

    def __init__(self, lookup: Lookup, parameters: Container[str]) -> None:
        self.lookup, self.parameters = lookup, parameters
        self.left_alone = 0
        #: The texts that are under way, by whatever the caller knows them.
        self.open: dict[Any, _Text] = {}

    def feed(self, place: Hashable, chunk: str) -> str:
        """Take the next chunk of the text at some place in the reply, and return what is settled."""
        if place not in self.open:
            self.open[place] = _Text(self)
        return self.open[place].feed(chunk)

    def flush(self, place: Hashable) -> str:
        """End the text at a place, and return what was held back."""
        return self.open.pop(place).feed("", final=True) if place in self.open else ""

    def whole(self, value: Any) -> Any:
        """Return a restored text, dict or list."""
        if isinstance(value, dict | list):
            return json.loads(_Json(self).feed(json.dumps(value, ensure_ascii=False), final=True))
        return _Text(self).feed(value, final=True) if isinstance(value, str) else value

    def members(self, holder: Any, *keys: str) -> None:
        """Restore those of the keys' values that a dict has, in place."""
        for key in keys if isinstance(holder, dict) else ():
            if key in holder:
                holder[key] = self.whole(holder[key])


class _Text:
    """JSON or prose, whichever its first characters show it to be."""

    def __init__(self, replies: Replies, before: str = "") -> None:
        self._replies, self._before, self._start = replies, before, ""
        self._reader: _Json | _Prose | None = None

    def feed(self, chunk: str, *, final: bool = False) -> str:
        if self._reader is None:
            chunk = self._start = self._start + chunk
            if not final and _MAY_BE_JSON.fullmatch(chunk):
                return ""
            self._reader = _Json(self._replies) if _IS_JSON.match(chunk) else _Prose(self._replies, self._before)
        return self._reader.feed(chunk, final=final)


class _Prose:
    """Holds back only what may still become a surrogate."""

    def __init__(self, replies: Replies, before: str = "") -> None:
        self._replies, self._before, self._held = replies, before, ""

    def feed(self, chunk: str, *, final: bool = False) -> str:
        text, lookup = self._held + chunk, self._replies.lookup
        if not lookup:
            return text
        last_end = _WORD_END.search(text[::-1])
        words = text if final else text[: len(text) - last_end.start()] if last_end else ""
        unfinished = _ONE_WORD.fullmatch(text, len(words))
        letters = normalise(fold(unfinished[1]).text) if unfinished else ""
        awaits_more = partial(lookup.awaits_more, letters=letters)
        matches, settled = scan(words, [lookup], before=self._before, final=final, awaits_more=awaits_more)
        if unfinished and not text[settled : len(words)].strip(_PUNCTUATION) and not lookup.may_start(letters):
            settled = len(text)
        pieces, position = [], 0
        for start, end, original in matches:
            if original is None:
                self._replies.left_alone += 1
            else:
                pieces += [text[position:start], original]
                position = end
        self._held = text[settled:]
        self._before = (self._before + fold(text[:settled][-10 * _CONTEXT :]).text)[-_CONTEXT:]
        return "".join([*pieces, text[position:settled]])


class _Json:
    """Decodes each string as it arrives, restores it, and encodes it again. What follows the value is prose."""

    def __init__(self, replies: Replies) -> None:
        self._replies, self._held = replies, ""
        self._levels: list[tuple[str, str]] = []  # each open bracket, and the key that it stands under
        self._key, self._awaits_key = "", False
        self._string: _Text | None = None
        self._after: _Prose | None = None

    def feed(self, chunk: str, *, final: bool = False) -> str:
        text, at, done = self._held + chunk, 0, []
        while at < len(text) and self._after is None:
            piece, end = (self._in_string if self._string else self._between)(text, at, final)
            if end == at:
                break
            done.append(piece)
            at = end
        self._held = text[at:]
        if self._after:
            done.append(self._after.feed(self._held, final=final))
            self._held = ""
        elif final:  # the reply was cut off
            done += [_encoded(self._string.feed("", final=True)) if self._string else "", self._held]
        return "".join(done)

    def _between(self, text: str, at: int, final: bool) -> tuple[str, int]:
        if bare := _BARE.match(text, at):
            if bare.end() == len(text) and not final:
                return "", at
            old = _Prose(self._replies, key_context(self._key)).feed(bare[0], final=True)
            is_no_number = JSON_NUMBER.fullmatch(bare[0]) and not JSON_NUMBER.fullmatch(old)
            return f'"{_encoded(old)}"' if is_no_number else old, bare.end()
        char = text[at]
        if char == '"':
            self._string = _Text(self._replies, "" if self._awaits_key else key_context(self._key))
        elif char in "[{":
            self._levels.append((char, self._key))
            self._awaits_key = char == "{"
        elif char in "]}":
            self._key = self._levels.pop()[1]
            self._after = None if self._levels else _Prose(self._replies)
        elif char in ",:":
            self._awaits_key = char == "," and self._levels[-1][0] == "{"
        return char, at + 1

    def _in_string(self, text: str, at: int, final: bool) -> tuple[str, int]:
        run = _IN_STRING.match(text, at)
        assert self._string and run
        end, value = run.end(), json.loads(f'"{run[0]}"', strict=False)
        if text.startswith('"', end):
            string, self._string = self._string, None
            self._key = value if self._awaits_key else self._key
            stays = self._awaits_key and value in self._replies.parameters
            return (run[0] if stays else _encoded(string.feed(value, final=True))) + '"', end + 1
        if end < len(text) and (final or len(text) - end >= _LONGEST_ESCAPE):  # a backslash that starts no escape
            return _encoded(self._string.feed(value + "\\")), end + 1
        return ("", at) if self._awaits_key else (_encoded(self._string.feed(value)), end)


def _encoded(value: str) -> str:
    escaped = json.dumps(value, ensure_ascii=False)[1:-1]
    return escaped.encode(errors="backslashreplace").decode()  # half of a surrogate pair stays an escape
