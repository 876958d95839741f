"""The conditions under which a policy lets a finding stay."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from spacy_pii.detect.birth_dates import BirthDates
from spacy_pii.findings import Finding, is_listed, is_prediction
from spacy_pii.lang import Lang
from spacy_pii.lang.tables import words
from spacy_pii.lang.vocabulary import patterns
from spacy_pii.policy import ages
from spacy_pii.policy.modes import identity
from spacy_pii.policy.urls import is_public
from spacy_pii.policy.well_known import is_country, is_well_known
from spacy_pii.surrogates import institutions
from spacy_pii.text.dates import tokenise
from spacy_pii.text.escapes import plain
from spacy_pii.text.words import WORD, normalise

# Words that tie a place or an organisation to someone.
_TIE = patterns(r"(?i)\b<<policies.ties>>\b")
_TOPIC_LABELS = ("ORG", "LOCATION")
_RARE_AGE = 90
_BESIDE = 60  # characters between an age and a birth date


@dataclass
class Surroundings:
    """A text with its findings, the values `known` to be personal, and the identities of those replaced `before`."""

    text: str
    findings: Sequence[Finding]
    lang: Lang
    known: Mapping[str, Sequence[str]]
    before: Collection[str]

    def value(self, finding: Finding) -> str:
        return plain(self.text[finding.start_char : finding.end_char])

    def after(self, finding: Finding) -> str:
        return self.text[finding.end_char : finding.end_char + 20]

    def is_birth_date(self, finding: Finding) -> bool:
        """Whether this date is called a birth date, here or elsewhere in the text."""
        return finding.label == "DATE" and finding in self._births

    def is_private(self, finding: Finding) -> bool:
        """Whether something else says that this value is personal, however common it is."""
        value = self.value(finding)
        return (
            is_listed(finding)
            or normalise(value) in self._listed
            or identity(finding.label, value) in self.before
            or (finding.label == "LOCATION" and finding.start_char in self._in_addresses)
            or self.holds_a_name(finding)
        )

    def holds_a_name(self, finding: Finding) -> bool:
        """Whether a word of a finding is someone's name here. A month is not, in a date."""
        value = self.value(finding)
        months = {token.text for token in tokenise(value, self.lang)} if finding.label == "DATE" else ()
        return any(normalise(word) in self.name_parts for word in re.findall(WORD, value) if word not in months)

    @cached_property
    def name_parts(self) -> frozenset[str]:
        """The words of the people's names."""
        people = [finding for finding in self.findings if finding.label == "PERSON"]
        names = [self.value(person) for person in people if not is_well_known(self.text, person, self.lang)]
        parts = (word for name in [*names, *self.known.get("PERSON", ())] for word in re.findall(WORD, name))
        return frozenset(normalise(part) for part in parts if len(part) > 2) - words("particles")

    @cached_property
    def is_about_no_one(self) -> bool:
        """Whether nothing here or earlier speaks of a person to whom a place or an organisation could point."""

        def is_impersonal(finding: Finding) -> bool:
            may_stay = any(keeps(finding, self) for keeps in KEEPERS.values() if keeps not in (_is_topic, _is_age))
            return finding.label in _TOPIC_LABELS or may_stay

        is_tied = self.before or self._listed or _TIE[self.lang].search(self.text)
        return not is_tied and all(map(is_impersonal, self.findings))

    @cached_property
    def ages_at_birth_dates(self) -> set[float | None]:
        """The ages that stand beside a birth date, with no other age or date between them."""
        pairs = pairwise(finding for finding in self.findings if finding.label in ("AGE", "DATE"))
        return {
            ages.years(self.value(age), self.after(age), self.lang)
            for pair in pairs
            for age, born in (pair, pair[::-1])
            if age.label == "AGE" and _gap(age, born) <= _BESIDE and self.is_birth_date(born)
        } - {None}

    @cached_property
    def _listed(self) -> frozenset[str]:
        return frozenset(normalise(value) for values in self.known.values() for value in values)

    @cached_property
    def _births(self) -> BirthDates:
        return BirthDates(self.text, self.findings, self.lang)

    @cached_property
    def _in_addresses(self) -> set[int]:
        """The starts of the places that stand next to a street or a postcode. Countries are not among them."""
        starts: set[int] = set()
        for findings in (self.findings, self.findings[::-1]):
            last: Finding | None = None
            for finding in findings:
                is_near = finding.label == "LOCATION" and last is not None and _gap(last, finding) <= 4
                if is_near and not is_country(self.text, finding, self.lang):
                    starts.add(finding.start_char)
                last = finding if is_near or finding.label in ("ADDRESS", "POSTCODE") else None
        return starts


def _gap(one: Finding, other: Finding) -> int:
    return max(one.start_char - other.end_char, other.start_char - one.end_char)


def _is_public_url(finding: Finding, around: Surroundings) -> bool:
    return finding.label == "URL" and is_public(around.value(finding), around.name_parts, around.lang)


def _is_topic(finding: Finding, around: Surroundings) -> bool:
    """No list has every resort and product. A clinic, a school or a firm with its legal form is never one."""
    if finding.label not in _TOPIC_LABELS or not is_prediction(finding) or not around.is_about_no_one:
        return False
    normals = [normalise(word) for word in re.findall(WORD, around.value(finding))]
    is_compound = any(normal.endswith(tuple(words("institution_endings"))) for normal in normals)
    return len(normals) <= 4 and not is_compound and words("institutions", "firms", "streets").isdisjoint(normals)


def _is_age(finding: Finding, around: Surroundings) -> bool:
    if finding.label != "AGE" or not ages.is_only_age(value := around.value(finding), around.lang):
        return False
    age = ages.years(value, around.after(finding), around.lang)
    return age is not None and age < _RARE_AGE


def needs_no_surrogate(finding: Finding, around: Surroundings) -> bool:
    """Whether a surrogate would only falsify a finding: an infant's age, say, or an institution without a name."""
    if finding.label == "AGE":
        value, after, lang = around.value(finding), around.after(finding), around.lang
        age = ages.years(value, after, lang)
        is_fixed = not ages.is_in_whole_years(value, after, lang) or age in around.ages_at_birth_dates
        return is_fixed and ages.is_only_age(value, lang)
    return finding.label == "ORG" and institutions.has_no_name(around.value(finding), around.lang)


KEEPERS: dict[str, Callable[[Finding, Surroundings], bool]] = {
    "countries": lambda finding, around: is_country(around.text, finding, around.lang),
    "well_known": lambda finding, around: is_well_known(around.text, finding, around.lang),
    "topics": _is_topic,
    "amounts": lambda finding, _: finding.label == "MONEY",
    "dates": lambda finding, around: finding.label == "DATE" and not around.is_birth_date(finding),
    "ages": _is_age,
    "public_urls": _is_public_url,
}
