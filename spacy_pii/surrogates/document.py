"""One replacement for each finding of a text."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from spacy_pii.findings import Finding
from spacy_pii.lang import Lang, Languages
from spacy_pii.lang.tables import pool
from spacy_pii.lang.vocabulary import VOWEL_SIGNS
from spacy_pii.surrogates import coordinates, identifiers, online, traits, wallets
from spacy_pii.surrogates.context import Context, Drawn, Standing
from spacy_pii.surrogates.dates import Dates
from spacy_pii.surrogates.foreign import languages_of
from spacy_pii.surrogates.inflection import suffix_of
from spacy_pii.surrogates.names import Names
from spacy_pii.surrogates.numbers import Numbers
from spacy_pii.surrogates.places import Places
from spacy_pii.surrogates.pools import Picker
from spacy_pii.surrogates.providers import provide
from spacy_pii.surrogates.shapes import ALNUM, compact, scramble
from spacy_pii.surrogates.syllabic import Syllabic
from spacy_pii.surrogates.syllabic_dates import in_digits, shift_marked
from spacy_pii.text import escapes
from spacy_pii.text.dates import JOINT, RANGE_WORDS, DateOrder, date_order
from spacy_pii.text.emails import personal_words
from spacy_pii.text.titles import is_only_title
from spacy_pii.text.words import normalise

_RANGE_GAP = re.compile(rf"\.?\s?(?:[-–—&]|{RANGE_WORDS})\s?", re.IGNORECASE)
_PHRASE = re.compile(rf"""[^\W_](?:[^\r\n\t",;|]*[^\W_])?[{VOWEL_SIGNS}]*""")
_NOTHING_STANDS = Standing()


def make_surrogates(
    text: str, findings: Sequence[Finding], context: Context, standing: Standing | None = None
) -> Drawn:
    """Return a surrogate for each of a text's sorted, non-overlapping findings, keeping the `standing` assignments."""
    raws = [text[finding.start_char : finding.end_char] for finding in findings]
    values = [escapes.plain(raw) for raw in raws]
    dates = (value for finding, value in zip(findings, values, strict=True) if finding.label == "DATE")
    order = context.date_order or date_order(dates, context.lang)
    groups: dict[Languages, list[int]] = {}
    for i, (finding, value) in enumerate(zip(findings, values, strict=True)):
        groups.setdefault(languages_of(finding.label, value, context.languages), []).append(i)
    key, pickers = context.key.for_tenant(context.tenant), dict[Lang, Picker]()
    replacements, contradicting = list(raws), 0
    for languages, indexes in groups.items():
        picker = pickers.setdefault(languages.locale, Picker(key, languages.locale, standing or _NOTHING_STANDS))
        document = _Document(context, languages, picker, order)
        made = document.replace_all(text, [findings[i] for i in indexes], [values[i] for i in indexes])
        contradicting += document.contradicting_dates
        for i, new in zip(indexes, made, strict=True):
            if new != values[i]:
                replacements[i] = new if values[i] == raws[i] else escapes.escape_like(raws[i], new)
    assignments = [made for picker in pickers.values() for made in picker.assignments.values()]
    return Drawn(replacements, assignments, contradicting)


class _Document:
    """The values of one text that are in one language. Nothing outlives the call, so threads share no state."""

    def __init__(self, context: Context, languages: Languages, picker: Picker, order: DateOrder) -> None:
        self._context = context = replace(context, languages=languages) if languages != context.languages else context
        self.picker, self._key = picker, picker.key
        key = picker.key
        self.contradicting_dates = 0
        self._names = names = Names(picker, context.lang)
        self._places = places = Places(picker, languages, names)
        self._dates = Dates(key, context, names, order)
        numbers = Numbers(key, context.lang.code, context.subject, names)
        addresses = online.Online(picker, names)
        self._kinds: dict[str, str] = {}
        self._angles: set[str] = set()
        self._done: dict[tuple[str, str], tuple[str, int]] = {}
        self._makers: dict[str, Callable[[str], str]] = {
            "PERSON": names.person,
            "ORG": places.organisation,
            "LOCATION": places.location,
            "ADDRESS": places.address,
            "POSTCODE": places.postcode,
            "AGE": numbers.age,
            "EMAIL": addresses.email,
            "PHONE": numbers.phone,
            "URL": addresses.url,
            "IP": partial(online.ip_address, key),
            "IBAN": partial(identifiers.iban, key),
            "MONEY": numbers.money,
            "SECRET": partial(online.secret, key),
        }
        self._syllabic = Syllabic(picker, context.lang, places.gazetteer) if pool("firms", picker.locale.code) else None
        if self._syllabic:
            self._makers |= self._syllabic.makers

    def replace_all(self, text: str, findings: Sequence[Finding], values: list[str]) -> list[str]:
        """Return a surrogate for each finding, whose plain text is in `values`."""
        suffixes = [suffix_of(value, self._context.lang.code) for value in values]
        values = [value.removesuffix(suffix) for value, suffix in zip(values, suffixes, strict=True)]
        self.learn(text, findings, values)
        ranges = self.ranges(text, findings, values)
        return [
            (ranges[i] if i in ranges else self.replace(finding.label, value)) + suffix
            for i, (finding, value, suffix) in enumerate(zip(findings, values, suffixes, strict=True))
        ]

    def learn(self, text: str, findings: Sequence[Finding], values: list[str]) -> None:
        """Take note of the names and places that no surrogate may be, and draw those of the subject first."""
        known = {
            label: list(filter(partial(self._is_own, label), map(escapes.plain, listed)))
            for label, listed in self._context.known.items()
        }
        found: dict[str, dict[str, None]] = {}
        for finding, value in zip(findings, values, strict=True):
            found.setdefault(finding.label, {})[value] = None
            if finding.label == "ORG":
                self._places.learn(value, text[max(0, finding.start_char - 30) : finding.start_char])
            if finding.kind == "coordinates":
                self._angles.add(value)
            if finding.kind and "." in finding.kind:
                self._kinds[compact(value)] = finding.kind
        for source in (known, found):
            (self._syllabic or self._names).learn(source.get("PERSON", ()))
        for source in (known, found):
            self._names.learn(map(personal_words, source.get("EMAIL", ())), handles=True)
            self._names.learn(filter(_is_wordy, source.get("USERNAME", ())), handles=True)
            for place in source.get("LOCATION", ()):
                for name in place.split(","):
                    self._places.gazetteer.learn(name)
            for label in ("ORG", "ADDRESS", "DEMOGRAPHIC"):
                for value in source.get(label, ()):
                    self.picker.present.update(map(self.picker.normalise, [value, *value.split()]))
        self._names.assign()
        for label in ("LOCATION", "ADDRESS", "ORG"):
            for value in known.get(label, ()):
                self.replace(label, value)

    def _is_own(self, label: str, value: str) -> bool:
        return languages_of(label, value, self._context.languages).locale == self.picker.locale

    def ranges(self, text: str, findings: Sequence[Finding], values: list[str]) -> dict[int, str]:
        """Surrogates for the ends of date ranges that are two findings, one of which lacks the year or the month."""
        new: dict[int, str] = {}
        for i, (first, second) in enumerate(pairwise(() if self._syllabic else findings)):
            if first.label != "DATE" or second.label != "DATE" or i in new or "DATE" in self._context.providers:
                continue
            ends = values[i : i + 2]
            if not _RANGE_GAP.fullmatch(text, first.end_char, second.start_char) or any(JOINT in end for end in ends):
                continue
            if all(re.search(r"\d", end) for end in ends) and not all(re.search(r"\d{4}", end) for end in ends):
                shifted, contradicting, is_date = self._dates.shift(JOINT.join(ends))
                if is_date and shifted.count(JOINT) == 1:
                    new[i], new[i + 1] = shifted.split(JOINT)
                    self.contradicting_dates += contradicting
        return new

    def replace(self, label: str, value: str) -> str:
        """The surrogate for a plain value, or the value itself if it has no letter or digit."""
        if not ALNUM.search(value):
            return value
        if (label, value) not in self._done:
            contradicting, may_stay = 0, False
            if label == "DATE" and label not in self._context.providers and self._syllabic:
                new, may_stay = shift_marked(value, self._dates, self._key, self._context.lang), True
            elif label == "DATE" and label not in self._context.providers:
                new, contradicting, may_stay = self._dates.shift(value)
            else:
                new = self._make(label, value)
                is_title = label == "PERSON" and is_only_title(value.rstrip("."), self._context.lang)
                may_stay = is_title or (label == "ADDRESS" and self._places.is_floor(value))
                may_stay |= bool(
                    label in ("ADDRESS", "LOCATION") and self._syllabic and self._syllabic.is_generic(value)
                )
            if not may_stay and normalise(new) == normalise(value):
                new = scramble(self._key, value)
            if new.startswith("0") and value[0] != "0" and new.isdecimal() and len(new) > 1:
                new = new.lstrip("0") or "1"  # it may be a number in JSON
            if not new.startswith(value[0]):
                new = new.lstrip("=+-@ ") or new  # after a word that was left out, a sign would start a formula
            self._done[label, value] = new, contradicting
        new, contradicting = self._done[label, value]
        self.contradicting_dates += contradicting
        return new

    def _make(self, label: str, value: str) -> str:
        if method := self._context.providers.get(label):
            return _each_phrase(value, partial(self._provide, method))
        if label == "LOCATION" and coordinates.is_position(value):
            return coordinates.move(self._key, value)
        if label == "LOCATION" and value in self._angles and value.lstrip("-").isdecimal():
            return coordinates.move_scaled(self._key, value)
        if label == "ID" and (address := wallets.wallet(self._key, value)):
            return address
        if maker := self._makers.get(label):
            return maker(in_digits(value) if self._syllabic and label in ("AGE", "MONEY") else value)
        if label == "USERNAME" and _is_wordy(value):
            return self._names.handle(value)
        if label in ("DEMOGRAPHIC", "MISC") and re.search(rf"[^\W\d_][{VOWEL_SIGNS}]*[^\W\d_]", value):
            return _each_phrase(
                value, partial(traits.demographic if label == "DEMOGRAPHIC" else traits.fact, self.picker)
            )
        if label not in ("ID", "CARD") and re.fullmatch(r"\D*", value) and not value.isupper():
            return self._names.person(value)  # a user's label on words, such as a project's code name
        return identifiers.identifier(self._key, value, self._kinds.get(compact(value)) if self._kinds else None)

    def _provide(self, method: str, phrase: str) -> str:
        normal = normalise(phrase)
        seeds = (self._key.number("provider", method, normal, attempt) for attempt in "01234567")
        made = (provide(method, self._context.locale, seed) for seed in seeds)
        return next((new for new in made if normalise(new) not in ("", normal)), None) or scramble(self._key, phrase)


def _each_phrase(value: str, make: Callable[[str], str]) -> str:
    """Replace each phrase, and keep the line breaks and separators between them."""
    return _PHRASE.sub(lambda phrase: make(phrase[0]), value)


def _is_wordy(handle: str) -> bool:
    """Whether a handle is made of words, unlike "u48213"."""
    return bool(re.search(r"[^\W\d_]{3}", handle)) or not re.search(r"\d", handle)
