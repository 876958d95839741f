"""Replace the texts of one request in order. What becomes of each depends only on those before it."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from spacy_pii.cells import Cell, Edit, Table, apply_edits, keys_of
from spacy_pii.chat.cache import Cache
from spacy_pii.detect.fields.headers import is_header_word
from spacy_pii.detect.fields.roles import Fields
from spacy_pii.engine.conversation import Conversation, Turn, turn_of
from spacy_pii.engine.core import Engine
from spacy_pii.engine.records import Records
from spacy_pii.findings import Finding
from spacy_pii.formats.json_records import read_json, write_value
from spacy_pii.formats.records import splice
from spacy_pii.lang.tables import words
from spacy_pii.objects.nested import Recorder
from spacy_pii.objects.running import for_call
from spacy_pii.policy.modes import identity
from spacy_pii.restoring.entries import needs_context_to_restore
from spacy_pii.restoring.lookup import Lookup, Rows
from spacy_pii.restoring.matching import scan
from spacy_pii.restoring.replies import key_context
from spacy_pii.restoring.result import Result
from spacy_pii.restoring.variants import with_variants
from spacy_pii.settings.lists import Values
from spacy_pii.text.escapes import plain
from spacy_pii.text.syntax import fit_syntax
from spacy_pii.text.words import normalise
from spacy_pii.vault.entries import Entry

_SHORT = 5  # characters, below which a value is known by its key


class _Learnt(NamedTuple):
    """What one text or record adds to a history, as plain data."""

    turn: Turn
    surrogates: Rows
    originals: Rows


class History:
    """The keywords are those of `Anonymizer.anonymize`.

    Restoring and replacing again use the same entries, read in opposite directions. So whatever restoring writes
    into a reply is found when that reply comes back, whether or not a detector would find it.
    """

    def __init__(
        self,
        engine: Engine,
        cache: Cache,
        *,
        lang: str | None = None,
        subject: str | int | None = None,
        tenant: str | int | None = None,
        known: Values | None = None,
    ) -> None:
        self._engine, self._given, self._tenant = for_call(engine, lang, subject, tenant, known)
        self._cache = cache
        roles = Fields().over(engine.settings.policy.fields)
        self._fields = Fields(keep=roles.keep, drop=roles.drop, known=roles.known)  # none that a record must have
        self._past, self._originals = Conversation([], self._tenant), Lookup()
        self._recorder = Recorder(self._engine, self._past)
        self._records = Records(self._recorder, self._fields, self._given, self._tenant)
        #: What a reply may repeat, and the names of the tools' parameters.
        self.surrogates, self.parameters = Lookup(), set[str]()
        self._choices: set[str] = set()
        #: Whether the model reads the texts that come now. Nothing is restored from the others.
        self.is_prompt = True
        settings = json.dumps([lang, self._tenant, self._given.subject, self._given.known])
        self._start = self._state = cache.digest(b"", settings)

    def declare(self, *, parameters: Sequence[str] = (), choices: Sequence[str] = ()) -> None:
        """Let the keys and the values that a schema has shown stay in all later records."""
        self.parameters.update(parameters)
        self._choices.update(choices)
        self._state = self._cache.digest(self._state, f"schema {json.dumps([parameters, choices])}")

    def replace(self, text: str) -> str:
        """Return a text without its PII. A JSON object or array is read as records, so that its keys are cues."""
        self._past.tags.reserve(text)
        digest = self._cache.digest(self._state, f"text {self.is_prompt} {text}")
        if cached := self._cache.get(digest):
            new, learnt = cached
            for each in learnt:
                self._add(*each)
        else:
            learnt = []
            new = self._in_json(text, learnt) if _is_json(text) else self._in_prose(text, learnt)
            self._cache.put(digest, [None if new == text else new, [(tuple(each.turn), *each[1:]) for each in learnt]])
        if learnt:
            self._state = digest
        return text if new is None else new

    def _in_prose(self, text: str, learnt: list[_Learnt]) -> str:
        engine, given = self._engine, self._given
        digest = self._cache.digest(self._start, f"findings {text}")
        languages = engine.languages.choose(text, None)
        if cached := self._cache.get(digest):  # the history before it has changed, as when its start is cut off
            findings = [Finding(*row) for row in cached[0]]
        else:
            findings = engine.detect(text, lang=str(languages.read), known=given.known)
            self._cache.put(
                digest, [[(*map(int, f.span), f.label, f.kind, float(f.score), f.source) for f in findings]]
            )
        result = self._recorder.replace_in(
            languages, text, findings, subject=given.subject, tenant=self._tenant, known=given.known
        )
        cell = Cell(0, len(text), text, ())
        edits = {cell: [Edit(*f.span, f.replacement or "") for f in result.findings]}
        return apply_edits(text, self._with_repeats([cell], edits, learnt)[cell])

    def _in_json(self, text: str, learnt: list[_Learnt]) -> str:
        pieces, is_ascii = [], "\\u" in text and text.isascii()
        for record in read_json([text], "A JSON value in the request", self._fields.is_dropped):
            cells = [c for c in record.cells if c.text not in (self.parameters if c.kind == "name" else self._choices)]
            edits = self._records.anonymize(cells, Table())  # without decisions by column, which could ask for a plan
            cells = [cell for cell in cells if cell.kind != "name" or not is_header_word(cell.text)]
            edits = self._with_repeats(cells, edits, learnt)
            each = [edits.get(cell, ()) for cell in record.cells]
            pieces.append(splice(record, each, lambda raw, _, its: write_value(raw, its, ascii_only=is_ascii)))
        return "".join(pieces)

    def _with_repeats(
        self, cells: Sequence[Cell], edits: dict[Cell, list[Edit]], learnt: list[_Learnt]
    ) -> dict[Cell, list[Edit]]:
        """Learn from the engine's edits, and add those for every other mention of a value that has been replaced."""
        results, self._recorder.results = self._recorder.results, []
        own = {cell: [e for e in its if e.new != cell.text[e.start : e.end]] for cell, its in edits.items()}
        edits = own | {cell: _joined(own.get(cell, []), self._repeats(cell), cell.text, wins=True) for cell in cells}
        if not any(result.findings for result in results):
            return edits
        learnt.append(self._learn(results, own))
        self._add(*learnt[-1])
        if learnt[-1].originals:
            edits |= {cell: _joined(edits[cell], self._repeats(cell), cell.text, wins=False) for cell in cells}
        return edits

    def _learn(self, results: Sequence[Result], edits: dict[Cell, list[Edit]]) -> _Learnt:
        entries = [*(entry for result in results for entry in with_variants(result)), *_under_keys(edits)]
        backwards = [_backwards(entry) for entry in entries if entry.new != entry.original]
        backwards += (entry for result in results for entry in _hidden(result))
        surrogates = self.surrogates.new_rows(entries if self.is_prompt else ())
        return _Learnt(turn_of(results), surrogates, self._originals.new_rows(backwards))

    def _add(self, turn: Turn, surrogates: Rows, originals: Rows) -> None:
        self._past.add(turn)
        self.surrogates.add(surrogates)
        self._originals.add(originals)

    def _repeats(self, cell: Cell) -> Iterator[Edit]:
        text, model = cell.text, self._engine.detector.model
        for start, end, new in scan(text, [self._originals], before=_key_of(cell))[0] if self._originals else ():
            word = text[start:end]
            # A customer called Will does not make every "will" a name.
            if not (model and word.isalpha() and word.islower() and model.splitter.is_common(word)):
                yield Edit(start, end, fit_syntax(text, start, end, new or ""))


