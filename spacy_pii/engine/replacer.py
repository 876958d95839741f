"""Put surrogates, tags, masks or hashes in place of findings."""

import re
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from spacy_pii.engine.conversation import Conversation, spellings
from spacy_pii.engine.encoding import encoded
from spacy_pii.findings import REVIEW, Finding, cut, splice
from spacy_pii.keys import Key
from spacy_pii.lang import Lang, Languages, parse_lang
from spacy_pii.policy import Chooser, modes
from spacy_pii.policy.keeping import Surroundings
from spacy_pii.policy.kept_person import DOUBTFUL, KEPT, KeptPerson, Seen
from spacy_pii.restoring.entries import entries_of
from spacy_pii.restoring.result import Result, Trail, as_results
from spacy_pii.settings import Settings
from spacy_pii.settings.rule import Rule
from spacy_pii.surrogates import Assignment, Context, Standing, make_surrogates
from spacy_pii.surrogates.context import Drawn
from spacy_pii.surrogates.providers import check_provider
from spacy_pii.text.dates import DateOrder, date_order
from spacy_pii.text.decoded import decode_layers
from spacy_pii.text.escapes import plain
from spacy_pii.text.syntax import fit_syntax
from spacy_pii.text.words import normalise
from spacy_pii.vault.store import Partition, Vault, checked_id

#: Ends the slot of a name that may be the kept person's.
_APART = "?"


class Replacer:
    """Replaces findings by some settings. `labels` are those that can occur, or None if any can."""

    def __init__(self, settings: Settings, key: Key, *, rules: Sequence[Rule], labels: Collection[str] | None) -> None:
        settings.policy.check_key(key)
        self._settings, self._key = settings, key
        self._chooser = Chooser(settings, labels)
        self.person = KeptPerson(settings.keep_person) if settings.keep_person else None
        self._providers = {rule.label: rule.faker for rule in rules if rule.faker}
        for label, method in self._providers.items():  # a wrong one fails now, and not at the first text
            check_provider(
                label, method, settings.locale if isinstance(settings.locale, Lang) else settings.default_lang
            )
        self.vault = Vault(settings.vault, key=key, create=True, scheme=settings.scheme) if settings.vault else None

    def apply(
        self,
        text: str,
        findings: Sequence[Finding],
        languages: Languages,
        *,
        subject: str | int | None,
        tenant: str | int | None,
        known: Mapping[str, Sequence[str]],
        earlier: Any = None,
        order: DateOrder | None = None,
        seen: Seen = (),
    ) -> Result:
        """Replace merged findings. `earlier` holds results, or is the `Conversation` of a text that comes in parts."""
        subject, tenant = checked_id(subject, "subject"), checked_id(tenant, "tenant")
        past = earlier if isinstance(earlier, Conversation) else Conversation(as_results(earlier), tenant)
        layers, text, findings = decode_layers(text, findings)
        if self.person:
            findings = self.person.mark(text, findings, languages, [*known.get("PERSON", ()), *past.names], seen)
            findings = [replace(f, kind=DOUBTFUL) if (f.kind, f.source) == (KEPT, REVIEW) else f for f in findings]
        repeated, echoes = past.find_earlier_surrogates(text, findings, known)
        dates = (plain(text[f.start_char : f.end_char]) for f in findings if f.label == "DATE")
        shift, read_as = self._settings.shift_range, order or date_order(dates, languages.read)
        context = Context(self._key, languages, tenant, subject, known, self._providers, shift, read_as)
        if self._chooser.uses_tags:
            past.tags.reserve(text)
        replacements: list[str] = []
        assignments: list[Assignment] = []
        contradicting = 0
        # The vault has every entry before the caller has the text, so whatever is written out can be restored.
        vault = self.vault if findings else None
        with vault._partition(tenant, subject, write=True) if vault else nullcontext() as stored:
            for start, part, inside in _parts(text, findings):
                stays = [f.start_char + start in repeated or (f.kind == KEPT and bool(self.person)) for f in inside]
                new, made, count = self._replace(part, inside, stays, context, past, stored)
                replacements += new
                assignments += made
                contradicting += count
                if stored is not None:
                    stored.record(made, ())
            trail = Trail(str(languages.read), tenant, assignments, echoes, repeated)
            replacements = [fit_syntax(text, *f.span, new) for f, new in zip(findings, replacements, strict=True)]
            result = Result(*splice(text, findings, replacements), text, trail)
            for layer in reversed(layers):
                result = encoded(result, layer)
            if stored is not None:
                stored.record((), entries_of(result, kept=False))
        if contradicting and not order:
            warnings.warn(DateOrderWarning(contradicting, str(languages.read)), stacklevel=4)
        return result

    def _replace(
        self,
        text: str,
        findings: list[Finding],
        stays: list[bool],
        context: Context,
        past: Conversation,
        stored: Partition | None,
    ) -> tuple[list[str], list[Assignment], int]:
        around = Surroundings(text, findings, context.lang, context.known, past.replaced)
        chosen = ["keep" if stay else mode for stay, mode in zip(stays, self._chooser.choose(around), strict=True)]
        new: list[str | None] = []
        avoided: set[str] = set()
        for finding, mode in zip(findings, chosen, strict=True):
            if mode == "surrogate":
                new.append(None)
            else:
                value = text[finding.start_char : finding.end_char]
                new.append(self._other(mode, value, finding, context, past, stored))
                avoided.update(spellings(value))
        wanted = [finding for finding, done in zip(findings, new, strict=True) if done is None]
        if (known := past.with_names(context.known, text, wanted)) is not context.known:
            context = replace(context, known=known)
        barred = self.person.words if self.person else set()
        assigned: Any = AssignedSurrogates(past, stored, avoided, barred)
        standing = Standing(assigned, assigned) if avoided or barred or past.seen or stored is not None else None
        capped = self._chooser.capped(around)
        drawn = make_surrogates(capped, wanted, context, standing)
        if any(finding.kind == DOUBTFUL for finding in wanted):
            drawn = _apart(drawn, capped, wanted, context, assigned)

        def recapped(finding: Finding, surrogate: str) -> str:
            """The shift may have taken a capped birth date out of the one year that all of them share."""
            span = slice(finding.start_char, finding.end_char)
            is_capped = capped[span] != text[span]
            return self._chooser.cap(surrogate, context.lang, context.date_shift[0]) if is_capped else surrogate

        surrogates = map(recapped, wanted, drawn.replacements)
        replacements = [next(surrogates) if done is None else done for done in new]
        for i, finding in enumerate(findings):  # "hospital" would only gain a town, and a year may not move
            if finding.source == REVIEW and _holds(replacements[i], value := text[slice(*finding.span)]):
                replacements[i] = modes.mask(value)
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
        if mode == "keep":
            return value
        if not isinstance(mode, str):
            return modes.call(mode, value, finding)
        if mode == "tag":
            return past.tags.tag(finding.label, value, None if stored is None else stored.number)
        if mode == "hash":
            return modes.keyed_hash(self._key.for_tenant(context.tenant), finding.label, value)
        return modes.mask(value)


