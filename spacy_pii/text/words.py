"""Split and compare words, however they are cased, accented or joined."""

import re
import unicodedata

from spacy_pii.lang.vocabulary import VOWEL_SIGNS

#: Han, kana and Hangul. No space shows where a name ends in them, so each character is matched by itself.
SYLLABLES = "\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
#: A word, with any apostrophes inside it.
WORD = rf"[^\W\d_]+(?:['´][^\W\d_]+|[{VOWEL_SIGNS}]+[^\W\d_]*)*"
#: The unit in which listed values and surrogates are looked for: a run of letters or of digits, or one syllable.
TOKEN = re.compile(rf"[^\W\d_{SYLLABLES}]+(?:[{VOWEL_SIGNS}]+[^\W\d_{SYLLABLES}]*)*|\d+|[{SYLLABLES}]")
SYLLABLE = re.compile(f"[{SYLLABLES}]")
_NOT_ALNUM = re.compile(rf"[\W_](?<![{VOWEL_SIGNS}])")
_PLAIN = str.maketrans({"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"})
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_KEY_CHARACTERS = bytes(ord("x" if chr(byte).isalnum() or chr(byte) in "+/_<-" else " ") for byte in range(256))
# A Greek word in capitals has no accent.
_GREEK_CAPITALS = str.maketrans("ΆΈΉΊΌΎΏ", "ΑΕΗΙΟΥΩ")
_REACH = 72
_CAMEL = re.compile(r"[A-Z](?:(?<=[a-zº].)|(?<=[A-Z].)(?=[a-z]{2}))")  # a capital that starts a word inside another
_WORD = re.compile(rf"[^\W_{SYLLABLES}]+(?:[{VOWEL_SIGNS}]+[^\W_{SYLLABLES}]*)*|[#{SYLLABLES}]")
_ACCENTS = re.compile(r"[\u0300-\u036f]")
# Read backwards: the link to the value, which may hold a line break or end a key such as "phone2", then the words.
_PHRASE = re.compile(r"""[ \t]*+(?:\n\r?)?[ \t"':=]*+(?:[0-9](?=[A-Za-z_]{3}))?([^0-9\n\r;!|。।]*)""")
# The dot after a short word or "Kundennr" marks an abbreviation.
_SENTENCE_END = re.compile(r"(?s:.*)(?:[^\W\d_]{5}(?<![Nn]r)\.\s|\?\s(?=\D))")
# SQL's "id IN (" links a key to its values as "id = " does.
_IN_LIST = re.compile(r"(?i) (?:not )?in ?[(\[]\Z")
# Scripts that put no space around a foreign word or a number: Thai, Lao, Burmese, Khmer, Japanese, Chinese, Korean.
_UNSPACED = re.compile(
    r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f"
    r"\U00020000-\U000323af]"
)
_SCRIPT_EDGE = re.compile(
    rf"(?P<address>://[A-Za-z0-9.:-]{{1,253}}+/\S*+)|{_UNSPACED.pattern}(?:(?<=[A-Za-z0-9].)|(?=[A-Za-z0-9_]))"
)


def normalise(value: str, *, umlauts: bool = False) -> str:
    """The letters and digits of a value, without case and accents. With `umlauts`, ü is ue, as Germans write it.

    >>> normalise("O'Brién"), normalise("MÜLLER"), normalise("Müller", umlauts=True)
    ('obrien', 'muller', 'mueller')
    """
    if value.isascii() and value.isalnum():
        return value.lower()
    value = value.casefold().translate(_UMLAUTS) if umlauts else value
    letters = _NOT_ALNUM.sub("", unicodedata.normalize("NFKD", value).casefold())
    return letters if letters.isascii() else letters.translate(_PLAIN)


def has_ascii_run(text: str, length: int) -> bool:
    """Return whether so many characters of a key or of Base64 stand in a row. A pattern takes ten times as long.

    >>> has_ascii_run("key sk-4f_9", 7), has_ascii_run("Größenwahn", 7)
    (True, False)
    """
    return b"x" * length in text.encode("ascii", "replace").translate(_KEY_CHARACTERS)


def in_case_of(original: str, new: str) -> str:
    """`new` in capitals or in small letters if the original is, and otherwise as it is.

    >>> in_case_of("ΝΙΚΟΣ", "Γιώργος"), in_case_of("ali", "İlker")
    ('ΓΙΩΡΓΟΣ', 'ilker')
    """
    if original.isupper():
        return new.upper().translate(_GREEK_CAPITALS)
    return new.replace("İ", "i").lower() if original.islower() else new


def part_scripts(text: str) -> str:
    """The text with a bar in place of each letter of an unspaced script that touches ASCII, except in a URL's path.

    >>> part_scripts("卡号4111谢谢")
    '卡|4111|谢'
    """
    if text.isascii() or not _UNSPACED.search(text):
        return text
    return _SCRIPT_EDGE.sub(lambda match: match["address"] or "|", text)


def split(phrase: str) -> list[str]:
    """The words of a phrase or a key, in lower case and without accents.

    >>> split("patientID"), split("N° de sécurité_sociale:")
    (['patient', 'id'], ['n', 'de', 'securite', 'sociale'])
    >>> split("电话"), split("फ़ोन नंबर")[1]
    (['电', '话'], 'नंबर')
    """
    if not phrase.islower():
        phrase = _CAMEL.sub(lambda capital: " " + capital[0], phrase)
    if not phrase.isascii():
        phrase = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", phrase)))
    return _WORD.findall(phrase.casefold())


def words_before(text: str, start: int) -> list[str]:
    """The words that lead up to `start`, back to the last number, line or sentence.

    >>> words_before("Seen 3 May. Pat.-Nr.: 4711", 22)
    ['may', 'pat', 'nr']
    """
    window = text[max(0, start - _REACH) : start]
    match = _PHRASE.match(window[::-1])
    if not match:
        return []
    phrase = match[1][::-1]
    if phrase.endswith(("(", "[")):
        phrase = _IN_LIST.sub("", phrase)
    # The space before the value belongs to the link; a dot before a colon ends no sentence.
    spaced = phrase if ":" in match[0][: match.start(1)] else phrase + " "
    if ("." in phrase or "?" in phrase) and (stop := _SENTENCE_END.match(spaced)):
        phrase = phrase[stop.end() :]
    return split(phrase)
