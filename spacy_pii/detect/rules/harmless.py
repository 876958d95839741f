"""Text that looks like personal information and surely is not."""

import re
from collections.abc import Iterator

from spacy_pii.detect.rules.cues import cue_before
from spacy_pii.detect.rules.finance import card_shaped, iban_shaped, is_about_payment
from spacy_pii.detect.rules.hit import END, Cue
from spacy_pii.detect.rules.secrets import references
from spacy_pii.lang import Lang

#: A word from its first digit on.
NUMBER = re.compile(r"[0-9][^\W_]*+")
_VERSION = re.compile(r"([vV])?\d{1,5}(?>(?:\.\d{1,6}){1,4})(?![^\W_])")
_DOTTED_DATE = re.compile(r"(?:\d\d?\.){1,2}(?:19|20)\d\d|\d\d\.\d\d\.\d\d")
_EPOCH = re.compile(rf"1\d{{9}}(?:\d{{3}}){{0,3}}(?:\.\d{{1,9}})?{END}")
_HASH = re.compile(r"[0-9a-f]{7,64}(?![^\W_])")
_HASH_CUE = re.compile(
    r"(?i)\b(?:commit|sha-?(?:1|256)?|md5|revision|checksum|digest)(?:[ _]?(?:id|hash))?[\"':= ]{1,4}\Z"
)
#: How a version, a hash, a timestamp, an IBAN and a card number start.
_MAY_BE_HARMLESS = re.compile(r"[vV]?\d{1,5}\.\d|[\da-f]{7}|[A-Za-z]{2} ?\d\d|\d{4}[-. ] ?\d{4}")
_GROUP_BEFORE = re.compile(r"[0-9A-Z][-. ]")
_CELL_OPENS = re.compile(r"""(?:\A|[\n,;|\t]) {0,20}["']?\Z""")
_CELL_CLOSES = re.compile(r"""["']? {0,20}+(?:[\r\n;|\t]|,(?! [a-z])|\Z)""")
_DOT = re.compile(r"\.(?<=\w\.)[A-Za-z_]\w*+(?>(?:\.[A-Za-z_]\w*+)*)")
_HEAD = re.compile(r"(?<![\w@./-])[A-Za-z_]\w{0,40}\Z")
_MODULES = re.compile("self|this|cls|os|sys|np|pd|tf|torch|java|javax|System|process|console|settings|config")
# Any other word could be a person's name, which the model often takes for part of the id.
_ROLE = (
    "(?:agent|api|app|auth|backend|backup|batch|build|cache|ci|cron|db|frontend|gateway|ingress|job|mail|proxy|queue"
    "|relay|runner|search|server|service|web|worker|dev|prod|qa|staging|test|ap|eu|us|central|east|north|south|west)"
)
_GENERATED = r"(?:[a-z]{0,2}\d){1,30}[a-z]{0,2}"
# Two or more such words, and then parts that a scheduler made up. A file's name may be about a person.
_MACHINE = re.compile(
    r"""(?<![^\W_])(?i:pod|container|image|node|host|instance|replica|deployment|cluster)(?i:_?name)?["':=/ ]{1,4}"""
    rf"((?:{_ROLE}-){{2,8}}{_GENERATED}(?:-{_GENERATED}){{0,6}})(?![\w@-]|\.\w)"
)
_MACHINE_SIGN = re.compile(rf"-{_ROLE}-")


def look_alikes(text: str, lang: Lang) -> list[tuple[int, int]]:
    """Sorted stretches that a statistical model may take for personal information, but that are none.

    >>> look_alikes("v2.14.1 calls os.path.join", Lang("en", "US"))
    [(0, 7), (14, 26)]
    """
    return sorted({*_numbers(text, lang), *_identifiers(text), *references(text, lang)})


def machine_names(text: str) -> list[tuple[int, int]]:
    """The names of pods, hosts and the like that hold only a role, a stage or a region, and generated parts.

    >>> machine_names("pod/mail-relay-7d9f8b6c5d-x2k4q")
    [(4, 31)]
    """
    return [match.span(1) for match in _MACHINE.finditer(text)] if _MACHINE_SIGN.search(text) else []


def word_start(text: str, at: int, limit: int) -> int:
    """Where the letters before `at` begin, but not before `limit`."""
    while at > limit and text[at - 1].isalpha():
        at -= 1
    return at


def harmless_end(text: str, start: int, cue: Cue, lang: Lang) -> int | None:
    """If a version, a hash, a timestamp or a part number that fails a checksum starts here, where it ends."""
    match = _VERSION.match(text, start)
    if match and (match[1] or (cue.says("version") and not _DOTTED_DATE.fullmatch(match[0]))):
        return match.end()
    if cue.says("time") and (match := _EPOCH.match(text, start)):
        return match.end()
    if (match := _HASH.match(text, start)) and _HASH_CUE.search(text[max(0, start - 20) : start]):
        return match.end()
    return _failed_check_end(text, start, 0, lang) if cue.says("thing") else None


def _failed_check_end(text: str, start: int, reach: int, lang: Lang) -> int | None:
    """Where an IBAN or a card number with a wrong checksum ends, unless a word within `reach` is about payment."""
    # Four groups from the middle of a longer number are not a card's.
    may_be_card = text[start] in "23456" and not _GROUP_BEFORE.search(text[max(0, start - 2) : start])
    shaped = iban_shaped(text, start) or (card_shaped(text, start) if may_be_card else None)
    # An unbroken run of digits may be any other identifier.
    if not shaped or shaped[1] or text[start : shaped[0]].isdigit():
        return None
    return None if is_about_payment(text, start, shaped[0], reach, lang) else shaped[0]


def _numbers(text: str, lang: Lang) -> Iterator[tuple[int, int]]:
    position, has_payment_header = 0, None
    while number := NUMBER.search(text, position):
        start, position = word_start(text, number.start(), position), number.end()
        if not _MAY_BE_HARMLESS.match(text, start):
            continue
        if has_payment_header is None:  # a table's header speaks for rows at any distance
            header = text[:2000].lstrip().partition("\n")[0]
            has_payment_header = is_about_payment(header, 0, 0, len(header), lang)
        cue = cue_before(text, start, lang)
        end = harmless_end(text, start, cue, lang)
        if not (end or cue.topic or has_payment_header):
            end = _failed_check_end(text, start, 300, lang)
        if end and not (_is_cell(text, start, end) and _failed_check_end(text, start, 0, lang)):
            yield start, end
        position = max(end or 0, position)


def _is_cell(text: str, start: int, end: int) -> bool:
    """Whether a value fills a cell or a line, so that the words around it say nothing about it."""
    return bool(_CELL_OPENS.search(text, max(0, start - 22), start) and _CELL_CLOSES.match(text, end))


def _identifiers(text: str) -> Iterator[tuple[int, int]]:
    """Dotted names that are called or start with a well-known object. Others could be anna.smith."""
    for tail in _DOT.finditer(text):
        head = _HEAD.search(text, max(0, tail.start() - 41), tail.start())
        if not head or text.startswith(("@", "(at)", "[at]"), tail.end()):
            continue
        called = text.startswith("(", tail.end()) and tail[0][1].islower() and head[0].islower()
        if called or (_MODULES.fullmatch(head[0]) and not tail[0][1:].istitle()):
            yield head.start(), tail.end()
