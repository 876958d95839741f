"""One-to-one surrogates for ids, cards and IBANs.

A value is recognised by its own check digits, not by its label, so it gets the same surrogate wherever it stands.
The permutation is repeated until it reaches a value that is valid in just the same ways ("cycle walking"), which
keeps it one-to-one across all kinds of number.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache, partial

from stdnum.util import get_cc_module

from spacy_pii.keys import Key
from spacy_pii.surrogates import checksums
from spacy_pii.surrogates.checksums import FIELDS, Format, iban_check
from spacy_pii.surrogates.shapes import (
    LETTERS,
    MAX_SYMBOLS,
    alphabets_of,
    compact,
    lay_out,
    other_digit,
    permute,
    reshape,
    scramble,
)

_IBAN = re.compile(r"[a-z]{2}\d\d[a-z\d]{11,30}")
_HEX = re.compile(r"[a-f\d]{12,}")
_MASK = re.compile(r"(?<![^\W\d_])(?:x{2,}|X{2,})(?![^\W\d_])")
_VAT = re.compile(r"(?:atu|be|de|dk|es|fi|fr|ie|it|lu|nl|pl|pt|se)[a-z]?\d{7}")
_MAX_STEPS = 3000


def identifier(key: Key, value: str, kind: str | None = None) -> str:
    """Another number in the same layout, which is valid if the original is."""
    if _MASK.search(value) and re.search(r"\d", value) and "\0" not in value:
        new = identifier(key, _MASK.sub(lambda mask: "\0" * len(mask[0]), value), kind)
        return "".join(old if symbol == "\0" else symbol for old, symbol in zip(value, new, strict=True))
    symbols = compact(value)
    if not symbols or not symbols.isascii() or len(symbols) > MAX_SYMBOLS:
        return scramble(key, value, "abcdef" if _HEX.fullmatch(symbols) else LETTERS)
    if len(symbols) == 1 and symbols.isdecimal():
        return lay_out(other_digit(key, symbols), value)
    if _IBAN.fullmatch(symbols) and iban_check(symbols[:2], symbols[4:]) == symbols[2:4]:
        return lay_out(_iban(key, symbols), value)
    for name in (kind, _distinctive_kind(symbols)):
        if name and (validator := _validator(name)) and validator(value):
            return lay_out(_by_validator(key, value, name, validator), value)
    return lay_out(_by_own_checks(key, symbols), value)


def iban(key: Key, value: str) -> str:
    """As `identifier`, but a mistyped IBAN keeps its country too."""
    symbols = compact(value)
    if _IBAN.fullmatch(symbols) and iban_check(symbols[:2], symbols[4:]) != symbols[2:4]:
        return lay_out(symbols[:2] + reshape(key, symbols[2:]), value)
    return identifier(key, value)


def _iban(key: Key, symbols: str) -> str:
    country, account = symbols[:2], symbols[4:]
    national = checksums.ACCOUNTS.get(country)
    if national and national.accepts(account):
        account = _walk(account, partial(_step, key, national), national.accepts)
    else:
        bank = 4 if account[:4].isalpha() else 0  # letters that spell no bank would look wrong
        account = account[:bank] + _walk(
            account[bank:], partial(reshape, key), lambda new: not (national and national.accepts(new))
        )
    return country + iban_check(country, account) + account


@cache
def _formats(length: int) -> list[Format]:
    return [form for form in checksums.FORMATS if form.slices[-1].stop == length]


def _digit_places(symbols: str) -> list[bool]:
    """Where the digits are. Even a check character that may be either stays a digit or a letter."""
    return [] if symbols.isdecimal() else [symbol.isdecimal() for symbol in symbols]


def _signature(symbols: str) -> tuple[list[Format], bool, bool, list[bool]]:
    valid = [form for form in _formats(len(symbols)) if form.accepts(symbols)]
    return valid, symbols[0] == "0" and len(symbols) > 1, bool(_HEX.fullmatch(symbols)), _digit_places(symbols)


def _by_own_checks(key: Key, symbols: str) -> str:
    signature = valid, _, is_hex, _ = _signature(symbols)
    if valid:
        step: Callable[[str], str] = partial(_step, key, valid[0])
    else:
        step = partial(_step_within, key, alphabets_of(symbols, "abcdef" if is_hex else LETTERS))
    return _walk(symbols, step, lambda new: _signature(new) == signature)


def _by_validator(key: Key, value: str, kind: str, validator: Callable[[str], bool]) -> str:
    def is_valid(new: str) -> bool:
        return _digit_places(new) == _digit_places(symbols) and validator(lay_out(new, value))

    symbols = compact(value)
    if form := _template(kind, symbols):
        return _walk(symbols, partial(_step, key, form), is_valid)
    if symbols.isdecimal() or _signature(symbols)[0]:  # mostly the first step is valid, and so the kind changes nothing
        return _walk(symbols, partial(_by_own_checks, key), is_valid)
    alphabets = alphabets_of(symbols)
    # Letters before the end name a country or a type of holder.
    alphabets[:-1] = [a if s.isdecimal() else s for s, a in zip(symbols[:-1], alphabets, strict=False)]
    return _walk(symbols, partial(_step_within, key, alphabets), is_valid)


def _template(kind: str, symbols: str) -> Format | None:
    return next((form for form in checksums.TEMPLATES.get(kind, ()) if form.accepts(symbols)), None)


def _distinctive_kind(symbols: str) -> str | None:
    if len(symbols) < 8 or symbols.isdecimal():
        return None
    return "eu.vat" if _VAT.match(symbols) else next((k for k in checksums.DISTINCTIVE if _template(k, symbols)), None)


@lru_cache(maxsize=256)
def _validator(kind: str) -> Callable[[str], bool] | None:
    country, _, name = kind.partition(".")
    module = get_cc_module(country.rstrip("_"), name) if re.fullmatch(r"[a-z]{2}_?\.[a-z_]{2,20}", kind) else None
    return getattr(module, "is_valid", None)


def _walk(start: str, step: Callable[[str], str], wanted: Callable[[str], bool]) -> str:
    """The first wanted value on the permutation's way from `start`; or its first step, should there be none."""
    first = value = step(start)
    for _ in range(_MAX_STEPS):
        if value == start:
            break
        if wanted(value):
            return value
        value = step(value)
    return first.replace("!", "0")


def _step_within(key: Key, alphabets: list[str], symbols: str) -> str:
    return "".join(permute(key, "shape", symbols, alphabets))


def _step(key: Key, form: Format, symbols: str) -> str:
    fields = [symbols[where] for where in form.slices]
    alphabets = [FIELDS.get(name) or [field] for name, field in zip(form.template, fields, strict=True)]
    for i, name in enumerate(form.template) if not symbols.isdecimal() else ():
        if name in "XV":
            alphabets[i] = [symbol for symbol in alphabets[i] if symbol.isdecimal() == fields[i].isdecimal()]
    if form.template[0] == "9":
        alphabets[0] = alphabets_of(symbols)[0]
    if form.template.endswith("?===="):
        new = "".join(permute(key, f"card {symbols[-4:]}", fields, alphabets))
        return form.complete(new[:-4] + reshape(key, symbols[-4:]))
    return form.complete("".join(permute(key, form.template, fields, alphabets)))
