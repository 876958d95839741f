"""National and tax numbers. Bare digits need a cue, since one number in ten passes a checksum by chance."""

import re
from typing import NamedTuple

from spacy_pii.detect.rules.hit import END, Hit, Spot
from spacy_pii.lang.vocabulary import PerLanguage, Vocabulary
from spacy_pii.text.numbers import stdnum_check


class Number(NamedTuple):
    """The cues of a number, spelled as in ``language.toml``, and a layout that gives it away without one."""

    cues: str
    layout: str = ""


#: By python-stdnum module, which is also the kind of the finding.
NUMBERS = {
    "us.ssn": Number("ssn ss-# social-security", r"\d{3}-\d\d-\d{4}|\d{3} \d\d \d{4}(?! \d)"),
    "us.itin": Number("itin", r"9\d\d-\d\d-\d{4}"),
    "us.ein": Number("ein-number ein-no fein employer-identification"),
    "gb.nhs": Number("nhs", r"\d{3} \d{3} \d{4}(?! \d)"),
    "gb.utr": Number("utr"),
    "ca.sin": Number("social-insurance sin-number assurance-sociale"),
    "au.tfn": Number("tax-file"),
    "ie.pps": Number("pps ppsn", r"\d{7}[A-W][A-IW]?"),
    "nz.ird": Number("ird"),
    "in_.aadhaar": Number("aadhaar aadhar"),
    "in_.pan": Number("pan-card", r"[A-Z]{5}\d{4}[A-Z]"),
    "de.idnr": Number("steuer-id steuerid idnr identifikationsnummer steueridentifikationsnummer"),
    "at.vnr": Number("sozialversicherung sv-nummer sv-nr"),
    "ch.ssn": Number("ahv avs", r"756\.\d{4}\.\d{4}\.\d\d"),
    "es.dni": Number("dni d-n-i", r"\d\d\.?\d{3}\.?\d{3}[- ]?[A-Z]"),
    "es.nie": Number("nie n-i-e", r"[XYZ]-?\d{7}-?[A-Z]"),
    "es.nif": Number("nif n-i-f"),
    "es.cif": Number("cif"),
    "mx.curp": Number("curp", r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d"),
    "mx.rfc": Number("", r"[A-Z]{4}\d{6}[A-Z\d]{3}"),
    "ar.cuit": Number("cuit cuil", r"[23]\d-\d{8}-\d"),
    "cl.rut": Number("rut", r"\d\d?\.\d{3}\.\d{3}-[\dkK]"),
    "co.nit": Number("nit", r"\d{3}\.\d{3}\.\d{3}-\d"),
    "fr.nir": Number("nir insee sécurité-sociale sécu carte-vitale nss", r"[12]\d{14}"),
    "fr.nif": Number("numéro-fiscal"),
    "fr.siren": Number("siren"),
    "fr.siret": Number("siret", r"\d{3} \d{3} \d{3} \d{5}"),
    "be.nn": Number("rijksregister registre-national insz niss", r"\d\d\.\d\d\.\d\d-\d{3}\.\d\d"),
    "nl.bsn": Number("bsn burgerservice sofi", r"\d{4}\.\d\d\.\d{3}"),
    "se.personnummer": Number("personnummer personnumret personnr samordningsnummer", r"(?:19|20)?\d{6}[-+]\d{4}"),
    "se.orgnr": Number("organisationsnummer orgnr org-nr", r"\d{6}-\d{4}"),
    "fi.hetu": Number("hetu personbeteckning henkilötunnus", r"\d{6}[-+A]\d{3}[\dA-Y]"),
    "it.codicefiscale": Number("codice-fiscale", r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]"),
    "br.cpf": Number("cpf", r"\d{3}\.\d{3}\.\d{3}-\d\d"),
    "pl.pesel": Number("pesel"),
    "dk.cpr": Number("cpr-nr cpr-nummer"),
    "no.fodselsnummer": Number("fødselsnummer"),
    "eu.vat": Number(
        "btw-nummer btw-id btw-nr momsregistrering", r"(?:ATU|BE|DE|ES[A-Z]?|FR|NL|SE|FI|IT)\d{7,12}(?:B\d\d|[A-Z])?"
    ),
}


def national_numbers(vocabulary: Vocabulary) -> list[tuple[str, Number]]:
    """Return the numbers above, which count in any text, and those that some languages add for their own."""
    own = [(kind, Number(**row)) for table in vocabulary.entries("national_numbers") for kind, row in table.items()]
    return [*NUMBERS.items(), *own]


def is_national(topic: str) -> bool:
    """Whether a cue's topic is a national number, and so the name of a python-stdnum module."""
    return "." in topic


def _layouts(vocabulary: Vocabulary) -> tuple[re.Pattern[str], list[tuple[str, re.Pattern[str]]]]:
    """One pattern for any layout, which most spots fail at once, and each layout with its kind."""
    each = [(kind, re.compile(f"(?:{row.layout}){END}")) for kind, row in national_numbers(vocabulary) if row.layout]
    return re.compile("|".join(layout.pattern for _, layout in each)), each


_LAYOUTS = PerLanguage(_layouts)
#: Layouts that need no check, by kind. python-stdnum has no module for those without one.
_UNCHECKED = {
    "fr.nir": re.compile(rf"[12] \d\d [01]\d \d[\dAB] \d{{3}} \d{{3}}(?: \d\d)?{END}"),
    None: re.compile(
        r"(?:[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z]\d{6}[A-D]"  # British National Insurance
        rf"|\d\d ?[0-3]\d[01]\d{{3}} ?[A-Z] ?\d{{3}}){END}"  # German pension
    ),
}


def national_number(spot: Spot) -> Hit | None:
    """A number in a distinctive layout that passes its check."""
    if spot.joined or spot.cue.says("thing"):
        return None
    for unchecked, layout in _UNCHECKED.items():
        if match := layout.match(spot.text, spot.start):
            return Hit(*match.span(), "ID", unchecked or "national_number", unchecked, 0.9)
    any_layout, layouts = _LAYOUTS[spot.lang]
    if any_layout.match(spot.text, spot.start):
        for kind, layout in layouts:
            if (match := layout.match(spot.text, spot.start)) and stdnum_check(kind)(match[0]):
                # An NHS number is laid out like an American phone number, which is the likelier of the two.
                weak = kind == "gb.nhs" and spot.lang.region != "GB"
                return Hit(*match.span(), "ID", kind, kind, 0.6 if weak else 0.92)
    return None
