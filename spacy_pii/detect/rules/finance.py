"""IBANs, payment cards, their codes, and amounts of money."""

import re
from functools import cache

from spacy_pii.detect.rules.hit import END, Hit, Spot
from spacy_pii.lang import Lang
from spacy_pii.lang.vocabulary import patterns
from spacy_pii.text.numbers import stdnum_check

#: With nine digits, unlike "on 12 May", for which the registry of IBANs need not be loaded.
_IBAN_START = re.compile(r"[A-Za-z]{2} ?[0-9]{2}(?:(?>(?:[-.\s]{0,2}[A-Za-z]){0,30})[-.\s]{0,2}\d){7}")
_COUNTRY_APART = re.compile(r"\b[A-Z]{2} \Z")
_MISTYPED_IBAN = re.compile(
    r"[A-Za-z]{2}[0-9]{2}(?:[-. ]?(?:[A-Z]{4}(?=[-. ]?[0-9])|[A-Za-z]{0,4}[0-9][0-9A-Z]{0,30}+)){1,9}"
)
_IBAN_LAYOUT = re.compile(r"[A-Z]{2}\d\d(?:(?:[ -][A-Z\d]{4}){2,7}[ -][A-Z\d]{1,4}|[A-Z]{0,4}\d{5}[A-Z\d]{5,23})")
_CARD = re.compile(
    rf"(?:\d{{4}}([-. ]) ?\d{{4}}\1 ?\d{{4}}\1 ?\d{{4}}|\d{{4}}([- ])\d{{6}}\2\d{{4,5}}|\d{{13,19}}){END}"
)
_LONG_CARD = re.compile(rf"\d{{4}}([- ])(?:\d{{4}}\1){{3}}\d{{3}}{END}")
_LOOSE_CARD = re.compile(rf"\d(?:[- ]?\d){{11,18}}{END}")
# Visa; Mastercard and Mir; American Express; Diners; JCB; Maestro, Discover and UnionPay.
_ISSUED = re.compile(
    r"4\d{12}(?:\d{3}){0,2}|(?:5[1-5]|2[2-7])\d{14}|3[47]\d{13}|3[0689]\d{12}|35\d{14}|(?:5[06-8]|6\d)\d{14,17}"
)
_COMMONLY_ISSUED = re.compile(r"(?:4\d|5[1-5]|2[2-7]|6[025])\d{14}|3[47]\d{13}")
_EXPIRY = re.compile(r"(?i)[,; ] ?(?:exp\w{0,7}|cv[vc]|[01]\d/\d\d)\b")
_MASK = re.compile(r"""(?:[*•xX]{4}[- ]?|••+ ?|[Ll]ast[_ ]?4(?: digits)?["':= ]{1,4})\Z""")
_PAYMENT = patterns(r"<<money.payment>>|[€£$]")
_FOUR = re.compile(rf"\d{{4}}{END}")
_CARD_WORD = patterns(r"(?i)<<money.accounts>>")
_CVV = re.compile(rf"\d{{3,4}}{END}")
_PIN = re.compile(rf"(?:\d{{3}}[- ]\d{{3}}|\d\d[- ]\d\d[- ]\d\d|\d{{4,8}}){END}")
_ACCESS_CODE = re.compile(rf"(?=[A-Z0-9-]{{5}})(?![A-Z]{{1,3}}\d+\b)[A-Z0-9]{{2,12}}(?:-[A-Z0-9]{{2,8}}){{0,5}}{END}")

