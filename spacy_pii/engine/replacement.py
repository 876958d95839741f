"""Puts surrogates, tags, masks or hashes in place of findings."""

import os
import warnings
from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from contextlib import nullcontext
from typing import Any

from spacy_pii.engine.conversation import Conversation, spellings
from spacy_pii.findings import Finding, cut, splice
from spacy_pii.keys import Key
from spacy_pii.lang import Lang, parse_lang
from spacy_pii.policy import Chooser, ModeSetting, modes
from spacy_pii.policy.keeping import Surroundings
from spacy_pii.restoring.entries import entries_of
from spacy_pii.restoring.result import Result, Trail, as_results
from spacy_pii.settings.policy import Policy
from spacy_pii.surrogates import DATE_SHIFT, Assignment, Context, Standing, draw_with
from spacy_pii.vault.store import Partition, Vault, checked_id


class Replacement:
    """The key and the settings that decide what replaces a finding."""

    def __init__(
        self,
        key: Key,
        *,
        policy: Policy,
        locale: str | None,
        providers: Mapping[str, str],
        own_labels: Collection[str] | None,
        mode: ModeSetting,
        vault: str | os.PathLike[str] | None,
        scheme: int,
        date_shift: Sequence[int] | None,
    ) -> None:
        policy.check_key(key)
        self.key = key
        self._locale = None if locale is None else parse_lang(locale)
        self._chooser = Chooser(mode, policy, own_labels)
        shift: Any = next(given for given in (date_shift, policy.date_shift, DATE_SHIFT) if given is not None)
        self._drawing: dict[str, Any] = {
            "providers": dict(providers),
            "date_shift": tuple(shift) if isinstance(shift, list) else shift,
            "scheme": scheme,
        }
        self._context(parse_lang("en"), None, None, {})  # a wrong setting fails now, and not at the first text
        self.vault = None if vault is None else Vault(vault, key=key, create=True, scheme=scheme)

    def apply(
        self,
        text: str,
        findings: Sequence[Finding],
        *,
        lang: Lang,
        subject: str | int | None,
        tenant: str | int | None,
        known: Mapping[str, Sequence[str]],
        earlier: Any = None,
    ) -> Result:
        """Replace merged findings. `earlier` holds results, or is the `Conversation` of a text that comes in parts."""
        subject, tenant = checked_id(subject, "subject"), checked_id(tenant, "tenant")
        past = earlier if isinstance(earlier, Conversation) else Conversation(as_results(earlier), tenant)
        findings, echoes = past.echoes(text, findings, known)
        context = self._context(lang, subject, tenant, known)
        if self._chooser.uses_tags:
            past.tags.reserve(text)
        replacements: list[str] = []
        assignments: list[Assignment] = []
        contradicting = 0
        # The vault has every entry before the caller has the text, so whatever is written out can be restored.
        vault = self.vault if findings else None
        with vault._partition(tenant, subject, write=True) if vault else nullcontext() as stored:
            for part, inside in _parts(text, findings):
                new, made, count = self._replace(part, inside, context, past, stored)
                replacements += new
                assignments += made
                contradicting += count
                if stored is not None:
                    stored.record(made, ())
            result = Result(*splice(text, findings, replacements), text, Trail(str(lang), tenant, assignments, echoes))
            if stored is not None:
                stored.record((), entries_of(result, kept=False))
        if contradicting:
            warnings.warn(DateOrderWarning(contradicting, str(lang)), stacklevel=4)
        return result

    def _replace(
        self, text: str, findings: list[Finding], context: Context, past: Conversation, stored: Partition | None
    ) -> tuple[list[str], list[Assignment], int]:
        around = Surroundings(text, findings, context.lang, context.known, past.replaced)
        chosen = self._chooser.choose(around)
        new: list[str | None] = []
        avoided: set[str] = set()
        for finding, mode in zip(findings, chosen, strict=True):
            if mode == "surrogate" and finding.source != "earlier":
                new.append(None)
            else:
                value = text[finding.start_char : finding.end_char]
                new.append(self._other(mode, value, finding, context, past, stored))
                avoided.update(spellings(value))
        wanted = [finding for finding, done in zip(findings, new, strict=True) if done is None]
        if (known := past.with_names(context.known, text, wanted)) is not context.known:
            context = self._context(context.lang, context.subject, context.tenant, known)
        layers: Any = _Layers(past, stored, avoided)
        standing = Standing(layers, layers) if avoided or past.seen or stored is not None else None
        capped = self._chooser.capped(around)
        drawn = draw_with(capped, wanted, context, standing)

        def recapped(finding: Finding, surrogate: str) -> str:
            """The shift may have taken a capped birth date out of the one year that all of them share."""
            span = slice(finding.start_char, finding.end_char)
            is_capped = capped[span] != text[span]
            return self._chooser.cap(surrogate, context.lang, context.date_shift[0]) if is_capped else surrogate

        surrogates = map(recapped, wanted, drawn.replacements)
        replacements = [next(surrogates) if done is None else done for done in new]
        return replacements, drawn.assignments, drawn.contradicting_dates

    def _other(
        self,
        mode: modes.Mode,
        value: str,
        finding: Finding,
        context: Context,
        past: Conversation,
        stored: Partition | None,
    ) -> str:
        if mode == "keep" or finding.source == "earlier":
            return value
        if not isinstance(mode, str):
            return modes.call(mode, value, finding)
        if mode == "tag":
            return past.tags.tag(finding.label, value, None if stored is None else stored.number)
        if mode == "hash":
            return modes.keyed_hash(self.key.for_tenant(context.tenant), finding.label, value)
        return modes.mask(value)

    def _context(
        self, lang: Lang, subject: str | None, tenant: str | None, known: Mapping[str, Sequence[str]]
    ) -> Context:
        return Context(self.key, lang, self._locale or lang, tenant, subject, known, **self._drawing)


