"""The format of each of Presidio's entities that is a number or a code, from its issuer's public description."""

from collections.abc import Callable
from typing import NamedTuple

from spacy_pii.service.presidio import check_digits

#: Scores without a cue word: a check digit or an unmistakable layout, a telling layout, any digits, and no evidence.
SURE, LIKELY, WEAK, NEEDS_CUE = 0.85, 0.6, 0.3, 0.0


class Format(NamedTuple):
    """In `pattern`, a space stands for an optional separator. `check` is a function or a python-stdnum module.

    `cues` are words that may come before the value. A hyphen joins the words of a phrase.
    """

    pattern: str
    score: float
    cues: str
    check: str | Callable[[str], bool] | None = None


_NINE = r"\d{3} \d{3} \d{3}"
_ANY_CODE = r"(?=[A-Z-]{0,12}\d)[A-Z\d][A-Z\d-]{3,22}[A-Z\d]"
_DE_DOCUMENT = r"[CFGHJ-NPRTV-Z](?=[A-Z]{0,7}\d)[CFGHJ-NPRTV-Z\d]{8}\d?"
_MBI_LETTER, _MBI_EITHER = "[AC-HJKMNP-RT-Y]", r"[AC-HJKMNP-RT-Y\d]"
_US_LICENCE = (  # each state has its own
    r"[A-Z]\d{3,4}(?:-\d{2,5}){2,4}|[A-Z]{1,3}\d{4,18}[A-Z]?|\d{7,16}[A-Z]{0,2}|\d{2,3}[A-Z]{2,3}\d{4,6}"
    r"|[A-Z][A-Z*]{6}\d{3}[A-Z\d]{2}|WDL[A-Z\d]{9}"
)
_ZA_CODE = r"(?:(?:\+|00)27 (?:\(0\) )?|\(?0)"
_PASSPORT = "passport reisepass pasaporte passaporto 여권"
_LICENCE = "driver driving licence license cdl"
_PLATE = "plate registration vehicle reg"
_POSTCODE = "postcode post-code postal zip"

