"""Putting the originals back."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext
from typing import Any, TypeVar

from spacy_pii.errors import InputError, SettingError
from spacy_pii.findings import PART_SIZE
from spacy_pii.restoring.entries import Listed
from spacy_pii.restoring.matching import scan
from spacy_pii.restoring.nested import Places
from spacy_pii.restoring.quotes import Quotes
from spacy_pii.restoring.result import ChatResult, DataResult, as_results, flattened
from spacy_pii.text.decoded import decode
from spacy_pii.text.folding import fold
from spacy_pii.text.words import SYLLABLES
from spacy_pii.vault.entries import Index
from spacy_pii.vault.store import Vault, checked_id

_VISIBLE = re.compile(r"\S")
_WORD_END = re.compile(rf"[\s{SYLLABLES}]")
_CONTEXT = 40

Reply = TypeVar("Reply", str, dict[Any, Any], list[Any], tuple[Any, ...])


class Restorer:
    """Restores one reply at a time, whole or in chunks, from a conversation's results, a vault, or both.

    `left_alone` counts the surrogates that were seen and not restored: ambiguous ones, and a vault's name parts
    and dates outside the given `subject`.
    """

    def __init__(
        self,
        *results: Any,
        vault: Vault | str | os.PathLike[str] | None = None,
        key: str | None = None,
        tenant: str | int | None = None,
        subject: str | int | None = None,
    ) -> None:
        if not results and vault is None:
            raise SettingError("Give the results of `anonymize`, or a vault, to restore from.")
        given = flattened(results)
        turns, self._places = as_results(given), Places(each for each in given if isinstance(each, DataResult))
        self._tenant, self._subject = checked_id(tenant, "tenant"), checked_id(subject, "subject")
        tenants = {turn._trail.tenant for turn in turns}
        if len(tenants if tenant is None and vault is None else tenants | {self._tenant}) > 1:
            raise InputError("The results must all be of one tenant, and of the `tenant` that is given.")
        self._vault = vault if vault is None or isinstance(vault, Vault) else Vault(vault, key=key)
        self._listed, self._quotes = Listed(turns), Quotes(turns)
        # Each request of a chat holds the whole history.
        self._chat = next((each for each in reversed(given) if isinstance(each, ChatResult)), None)
        if self._chat and (vault is not None or not all(isinstance(each, ChatResult) for each in given)):
            raise InputError("The result of `anonymize_chat` cannot be combined with other results, or with a vault.")
        self._texts: dict[str, set[str]] = {}
        for turn in turns:
            if not turn._trail.echoes:
                self._texts.setdefault(turn.text, set()).add(turn.original)
        self.left_alone = 0
        self._start()

    def restore(self, text: Reply) -> Reply:
        """A whole reply: a text, or nested dicts and lists, of which a copy is made."""
        if self._chat:
            restored, count = self._chat._restore(text)
            self.left_alone += count
            return restored
        if isinstance(text, Mapping | list | tuple):
            return self._places.restore(text, self.restore)
        originals = self._texts.get(text, ()) if isinstance(text, str) else ()
        return next(iter(originals)) if len(originals) == 1 else self.feed(text) + self.flush()

    def stream(self, chunks: Iterable[str]) -> Iterator[str]:
        """The restored reply, piece by piece."""
        yield from filter(None, map(self.feed, chunks))
        if rest := self.flush():
            yield rest

    def feed(self, chunk: str) -> str:
        """Take the next chunk, and return what is settled. What may be the start of a surrogate is held back."""
        if not isinstance(chunk, str):
            raise InputError(f"The text to restore must be a string, not {type(chunk).__name__}.")
        return "".join(self._advance(chunk[at : at + PART_SIZE]) for at in range(0, len(chunk), PART_SIZE))

    def flush(self) -> str:
        """End the reply, and return what was held back."""
        rest = self._advance("", final=True)
        self._start()
        return rest

    def _start(self) -> None:
        self._line = ""  # the start of a line that may be a quote
        self._at_line_start = True
        self._words = ""  # what is no quote, and waits to be scanned
        self._before = ""

    def _advance(self, chunk: str, *, final: bool = False) -> str:
        text, position, unquoted, done = self._line + chunk, 0, 0, []
        while position < len(text):
            if self._at_line_start:
                position = visible.start() if (visible := _VISIBLE.search(text, position)) else len(text)
                if not visible or (not final and self._quotes.may_grow(text, position)):
                    break
            end = text.find("\n", position) + 1 or len(text)
            if self._at_line_start and (quote := self._quotes.at(text, position, end)):
                self._words += text[unquoted:position]
                done += [self._scan(final=True), quote[1]]
                position = unquoted = quote[0]
                self._at_line_start, self._before = False, ""
            else:
                position, self._at_line_start = end, text[end - 1] == "\n"
        self._words += text[unquoted:position]
        self._line = text[position:]
        if final or _WORD_END.search(chunk):
            done.append(self._scan(final=final))
        return "".join(done)

    def _scan(self, *, final: bool) -> str:
        # The last word may go on in the next chunk.
        last_end = _WORD_END.search(self._words[::-1])
        text = self._words if final else self._words[: len(self._words) - last_end.start()] if last_end else ""
        vault = self._vault if text.strip() else None
        with vault._partition(self._tenant, self._subject, write=False) if vault else nullcontext() as stored:
            indexes: list[Index] = [self._listed] if stored is None else [self._listed, stored]
            matches, settled = scan(
                text, [self._chat._index] if self._chat else indexes, before=self._before, final=final
            )
        pieces, position = [], 0
        coded = decode(text) if matches and "=" in text else None
        for start, end, original in matches:
            if original is None:
                self.left_alone += 1
            else:
                block = None if coded is None or original.isascii() else coded.block_at(start)
                pieces += [text[position:start], block.encode(original) if block and block.is_piecewise else original]
                position = end
        self._words = self._words[settled:]
        self._before = (self._before + fold(text[:settled][-10 * _CONTEXT :]).text)[-_CONTEXT:]
        return "".join([*pieces, text[position:settled]])


def restore(
    text: Reply,
    *results: Any,
    vault: Vault | str | os.PathLike[str] | None = None,
    key: str | None = None,
    tenant: str | int | None = None,
    subject: str | int | None = None,
) -> Reply:
    """The text or the data with the originals in place of the surrogates of some results or Docs, or of a vault.

    >>> from spacy_pii import Anonymizer
    >>> anonymizer = Anonymizer(detectors=["rules"], key="0123456789abcdef" * 2, mode="tag")
    >>> result = anonymizer.anonymize("Ask jo@fernmail.org")
    >>> restore("I have written to <EMAIL_1>.", result)
    'I have written to jo@fernmail.org.'
    """
    return Restorer(*results, vault=vault, key=key, tenant=tenant, subject=subject).restore(text)
