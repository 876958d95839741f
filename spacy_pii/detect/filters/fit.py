"""Filters that make a prediction fit its label: in its shape, and in where it starts and ends."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from spacy_pii.detect.filters.evidence import Evidence
from spacy_pii.detect.rules import program_text
from spacy_pii.detect.rules.cues import cue_before
from spacy_pii.findings import Finding
from spacy_pii.lang import tables
from spacy_pii.lang.vocabulary import patterns
from spacy_pii.text.numbers import read_spelled
from spacy_pii.text.words import normalise, split

_REACH = 64
_UUID = re.compile(r"(?<![^\W_])[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}(?![^\W_])")
_JOINED = re.compile(r"[A-Za-z\d]++(?>(?:_[A-Za-z\d]++)+)")
_APOSTROPHE_NAME = re.compile(r"\b[A-Z][a-z]{0,12}'(?!(?:s|d|ll|re|ve|t|m|n)\b)[a-z]{2,20}\b")
#: The tokens to which a label grows, each after a character that it has.
_TOKENS = {
    "": [("-", _UUID)],
    "PERSON": [("-", _UUID), ("'", _APOSTROPHE_NAME)],
    "SECRET": [("-", _UUID), ("_", _JOINED)],
}
_NAME_WITH_PARTICLES = re.compile(r"(?P<given>[A-ZÀ-Þ][\w-]{1,30})(?P<particles>(?: [a-z]{2,3}){2}) [A-ZÀ-Þ]\w{1,30}")
_CLUSTER = re.compile(r"[!#-&*+\--:=?-Z_a-z~]+")
_ASCII_VALUE = re.compile(r"[!-~](?:[ -~]*[!-~])?")
_LATIN = re.compile(r"[\0-\u024f]*")
_WORDS_AFTER = re.compile(r"(?<=\d)(?: [a-z]{2,20}){1,3}\Z")
_IN_ASCII = ("EMAIL", "IP", "PHONE", "IBAN", "CARD")

# Also mistyped, masked or disguised: 203.0.113.999, 203.0.x.x, 203[.]0[.]113[.]9, 203-0-113-9.
_IP = re.compile(
    r"(?<!\d)\d{1,4}([-.,_ ]|\W{1,3}(?:[a-z]{3,5}\W{1,2})?)(?:[\dxX*]{1,4}\1){2}[\dxX*]{1,4}"
    r"|(?:[\da-fA-F]{1,4}:){3}[\da-fA-F]|[\da-fA-F]{4}::|\d{1,3}\.\d{1,3}\.\d{1,3}\W{1,3}\.\W{0,2}\d"
)
_OWN_ADDRESS = re.compile(r"/?(?:0\.0\.0\.0|127\.0\.0\.1|(?:0:){7}[01])(?::\d{1,5})?")
_AT = patterns(r"(?i)@|%40|[\W_]<<emails.at>>[\W_]")
_WEB = patterns(r"(?i)\w\W?\.\W?[^\W\d_]{2}|/|\W<<emails.dot>>\W")
_QUANTITY = patterns(r"(?i)\d[\d.,]{0,12} ?<<numbers.counted>>", own=True)
_WORD_BEFORE, _WORD_AFTER = re.compile(r"(?<!\S)([^\W\d_]{4,20}) \Z"), re.compile(r" ([^\W\d_]{4,20})(?![\w@=/-])")
_RELATIVE = re.compile(r"\.{0,2}/\w")
_HOST = re.compile(r"(?:[a-z\d-]+\.)+[a-z]{2,3}")
_VERSION = re.compile(r"\d{1,4}(?:\.\d{1,3}){1,2}(?:[-+~].*)?")
_CODE_WORD = re.compile(r"[a-z]{1,12}\d{1,3}[a-z]?|\w*[a-z]_[a-z]\w*|[a-z]+[A-Z][a-z]{2}\w*")
_NO_DATE = re.compile(r"(?!(?:19|20)\d\d[01]\d[0-3]\d|1\d{9}(?:\d{3})?\Z)\d{9,}")


def trim_neighbours(predictions: list[Finding], evidence: Evidence) -> Iterator[Finding]:
    """Leave out the ordinary words after a number, and the text of another script that touches a number or address."""
    text = evidence.text
    for prediction in predictions:
        start, end = prediction.span
        if prediction.label in _IN_ASCII:
            values = list(_ASCII_VALUE.finditer(text, start, end))
            if len(values) == 1 and not _LATIN.fullmatch(text, start, end) and _has_no_space(text, start, end):
                start, end = values[0].span()
            words = _WORDS_AFTER.search(text, start, end) if prediction.label != "EMAIL" else None
            if words and all(evidence.is_common(w) and not _is_number(w, evidence) for w in words[0].split()):
                end = words.start()
        yield prediction.at(start, end)


def _has_no_space(text: str, start: int, end: int) -> bool:
    """Whether a value was only grown over its neighbours: it is whole without them."""
    return bool(re.search(r"\w@\w[\w-]*\.\w|(?:\d\D?){7}", text[start:end], re.ASCII))


def grow_to_tokens(predictions: list[Finding], evidence: Evidence) -> Iterator[Finding]:
    """Cover the whole of a UUID, of a login with underscores, and of a name with an apostrophe."""
    text = evidence.text
    for prediction in predictions:
        start, end = prediction.span
        if prediction.label == "PERSON" and (surname := _after_particles(start, end, evidence)):
            end = surname
        for sign, pattern in _TOKENS.get(prediction.label, _TOKENS[""]):
            if text.find(sign, max(0, start - _REACH), end + _REACH) < 0:
                continue
            for token in pattern.finditer(text, max(0, start - _REACH), end + _REACH):
                if token.start() < end and start < token.end():
                    start, end = min(start, token.start()), max(end, token.end())
                    if pattern is _UUID and prediction.label != "SECRET" and token.span() == (start, end):
                        prediction = replace(prediction, label="ID")
        yield prediction.at(start, end)


def grow_lower_case_names(predictions: list[Finding], evidence: Evidence) -> Iterator[Finding]:
    """Without capitals the model may see half a name. A listed name beside it that is no everyday word is the rest."""
    text = evidence.text

    def is_rest(word: re.Match[str]) -> bool:
        return word[1].islower() and evidence.is_name(normalise(word[1])) and not evidence.is_common(word[1])

    for prediction in predictions:
        start, end = prediction.span
        if prediction.label == "PERSON" and text[start:end].islower():
            if (word := _WORD_BEFORE.search(text, max(0, start - 30), start)) and is_rest(word):
                start = word.start()
            if (word := _WORD_AFTER.match(text, end)) and is_rest(word):
                end = word.end()
        yield prediction.at(start, end)


def _after_particles(start: int, end: int, evidence: Evidence) -> int | None:
    """Where the surname ends that follows given names and two particles, as in "Jean de la Tour"."""
    name = _NAME_WITH_PARTICLES.match(evidence.text, start)
    if not name or name.end() <= end or not tables.words("particles").issuperset(name["particles"].split()):
        return None
    return name.end() if all(evidence.names.role(word) != "surname" for word in split(name["given"])) else None


def drop_quantities(predictions: list[Finding], evidence: Evidence) -> list[Finding]:
    """Drop a sum that is a number with a unit, as a dose is."""
    quantity = _QUANTITY[evidence.lang]
    return [p for p in predictions if not (p.label == "MONEY" and quantity.fullmatch(evidence.text, *p.span))]


def fit_labels(predictions: list[Finding], evidence: Evidence) -> Iterator[Finding]:
    """Relabel a prediction that cannot be what its label says, or drop it if it cannot identify anyone."""
    for prediction in predictions:
        fits = _FITS.get(prediction.label)
        value = evidence.text[slice(*prediction.span)]
        if prediction.label == "IP" and _OWN_ADDRESS.fullmatch(value):
            continue
        if not fits or fits(value, _cluster(evidence.text, *prediction.span), evidence):
            yield prediction
        elif label := _other_label(prediction, value, evidence):
            yield replace(prediction, label=label)


def _cluster(text: str, start: int, end: int) -> str:
    """A value with all that is joined to it, since the model may have marked only a piece."""
    before = _CLUSTER.match(text[max(0, start - _REACH) : start][::-1])
    after = _CLUSTER.match(text, end, end + _REACH)
    return text[start - (before.end() if before else 0) : after.end() if after else end]


def _other_label(prediction: Finding, value: str, evidence: Evidence) -> str | None:
    text, start, lang = evidence.text, prediction.start_char, evidence.lang
    words = split(re.sub(r"\d+", " ", value))
    if _HOST.fullmatch(value) and words:
        return "URL"
    if any(map(evidence.is_name, words)) or (words and program_text.follows_owner(text, start, lang)):
        return "PERSON" if value.istitle() and value.replace(" ", "").isalpha() else "USERNAME"
    if cue_before(text, start, lang).says("ip") and prediction.label == "IP" and value[0].isdigit():
        return "IP"
    if any(sum(map(str.isdigit, part)) >= 5 and not _VERSION.fullmatch(part) for part in re.split("[ :]", value)):
        return "ID"
    is_rare = any(len(word) > 3 and word not in program_text.TERMS and not evidence.is_common(word) for word in words)
    is_message = program_text.log_line(text, start) and not program_text.may_be_actor(text, *prediction.span, lang)
    return "USERNAME" if is_rare and not is_message else None


def _is_number(word: str, evidence: Evidence) -> bool:
    return read_spelled(word, evidence.lang.code) is not None


def _is_ip(value: str, cluster: str, evidence: Evidence) -> bool:
    return (bool(_IP.search(cluster)) and any(map(str.isdigit, value))) or _is_spelled(value, evidence)


def _is_url(value: str, cluster: str, evidence: Evidence) -> bool:
    """A word from within a relative link would be replaced by a host."""
    is_in_path = _RELATIVE.match(cluster) and not value.startswith("/") and "." not in value
    return not is_in_path and bool(_WEB[evidence.lang].search(cluster))


def _is_spelled(value: str, evidence: Evidence) -> bool:
    return any(_is_number(word, evidence) for word in split(value)[:8])


def _has_digits(value: str, cluster: str, evidence: Evidence) -> bool:
    return not _CODE_WORD.fullmatch(value) and (
        any(map(str.isdigit, cluster)) or " " in value or _is_spelled(value, evidence)
    )


def _is_date(value: str, cluster: str, evidence: Evidence) -> bool:
    """Any words will do, since a month may be misspelt or in another language."""
    return not _NO_DATE.fullmatch(value)


_FITS: dict[str, Callable[[str, str, Evidence], bool]] = {
    "IP": _is_ip,
    "EMAIL": lambda value, cluster, evidence: " " in value or bool(_AT[evidence.lang].search(cluster)),
    "URL": _is_url,
    "PHONE": _has_digits,
    "CARD": _has_digits,
    "IBAN": _has_digits,
    "MONEY": lambda value, cluster, evidence: not _CODE_WORD.fullmatch(value) or value.startswith(("eur", "usd", "rs")),
    "DATE": _is_date,
}
