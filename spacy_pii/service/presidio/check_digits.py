"""Check digits that python-stdnum lacks, or checks too narrowly. Each function takes a value without separators."""

from collections.abc import Iterable
from itertools import cycle

import phonenumbers
from stdnum import bitcoin, luhn
from stdnum.es import dni


def _weighted(symbols: str, weights: Iterable[int]) -> int:
    """The sum of the symbols times the repeating weights, where A is 10 and Z is 35."""
    return sum(int(symbol, 36) * weight for symbol, weight in zip(symbols, cycle(weights)))


def _cross_sum(symbols: str, weights: Iterable[int]) -> int:
    """As `_weighted`, but adding the digits of each product, and where A is the digits 0 and 1."""
    digits = "".join(symbol if symbol.isdigit() else f"{int(symbol, 36) - 9:02}" for symbol in symbols)
    return sum(sum(divmod(int(digit) * weight, 10)) for digit, weight in zip(digits, cycle(weights)))


def au_medicare(number: str) -> bool:
    return _weighted(number[:8], (1, 3, 7, 9)) % 10 == int(number[8])


def de_health_insurance(number: str) -> bool:
    return _cross_sum(number[:-1], (1, 2)) % 10 == int(number[-1])


def de_lanr(number: str) -> bool:
    return -_weighted(number[:6], (4, 9)) % 10 == int(number[6])


def de_pension(number: str) -> bool:
    return _cross_sum(number[:-1], (2, 1, 2, 5, 7, 1, 2, 1, 2, 1, 2, 1)) % 10 == int(number[-1])


def es_dni(number: str) -> bool:
    return dni.is_valid(number.zfill(9))  # a leading zero is often left out


def fi_hetu(number: str) -> bool:
    """The check character alone, which also holds for temporary numbers."""
    return "0123456789ABCDEFHJKLMNPRSTUVWXY"[int(number[:6] + number[-4:-1]) % 31] == number[-1].upper()


def se_personnummer(number: str) -> bool:
    """The check digit alone, since a coordination number has 60 added to its day."""
    return luhn.is_valid(number[-10:])


def us_dea(number: str) -> bool:
    return _weighted(number[2:8], (1, 2)) % 10 == int(number[8])


def us_npi(number: str) -> bool:
    return luhn.is_valid("80840" + number)


def wallet(address: str) -> bool:
    """Bitcoin's checksum. Ethereum and Taproot addresses, which python-stdnum does not know, pass by their layout."""
    return address.lower().startswith(("0x", "bc1p")) or bitcoin.is_valid(address)


def za_phone(number: str) -> bool:
    return phonenumbers.is_valid_number(phonenumbers.PhoneNumber(27, int(number[-9:])))