_CODES = (
    "USD|EUR|GBP|CHF|SEK|NOK|DKK|CAD|AUD|NZD|JPY|CNY|HKD|SGD|AED|ILS|KES|NGN|ZAR|MXN|ARS|COP|CLP|BRL|PLN|CZK|HUF|RUB"
    "|TRY|TRL|DEM|DM|TEUR|ISK|FRF|NLG|BTC"
)
_SYMBOL = "[$€£¥₹₱₽₩₺]"
_SCALE = r"(?: ?(?:[kKmMB]|bn|mn|(?i:<<money.scales>>))(?![^\W_]))?"
_NUMBER = r"(?:\d{1,3}(?:[.,' ]\d{3}(?!\d)|,\d\d(?=,\d)){1,6}|\d{1,15})(?>(?:[.,]\d{1,8}|[.,]--?)?)(?!\d)"
_CURRENCY_BEFORE = re.compile(
    rf"(?:(?:\b(?:US|AU|CA|NZ|HK|MX|[ACR]))?{_SYMBOL}|\b(?:{_CODES}|R[sS]\.|Rs|INR|S?Fr\.|kr\.?)) ?-?\Z"
)
_AMOUNT = patterns(rf"{_NUMBER}{_SCALE}(?: (?:{_CODES})\b(?! ?\d))?")
_AMOUNT_AND_CURRENCY = patterns(
    rf"{_NUMBER}{_SCALE}(?::-(?![\w\]])| ?{_SYMBOL}(?!\d| \d{{1,6}}[.,]\d\d(?! ?{_SYMBOL}))"
    rf"| ?(?:de |d')?(?:{_CODES}|(?i:<<money.currencies>>))(?![^\W_]))"
)
# INR is also a blood test.
_CLOTTING = re.compile(r"\d\d?(?:[.,]\d\d?)?")
# Positional parameters of shells, SQL and regular expressions.
_PARAMETER = re.compile(r"""(?:[=({"'\\/\[<>]\s?|print |echo |\$\d,? ?)\$\Z""")

# Java numbers its inner classes and lambdas: Pipeline$3$1.accept, lambda$run$0(.
_INNER_CLASS = re.compile(r"[a-z](?:\$\d{1,3})?\$\Z")
_CLASS_GOES_ON = re.compile(r"\d{1,3}(?:[$(@]|\.[a-z])")

# A spreadsheet's $A$1 is a cell anywhere. Its A$1 is one in a formula, and Australian dollars elsewhere.
_CELL = re.compile(r"\$[A-Z]{1,3}\$\Z")
_CELL_IN_FORMULA = re.compile(r"=(?:(?<![\w=]=)(?=[\w$(])|(?=[A-Z.]{2,20}\())(?:.*[-+*/^&(,;:!<>=] ?)?[A-Z]{1,3}\$\Z")


@cache
def _iban_shape(country: str) -> re.Pattern[str] | None:
    from schwifty import registry
    from schwifty.exceptions import SchwiftyException

    try:
        length = registry.get_iban_spec(country).iban_length
    except SchwiftyException:
        return None
    return re.compile(rf"[A-Za-z]{{2}} ?\d\d(?:(?:[-.]|\s{{0,2}})[A-Za-z0-9]){{{length - 4}}}(?![^\W_])")


def iban_shaped(text: str, start: int) -> tuple[int, bool] | None:
    """If something of an IBAN's country and length starts here: its end, and whether it is valid."""
    shape = _iban_shape(text[start : start + 2].upper()) if _IBAN_START.match(text, start) else None
    if not shape or not (match := shape.match(text, start)) or sum(map(str.isdigit, match[0])) < 9:
        return None
    from schwifty import IBAN

    return match.end(), IBAN(re.sub(r"[-.\s]", "", match[0]), allow_invalid=True).is_valid


def is_about_payment(text: str, start: int, end: int, reach: int, lang: Lang) -> bool:
    """Whether a word of banking stands within `reach` characters of a number."""
    around = f"{text[max(0, start - reach) : start]} {text[end : end + reach]}"
    return bool(_PAYMENT[lang].search(around.lower()))


def _is_something_else(spot: Spot) -> bool:
    """Whether a number is part of a longer one, or a cue calls it an order's or a part's number."""
    named = spot.cue.topic not in ("", "iban", "card", "call") and (spot.cue.numbered or spot.cue.gap <= 1)
    return spot.joined or named


def iban(spot: Spot) -> Hit | None:
    """A valid IBAN, or a mistyped one that has an IBAN's layout, a cue, or talk of a payment around it."""
    text, start = spot.text, spot.start
    if _COUNTRY_APART.search(spot.before(4)):
        start -= 3
    shaped = iban_shaped(text, start)
    if shaped and shaped[1]:
        return Hit(start, shaped[0], "IBAN", "iban", None, 1.0)
    cued = spot.cue.says("iban", 4)
    if shaped and text[shaped[0] - 1].isdigit() and (cued or is_about_payment(text, start, shaped[0], 60, spot.lang)):
        return Hit(start, shaped[0], "IBAN", "iban", None, 0.9)
    if shaped and _IBAN_LAYOUT.fullmatch(text, start, shaped[0]) and not _is_something_else(spot):
        return Hit(start, shaped[0], "IBAN", "iban", None, 0.8)
    if cued and (match := _MISTYPED_IBAN.match(text, spot.start)) and len(match[0]) >= 12:
        return Hit(*match.span(), "IBAN", "iban", None, 0.9)
    return None


