"""Kinds of number that are known by their check digits, and which of their characters may change."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, cached_property

from spacy_pii.surrogates.shapes import DIGITS, LETTERS, NONZERO

_DAYS = [date(2001, 1, 1) + timedelta(days) for days in range(365)]
_VIN_VALUES = dict(zip(DIGITS + "abcdefghjklmnprstuvwxyz", DIGITS + "12345678123457923456789", strict=True))
#: What each character of a template stands for. Besides these, "=" stays as it is and "?" is a check character.
FIELDS: dict[str, Sequence[str]] = {
    "9": DIGITS,
    "1": NONZERO,
    "A": LETTERS,
    "X": DIGITS + LETTERS,
    "C": "bcdfghjklmnpqrstvwxyz",
    "V": "".join(_VIN_VALUES),
    "M": [f"{day:%m%d}" for day in _DAYS],
    "D": [f"{day:%d%m}" for day in _DAYS],
    "m": [f"{month:02}" for month in range(1, 13)],
    "d": [f"{day:02}" for day in range(1, 29)],
    "p": [f"{department:02}" for department in range(1, 100) if department not in (20, 96)],
    "i": [f"{individual:03}" for individual in range(2, 900)],
}


@dataclass(frozen=True)
class Format:
    """A template over a value's letters and digits, which must begin with `prefix`, and what its "?" must be."""

    template: str
    check: Callable[[str], str] = lambda value: ""
    prefix: str = ""

    @cached_property
    def slices(self) -> list[slice]:
        """Where each field of the template lies."""
        slices, start = [], 0
        for field in self.template:
            slices.append(slice(start, start := start + len(FIELDS.get(field, "x")[0])))
        return slices

    @cached_property
    def _prefix(self) -> re.Pattern[str]:
        return re.compile(self.prefix)

    @cached_property
    def _fields(self) -> list[tuple[slice, frozenset[str]]]:
        return [(where, _allowed(field)) for where, field in zip(self.slices, self.template, strict=True)]

    @cached_property
    def _checked(self) -> slice:
        start = self.slices[self.template.index("?")].start if "?" in self.template else 0
        return slice(start, start + self.template.count("?"))

    def complete(self, value: str) -> str:
        """The value with the right check characters. Where there can be none, "!" takes their place."""
        return value[: self._checked.start] + self.check(value) + value[self._checked.stop :]

    def accepts(self, value: str) -> bool:
        """Whether the value is a valid number of this kind."""
        if len(value) != self.slices[-1].stop or not self._prefix.match(value):
            return False
        fits = all(value[where] in allowed for where, allowed in self._fields)
        return fits and self.check(value) == value[self._checked]


@cache
def _allowed(field: str) -> frozenset[str]:
    return frozenset(FIELDS.get(field, DIGITS + LETTERS))


def _sum(digits: str, weights: Sequence[int]) -> int:
    return sum([(ord(digit) - 48) * weight for digit, weight in zip(digits, weights, strict=False)])


def _digit(number: int) -> str:
    return str(number) if number < 10 else "!"


_DOUBLED = str.maketrans(DIGITS, "0246813579")


def _luhn(value: str, at: int = -1) -> str:
    """The digit that makes the Luhn sum right at an odd place from the end."""
    others = value[:at] + "0" + value[len(value) + at + 1 :]
    return str(-sum(map(int, others[::-2] + others[-2::-2].translate(_DOUBLED))) % 10)


def _dni(value: str) -> str:
    return "trwagmyfpdxbnjzsqvhlcke"[int(value[:8].translate({120: "0", 121: "1", 122: "2"})) % 23]


def _hetu(value: str) -> str:
    return "0123456789abcdefhjklmnprstuvwxy"[int(value[:6] + value[-4:-1]) % 31]


def _idnr(value: str) -> str:
    if len(set(value[:10])) != 9:  # exactly one digit occurs twice
        return "!"
    product = 10
    for digit in value[:10]:
        product = ((int(digit) + product) % 10 or 10) * 2 % 11
    return str((11 - product) % 10)


def _vin(value: str) -> str:
    weights = (8, 7, 6, 5, 4, 3, 2, 10, 0, 9, 8, 7, 6, 5, 4, 3, 2)
    return "0123456789x"[_sum("".join(_VIN_VALUES.get(symbol, "0") for symbol in value), weights) % 11]


def _ccc(value: str) -> str:
    weights = (1, 2, 4, 8, 5, 10, 9, 7, 3, 6)
    return "".join("01987654321"[_sum(part, weights) % 11] for part in ("00" + value[:8], value[10:]))


