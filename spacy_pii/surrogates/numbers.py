"""Ages, amounts of money and phone numbers, in digits or in words."""

import re
from collections.abc import Callable
from functools import cache, partial

from spacy_pii.keys import Key
from spacy_pii.lang.tables import tables
from spacy_pii.surrogates.names import Names
from spacy_pii.surrogates.plain_words import close_gaps, sift
from spacy_pii.surrogates.shapes import DIGITS, MAX_SYMBOLS, NONZERO, lay_out, permute, reshape
from spacy_pii.text.generic import generic_words
from spacy_pii.text.numbers import read_spelled, spelled_pattern
from spacy_pii.text.words import WORD, normalise

_LOCAL_DIGITS = 7
_ADULT = 18
_AGE = r"\d+(?:[.,]\d(?!\d)|(?<=0)'?s\b)?"
_AMOUNT = r"\d+(?:[.,']\d+| \d{3}(?!\d))*"
_ONE = re.compile(r"(?i)^(?:(?:a|eine?|un[ae]?|een|en|ett) |(?:ein|ett)(?=hund|tau?sen|tusen))")
_PHONE = r"\d(?:[\W_]{0,4}\d)*"


def like_word(original: str, new: str) -> str:
    """A common word in the case of another."""
    return new.upper() if original.isupper() else new.capitalize() if original[0].isupper() else new.lower()


@cache
def _splitter(digits: str, code: str | None) -> re.Pattern[str]:
    return re.compile(f"({digits}|{spelled_pattern(code)})" if code else f"({digits})")


@cache
def _money_words(code: str) -> frozenset[str]:
    joined = ("hunderttausend", "hundertund", "tausendund", "honderdduizend", "hundratusen")
    return generic_words(code, "amounts").union(joined, tables()["currencies"].split())


class Numbers:
    """Replaces the numbers in a value and keeps their units."""

    def __init__(self, key: Key, code: str, subject: str | None, names: Names) -> None:
        self._key, self._code, self._subject, self._names = key, code, subject, names

    def age(self, value: str) -> str:
        """One or two more or less, by the same step for one subject. A minor stays one, and so does an adult."""
        step = (-2, -1, 1, 2)[self._key.number("age", self._subject or "") % 4]

        def move(age: int) -> int:
            crosses = (age < _ADULT) != (age + step < _ADULT)
            return age - step if (age + step < 1 and step < 0) or crosses else age + step

        def in_digits(number: str) -> str:
            whole = re.split(r"\D", number)[0]
            if len(whole) > 3:
                return reshape(self._key, number)
            if number.endswith("s"):  # in her 40s
                return f"{int(whole) + (10 if step > 0 or int(whole) <= 20 else -10)}{number[len(whole) :]}"
            return f"{move(int(whole))}{number[len(whole) :]}"

        new = self._replace(
            value, _AGE, in_digits, move, partial(sift, kept=generic_words(self._code, "ages"), names=self._names)
        )
        return new or re.sub(rf"{WORD}(?:[ -]{WORD})*", lambda run: self._some_number(run[0], 20, 80), value)

    def money(self, value: str) -> str:
        """The same currency and number of digits. A round amount stays round."""
        rest = partial(sift, kept=_money_words(self._code), names=self._names)
        new = self._replace(value, _AMOUNT, self._amount, self._multiple, rest)
        return new or close_gaps(f"{self._some_number(value, 2, 10)} {rest(_ONE.sub('', value))}")

    def phone(self, value: str) -> str:
        """The last seven digits change, whatever precedes them, so every layout of a number agrees."""
        rest = partial(self._names.rest, kept=generic_words(self._code, "phone"))
        return self._replace(value, _PHONE, self._line, self._small_number, rest) or reshape(self._key, value)

    def _replace(
        self,
        value: str,
        digits: str,
        in_digits: Callable[[str], str],
        move: Callable[[int], int],
        rest: Callable[[str], str],
    ) -> str | None:
        pieces = _splitter(digits, self._code if re.search(r"[^\W\d_]{2}", value) else None).split(value)
        if len(pieces) == 1:
            return None
        for i, piece in enumerate(pieces):
            if i % 2 and piece[0] in DIGITS:
                pieces[i] = in_digits(piece)
            elif i % 2 and (spelled := read_spelled(piece, self._code)):
                number, series = spelled
                new = move(number)
                pieces[i] = like_word(piece, series[new] if new < len(series) and series[new] else series[number - 1])
            elif piece:
                pieces[i] = rest(piece)
        return close_gaps("".join(pieces))

    def _some_number(self, value: str, least: int, limit: int) -> str:
        number = least + self._key.number("number", normalise(value)) % (limit - least)
        cardinals = tables(self._code)["numbers"].get("cardinals")
        return like_word(value, cardinals[number]) if cardinals else str(number)

    def _small_number(self, number: int) -> int:
        return int(self._amount(str(number)))

    def _multiple(self, number: int) -> int:
        """As `_small_number`, but never one, which would need a singular and another form."""
        new = self._small_number(number)
        return self._small_number(new) if new == 1 else new

    def _amount(self, amount: str) -> str:
        digits = re.sub(r"\D", "", amount)
        significant = digits.strip("0")
        if not significant:
            return lay_out(digits[:-1] + NONZERO[self._key.number("zero") % 9], amount)
        if len(significant) > MAX_SYMBOLS:
            return reshape(self._key, amount)
        alphabets = [NONZERO if i in (0, len(significant) - 1) else DIGITS for i in range(len(significant))]
        new = "".join(permute(self._key, "money", significant, alphabets))
        return lay_out(digits.replace(significant, new, 1), amount)

    def _line(self, number: str) -> str:
        digits = re.sub(r"\D", "", number)
        if not _LOCAL_DIGITS <= len(digits) <= 17:  # an extension, or several numbers
            return reshape(self._key, number)
        local = digits[-_LOCAL_DIGITS:]
        # In North America, 0 and 1 cannot begin a local number.
        alphabets = [local[0] if local[0] in "01" else DIGITS[2:], *[DIGITS] * (_LOCAL_DIGITS - 1)]
        return lay_out([*digits[:-_LOCAL_DIGITS], *permute(self._key, "phone", local, alphabets)], number)
