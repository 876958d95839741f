"""Numbers that a cue names: record, national, device and vehicle numbers."""

import re
from collections.abc import Iterator

from spacy_pii.detect.rules.cues import cue_before, owner_before
from spacy_pii.detect.rules.hit import END, Cue, Hit, Spot
from spacy_pii.detect.rules.national import is_national
from spacy_pii.lang import Lang
from spacy_pii.lang.vocabulary import patterns, word_sets
from spacy_pii.text.numbers import stdnum_check

_TOKEN = re.compile(
    r"[^\W_]{1,40}+(?>(?:[-./_][A-Z0-9]{1,20}+(?![^\W_])|[-./_][a-z]{0,20}+[0-9][^\W_]{0,20}+){0,8})(?![^\W_])"
)
# A further group after a space, unless it starts a date, a time, an amount or a word.
_GROUP = re.compile(r" (?:[A-Z]{1,2} )?[0-9]{1,10}+[A-Z]{0,2}+(?>(?:-[0-9A-Z]{1,6}+)?)(?![^\W_]|[-./:,][0-9]|-[a-z]|%)")
_COUNTED = patterns(r"(?i) ?%|[,:][0-9]{2}\b| <<numbers.counted>>\b")
_NOT_A_CUE = word_sets("cues.not_a_cue", own=True)
_LAST_LETTER = re.compile(r" [B-HJ-Z](?![\w'-])| A(?=[.,;)]|$)", re.MULTILINE)
_LEAD = re.compile(r"(?<![^\W_])(?:[A-ZÄÖÜ]{1,8}[-/_]){0,3}(?:[A-ZÄÖÜ]{1,8}[-/_]|[a-z]{1,5}[-_]|[A-Z]{1,3} )\Z")
_PREFIXED = re.compile(r"[A-Z]")
_BARE_NUMBER = re.compile(r"[A-Z0-9 /-]+")
_YEARS = re.compile(r"(?:19|20)\d\d(?:[-/](?:19|20)?\d\d)?")
_QUANTITY = re.compile(r"\d+[.,]\d{1,2}|[1-9]\d{0,2}(?:[. ]\d{3})+|[1-9]\d*000|\d+(?:st|nd|rd|th|[a-z]{1,3})")
_IMEI = re.compile(rf"(?:\d\d[- ]\d{{6}}[- ]\d{{6}}[- ]\d|(?:35|86)\d{{13}}){END}")
_VIN = re.compile(rf"(?=[0-9]{{0,2}}[A-Z])(?![0-9A-F]{{17}})[A-HJ-NPR-Z0-9]{{13}}[0-9]{{4}}{END}")
# A colour, a comment or an option, rather than a sign for "number".
_NO_NUMBER_SIGN = re.compile(r"""(?:[:=] ?["']?#|(?:^|\s\s|\n)# #?| -n )\Z""")
_FOUR = re.compile(rf"\d{{4}}{END}")
_LAST_FOUR = re.compile(r"(?i)last[_ ]?(?:4|four)(?: digits)?")
_CUT_SHORT = re.compile(rf"""(?:{_LAST_FOUR.pattern[4:]}[)"':= ]{{1,4}}|[X*]{{3}}-?[X*]{{2}}-?)\Z""", re.IGNORECASE)
_LIST_OPENS = re.compile(r"""(?i)(?:\bin ?\(|\[)["']?\Z""")
_NEXT_ITEM = re.compile(r"""["']?,\s{0,40}+["']?([A-Za-z_-]{0,12}+\d[\w/-]{0,40}+)(?=["']?\s{0,40}+[,)\]])""")
_DEVICES = ("imei", "vin", "mac")


def record_number(spot: Spot) -> Hit | None:
    """The value after a cue, with any letters that lead it, as in "order no. WEB-20931"."""
    text, start, lang = spot.text, spot.start, spot.lang
    if spot.cue.topic == "number" and _NO_NUMBER_SIGN.search(spot.before(5)):
        return None
    if any(word in spot.before(8) for word in _NOT_A_CUE[lang]):
        return None
    if spot.before(1) in "-/_ " and (lead := _LEAD.search(text, max(0, start - 30), start)):
        # In "MRN 123" and "order ID 123" the capitals are the cue itself.
        is_cue = lead[0].endswith(" ") and cue_before(lead[0], len(lead[0]), lang).topic
        if not is_cue and (hit := _cued_value(text, lead.start(), start, cue_before(text, lead.start(), lang), lang)):
            return hit
    return _cued_value(text, start, start, spot.cue, lang)


