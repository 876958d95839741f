"""The other forms in which a model writes a surrogate, each with the original in the same form."""

import re
from collections.abc import Iterator
from datetime import date

from spacy_pii.detect.rules.national import is_national
from spacy_pii.lang import Lang, parse_lang
from spacy_pii.lang.names import lexicon
from spacy_pii.lang.tables import tables, words
from spacy_pii.policy.modes import CODES
from spacy_pii.restoring.entries import entries_of
from spacy_pii.restoring.result import Result
from spacy_pii.text.dates import DateOrder, date_order, read, tokenise
from spacy_pii.text.escapes import plain
from spacy_pii.text.words import normalise
from spacy_pii.vault.entries import Entry

_IN_DIGITS = ("{y}-{m:02}-{d:02}", "{y}/{m:02}/{d:02}", "{y}{m:02}{d:02}", "{d:02}.{m:02}.{y}", "{d}.{m}.{y}")
_DAY_FIRST = ("{d:02}/{m:02}/{y}", "{d}/{m}/{y}", "{d:02}-{m:02}-{y}")
_MONTH_FIRST = ("{m:02}/{d:02}/{y}", "{m}/{d}/{y}", "{m:02}-{d:02}-{y}")
_IN_ENGLISH = (
    *("{name} {d}, {y}", "{name} {d} {y}", "{name} {d:02}, {y}", "{name} {d}{th}, {y}", "{name} {d}{th} {y}"),
    *("{d} {name} {y}", "{d:02} {name} {y}", "{d}{th} {name} {y}", "{d}{th} of {name} {y}", "{d}{th} of {name}, {y}"),
    *("{short} {d}, {y}", "{short}. {d}, {y}", "{d} {short} {y}", "{d:02} {short} {y}", "{d:02}-{short}-{y}"),
)


def with_variants(result: Result) -> Iterator[Entry]:
    """Yield a result's entries, those of the values that stayed, and the variants of the replaced ones."""
    lang = parse_lang(result._trail.lang)
    order = date_order((plain(result._value(f)) for f in result.findings if f.label == "DATE"), lang)
    national = {result._value(f) for f in result.findings if f.label == "ID" and is_national(f.kind or "")}
    for entry in entries_of(result, kept=True):
        new, old = plain(entry.new), plain(entry.original)
        if entry.label in CODES and len(new) > 3 and not re.fullmatch(r"(?:19|20)\d\d", new):
            entry = entry._replace(neighbours=())  # a model passes an id on among any words
        if new == old:
            yield entry
            continue
        same, forms, label = None, list[tuple[str, str]](), entry.label
        if entry.label == "DATE" and (ours := _day(new, lang, order)) and (theirs := _day(old, lang, order)):
            same, forms = str(theirs), list(zip(_written(ours, lang), _written(theirs, lang), strict=True))
        elif entry.label in ("CARD", "IBAN") or entry.original in national:
            forms, label = _last_four(new, old), "CARD"
        elif entry.label == "PERSON" and not entry.neighbours:
            forms = _names(new, old, lang)
        yield entry._replace(identity=same or entry.identity)
        for form, its in dict.fromkeys(forms):
            if form != its:
                yield Entry(form, its, label, same or normalise(its), False)


def _day(value: str, lang: Lang, order: DateOrder) -> date | None:
    readings = read(value, tokenise(value, lang), lang, order)
    if len(readings) != 1 or len(readings[0].fields) != 3 or not (day := readings[0].anchor()):
        return None
    is_last_century = readings[0].fields["y"].sort == "n" and day > date.today()
    return day.replace(year=day.year - 100) if is_last_century else day


def _written(day: date, lang: Lang) -> list[str]:
    """Return a day in each format. Where two formats give one text, the first decides what it means."""
    name, short = (series[day.month - 1] for series in tables("en")["months"])
    ending = "th" if 10 < day.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
    ordered = _DAY_FIRST + _MONTH_FIRST if lang.day_first else _MONTH_FIRST + _DAY_FIRST
    fields = {"y": day.year, "m": day.month, "d": day.day, "name": name, "short": short, "th": ending}
    forms = [form.format_map(fields) for form in (*_IN_DIGITS, *ordered, *_IN_ENGLISH)]
    if lang.code == "en":
        return forms
    from babel.dates import format_date  # slow to load

    return [format_date(day, width, locale=lang.code) for width in ("long", "medium")] + forms


def _last_four(new: str, old: str) -> list[tuple[str, str]]:
    ours, theirs = normalise(new), normalise(old)
    return [(ours[-4:], theirs[-4:])] if len(ours) > 7 and (ours[-4:] + theirs[-4:]).isdecimal() else []


def _names(new: str, old: str, lang: Lang) -> list[tuple[str, str]]:
    """Return a name's part in the plural, or a full name joined up, as in a login or a file's name."""
    ours, theirs = ([w for w in name.split() if normalise(w) not in words("titles")] for name in (new, old))
    if len(ours) != len(theirs) or not ours or not all(len(word) > 1 and word.isalpha() for word in ours):
        return []
    if len(ours) == 1:
        one, its = (name + ("es" if re.search("(?:[sxz]|[cs]h)$", name) else "s") for name in (ours[0], theirs[0]))
        return [] if lexicon(lang).has(normalise(one)) or new != ours[0] else [(one, its)]
    forms = ("{0}{1}", "{1}{0}", "{0[0]}{1}")
    return [(form.format(ours[0], ours[-1]), form.format(theirs[0], theirs[-1])) for form in forms]
