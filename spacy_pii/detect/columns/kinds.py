"""The kind of one column, before its keys are compared with those of other columns."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from spacy_pii.cells import Column
from spacy_pii.detect.columns.samples import Sample
from spacy_pii.detect.columns.values import NUMBER, OPAQUE, TOKEN, is_code, is_supported_name, key_of
from spacy_pii.detect.detector import Detector
from spacy_pii.detect.fields import headers
from spacy_pii.detect.fields.field import Field
from spacy_pii.findings import Finding, is_prediction
from spacy_pii.text.dates import COMPACT_DATE, COMPACT_TIME, ISO_DATE
from spacy_pii.text.words import split

#: How many distinct values the detectors read.
_READ = 30
#: Fewer distinct values than this show too little without a header.
_FEW = 5
_COMPACT = re.compile(rf"{COMPACT_DATE}(?:{COMPACT_TIME})?")
_UNIX_TIME = re.compile(r"1\d{9}(?:\d{3})?")
_ANGLE = re.compile(r"[-+]?(?:1[0-7]\d|\d?\d)[.,]\d+")
_WORD = re.compile(r"[^\W\d_]{2}")
_LOGIN = re.compile(r"[\w-]+(?:\.[\w-]+)?")
_BY_RULES = ("DATE", "EMAIL", "PHONE", "ID")
_BY_MODEL = ("PERSON", "ORG", "LOCATION", "ADDRESS")


def decide_kind(sample: Sample, codes: Sequence[Sample], detector: Detector) -> Column:
    """Return the first decision that the header or the values support. `codes` are its table's columns of codes."""
    return (
        _by_header(sample)
        or (None if sample.values else Column("text", reason="the sample has no value"))
        or _by_code(sample, codes)
        or _by_rules(sample, detector)
        or _without_words(sample)
        or _with_words(sample, detector)
    )


def label_alike(decided: Mapping[Sample, Column]) -> dict[Sample, Column]:
    """Return the columns that mostly repeat the names or places of another, as an order does its customer's."""
    labels = {value: c.label for s, c in decided.items() if c.label in _BY_MODEL for value in s.distinct}
    found = {}
    for sample, column in decided.items():
        if column.kind in ("text", "category", "description") and not sample.heading.is_category:
            for label, count in Counter(filter(None, map(labels.get, sample.distinct))).most_common(1):
                if count > 2 and count >= 0.7 * len(sample.distinct):
                    found[sample] = Column("personal", label, reason="another column has the same values")
    return found


def label_logins(decided: Mapping[Sample, Column]) -> dict[Sample, Column]:
    """Return the columns whose values are mostly one word that is made of their row's name, as `skrause` is."""
    names: dict[tuple[str, tuple[int, ...]], list[str]] = {}
    for sample in (sample for sample, column in decided.items() if column.label == "PERSON"):
        for place, name in sample.values.items():
            names.setdefault((sample.table, place), []).extend(word for word in split(name) if len(word) > 2)
    found = {}
    for sample, column in decided.items():
        if column.kind in ("text", "category") and all(map(_LOGIN.fullmatch, sample.distinct)):
            logins = (("".join(split(v)), names.get((sample.table, place), ())) for place, v in sample.values.items())
            if 2 * sum(any(w in login and w != login for w in words) for login, words in logins) > len(sample.values):
                found[sample] = Column("personal", "USERNAME", reason="the values are made of their row's name")
    return found


def _share(values: Sequence[str], test: Callable[[str], object]) -> float:
    """The share of values that pass a test. Without values, nothing speaks against it."""
    return sum(map(bool, map(test, values))) / len(values) if values else 1