def _is_json(text: str) -> bool:
    if not re.match(r"\s*[\[{]", text):
        return False
    try:
        json.loads(text, parse_int=len)
    except (ValueError, RecursionError):
        return False
    return True


def _key_of(cell: Cell) -> str:
    return key_context("".join(keys_of(cell.path)[-1:])) if cell.kind == "value" else ""


def _under_keys(edits: dict[Cell, list[Edit]]) -> Iterator[Entry]:
    """Yield entries by which a short id, say, is known after any word of its key."""
    for cell, its in edits.items():
        if len(cell.text) < _SHORT and len(new := apply_edits(cell.text, its)) < _SHORT and new != cell.text:
            for word in _key_of(cell).split():
                yield Entry(new, cell.text, "ID", identity("ID", cell.text), False, (word, ""))


def _backwards(entry: Entry) -> Entry:
    """Return the entry that replaces an original again. No two of these are ambiguous: either hides the value."""
    label = {"TAG": "MISC", "CARD": "ID"}.get(entry.label, entry.label)  # an original needs no brackets and no cue
    new = plain(entry.new).strip('"\\') if entry.label == "TAG" else entry.new
    return Entry(entry.original, new, label, "", False, entry.neighbours)


def _hidden(result: Result) -> Iterator[Entry]:
    """Yield entries that hide a masked or tagged value again, and each part of such a name."""
    for finding in result.findings:
        old, new = plain(result._value(finding)), plain(finding.replacement or "").strip('"\\')
        if new == old or not new.startswith(("*", "<")):
            continue
        parts = [word for word in old.split() if finding.label == "PERSON" and word.istitle() and word.isalpha()]
        for value in (old, *(part for part in parts if normalise(part) not in words("titles", "particles"))):
            if not needs_context_to_restore(finding.label, value, normalise(value)):
                yield Entry(value, new, "MISC", "", False)


def _joined(edits: list[Edit], repeats: Iterable[Edit], text: str, *, wins: bool) -> list[Edit]:
    """Join two sorted lists of edits. The longer of two wins, and of two with one span the repeat, if it `wins`."""
    joined, at = [], 0
    for repeat in repeats:
        start, end, inside = repeat.start, repeat.end, []
        while at < len(edits) and edits[at].start < repeat.end:
            edit = edits[at]
            if edit.end > repeat.end or (edit[:2] == repeat[:2] and not wins):
                end = min(end, edit.start)
                break
            if edit.start < start:
                joined.append(edit)
                start = max(start, edit.end)
            else:
                inside.append(edit)
            at += 1
        joined += [Edit(start, end, repeat.new)] if any(map(str.isalnum, text[start:end])) else inside
    return joined + edits[at:]
