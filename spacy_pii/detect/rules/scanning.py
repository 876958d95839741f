"""Run every rule over a text.

Most rules need a digit, so they are tried only at words that have one, with a single look at the cue before it.
The others start from a literal such as "@" or "://". Either way each character is read a bounded number of times.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from spacy_pii.detect.rules import (
    coordinates,
    credentials,
    dates,
    finance,
    national,
    network,
    passports,
    phones,
    postcodes,
    records,
    recovery_codes,
    secrets,
    settings_files,
    wallets,
)
from spacy_pii.detect.rules.cues import cue_before
from spacy_pii.detect.rules.custom import apply_rule
from spacy_pii.detect.rules.harmless import NUMBER, harmless_end, word_start
from spacy_pii.detect.rules.hit import Cue, Hit, Spot
from spacy_pii.detect.rules.laws import is_date_of_law
from spacy_pii.detect.rules.markup import fixed_parts
from spacy_pii.detect.rules.shapes import own_shapes
from spacy_pii.detect.rules.sums import sums_in_words
from spacy_pii.findings import Finding, paint
from spacy_pii.lang import Lang
from spacy_pii.lang.vocabulary import patterns
from spacy_pii.settings.rule import Rule
from spacy_pii.text.folding import Folded, fold
from spacy_pii.text.words import part_scripts

#: The labels that the built-in rules cover. Of PERSON and LOCATION they find only passports' lines and coordinates.
LABELS = frozenset(
    {"AGE", "CARD", "DATE", "EMAIL", "IBAN", "ID", "IP", "MONEY", "PHONE", "POSTCODE", "SECRET", "URL", "USERNAME"}
)

_AT_WORD = (
    finance.iban,
    finance.code,
    national.national_number,
    records.device_number,
    records.record_number,
    records.last_digits,
    postcodes.postcode,
)
_AT_DIGIT = (finance.card, finance.money, dates.date, dates.age, phones.phone, network.ipv4)
_AFTER_LETTERS = (records.record_number, finance.code, *_AT_DIGIT)
_OVER_TEXT = (
    network.urls,
    network.ipv6,
    network.mac_addresses,
    credentials.ssh_logins,
    credentials.vendor_keys,
    credentials.private_keys,
    passports.machine_readable_lines,
)
_WITH_CUES = (
    coordinates.coordinates,
    credentials.keys_by_shape,
    recovery_codes.recovery_codes,
    settings_files.delimited_secrets,
    wallets.addresses,
    wallets.seed_phrases,
)
#: Rules whose values may mix scripts.
_IN_ANY_SCRIPT = (
    network.handles,
    network.home_paths,
    credentials.connection_strings,
    credentials.command_passwords,
    credentials.cookies,
)
# In a list of long numbers, the first one's cue holds for all.
_NEXT_IN_LIST = patterns(r"(?: ?[,/] ?|,? <<cues.list_words>> )(?=\d[\d /-]{6})|;? (?=\d{9})")
#: Rules whose hit means something of its own inside a web address. Any other hit inside a longer one is an accident.
_STANDS_INSIDE = frozenset({"EMAIL", "SECRET", "IP", "IBAN", "CARD", "PHONE", "ID"})


def find(text: str, lang: Lang, extra: Sequence[Rule] = ()) -> list[Finding]:
    """What the built-in rules and the `extra` ones find, sorted. Findings may overlap.

    >>> [(f.start_char, f.end_char, f.label) for f in find("MRN: 48-22917, jo%40example.org", Lang("en", "US"))]
    [(5, 13, 'ID'), (15, 31, 'EMAIL')]
    """
    folded = fold(text)
    return folded.to_original(scan(folded, lang, extra))


def scan(folded: Folded, lang: Lang, extra: Sequence[Rule] = ()) -> list[Finding]:
    """As `find`, on the plain view and with offsets into it."""
    own = [hit for rule in extra for hit in apply_rule(rule, folded.text)]
    taken = {(hit.start, hit.end) for hit in own}
    built_in = list(_resolve(list(_built_in(folded, lang))))
    if built_in:
        fixed = paint(len(folded.text), fixed_parts(folded.text))
        built_in = [hit for hit in built_in if hit.label == "SECRET" or not all(fixed[hit.start : hit.end])]
    hits = sorted(
        [*own, *(hit for hit in built_in if (hit.start, hit.end) not in taken)], key=lambda h: (h.start, h.end)
    )
    return [Finding(h.start, h.end, h.label, h.kind, h.score, f"rule:{h.name}") for h in hits]


def _built_in(folded: Folded, lang: Lang) -> Iterator[Hit]:
    parted = part_scripts(folded.text)
    for hit in chain(_numbers(parted, folded.text, lang), own_shapes(folded.text, lang)):
        if hit.label != "DATE" or not is_date_of_law(parted, hit.start, lang):
            yield hit
    yield from sums_in_words(parted, lang)
    yield from network.emails(parted, lang)
    for rule in _OVER_TEXT:
        yield from rule(parted)
    for cued_rule in _WITH_CUES:
        yield from cued_rule(parted, lang)
    yield from secrets.assignments(folded, lang)
    for rule in _IN_ANY_SCRIPT:
        yield from rule(folded.text)


def _numbers(text: str, unparted: str, lang: Lang) -> Iterator[Hit]:
    """The best hit at each word with a digit. A hit's own digits are not tried again.

    Cues are read in the `unparted` text, where one may touch its value, as in Chinese.
    """
    position, list_cue, next_in_list = 0, Cue(), -1
    while number := NUMBER.search(text, position):
        start = word_start(text, number.start(), position)
        spot = Spot(text, start, lang, cue_before(unparted, start, lang))
        if series := dates.series(spot):
            yield from series
            position = series[-1].end
            continue
        skip_to = harmless_end(text, start, spot.cue, lang)
        hit = None if skip_to else _at_word(spot, number)
        if not (hit or skip_to) and start == next_in_list:
            hit = _at_word(spot._replace(cue=list_cue), number)
        if not (hit or skip_to) and (failed := finance.iban_shaped(text, start)) and text[failed[0] - 1].isdigit():
            skip_to = failed[0]  # or its last groups might pass for a phone number
        if hit:
            yield hit
            if hit.label == "ID" and (rest := list(records.rest_of_list(text, hit))):
                yield from rest
                hit = rest[-1]
            if hit.label in ("PHONE", "ID") and (separator := _NEXT_IN_LIST[lang].match(text, hit.end)):
                list_cue, next_in_list = list_cue if start == next_in_list else spot.cue, separator.end()
        position = max(hit.end if hit else skip_to or number.end(), number.start() + 1)


def _at_word(spot: Spot, number: re.Match[str]) -> Hit | None:
    text, digit = spot.text, number.start()
    if spot.start == digit:
        return _best(spot, _AT_WORD + _AT_DIGIT)
    if hit := _best(spot, _AT_WORD):
        return hit
    # The letters may be a cue or a currency that lost its space: MRN4711, EUR50, IBANDE89.
    if digit - spot.start > 2 and (hit := finance.iban(spot._replace(start=digit - 2))):
        return hit
    if not number[0].isdigit():
        return None
    return _best(Spot(text, digit, spot.lang, cue_before(text, digit, spot.lang)), _AFTER_LETTERS)


def _best(spot: Spot, rules: Iterable[Callable[[Spot], Hit | None]]) -> Hit | None:
    hits = [hit for rule in rules if (hit := rule(spot))]
    return max(hits, key=lambda hit: (hit.end, hit.score)) if hits else None


def _resolve(hits: list[Hit]) -> Iterator[Hit]:
    """Keep the surest hit of each extent, and drop those that are only a piece of another."""
    # In login:password@host, the password and the host look like an e-mail address.
    passwords = {hit.end for hit in hits if hit.name == "connection_password"}
    outer = None
    for hit in sorted(hits, key=lambda h: (h.start, -h.end, -h.score)):
        if hit.label == "EMAIL" and not passwords.isdisjoint(range(hit.start, hit.end)):
            continue
        if not outer or hit.end > outer.end:
            outer = hit
            yield hit
        elif outer.label == "URL" and hit.label in _STANDS_INSIDE:
            yield hit
