"""Everything in a result that a reply may repeat: whole surrogates, and the parts and short forms of names."""

import re
from collections.abc import Iterable, Iterator, Sequence

from spacy_pii.detect.weekdays import without_weekday
from spacy_pii.findings import Finding
from spacy_pii.lang import Lang, parse_lang
from spacy_pii.lang.names import lexicon
from spacy_pii.lang.tables import tables, words
from spacy_pii.lang.vocabulary import entry as language_entry
from spacy_pii.policy.modes import CODES, identity
from spacy_pii.restoring.inflected import inflected_forms, language_of
from spacy_pii.restoring.result import Result
from spacy_pii.surrogates import Assignment
from spacy_pii.surrogates.inflection import suffix_of
from spacy_pii.text.escapes import plain
from spacy_pii.text.generic import own_words
from spacy_pii.text.words import SYLLABLE, TOKEN, WORD, normalise
from spacy_pii.vault.entries import Entry, words_of

#: With this many letters and digits, a surrogate is no coincidence.
DISTINCT = 7
_PLACEHOLDER = re.compile(r"<[A-Z][A-Z0-9_]*_[0-9a-f]+>")  # a tag or a hash
_PART_LABELS = {"name": "PERSON", "firm": "ORG", "city": "LOCATION", "state": "LOCATION", "country": "LOCATION"}
_REACH = 40
_LINE = 7  # the digits of a phone number that its surrogate changes


def entries_of(result: Result, *, kept: bool) -> list[Entry]:
    """A result's entries. With `kept`, values that stayed are listed too, since they make a surrogate ambiguous."""
    reads_plainly = {new for _, _, new in result._trail.decoded}
    result = result._with_decoded()
    found: dict[Entry, None] = {}
    slots: dict[str, list[Assignment]] = {}
    for made in {(made.slot, made.surrogate): made for made in result._trail.assignments}.values():  # parts repeat them
        slots.setdefault(normalise(made.surrogate), []).append(made)
    lang = parse_lang(result._trail.lang)
    inflected = inflected_forms([made for listed in slots.values() for made in listed], lang)
    for made, form, _ in inflected:
        slots.setdefault(normalise(form), [made])
    written: set[str] = set()
    for finding in result.findings:
        new, original = finding.replacement, result._value(finding)
        if not new or finding.start_char in result._trail.repeated or (new == original and not kept):
            continue
        if finding.start_char in result._trail.coded:  # like a secret, it is itself only letter for letter
            if new not in reads_plainly:
                found[Entry(new, original, "SECRET", original, True)] = None
            continue
        if _PLACEHOLDER.fullmatch(plain(new).strip('"\\')) and new != original:
            found[Entry(new, original, "TAG", identity(finding.label, original), True)] = None
            continue
        found |= dict.fromkeys(_forms(result, finding, original, new, slots))
        if new != original and slots:
            written.add(" ".join(words_of(plain(new))))
    found |= dict.fromkeys(_parts(result, written, inflected))
    return list(found)


def neighbours(text: str, start: int, end: int) -> tuple[str, str]:
    """The words before and after a stretch of a text, if they are on its line."""
    before = TOKEN.findall(text[max(0, start - _REACH) : start].rpartition("\n")[2])
    after = TOKEN.findall(text[end : end + _REACH].partition("\n")[0])
    return normalise(before[-1]) if before else "", normalise(after[0]) if after else ""


