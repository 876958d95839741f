import importlib
import random
import re

import pytest
from schwifty import IBAN
from stdnum import iban, luhn
from stdnum.nl import bsn

NUMBERS = {
    "ar.cuit": "20-05536168-2", "at.vnr": "1237 010180", "au.tfn": "123 456 782", "be.nn": "85.07.30-033.28",
    "br.cpf": "390.533.447-05", "ca.sin": "130-692-544", "ch.ssn": "756.9217.0769.85", "cl.rut": "12.531.909-2",
    "co.nit": "213.123.432-1", "de.idnr": "36 574 261 809", "dk.cpr": "211062-5629", "es.cif": "J99216582",
    "es.dni": "54362315K", "es.nie": "X-2482300-W", "eu.vat": "NL004495445B01", "fi.hetu": "131052-308T",
    "fr.nif": "3023217600053", "fr.nir": "2 95 10 99 126 111 93", "fr.siren": "404 833 048",
    "fr.siret": "732 829 320 00074", "gb.nhs": "943 476 5919", "gb.utr": "1955839661", "ie.pps": "6433435F",
    "in_.aadhaar": "2341 2341 2346", "in_.pan": "ACUPA7085R", "it.codicefiscale": "RCCMNL83S18D969H",
    "mx.curp": "BOXW310820HNERXN09", "mx.rfc": "GODE561231GR8", "nl.bsn": "1112.22.333",
    "no.fodselsnummer": "151086 95088",
    "nz.ird": "49-091-850", "pl.pesel": "44051401359", "se.orgnr": "123456-7897", "se.personnummer": "880320-0016",
    "us.ein": "91-1144442", "us.itin": "912-90-3456", "us.ssn": "536-90-4399", "imei": "35-209900-176148-1",
}  # fmt: skip
WITHOUT_A_RULE = """at.vnr be.nn ca.sin ch.ssn de.idnr es.dni es.nie eu.vat fi.hetu fr.nir fr.siren
gb.nhs ie.pps imei in_.pan it.codicefiscale mx.curp mx.rfc nl.bsn se.personnummer us.ssn"""


def layout(value):
    return re.sub(r"\w", "x", value)


@pytest.mark.parametrize(("kind", "value"), NUMBERS.items())
def test_national_numbers_stay_valid(one, kind, value):
    module = importlib.import_module(f"stdnum.{kind}")
    assert module.is_valid(value)
    for tenant in "abcde":
        new = one("ID", value, kind, tenant=tenant)
        assert module.is_valid(new) and new != value and layout(new) == layout(value)
        if kind in WITHOUT_A_RULE.split():
            assert one("ID", value, tenant=tenant) == new


def test_a_kind_holds_for_the_whole_document(drawn):
    bare, cued = drawn(("ID", "1955839661"), ("ID", "1955839661", "gb.utr")).replacements
    assert bare == cued


@pytest.mark.parametrize("first", [0, 99_000, 111_222_000, 8_803_200_000])
def test_ids_are_one_to_one_without_fixed_points(each, first):
    old = [str(number) for number in range(max(first, 1), first + 2000)]
    new = each("ID", *old)
    assert len(set(new)) == len(old)
    assert all(a != b and len(a) == len(b) and b == str(int(b)) for a, b in zip(old, new, strict=True))
    assert [bsn.is_valid(a) for a in old if len(a) == 9] == [bsn.is_valid(b) for b in new if len(b) == 9]


def test_layout_label_kind_and_locale_do_not_matter(one):
    new = one("ID", "ab-123456")
    assert one("ID", "AB 123 456", "record", lang="sv").replace(" ", "") == new.replace("-", "").upper()
    assert one("BADGE", "ab-123456") == one("USERNAME", "ab-123456") == new


@pytest.mark.parametrize(
    "value",
    ["DE89 3704 0044 0532 0130 00", "NL91ABNA0417164300", "es9121000418450200051332", "BE32 1234 5678 9002",
     "FR14 2004 1010 0505 0001 3M02 606", "FR76 3000 6000 0112 3456 7890 189", "GB82 WEST 1234 5698 7654 32",
     "NO93 8601 1117 947", "FI21 1234 5600 0007 85", "SE45 5000 0000 0583 9825 7466"],
)  # fmt: skip
def test_ibans(one, value):
    for tenant in "abcde":
        new = one("IBAN", value, tenant=tenant)
        assert new[:2] == value[:2] and new[4:] != value[4:] and layout(new) == layout(value)
        assert IBAN(new).is_valid and iban.is_valid(new) == iban.is_valid(value)


def test_mistyped_iban_keeps_its_country(one):
    assert re.fullmatch(r"DE(?!88370400440532013000)\d{20}", one("IBAN", "DE88370400440532013000"))


def test_cards(one):
    chance = random.Random(0)
    for length in (13, 15, 16, 19) * 10:
        body = "4" + "".join(chance.choices("0123456789", k=length - 2))
        card = body + luhn.calc_check_digit(body)
        new = one("CARD", card)
        assert luhn.is_valid(new) and new[:2] == card[:2] and len(new) == length and new != card
    last_four = one("CARD", "4539 1027 7314 6622")[-4:]
    assert (one("CARD", "6622"), one("CARD", "XXXX-XXXX-6622")) == (last_four, f"XXXX-XXXX-{last_four}")


@pytest.mark.parametrize(
    ("value", "pattern"),
    [("3c:22:fb:aa:10:9e", r"([0-9a-f]{2}:){5}[0-9a-f]{2}"), ("1HGCM82633A004352", r"1HG[A-HJ-NPR-Z\d]{14}"),
     ("123e4567-e89b-12d3-a456-426614174000", r"[0-9a-f-]{36}"), ("00123456", r"0\d{7}"), ("0000", r"0\d{3}")],
)  # fmt: skip
def test_shapes(one, value, pattern):
    new = one("ID", value)
    assert re.fullmatch(pattern, new) and new != value


@pytest.mark.parametrize("value", ["EMP 930 118 442", "1HGCM82633A004352", "131052-308T", "010594Y9032"])
def test_digits_stay_digits_and_letters_letters(one, value):
    for tenant in "abcdefgh":
        assert list(map(str.isdecimal, one("ID", value, tenant=tenant))) == list(map(str.isdecimal, value))


@pytest.mark.parametrize(("label", "form"), [("ID", "{}"), ("ID", "#{}"), ("EMAIL", "user{}@fernmail.org")])
def test_zero_shares_no_surrogate(each, label, form):
    values = [form.format(digit) for digit in range(10)]
    for tenant in "abcdefgh":
        new = each(label, *values, tenant=tenant)
        assert len(set(new)) == 10 and all(a != b for a, b in zip(values, new, strict=True))
