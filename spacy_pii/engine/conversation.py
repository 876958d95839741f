"""What the earlier turns of a conversation mean for the next."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from spacy_pii.errors import InputError
from spacy_pii.findings import Finding, paint
from spacy_pii.lang.tables import words
from spacy_pii.policy.modes import TAG, Tags, identity
from spacy_pii.restoring.entries import Listed
from spacy_pii.restoring.matching import scan
from spacy_pii.restoring.result import Result
from spacy_pii.surrogates import Standing
from spacy_pii.text.escapes import plain
from spacy_pii.vault.entries import words_of


class Turn(NamedTuple):
    """What later turns need to know of some results, as plain data."""

    tagged: list[tuple[str, str]]
    surrogates: dict[str, str]
    claims: list[str]
    replaced: list[str]
    seen: list[str]
    #: Each name, and its words joined by spaces.
    names: dict[str, str]


def turn_of(results: Sequence[Result]) -> Turn:
    results = [result._with_decoded() for result in results]
    changed = [(f, old) for result in results for f in result.findings if (old := result._value(f)) != f.replacement]
    written = ((old, plain(f.replacement or "").strip('"\\')) for f, old in changed)
    assignments = [made for result in results for made in result._trail.assignments]
    values = {r._value(f) for r in results for f in r.findings if f.start_char not in r._trail.repeated}
    return Turn(
        [(old, new) for old, new in written if TAG.fullmatch(new)],
        {made.slot: made.surrogate for made in assignments},  # of two assignments to one slot, the later one stands
        list({made.claim for made in assignments}),
        list({identity(f.label, old) for f, old in changed}),
        list({word for value in values for word in spellings(value)}),
        {old: " ".join(words_of(plain(old))) for f, old in changed if f.label == "PERSON"},
    )


class Conversation:
    """The surrogates and tags given so far. It is also what the parts of one long text share."""

    def __init__(self, earlier: Sequence[Result], tenant: str | None) -> None:
        if any(turn._trail.tenant != tenant for turn in earlier):
            raise InputError("`earlier` holds a result of another tenant.")
        self.tags = Tags()
        self._surrogates: dict[str, str] = {}
        self._claims: set[str] = set()
        self.standing = Standing(self._surrogates, self._claims)
        #: The identities of the values that were replaced.
        self.replaced: set[str] = set()
        #: What was seen, normalised. No new surrogate may be any of it.
        self.seen: set[str] = set()
        #: Each name that was replaced, and its words joined by spaces.
        self.names: dict[str, str] = {}
        self.add(turn_of(earlier))
        self._listed = Listed(earlier, kept=False) if self.replaced else None

    def add(self, turn: Turn) -> None:
        """Keep a turn's surrogates for later ones. Unlike those of `earlier`, they are replaced if they come back."""
        tagged, surrogates, claims, replaced, seen, names = turn
        self.tags.keep(tagged)
        self._surrogates.update(surrogates)
        self._claims.update(claims)
        self.replaced.update(replaced)
        self.seen.update(seen)
        self.names.update(names)

    def find_earlier_surrogates(
        self, text: str, findings: Sequence[Finding], known: Mapping[str, Sequence[str]]
    ) -> tuple[frozenset[int], list[int]]:
        """Return the starts of the findings that only repeat a surrogate, and those of all repeated surrogates."""
        if self._listed is None:
            return frozenset(), []
        matches = scan(text, [self._listed])[0]
        rest = list(text)
        for start, end, _ in matches:
            rest[start:end] = " " * (end - start)
        listed = {word for values in known.values() for value in values for word in spellings(value)}

        def is_echo(finding: Finding) -> bool:
            value, left = text[finding.start_char : finding.end_char], rest[finding.start_char : finding.end_char]
            is_original = identity(finding.label, value) in self.replaced or "".join(words_of(plain(value))) in listed
            only_fillers = words("titles", "particles").union("s").issuperset(words_of("".join(left)))
            return only_fillers and "".join(left) != value and not is_original and finding.source != "deny"

        repeated = frozenset(finding.start_char for finding in findings if is_echo(finding))
        fresh = paint(len(text), (finding.span for finding in findings if finding.start_char not in repeated))
        return repeated, [match.start for match in matches if not fresh[match.start]]

    def with_names(
        self, known: Mapping[str, Sequence[str]], text: str, findings: Sequence[Finding]
    ) -> Mapping[str, Sequence[str]]:
        """`known` and the earlier names that come up again, so that "M. Oyelaran" gets the initial of her surrogate."""
        if not self.names:
            return known
        here = {word for f in findings for word in words_of(plain(text[f.start_char : f.end_char])) if len(word) > 2}
        again = [name for name, its in self.names.items() if not here.isdisjoint(its.split())]
        return {**known, "PERSON": [*known.get("PERSON", ()), *again]}


def spellings(value: str) -> list[str]:
    """A value's normalised words, each alone and all together, and also those of each part between commas."""
    parts = [words_of(part) for part in re.split(r"[,\n]", plain(value))]
    return [*(word for part in parts for word in part), *map("".join, parts), "".join(map("".join, parts))]