def _forms(
    result: Result, finding: Finding, original: str, new: str, slots: dict[str, list[Assignment]]
) -> Iterator[Entry]:
    label, text = finding.label, plain(new)
    symbols, same = normalise(text), identity(label, original)
    drawn = [made for made in slots.get(symbols, ()) if not made.slot.startswith(("town:", "street:", "domain:"))]
    is_shared = label == "ORG" and len(slots.get(symbols, ())) > 1  # an institution may draw the same town as a city
    if len(drawn) == 1 and new != original and not is_shared:  # "USA" and "United States" are one country
        same = drawn[0].slot
    elif label in ("PERSON", "ORG", "LOCATION", "ADDRESS"):
        same = normalise(plain(original), umlauts="spells_out_umlauts" in tables(parse_lang(result._trail.lang).code))
    elif label == "PHONE" and (line := _line(text, plain(original))):
        same = f"PHONE:{line}"  # one number, with and without its country code
    if needs_context_to_restore(label, text, symbols):
        around = neighbours(result.text, finding.new_start_char or 0, finding.new_end_char or 0)
        yield Entry(new, original, label, same, False, around)
        return
    yield Entry(new, original, label, same, _is_whole(label, text))
    if new == original:
        return
    if label in CODES and len(symbols) >= DISTINCT and len(words_of(symbols)) < len(words_of(text)):
        yield Entry(re.sub(r"[\W_]", "", text), re.sub(r"[\W_]", "", plain(original)), label, same, True)
    lang = parse_lang(result._trail.lang)
    if label == "PHONE" and (line := _line(text, plain(original))):
        yield from (Entry(form, old, label, same, True) for form, old in _dialled(text, line, lang))
    if label == "DATE" and (bare := without_weekday(new, lang)) != new and len(words_of(bare)) > 1:
        old = without_weekday(original, lang)
        yield Entry(bare, old, label, identity(label, old), False)
    if label in ("ORG", "LOCATION", "ADDRESS") and (ending := _shared_ending(new, original, lang)):
        bare, old = new.removesuffix(ending), original.removesuffix(ending)
        if normalise(bare) not in slots and not needs_context_to_restore(label, bare, normalise(bare)):
            yield Entry(bare, old, label, normalise(old), _is_whole(label, bare))
    if label == "PERSON":
        yield from _short_forms(text, plain(original))
    if "\n" in new and new.count("\n") == original.count("\n"):
        for line, old in zip(new.split("\n"), original.split("\n"), strict=True):
            if len(normalise(line)) + len(words_of(line)) > 5:
                yield Entry(line.strip(), old.strip(), label, normalise(old), False)


def _shared_ending(new: str, original: str, lang: Lang) -> str:
    """The suffix or the particle that was found with a value, and that a reply may change."""
    code = language_of(new, lang).code
    endings = [suffix_of(new, code), *(own_words(code, "particles") if SYLLABLE.match(new[-1]) else ())]
    return max(
        (ending for ending in endings if new.endswith(ending) and original.endswith(ending)), key=len, default=""
    )


def _line(new: str, original: str) -> str | None:
    """A phone number's last seven digits, if its surrogate differs in nothing else."""
    ours, theirs = (re.sub(r"\D", "", number) for number in (new, original))
    return theirs[-_LINE:] if len(ours) == len(theirs) > _LINE and ours[:-_LINE] == theirs[:-_LINE] else None


def _dialled(new: str, line: str, lang: Lang) -> Iterator[tuple[str, str]]:
    """A surrogate as it is dialled from abroad and at home, and in the same form the number that ends in `line`."""
    import phonenumbers  # slow to load, and most texts have no phone number

    try:
        number = phonenumbers.parse(new, lang.region)
    except phonenumbers.NumberParseException:
        return
    if not re.sub(r"\D", "", new).endswith(str(number.national_number)):  # it has an extension
        return
    style = phonenumbers.PhoneNumberFormat
    compact, abroad, home = (
        phonenumbers.format_number(number, form) for form in (style.E164, style.INTERNATIONAL, style.NATIONAL)
    )
    for form in (compact, f"00{compact[1:]}", abroad, home, re.sub(r"\D", "", home)):
        places = [digit.start() for digit in re.finditer(r"\d", form)]
        if len(places) > _LINE and words_of(form) != words_of(new):
            old = dict(zip(places[-_LINE:], line, strict=True))
            yield form, "".join(old.get(at, char) for at, char in enumerate(form))


def needs_context_to_restore(label: str, text: str, symbols: str) -> bool:
    """Return whether the surrogate is short enough to occur by chance, as an age, a year or a state's code is."""
    if label == "DATE":
        return len(TOKEN.findall(text)) < 2 and len(symbols) < 6 + symbols.isalpha() * 9
    if label == "AGE":
        return len(TOKEN.findall(text)) < 2
    if label == "MONEY":
        return text.isdecimal() and len(text) < 5
    if label in _PART_LABELS.values() and SYLLABLE.match(text):
        return len(text) < 2
    if label == "PERSON":
        return all(len(word) == 1 for word in TOKEN.findall(text)) and len(symbols) < 3
    return len(symbols) < 3 + (label != "ORG" or not symbols.isalpha()) or (text.isdecimal() and len(text) < 5)