class AssignedSurrogates:
    """Look up existing surrogates in the conversation, then in the vault. A value that stays counts as taken."""

    def __init__(self, past: Conversation, stored: Partition | None, avoided: set[str], barred: set[str]) -> None:
        """A `barred` word is no surrogate even where it was one before."""
        self._past, self._stored, self._avoided, self._barred = past, stored, avoided | barred, barred
        self._suffix, self._usual = "", dict[str, str]()

    def apart(self, made: Sequence[Assignment]) -> "AssignedSurrogates":
        """Return a view in which the barred words have slots of their own, and other names what was just `made`."""
        words = {word for each in made for word in (each.slot.partition(":")[2], each.claim.partition(":")[2])}
        view = AssignedSurrogates(self._past, self._stored, self._avoided | words, self._barred)
        stems = tuple(word[: max(3, len(word) - 2)] for word in self._barred if len(word) > 1)  # for other endings
        view._suffix = _APART
        names = (each for each in made if each.slot.startswith("name:"))
        view._usual = {each.slot: each.surrogate for each in names if not each.slot.partition(":")[2].startswith(stems)}
        return view

    def is_usual(self, slot: str) -> bool:
        return slot in self._usual

    def get(self, slot: str) -> str | None:
        if slot in self._usual:
            return self._usual[slot]
        slot += self._suffix
        new = self._past.standing.surrogates.get(slot) or (None if self._stored is None else self._stored.get(slot))
        return None if new and self._barred and normalise(new) in self._barred else new

    def __contains__(self, claim: str) -> bool:
        normal = claim.partition(":")[2]
        is_taken = normal in self._avoided or normal in self._past.seen or claim in self._past.standing.claims
        return is_taken or (self._stored is not None and claim in self._stored)


class DateOrderWarning(UserWarning):
    """`count` dates were read with day and month the other way round than `lang` has them."""

    def __init__(self, count: int, lang: str) -> None:
        super().__init__(count, lang)
        self.count, self.lang = count, lang

    def __str__(self) -> str:
        order, other = ("month", "en-US") if parse_lang(self.lang).day_first else ("day", "en-GB")
        return (
            f"{self.count} date{'s have' if self.count > 1 else ' has'} the {order} first, unlike {self.lang}. "
            f'To read all dates that way, in every text and row, use --lang {other} (in Python, lang="{other}").'
        )


def _holds(replacement: str, value: str) -> bool:
    return value in replacement and bool(re.search(rf"(?<!\w){re.escape(value)}(?!\w)", replacement))


def _apart(drawn: Drawn, text: str, findings: list[Finding], context: Context, assigned: AssignedSurrogates) -> Drawn:
    """Draw anew the kept name's words in a doubtful name. Who knew it for their "Doe" could read each other Doe."""
    view: Any = assigned.apart(drawn.assignments)
    context = replace(context, key=context.key.derive("kept person", ""), known={})
    again = make_surrogates(text, [f for f in findings if f.kind == DOUBTFUL], context, Standing(view, view))
    new = iter(again.replacements)
    own = [replace(made, slot=made.slot + _APART) for made in again.assignments if not view.is_usual(made.slot)]
    return Drawn(
        [next(new) if f.kind == DOUBTFUL else old for f, old in zip(findings, drawn.replacements, strict=True)],
        [*drawn.assignments, *own],
        drawn.contradicting_dates,
    )


def _parts(text: str, findings: Sequence[Finding]) -> Iterator[tuple[int, str, list[Finding]]]:
    """Each part of a long text that has findings: its offset, its text, and the findings that start in it."""
    start = index = 0
    for part in cut([text]):
        first, end = index, start + len(part)
        while index < len(findings) and findings[index].start_char < end:
            index += 1
        if first < index:
            inside = findings[first:index]
            yield start, text[start : max(end, inside[-1].end_char)], [f.moved(-start) if start else f for f in inside]
        start = end
