"""Keyed permutations, and replacing a value by another of its shape."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from math import isqrt, prod
from string import ascii_lowercase, digits

from spacy_pii.keys import Key
from spacy_pii.lang.vocabulary import VOWEL_SIGNS

DIGITS, NONZERO, LETTERS = digits, digits[1:], ascii_lowercase
ALNUM = re.compile(r"[^\W_]")
#: Longer values are scrambled instead: at that length draws do not collide, and big numbers would take quadratic time.
MAX_SYMBOLS = 40
_DOUBLE_ROUNDS = "0123"


def permute_number(key: Key, tweak: str, number: int, size: int) -> int:
    """A keyed permutation of `range(size)`.

    It is a Feistel network over two moduli, with cycle walking (Black and Rogaway 2002, "Ciphers with Arbitrary
    Finite Domains").
    """
    a = isqrt(size - 1) + 1
    b = -(-size // a)
    while True:
        left, right = divmod(number, b)
        for step in _DOUBLE_ROUNDS:
            left = (left + key.number(f"permute {tweak} {step}l{right}")) % a
            right = (right + key.number(f"permute {tweak} {step}r{left}")) % b
        if (number := left * b + right) < size:
            return number


def permute(key: Key, tweak: str, symbols: Sequence[str], alphabets: Sequence[Sequence[str]]) -> list[str]:
    """Map symbols, each from its alphabet, one-to-one to others. The result differs, if any alphabet has a choice.

    The last symbol with a choice picks the permutation of the others, whose result then moves it by a step that
    is not zero. Both stages can be undone, and the second leaves no fixed point.
    """
    free = [i for i, alphabet in enumerate(alphabets) if len(alphabet) > 1]
    new = list(symbols)
    if not free:
        return new
    last = free.pop()
    if not free:
        new[last] = _next_in_cycle(key, tweak, symbols[last], alphabets[last])
        return new
    number = 0
    for i in free:
        number = number * len(alphabets[i]) + alphabets[i].index(symbols[i])
    size = prod([len(alphabets[i]) for i in free])
    number = permute_number(key, f"{tweak} {size} {symbols[last]}", number, size)
    alphabet = alphabets[last]
    step = 1 + key.number(f"step {tweak} {size} {number}") % (len(alphabet) - 1)
    new[last] = alphabet[(alphabet.index(symbols[last]) + step) % len(alphabet)]
    for i in reversed(free):
        number, index = divmod(number, len(alphabets[i]))
        new[i] = alphabets[i][index]
    return new


def _next_in_cycle(key: Key, tweak: str, symbol: str, alphabet: Sequence[str]) -> str:
    # A lone symbol would always move by the same step, so that one known pair would give away all.
    ranks = hashlib.shake_256(key.digest("cycle", tweak, *alphabet)).digest(4 * len(alphabet))
    cycle = [alphabet[i] for i in sorted(range(len(alphabet)), key=lambda i: ranks[4 * i : 4 * i + 4])]
    return cycle[cycle.index(symbol) - 1]


def compact(value: str) -> str:
    """The letters and digits of a value, in lower case, one for one."""
    symbols = "".join(ALNUM.findall(value))
    return symbols.lower() if symbols.isascii() else "".join([symbol.lower()[0] for symbol in symbols])


def lay_out(symbols: Iterable[str], like: str) -> str:
    """Put symbols in the places of a value's letters and digits, in their case.

    >>> lay_out("xy987", "Ab-12 3")
    'Xy-98 7'
    """
    take = iter(symbols).__next__
    upper = not any(map(str.islower, like))  # decides for a check letter that takes the place of a digit
    return "".join([c if not c.isalnum() else take().upper() if upper or c.isupper() else take() for c in like])


def alphabets_of(symbols: str, letters: str = LETTERS) -> list[str]:
    """For each symbol, those that may take its place. A number neither gains nor loses a leading zero."""
    alphabets = [DIGITS if symbol in DIGITS else letters for symbol in symbols]
    if symbols[0] in DIGITS:
        alphabets[0] = NONZERO if symbols[0] != "0" else "0" if len(symbols) > 1 else DIGITS
    return alphabets


def reshape(key: Key, value: str) -> str:
    """Another value with digits, letters, capitals and punctuation in the same places."""
    symbols = compact(value)
    if not symbols or len(symbols) > MAX_SYMBOLS or not symbols.isascii():
        return scramble(key, value)
    return lay_out(permute(key, "shape", symbols, alphabets_of(symbols)), value)


def other_digit(key: Key, digit: str) -> str:
    """As `reshape`, but one-to-one over all ten digits: the one that would share zero's surrogate becomes zero."""
    new = reshape(key, digit)
    return "0" if digit != "0" and new == reshape(key, "0") else new


def scramble(key: Key, value: str, letters: str = LETTERS) -> str:
    """As `reshape`, for any length and script, but not one-to-one. Letters become Latin ones."""
    symbols = compact(value)
    if not symbols:
        return value
    value = value if value.isascii() else re.sub(f"[{VOWEL_SIGNS}]", "", value)  # they would outlive their letters
    stream = hashlib.shake_256(key.digest("scramble", "".join(ALNUM.findall(value)))).digest(len(symbols))
    alphabets = alphabets_of(symbols, letters)
    new = [alphabet[byte % len(alphabet)] for alphabet, byte in zip(alphabets, stream, strict=True)]
    if new[-1] == symbols[-1]:
        new[-1] = alphabets[-1][alphabets[-1].index(new[-1]) - 1]
    return lay_out(new, value)
