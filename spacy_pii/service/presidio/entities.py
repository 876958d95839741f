"""Presidio's entity names for our labels and kinds. A label that is not listed here keeps its name."""

from collections.abc import Collection

from spacy_pii.findings import Finding
from spacy_pii.labels import CLASSES
from spacy_pii.service.presidio.formats import FORMATS, SURE
from spacy_pii.service.presidio.scanning import is_cued
from spacy_pii.text.words import words_before

_OF_LABEL = {
    "ORG": "ORGANIZATION",
    "ADDRESS": "LOCATION",
    "POSTCODE": "LOCATION",
    "DATE": "DATE_TIME",
    "EMAIL": "EMAIL_ADDRESS",
    "PHONE": "PHONE_NUMBER",
    "IP": "IP_ADDRESS",
    "IBAN": "IBAN_CODE",
    "CARD": "CREDIT_CARD",
    "DEMOGRAPHIC": "NRP",
}
_OF_KIND = {
    "mac": "MAC_ADDRESS",
    "au.tfn": "AU_TFN",
    "ca.sin": "CA_SIN",
    "de.idnr": "DE_TAX_ID",
    "es.dni": "ES_NIF",
    "es.nif": "ES_NIF",
    "es.nie": "ES_NIE",
    "fi.hetu": "FI_PERSONAL_IDENTITY_CODE",
    "gb.nhs": "UK_NHS",
    "in_.aadhaar": "IN_AADHAAR",
    "in_.pan": "IN_PAN",
    "it.codicefiscale": "IT_FISCAL_CODE",
    "pl.pesel": "PL_PESEL",
    "se.orgnr": "SE_ORGANISATIONSNUMMER",
    "se.personnummer": "SE_PERSONNUMMER",
    "us.itin": "US_ITIN",
    "us.ssn": "US_SSN",
}
#: Numbers that we find only as ID. As in Presidio, they are told apart by the words before them.
_OF_CUE = {
    "MEDICAL_LICENSE": {"dea"},
    "US_PASSPORT": {"passport"},
    "US_DRIVER_LICENSE": {"driver", "drivers", "driving", "cdl"},
    "US_BANK_NUMBER": {"bank", "checking", "savings", "account", "acct"},
}
_UNCUED_SCORE = 0.3
_ID_FORMATS = [entity for entity in FORMATS if entity not in _OF_LABEL.values()]
#: What is looked for by its format even when a request names no entity.
UNASKED = [entity for entity in _ID_FORMATS if FORMATS[entity].score == SURE and entity != "UUID"]


def labels_by_entity(labels: Collection[str]) -> dict[str, set[str]]:
    """The entities that these labels can answer, each with the labels that it takes."""
    entities: dict[str, set[str]] = {}
    for label in labels:
        entities.setdefault(_OF_LABEL.get(label, label), set()).add(label)
    for entity in _ID_FORMATS if "ID" in labels else []:
        entities.setdefault(entity, set()).add("ID")
    return entities


def entity_of(text: str, finding: Finding, wanted: Collection[str]) -> tuple[str, float] | None:
    """The most exact name among `wanted` that fits a finding, with its score. Nothing wanted means everything."""
    names = [(_OF_LABEL.get(finding.label, finding.label), finding.score)]
    if finding.label == "ID" and finding.kind in _OF_KIND:
        names.insert(0, (_OF_KIND[finding.kind], finding.score))
    elif finding.label == "ID":
        words = words_before(text, finding.start_char)
        cued = [(entity, finding.score) for entity, cues in _OF_CUE.items() if not cues.isdisjoint(words)]
        cued += ((entity, finding.score) for entity in _ID_FORMATS if entity in wanted and is_cued(entity, words))
        # A number without a cue may still be what was asked for, and dropping it would leak it.
        names = [*cued, *names, *((entity, min(finding.score, _UNCUED_SCORE)) for entity in _OF_CUE)]
    return next((name for name in names if not wanted or name[0] in wanted), None)


def label_of(entity: str, value: str, labels: Collection[str]) -> tuple[str, str | None]:
    """The label and the kind whose surrogates suit a value. An unknown entity keeps its shape, as an ID does.

    >>> [label_of(entity, value, [])[0] for entity, value in [("LOCATION", "Leeds"), ("LOCATION", "12 Elm Road")]]
    ['LOCATION', 'ADDRESS']
    """
    if entity == "LOCATION" and any(map(str.isdigit, value)):
        return "ADDRESS" if any(word.isalpha() and len(word) > 2 for word in value.split()) else "POSTCODE", None
    if entity in CLASSES or entity in labels:
        return entity, None
    label = next((label for label, name in _OF_LABEL.items() if name == entity), "ID")
    return label, next((kind for kind, name in _OF_KIND.items() if name == entity), None)