def card_shaped(text: str, start: int) -> tuple[int, bool] | None:
    """If something laid out like a card number starts here: its end, and whether a card could have it."""
    for layout in (_LONG_CARD, _CARD):
        if match := layout.match(text, start):
            digits = re.sub(r"\D", "", match[0])
            valid = bool(_ISSUED.fullmatch(digits)) and stdnum_check("luhn")(digits)
            if valid or layout is _CARD:
                return match.end(), valid
    return None


def _is_mistyped_card(text: str, start: int, end: int) -> bool:
    """Whether a number has an issuer's prefix and a card's length, and is not four numbers of a longer row."""
    groups = re.findall(r"\d+", text[start:end])
    in_row = re.search(r"\d[ ,]\Z", text[max(0, start - 2) : start]) or re.match(r" \d{4}\b", text[end : end + 6])
    is_round = len(groups) > 1 and all(group.endswith("00") for group in groups)
    return bool(_COMMONLY_ISSUED.fullmatch("".join(groups))) and not in_row and not is_round


def card(spot: Spot) -> Hit | None:
    """A valid card number, a mistyped one with a cue or an issuer's prefix, or the last four digits of one."""
    text, start, cue = spot.text, spot.start, spot.cue
    shaped = card_shaped(text, start)
    if shaped and (cue.says("card", 3) or _EXPIRY.match(text, shaped[0])):
        return Hit(start, shaped[0], "CARD", "card", None, 0.98)
    if cue.says("card", 1) and (loose := _LOOSE_CARD.match(text, start)):
        return Hit(*loose.span(), "CARD", "card", None, 0.85)
    if shaped and shaped[1] and not spot.joined and not cue.says("time"):
        return Hit(start, shaped[0], "CARD", "card", None, 0.95)
    if shaped and _is_mistyped_card(text, start, shaped[0]) and not _is_something_else(spot):
        return Hit(start, shaped[0], "CARD", "card", None, 0.8)
    if _FOUR.match(text, start) and (
        _MASK.search(spot.before(17)) or (cue.says("last_four") and _CARD_WORD[spot.lang].search(spot.before(50)))
    ):
        return Hit(start, start + 4, "CARD", "card_ending", None, 0.8)
    return None


def code(spot: Spot) -> Hit | None:
    """A card's security code, a PIN or a one-time code, after its cue."""
    if spot.cue.says("cvv", 3) and (match := _CVV.match(spot.text, spot.start)):
        return Hit(*match.span(), "SECRET", "cvv", "cvv", 0.95)
    match = _ACCESS_CODE.match(spot.text, spot.start) if spot.cue.says("pin") else None
    if match or ((spot.cue.says("pin", 2) or spot.cue.says("cvv")) and (match := _PIN.match(spot.text, spot.start))):
        return Hit(*match.span(), "SECRET", "pin", "password", 0.9)
    return None


def money(spot: Spot) -> Hit | None:
    """An amount with its currency, on either side."""
    text, start = spot.text, spot.start
    currency = _CURRENCY_BEFORE.search(spot.before(8))
    if currency and (match := _AMOUNT[spot.lang].match(text, start)):
        if len(match[0]) == 1 and _PARAMETER.search(spot.before(8)):
            return None
        if currency[0].endswith("$") and (_CELL.search(spot.before(5)) or _CELL_IN_FORMULA.search(spot.before(120))):
            return None
        if _INNER_CLASS.search(spot.before(24)) and _CLASS_GOES_ON.match(text, start):
            return None
        if currency[0].startswith("INR") and _CLOTTING.fullmatch(match[0]):
            return None
        return Hit(start - len(currency[0]), match.end(), "MONEY", "money", None, 0.95)
    if not spot.before(1).isalpha() and (match := _AMOUNT_AND_CURRENCY[spot.lang].match(text, start)):
        return Hit(*match.span(), "MONEY", "money", None, 0.95)
    return None