def iban_check(country: str, account: str) -> str:
    """The two check digits of an IBAN (ISO 13616)."""
    return f"{98 - int(''.join([str(int(symbol, 36)) for symbol in account + country]) + '00') % 97:02}"


_NUMERIC = r"\d+$"
#: Cards and IMEIs keep the two digits that tell the network. The check digit is the fifth from the end, so that
#: the last four can change just as they do when they stand alone.
CARDS = [Format("==" + "9" * (n - 7) + "?====", lambda v: _luhn(v, -5), _NUMERIC) for n in range(13, 20)]

#: These are tried on every value, whatever a rule called it. A date of birth keeps its decade.
FORMATS = [
    Format("99999999?", _dni),
    Format("=9999999?", _dni, "[xyz]"),  # es.nie
    Format("99999999?", lambda v: _digit(_sum(v, range(9, 1, -1)) % 11)),  # nl.bsn
    Format("=9999999?", _luhn, _NUMERIC),  # fr.siren, and ca.sin, which cannot begin with 8
    Format("=9M999?", _luhn, _NUMERIC),  # se.personnummer
    Format("===9M999?", lambda v: _luhn(v[2:]), r"(19|20)\d+$"),
    Format("199?D=9", lambda v: _digit(_sum(v, (3, 7, 9, 0, 5, 8, 4, 2, 1, 6)) % 11), _NUMERIC),  # at.vnr
    Format("D=9i?", _hetu, r"\d{9}"),
    Format("D=9=i?", _hetu, r"\d{6}[a-fu-y]"),
    Format("999999999?", lambda v: _digit(-_sum(v, range(10, 1, -1)) % 11)),  # gb.nhs
    Format("1999999999?", _idnr),
    Format("=9M999??", lambda v: f"{97 - int(v[:9]) % 97:02}", _NUMERIC),  # be.nn
    Format("=9M999??", lambda v: f"{97 - int('2' + v[:9]) % 97:02}", r"[012]\d+$"),
    Format("===999999999?", lambda v: str(-_sum(v, (1, 3) * 6) % 10), "756"),  # ch.ssn
    Format("==9mp999999??", lambda v: f"{97 - int(v[:13]) % 97:02}", r"[12]\d+$"),  # fr.nir
    Format("===VVVVV?=V999999", _vin, r"[a-hj-npr-z\d]+$(?<!\d{17})"),
    Format("===VVVVVV=V999999", prefix=r"[a-z][a-hj-npr-z\d]+$"),  # a European VIN has no check digit
    Format("==999999=", prefix=r"[a-z]{2}\d{6}[a-d]"),  # a British national insurance number
    *CARDS,
    Format("999999999", prefix=r"(?!000|666|9)...(?!00)..(?!0000)"),  # us.ssn
]

#: Account numbers with check digits of their own, inside an IBAN. Belgium's validator knows the banks.
ACCOUNTS = {
    "be": Format("===9999999??", lambda v: f"{int(v[:10]) % 97 or 97:02}", _NUMERIC),
    "es": Format("99999999??9999999999", _ccc),
    "fr": Format("9" * 21 + "??", lambda v: f"{97 - int(v[:21] + '00') % 97:02}"),
    "no": Format("1999999999?", lambda v: _digit(_sum(v, (6, 7, 8, 9, 4, 5, 6, 7, 8, 9)) % 11)),
    "fi": Format("1999999999999?", _luhn, _NUMERIC),
}

#: Kinds that python-stdnum judges. These templates only spare it candidates that cannot be valid.
TEMPLATES = {
    "mx.curp": [Format("AAAA=9M===CCC=9")],
    "mx.rfc": [Format("AAAA=9M==X"), Format("AAA=9M==X")],
    "it.codicefiscale": [Format("AAAAAA=9==9=999A", prefix=r"[a-z]{6}\d\d[a-z]\d\d[a-z]")],
    "in_.pan": [Format("AAA=A9999A")],
    "ie.pps": [Format("9999999A"), Format("9999999A=", prefix=r"\d{7}[a-z]{2}")],
    "no.fodselsnummer": [Format("D=9=9999")],
    "dk.cpr": [Format("D=9=999")],
    "pl.pesel": [Format("=9==d99999")],
    "us.itin": [Format("=99==9999")],
    "ar.cuit": [Format("==999999999")],
}
#: Their layout is so distinctive that they are recognised without a rule.
DISTINCTIVE = ("mx.curp", "mx.rfc", "it.codicefiscale", "in_.pan", "ie.pps")