def _spread(values: Sequence[str]) -> Sequence[str]:
    return values[:: -(-len(values) // _READ) or 1]


def _by_header(sample: Sample) -> Column | None:
    heading, values = sample.heading, sample.distinct
    meaning = heading.meaning
    if heading.is_free_text and not meaning:
        return Column("text", reason="the header names free text")
    if heading.is_position and not heading.is_time and _share(values, _ANGLE.fullmatch) > 0.5:
        return Column("position", reason="the header names a coordinate")
    is_credential = meaning and meaning.label in ("SECRET", "USERNAME")
    if values and not is_credential and _share(values, lambda value: OPAQUE.fullmatch(key_of(value))) > 0.5:
        if heading.is_thing:
            return Column("code", reason="the header names a thing")
        return Column("key", reason="the values are random ids")
    if not meaning:
        return None
    if meaning.label == "ID":
        if _share(values, lambda value: TOKEN.fullmatch(value) or headers.whole_cell(value, meaning)) > 0.5:
            is_flag = len(values) <= 3 and sample.repeats and not heading.is_key and _share(values, str.isalpha) == 1
            return None if is_flag else Column("key", detail=meaning.kind, reason="the header names an id")
    elif (meaning.sure or meaning.label == "DATE") and _share(values, lambda v: headers.whole_cell(v, meaning)) > 0.5:
        return Column("personal", meaning.label, meaning.kind, reason="the header says so")
    return None


def _by_code(sample: Sample, codes: Sequence[Sample]) -> Column | None:
    is_description = sample.heading.is_description and any(map(sample.follows, codes))
    return Column("description", reason="each code has one description") if is_description else None


def _read(sample: Sample, values: Iterable[str], detector: Detector, *, uses_model: bool) -> dict[str, list[Finding]]:
    fields = (Field.value(sample.keys, value)._replace(uses_model=uses_model) for value in values)
    return {field.text: detector.detect_field(field, detector.language(field.text), {}) for field in fields}


def _whole(found: dict[str, list[Finding]]) -> Counter[str]:
    """For each label, how many values are mostly one finding."""
    return Counter(
        label
        for value, findings in found.items()
        for label in {f.label for f in findings if 2.5 * (f.end_char - f.start_char) >= len(value)}
    )


def _by_rules(sample: Sample, detector: Detector) -> Column | None:
    heading, values = sample.heading, _spread(sample.distinct)
    detail = heading.meaning.kind if heading.meaning and heading.meaning.label == "DATE" else None
    if heading.is_code:
        return None
    if not heading.is_key and not heading.is_measure and _share(values, _COMPACT.fullmatch) >= 0.9:
        return Column("personal", "DATE", detail, reason="the values are dates")
    if _share(values, ISO_DATE.fullmatch) == 1 or (heading.is_time and _share(values, _UNIX_TIME.fullmatch) > 0.9):
        return Column("personal", "DATE", detail, reason="the values are dates")
    if heading.is_measure and _share(values, NUMBER.fullmatch) == 1:
        return None
    found = _read(sample, values, detector, uses_model=False)
    for label, count in _whole(found).most_common(1):
        if label in _BY_RULES and count >= 0.8 * len(values) and all(len(value.split()) <= 6 for value in values):
            if label == "ID":
                return Column("key", detail=next(f.kind for fs in found.values() for f in fs), reason="rules find ids")
            return Column("personal", label, detail, reason="the rules find this in the values")
    is_mixed = _share(values, found.get) > 0.3 and _share(values, NUMBER.fullmatch) < 1
    return Column("text", reason="the rules find something in many values") if is_mixed else None


def _without_words(sample: Sample) -> Column | None:
    """Numbers, and codes such as E11.9."""
    heading, values = sample.heading, sample.distinct
    # A stray "#DIV/0!" or "refused" is read as text by itself.
    if _share(list(sample.values.values()), NUMBER.fullmatch) >= 0.9 and all(len(v.split()) < 5 for v in values):
        values = list(filter(NUMBER.fullmatch, values))
    is_number = _share(values, NUMBER.fullmatch) == 1
    if heading.is_code and all(len(value.split()) == 1 for value in values):
        return Column("code", reason="the header names a code")
    if not is_number and not all(map(is_code, values)):
        return None
    if heading.is_thing or (heading.is_category and not is_number):
        return Column("measure" if is_number and not heading.is_key else "code", reason="the header names a thing")
    is_whole = all(map(str.isdecimal, values))
    if is_number and ((heading.is_measure and not heading.is_key) or not is_whole):
        return Column("measure", reason="the values are numbers")
    digits = [sum(map(str.isdecimal, value)) for value in values]
    if min(digits) >= 5 + is_whole and max(digits) - min(digits) <= (min(digits) > 6):
        if len(values) < _FEW and not heading.is_key:
            return Column("text", reason="a few long numbers")
        if heading.is_key or not sample.repeats or len(values) > 4 * _FEW:
            return Column("key", reason="the values are long numbers of one length")
    if is_number and not heading.is_key:
        is_doubtful = len(values) < _FEW and max(digits) >= 5
        return Column("text" if is_doubtful else "measure", reason="the values are numbers")
    if is_number or sample.repeats or max(map(len, values)) <= 4 or (heading.is_key and max(digits) < 5):
        return Column("code", reason="the values are short codes, or recur")
    return Column("text", reason="the values have no common form")


def _with_words(sample: Sample, detector: Detector) -> Column:
    heading = sample.heading
    worded = [value for value in sample.distinct if _WORD.search(value) and not NUMBER.fullmatch(value)]
    longest = max((len(value.split()) for value in worded), default=0)
    staying = Column("category" if longest <= 3 else "description")
    if longest > 30:
        return Column("text", reason="some values are long")
    wording = set(worded)
    repeats = sum(value in wording for value in sample.values.values()) >= max(4, 2 * len(worded)) or sample.repeats
    is_named = heading.is_category and (longest <= 6 or repeats)
    if not is_named and not repeats and len(worded) < _FEW:
        return Column("text", reason="the sample has few values")
    found = _read(sample, values := _spread(worded), detector, uses_model=True)
    if model := detector.model:  # "rain" is no surname
        found |= {v: [] for v in values if v.islower() and all(map(model.splitter.is_common, v.split()))}
    names = [v for v in values if any(is_supported_name(v, f, detector) for f in found[v] if is_prediction(f))]
    if repeats:  # nor is an abbreviation such as "rk"
        found |= {v: [] for v in values if v.islower() and len(v.rstrip(".")) <= 3 and v not in names}
    for label, count in _whole(found).most_common(1):
        # The model takes many a drug for a surname, so under such a header it needs the lists of names to agree.
        is_believed = not is_named or (label == "PERSON" and 3 * len(names) >= len(values))
        if label in _BY_MODEL and is_believed and count >= 0.7 * len(values) and longest <= 8:
            return Column("personal", label, reason="the model finds this in the values")
    if (is_named and not heading.meaning) or (is_named and not heading.person_rank and not names):
        return staying._replace(reason="the header names a category")
    is_personal = heading.meaning or heading.person_rank or heading.is_reference
    if repeats and not is_personal and (not values or _share(values, found.get) <= 0.25):
        return staying._replace(reason="the values recur")
    return Column("text", reason="the values vary")