def _cued_value(text: str, start: int, first_digits: int, cue: Cue, lang: Lang) -> Hit | None:
    named = is_national(cue.topic) or cue.topic in _DEVICES
    if not (named or cue.topic in ("record", "noun", "number")) or not (token := _TOKEN.match(text, first_digits)):
        return None
    end = token.end()
    if _COUNTED[lang].match(text, end):
        return None
    if named or cue.topic == "record" or cue.numbered:
        end = _last_group(text, first_digits, end, lang)
    value = text[start:end]
    if not _is_enough(value, cue, named):
        return None
    if is_national(cue.topic):
        valid = stdnum_check(cue.topic)(value)
        return Hit(start, end, "ID", cue.topic, cue.topic, 1.0 if valid else 0.93 if cue.gap == 0 else 0.7)
    if named:
        return Hit(start, end, "ID", cue.topic, cue.topic, 0.97)
    firm = cue.gap == 0 and (cue.numbered or cue.topic == "record")
    return Hit(start, end, "ID", "record", "record", 0.88 if firm else 0.55)


def _last_group(text: str, start: int, end: int, lang: Lang) -> int:
    """Where a number that is written in groups ends."""
    while end - start < 32 and (group := _GROUP.match(text, end)) and not _COUNTED[lang].match(text, group.end()):
        end = group.end()
    letter = _LAST_LETTER.match(text, end)
    return letter.end() if letter else end


def _is_enough(value: str, cue: Cue, named: bool) -> bool:
    """The weaker or further the cue, the more the value itself must look like an identifier."""
    digits = sum(map(str.isdigit, value))
    coded = bool(_PREFIXED.search(value)) and len(value) >= 5
    if named:
        return digits >= 4 and len(value) >= (8 if cue.gap or cue.topic in _DEVICES else 6)
    if cue.gap == 0 and (cue.topic == "record" or (cue.topic == "noun" and cue.numbered)):
        return (digits >= 3 or coded) and not (cue.topic == "record" and _YEARS.fullmatch(value) and not cue.numbered)
    if _QUANTITY.fullmatch(value) or _YEARS.fullmatch(value):
        return False
    if cue.topic == "number":
        return digits >= 5 and bool(_BARE_NUMBER.fullmatch(value))
    if cue.gap == 0:
        return digits >= 5 or (coded and digits >= 4)
    return digits >= 6 and (cue.topic == "record" or cue.numbered)


def last_digits(spot: Spot) -> Hit | None:
    """The last four digits of a national or record number, as in "SSN ending in 6789"."""
    text, start, owner = spot.text, spot.start, spot.cue
    if not _FOUR.match(text, start):
        return None
    if owner.says("last_four"):
        owner = owner_before(text, start, spot.lang)
    elif cut := _CUT_SHORT.search(text, max(0, start - 20), start):
        owner = cue_before(text, cut.start(), spot.lang)
    elif not is_national(owner.topic) or not _LAST_FOUR.search(spot.before(48)):
        return None
    if owner.gap or not (is_national(owner.topic) or owner.topic == "record"):
        return None
    return Hit(start, start + 4, "ID", "last_digits", owner.topic, 0.85)


def rest_of_list(text: str, first: Hit) -> Iterator[Hit]:
    """The numbers that follow the first in brackets, as in "patient_id IN (48213, 77105)"."""
    end = first.end
    if _LIST_OPENS.search(text, max(0, first.start - 5), first.start):
        while item := _NEXT_ITEM.match(text, end):
            end = item.end()
            yield first._replace(start=item.start(1), end=end)


def device_number(spot: Spot) -> Hit | None:
    """An IMEI or a vehicle identification number without a cue."""
    if spot.joined or spot.cue.says("thing"):
        return None
    if (match := _IMEI.match(spot.text, spot.start)) and stdnum_check("imei")(match[0]):
        return Hit(*match.span(), "ID", "imei", "imei", 0.85)
    if match := _VIN.match(spot.text, spot.start):
        return Hit(*match.span(), "ID", "vin", "vin", 0.8)
    return None