class _Layers:
    """What stands: the conversation's choices, then the vault's. A value that stays is no one's surrogate either."""

    def __init__(self, past: Conversation, stored: Partition | None, avoided: Container[str]) -> None:
        self._past, self._stored, self._avoided = past, stored, avoided

    def get(self, slot: str) -> str | None:
        return self._past.standing.surrogates.get(slot) or (None if self._stored is None else self._stored.get(slot))

    def __contains__(self, claim: str) -> bool:
        normal = claim.partition(":")[2]
        is_taken = normal in self._avoided or normal in self._past.seen or claim in self._past.standing.claims
        return is_taken or (self._stored is not None and claim in self._stored)


class DateOrderWarning(UserWarning):
    """`count` dates could only be read with day and month the other way round than `lang` has them."""

    def __init__(self, count: int, lang: str) -> None:
        super().__init__(count, lang)
        self.count, self.lang = count, lang

    def __str__(self) -> str:
        order, other = ("month", "en-US") if parse_lang(self.lang).day_first else ("day", "en-GB")
        return (
            f"{self.count} date{'s have' if self.count > 1 else ' has'} the {order} first, unlike {self.lang}. "
            f'If the others do too, they were moved wrongly: use --lang {other} (in Python, lang="{other}").'
        )


def warn_if_random(key: Key) -> None:
    if key.is_random:
        warnings.warn(
            "No key is set, so surrogates come from a random key and differ in each run. "
            "Make one with `spacy-pii keygen`, and set SPACY_PII_KEY.",
            stacklevel=3,
        )


def _parts(text: str, findings: Sequence[Finding]) -> Iterator[tuple[str, list[Finding]]]:
    """Each part of a long text that has findings, with those that start in it."""
    start = index = 0
    for part in cut([text]):
        first, end = index, start + len(part)
        while index < len(findings) and findings[index].start_char < end:
            index += 1
        if first < index:
            inside = findings[first:index]
            yield text[start : max(end, inside[-1].end_char)], [f.moved(-start) if start else f for f in inside]
        start = end