FORMATS = {
    "CREDIT_CARD": Format(
        r"(?:2[2-7]|[3-6]\d)\d\d (?:\d{6} \d{4,5}|\d{4} \d{4} \d{1,4}(?: \d{1,3})?)", SURE, "card", "luhn"
    ),
    "IBAN_CODE": Format(r"[A-Z]{2}\d\d(?: [A-Z\d]{4}){2,7}(?: [A-Z\d]{1,3})?", SURE, "iban", "iban"),
    "MAC_ADDRESS": Format(r"[\dA-F]{2}(?:[:-][\dA-F]{2}){5}|[\dA-F]{4}(?:\.[\dA-F]{4}){2}", SURE, "mac"),
    "UUID": Format(r"[\dA-F]{8}(?:-[\dA-F]{4}){3}-[\dA-F]{12}", SURE, "uuid guid"),
    "CRYPTO": Format(
        r"[13][A-Z1-9]{25,34}|bc1[A-Z\d]{11,71}|0x[\dA-F]{40}", SURE, "wallet bitcoin btc", check_digits.wallet
    ),
    # United States
    "ABA_ROUTING_NUMBER": Format(r"[0-36-8]\d{3} \d{4} \d", SURE, "aba routing rtn", "us.rtn"),
    "MEDICAL_LICENSE": Format(r"[A-Z][A-Z9]\d{7}", SURE, "dea", check_digits.us_dea),
    "US_BANK_NUMBER": Format(r"\d{8,17}", WEAK, "bank checking savings account acct"),
    "US_CLAIM_NUMBER": Format(_ANY_CODE, NEEDS_CUE, "claim clm"),
    "US_DRIVER_LICENSE": Format(_US_LICENCE, WEAK, _LICENCE),
    "US_HEALTH_INSURANCE_MEMBER_ID": Format(_ANY_CODE, NEEDS_CUE, "member subscriber insurance policy"),
    "US_ITIN": Format(r"9\d\d (?:5\d|6[0-5]|7\d|8[0-8]|9[0-24-9]) \d{4}", LIKELY, "itin taxpayer"),
    "US_MBI": Format(
        rf"[1-9]{_MBI_LETTER}{_MBI_EITHER}\d {_MBI_LETTER}{_MBI_EITHER}\d {_MBI_LETTER}{{2}}\d\d", SURE, "mbi medicare"
    ),
    "US_NPI": Format(r"[12]\d{3} \d{3} \d{3}", SURE, "npi provider", check_digits.us_npi),
    "US_PASSPORT": Format(r"[A-Z\d]\d{8}", WEAK, _PASSPORT),
    "US_PRESCRIPTION_NUMBER": Format(_ANY_CODE, NEEDS_CUE, "prescription rx"),
    "US_PRIOR_AUTHORIZATION_NUMBER": Format(_ANY_CODE, NEEDS_CUE, "authorization authorisation auth preauth pa"),
    "US_PROVIDER_TAX_ID": Format(r"\d\d \d{7}", WEAK, "ein tin tax-id", "us.ein"),
    "US_REFERRAL_NUMBER": Format(_ANY_CODE, NEEDS_CUE, "referral ref inf"),
    "US_SSN": Format(r"\d{3} \d\d \d{4}", LIKELY, "ssn social", "us.ssn"),
    # United Kingdom
    "UK_DRIVING_LICENCE": Format(r"[A-Z][A-Z9]{4} \d[0156]\d[0-3]\d\d [A-Z9]{2}[A-Z\d]{3}(?: \d\d)?", SURE, _LICENCE),
    "UK_NHS": Format(r"\d{3} \d{3} \d{4}", SURE, "nhs", "gb.nhs"),
    "UK_NINO": Format(
        r"[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z](?:[-\s]?\d\d){3} [A-D]", SURE, "nino ni national-insurance"
    ),
    "UK_PASSPORT": Format(r"(?:[A-Z]{2}|\d\d)\d{7}", WEAK, _PASSPORT),
    "UK_POSTCODE": Format(r"(?:[A-PR-UWYZ][A-HK-Y]?\d[A-Z\d]?|GIR) \d[ABD-HJLNP-UW-Z]{2}", LIKELY, _POSTCODE),
    "UK_VEHICLE_REGISTRATION": Format(
        r"[A-Z]{2}\d\d [A-Z]{3}|[A-Z]\d{1,3} [A-Z]{3}|[A-Z]{3} \d{1,3} [A-Z]", WEAK, _PLATE
    ),
    # Australia and Canada
    "AU_ABN": Format(rf"\d\d {_NINE}", SURE, "abn", "au.abn"),
    "AU_ACN": Format(_NINE, SURE, "acn", "au.acn"),
    "AU_MEDICARE": Format(r"[2-6]\d{3} \d{5} \d(?: \d)?", SURE, "medicare", check_digits.au_medicare),
    "AU_TFN": Format(r"\d{3} \d{3} \d{2,3}", SURE, "tfn tax-file", "au.tfn"),
    "CA_POSTAL_CODE": Format(r"[A-CEGHJ-NPR-TVXY]\d[A-Z] \d[A-Z]\d", LIKELY, _POSTCODE),
    "CA_SIN": Format(_NINE, SURE, "sin nas social-insurance assurance-sociale", "ca.sin"),
    # Germany
    "DE_BSNR": Format(r"\d{9}", WEAK, "bsnr betriebsstätte"),
    "DE_FUEHRERSCHEIN": Format(r"[A-Z][A-Z\d]{2}\d[A-Z\d]{5}\d[A-Z\d]", WEAK, "führerschein fahrerlaubnis"),
    "DE_HANDELSREGISTER": Format(r"HR[AB] \d{1,6}", SURE, "handelsregister"),
    "DE_HEALTH_INSURANCE": Format(r"[A-Z]\d{9}", SURE, "kvnr versicherte", check_digits.de_health_insurance),
    "DE_ID_CARD": Format(_DE_DOCUMENT, LIKELY, "ausweis"),
    "DE_KFZ": Format(r"[A-ZÄÖÜ]{1,3}[-\s][A-Z]{1,2} \d{1,4}[EH]?", WEAK, "kfz kennzeichen"),
    "DE_LANR": Format(r"\d{9}", SURE, "lanr arztnummer", check_digits.de_lanr),
    "DE_PASSPORT": Format(_DE_DOCUMENT, LIKELY, f"{_PASSPORT} pass passnummer"),
    "DE_PLZ": Format(r"(?!00)\d{5}", WEAK, "plz postleitzahl"),
    "DE_SOCIAL_SECURITY": Format(
        r"\d\d \d{6} [A-Z] \d\d \d", SURE, "rvnr rentenversicherung sozialversicherung", check_digits.de_pension
    ),
    "DE_TAX_ID": Format(rf"\d\d {_NINE}", SURE, "idnr steuer-id identifikationsnummer", "iso7064.mod_11_10"),
    "DE_TAX_NUMBER": Format(r"\d{2,3}[/\s]\d{3,4}[/\s]\d{4,5}|\d{13}|\d{10,11}", WEAK, "steuernummer stnr st-nr"),
    "DE_VAT_ID": Format(f"DE {_NINE}", SURE, "ust umsatzsteuer vat"),
    # The rest of Europe
    "ES_NIE": Format(r"[XYZ] \d\.?\d{3}\.?\d{3} [A-Z]", SURE, "nie", "es.nie"),
    "ES_NIF": Format(r"\d?\d\.?\d{3}\.?\d{3} [A-Z]", SURE, "nif dni", check_digits.es_dni),
    "ES_PASSPORT": Format(r"[A-Z]{3}\d{6}", WEAK, _PASSPORT),
    "FI_PERSONAL_IDENTITY_CODE": Format(r"\d{6}[-+A-FU-Y]\d{3}[A-Y\d]", SURE, "hetu", check_digits.fi_hetu),
    "IT_DRIVER_LICENSE": Format(r"[A-Z]{2}\d{7}[A-Z]|U1[A-Z\d]{7}[A-Z]", LIKELY, "patente"),
    "IT_FISCAL_CODE": Format(r"[A-Z]{3} [A-Z]{3} [\dL-V]{2}[A-T][\dL-V]{2} [A-Z][\dL-V]{2}\d[A-Z]", SURE, "fiscale"),
    "IT_IDENTITY_CARD": Format(r"[A-Z]{2} \d{7}|\d{7}[A-Z]{2}|[A-Z]{2}\d{5}[A-Z]{2}", WEAK, "identità cie"),
    "IT_PASSPORT": Format(r"[A-Z]{2}\d{7}", WEAK, _PASSPORT),
    "IT_VAT_CODE": Format(r"(?:IT )?\d{7} \d{3} \d", SURE, "iva piva vat", "it.iva"),
    "PL_PESEL": Format(r"\d{11}", SURE, "pesel", "pl.pesel"),
    "SE_ORGANISATIONSNUMMER": Format(r"\d\d[2-9]\d{3} \d{4}", SURE, "organisationsnummer orgnr", "se.orgnr"),
    "SE_PERSONNUMMER": Format(
        r"(?:1[89]|20)?\d\d[01]\d{3}\+? \d{4}", SURE, "personnummer samordningsnummer", check_digits.se_personnummer
    ),
    "TR_LICENSE_PLATE": Format(r"(?:0[1-9]|[1-7]\d|8[01]) [A-PR-VYZ]{1,3} \d{2,5}", WEAK, "plaka"),
    "TR_NATIONAL_ID": Format(r"\d{11}", SURE, "kimlik tckn", "tr.tckimlik"),
    # Asia
    "IN_AADHAAR": Format(r"\d{4}:? \d{4}:? \d{4}", SURE, "aadhaar aadhar uidai", "in_.aadhaar"),
    "IN_GSTIN": Format(r"[0-3]\d [A-Z]{5}\d{4}[A-Z] [A-Z\d]Z[A-Z\d]", SURE, "gst gstin"),
    "IN_PAN": Format(r"[A-Z]{5}\d{4}[A-Z]", LIKELY, "pan permanent-account"),
    "IN_PASSPORT": Format(r"[A-Z]\d\d \d{5}", WEAK, _PASSPORT),
    "IN_VEHICLE_REGISTRATION": Format(
        r"[A-Z]{2} \d\d? (?:[A-Z]{1,3} \d{1,4}|\d{4})|\d\d BH \d{4} [A-Z]{1,2}"
        r"|[A-Z]{3} \d{4}|\d{1,3} (?:C[CD]|UN) \d{1,4}",
        WEAK,
        _PLATE,
    ),
    "IN_VOTER": Format(r"[A-Z]{3}\d{7}", LIKELY, "voter epic elector"),
    "KR_BRN": Format(r"\d{3} \d\d \d{5}", LIKELY, "brn 사업자", "kr.brn"),
    "KR_DRIVER_LICENSE": Format(r"[12]\d \d\d \d{6} \d\d", WEAK, f"{_LICENCE} 면허"),
    # Those issued since October 2020 have no check digit.
    "KR_FRN": Format(r"\d\d[01]\d[0-3]\d [5-8]\d{6}", LIKELY, "frn 외국인"),
    "KR_RRN": Format(r"\d\d[01]\d[0-3]\d [1-4]\d{6}", LIKELY, "rrn 주민"),
    "KR_PASSPORT": Format(r"[MSROD]\d{3}[A-Z\d]\d{4}", WEAK, _PASSPORT),
    "PH_PASSPORT": Format(r"[A-Z]\d{7}[A-Z]|[A-Z]{2}\d{7}", WEAK, _PASSPORT),
    "PH_TIN": Format(rf"{_NINE}(?: \d{{3,5}})?", WEAK, "tin taxpayer"),
    "PH_UMID": Format(r"\d{4} \d{7} \d", WEAK, "umid crn"),
    "SG_NRIC_FIN": Format(r"[STFGM]\d{7}[A-Z]", LIKELY, "nric fin"),
    "SG_UEN": Format(r"\d{8,9}[A-Z]|[RST]\d\d[A-Z]{2}\d{4}[A-Z]", SURE, "uen", "sg.uen"),
    "TH_TNIN": Format(r"\d \d{4} \d{5} \d\d \d", SURE, "tnin ประชาชน", "th.pin"),
    # Africa
    "NG_NIN": Format(r"\d{11}", SURE, "nin nimc", "verhoeff"),
    "NG_VEHICLE_REGISTRATION": Format(r"[A-Z]{3} \d{3} [A-Z]{2}", LIKELY, _PLATE),
    "ZA_COMPANY_REGISTRATION": Format(r"(?:[A-Z]{1,2})?(?:19|20)\d\d/\d{6}(?:/\d\d)?", LIKELY, "cipc registration"),
    "ZA_DRIVER_LICENSE": Format(r"(?=[A-Z\d]{10,14}\b)\d{6,11}[A-Z\d]{0,4}[A-Z][A-Z\d]{0,3}", WEAK, _LICENCE),
    "ZA_ID_NUMBER": Format(r"\d\d[01]\d[0-3]\d \d{4} \d\d \d", SURE, "identity sa-id", "luhn"),
    "ZA_INCOME_TAX_NUMBER": Format(r"[0-39]\d{9}", WEAK, "sars income-tax"),
    "ZA_LICENSE_PLATE": Format(
        r"(?:[A-Z]{2} \d\d [A-Z]{2}|[A-Z]{2,4} \d{2,4}) (?:GP|WP|ZN|MP|NW|FS|EC|NC|LP?)|[CN][A-Z]{1,2} \d{3} \d{2,3}",
        WEAK,
        _PLATE,
    ),
    "ZA_MOBILE_NUMBER": Format(rf"{_ZA_CODE}[6-8]\d\)? \d{{3}} \d{{4}}", LIKELY, "mobile cell", check_digits.za_phone),
    "ZA_PASSPORT": Format(r"[ADMT]\d{8}", WEAK, _PASSPORT),
    "ZA_TELEPHONE_NUMBER": Format(
        rf"{_ZA_CODE}(?:[1-5]\d|8[067])\)? \d{{3}} \d{{4}}", LIKELY, "tel telephone landline", check_digits.za_phone
    ),
    "ZA_TRAFFIC_REGISTER_NUMBER": Format(r"\d{13}", WEAK, "trn traffic-register"),
    "ZA_VAT_NUMBER": Format(r"4\d{9}", WEAK, "vat"),
}
