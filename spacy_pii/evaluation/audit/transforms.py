"""The versions of a document that the panel reads: the transform under audit, and two baselines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from faker import Faker
from faker.config import AVAILABLE_LOCALES

from spacy_pii.anonymizer import Anonymizer
from spacy_pii.errors import InputError, SettingError
from spacy_pii.evaluation.audit.alignment import Edit, project, trimmed
from spacy_pii.findings import Finding, merge, splice
from spacy_pii.gold.labelled import Labelled, Mark
from spacy_pii.labels import IGNORE
from spacy_pii.lang import Lang, parse_lang

REDACTION = "*****"

_FAKER_METHODS = {
    "PERSON": "name",
    "ORG": "company",
    "LOCATION": "city",
    "ADDRESS": "street_address",
    "POSTCODE": "postcode",
    "EMAIL": "email",
    "PHONE": "phone_number",
    "URL": "url",
    "IP": "ipv4",
    "IBAN": "iban",
    "CARD": "credit_card_number",
    "MONEY": "pricetag",
    "ID": "ssn",
    "USERNAME": "user_name",
    "SECRET": "password",
    "DEMOGRAPHIC": "job",
}


@dataclass(frozen=True)
class Case:
    """A document and its transformed version, whose spans are the same ones in the same order."""

    original: Labelled
    transformed: Labelled

    @cached_property
    def masked(self) -> list[int]:
        """The indices of the spans that count and whose value was changed."""
        spans = enumerate(self.original.spans)
        return [i for i, span in spans if span.label != IGNORE and len(set(self.values(i))) == 2]

    def values(self, index: int) -> tuple[str, str]:
        """A span's old and new value, with plain spaces."""
        old, new = (
            " ".join(version.text[version.spans[index].start : version.spans[index].end].split())
            for version in (self.original, self.transformed)
        )
        return old, new


def prepare(document: Labelled, default_lang: str) -> Labelled:
    """A document with a full language tag, whose spans have no space at their edges and are IGNORE out of scope."""
    default = parse_lang(default_lang)
    try:
        lang = default if (document.lang or default.code).lower() == default.code else parse_lang(document.lang)
    except SettingError as error:
        raise InputError(f"{document.place}: {error}") from None
    spans = (trimmed(span, document.text) for span in document.spans)
    scoped = (s if document.scope is None or s.label in document.scope else replace(s, label=IGNORE) for s in spans)
    return replace(document, lang=str(lang), spans=tuple(span for span in scoped if span.start < span.end))


def edited(document: Labelled, text: str, edits: Sequence[Edit]) -> Labelled:
    """The document with a new text, and the gold spans at their new places."""
    return replace(document, text=text, spans=tuple(project(document.spans, document.text, text, edits)), known=None)


def anonymized(document: Labelled, anonymizer: Anonymizer, *, gold_spans: bool = False) -> Case:
    """Our transform, on what it detects or else on the gold spans. Each document is a subject of its own."""
    text, lang, known = document.text, document.lang, document.known
    findings = _findings(document.spans) if gold_spans else anonymizer.detect(text, lang=lang, known=known)
    result = anonymizer.replace(text, findings, lang=lang, known=known, subject=f"document {document.id}")
    return Case(document, edited(document, result.text, _edits(result.findings)))


def redacted(case: Case) -> Labelled:
    """The original with stars for the masked spans: what is left to find without any surrogate."""
    return _substituted(case, lambda label, lang: REDACTION)


class PlainFaker:
    """Gives each masked span a fresh value from Faker, of its label and language, with no regard to its form."""

    def __init__(self) -> None:
        self._fakers: dict[Lang, Faker] = {}

    def __call__(self, case: Case) -> Labelled:
        return _substituted(case, self._value)

    def _value(self, label: str, lang: Lang) -> str:
        if lang not in self._fakers:
            locale = f"{lang.code}_{lang.region}"
            self._fakers[lang] = Faker(locale if locale in AVAILABLE_LOCALES else lang.code)
            self._fakers[lang].seed_instance(0)
        faker = self._fakers[lang]
        if label == "AGE":
            return str(faker.random_int(1, 99))
        if label == "DATE":  # by default it ends today, and the figures would change with the day
            return faker.date(end_datetime=date(2025, 1, 1))
        return " ".join(getattr(faker, _FAKER_METHODS.get(label, "word"))().split())


def _substituted(case: Case, make: Callable[[str, Lang], str]) -> Labelled:
    document = case.original
    findings = merge(_findings([document.spans[index] for index in case.masked]))
    text, placed = splice(document.text, findings, [make(f.label, parse_lang(document.lang)) for f in findings])
    return edited(document, text, _edits(placed))


def _findings(spans: Sequence[Mark]) -> list[Finding]:
    return [Finding(span.start, span.end, span.label) for span in spans if span.label != IGNORE]


def _edits(findings: Sequence[Finding]) -> list[Edit]:
    return [Edit(f.start_char, f.end_char, f.new_start_char or 0, f.new_end_char or 0) for f in findings]