def _is_whole(label: str, text: str) -> bool:
    if label == "PERSON":
        if SYLLABLE.match(text):
            return len(text) > 2
        generic = words("titles", "particles", "suffixes")
        return sum(len(word) > 1 and normalise(word) not in generic for word in re.findall(WORD, text)) > 1
    # A handle of one word is a surname in small letters.
    return label not in ("DATE", "AGE") and not (label not in ("LOCATION", "ORG", "SECRET") and _is_word(text))


def _is_word(text: str) -> bool:
    return bool(re.fullmatch(r"@?[^\W\d_]+", text))


def _short_forms(new: str, original: str) -> Iterator[Entry]:
    """Forms such as "A. Dougherty" and "Anna D.", whose initials would stay if only the parts were restored."""
    ours, theirs = new.split(), original.split()
    if len(ours) == len(theirs) > 1 and all(len(w) > 2 and w.isalpha() for w in (ours[0], ours[-1])):
        for form in ("{0[0]}. {1}", "{0} {1[0]}."):
            old = form.format(theirs[0], theirs[-1])
            yield Entry(form.format(ours[0], ours[-1]), old, "PERSON", normalise(old), False)


def _parts(result: Result, written: Iterable[str], inflected: list[tuple[Assignment, str, str]]) -> Iterator[Entry]:
    """The names and places inside the surrogates. A known name that was never written out is none of them."""
    shown = " ".join(written)
    shown_words, lang = set(shown.split()), parse_lang(result._trail.lang)
    forms: dict[Assignment, dict[str, str]] = {}
    for made, form, old in inflected:
        forms.setdefault(made, {})[form] = old
    for made in result._trail.assignments:
        least = 2 if SYLLABLE.match(made.surrogate) else 3
        if not (label := _PART_LABELS.get(made.slot.partition(":")[0])) or len(made.surrogate) < least:
            continue
        its = words_of(made.surrogate)
        is_inflected = any(shown_words.issuperset(words_of(form)) for form in forms.get(made, ()))
        if not shown_words.issuperset(its) and "".join(its) not in shown and not is_inflected:
            continue
        # Under its own label a form needs its capital, since in lower case it may be an ordinary word.
        yield from (Entry(form, old, "INFLECTED", made.slot, False) for form, old in forms.get(made, {}).items())
        original = made.original
        if label == "PERSON" and (original.islower() or original.isupper()):
            original = original.title()
        yield Entry(made.surrogate, original, label, made.slot, False)
        # Some languages write the genitive without an apostrophe.
        after_s = language_entry(lang.code, "names.genitive_after_s")
        if label == "PERSON" and after_s is not None and not lexicon(lang).has(f"{its[-1]}s"):
            ending = "s" if original[-1] not in "sxzß" else after_s
            yield Entry(f"{made.surrogate}s", original + ending, label, f"{made.slot}s", False)
    yield from _unspaced_names(result)


def _unspaced_names(result: Result) -> Iterator[Entry]:
    """Full names without the title or the particle that was found with them. A one-character surname needs this."""
    made = (each for each in result._trail.assignments if each.slot.startswith("name:"))
    originals = {each.surrogate: each.original for each in made if SYLLABLE.match(each.surrogate)}
    for finding in result.findings if originals else ():
        new = finding.replacement or ""
        for given in (new[1:size] for size in range(2, min(len(new), 5))):
            old = originals.get(new[0], "") + originals.get(given, "")
            if new[0] in originals and given in originals and result._value(finding).startswith(old):
                yield Entry(new[0] + given, old, "PERSON", normalise(old), False)


class Listed:
    """The entries of some results, all of which may be restored."""

    def __init__(self, results: Iterable[Result], *, kept: bool = True) -> None:
        self._entries: dict[tuple[str, ...], list[tuple[Entry, bool]]] = {}
        self._sizes: dict[str, set[int]] = {}
        for entry in dict.fromkeys(entry for result in results for entry in entries_of(result, kept=kept)):
            if its := tuple(words_of(plain(entry.new))):
                self._entries.setdefault(its, []).append((entry, True))
                self._sizes.setdefault(its[0], set()).add(len(its))

    def sizes(self, first: str) -> Sequence[int]:
        return sorted(self._sizes.get(first, ()))

    def entries(self, words: Sequence[str]) -> Sequence[tuple[Entry, bool]]:
        return self._entries.get(tuple(words), ())
