"""The conditions under which a policy lets a finding stay."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from spacy_pii.detect.birth_dates import BirthDates
from spacy_pii.findings import Finding, is_listed, is_prediction
from spacy_pii.lang import Lang
from spacy_pii.lang.tables import words
from spacy_pii.lang.vocabulary import patterns
from spacy_pii.policy.modes import identity
from spacy_pii.policy.urls import is_public
from spacy_pii.policy.well_known import is_country, is_well_known
from spacy_pii.text.dates import tokenise
from spacy_pii.text.escapes import plain
from spacy_pii.text.words import WORD, normalise

# Words that tie a place or an organisation to someone.
_TIE = patterns(r"(?i)\b<<policies.ties>>\b")
_TOPIC_LABELS = ("ORG", "LOCATION")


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
            may_stay = any(keeps(finding, self) for keeps in KEEPERS.values() if keeps is not _is_topic)
            return finding.label in _TOPIC_LABELS or may_stay

        is_tied = self.before or self._listed or _TIE[self.lang].search(self.text)
        return not is_tied and all(map(is_impersonal, self.findings))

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


KEEPERS: dict[str, Callable[[Finding, Surroundings], bool]] = {
    "countries": lambda finding, around: is_country(around.text, finding, around.lang),
    "well_known": lambda finding, around: is_well_known(around.text, finding, around.lang),
    "topics": _is_topic,
    "amounts": lambda finding, _: finding.label == "MONEY",
    "dates": lambda finding, around: finding.label == "DATE" and not around.is_birth_date(finding),
    "public_urls": _is_public_url,
}
