"""The readers that configs/real-text.toml names. Each turns a file into short texts."""

import bz2
import gettext
import gzip
import html
import pickle
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any, NoReturn

# A list of drugs teaches little about sentences, so each name is also set in one of these.
_PRESCRIPTIONS = """
    {} 20 mg daily|She takes {} and {}.|Is {} safe with {}?|Allergies: {}|He stopped {} because of nausea.|{} was
    increased.|my mum is on {}|{} made me drowsy|Meds: {}, {}, {}|Continue {}; hold {}.|Responded well to {}.|{} 1-0-1|
    Unter {} beschwerdefrei.|{} wurde abgesetzt.|Umstellung von {} auf {}.|Sie nimmt abends {}.|Se pauta {} cada 8 h.|En
    tratamiento con {} y {}.|Patient sous {}.|Arrêt du {}, relais par {}.|Gestart met {}.|Hij slikt {}.|Står på {}.|{}
    sätts ut.|In terapia con {}.|Faz uso de {}.|Przyjmuje {}.|Užívá {} a {}.|Lääkitys: {}|{} kullanıyor.|Принимает {}.
"""


def _read(path: Path) -> str:
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode(errors="replace")


def _grouped(items: Sequence[str], random: Random, most: int, joints: Sequence[str] = ("\n", " ")) -> Iterator[str]:
    start = 0
    while start < len(items):
        end = start + random.randint(1, most)
        yield random.choice(joints).join(items[start:end])
        start = end


def lines(path: Path, random: Random) -> Iterator[str]:
    yield from _grouped([line for line in _read(path).splitlines() if line.strip()], random, 6, ["\n"])


def code(path: Path, random: Random) -> Iterator[str]:
    """Without tests and comments, which is where source code names people."""
    if "test" not in path.name and "testdata" not in path.parts:
        text = re.sub(r"/\*.*?\*/|(?<!:)//[^\n]*", "", _read(path), flags=re.DOTALL)
        yield from _grouped([line for line in text.splitlines() if line.strip()], random, 8, ["\n"])


def paragraphs(path: Path, random: Random) -> Iterator[str]:
    for _, body in re.findall(r'<(p|div class="para")>(.*?)</(?:p|div)>', _read(path), re.DOTALL):
        yield " ".join(html.unescape(re.sub(r"<[^>]*>", "", body)).split())


def messages(path: Path, random: Random) -> Iterator[str]:
    """Messages whose English has no capitalised word but the first, so that their translations name nobody."""
    with path.open("rb") as file:
        catalogue = vars(gettext.GNUTranslations(file))["_catalog"]  # Babel's reader refuses some real headers
    pairs = [(key.rpartition("\x04")[2], text) for key, text in catalogue.items() if isinstance(key, str)]
    plain = [pair for pair in pairs if " " in pair[0] and not re.search(r"[^.] \W*[A-Z][a-z]|\d\d|@", pair[0])]
    for side in (0, 1) if path.parts[-3] == "de" else (1,):  # the English ones, once
        yield from _grouped([re.sub(r"~|(?<!\w)_", "", pair[side]) for pair in plain], random, 4)


def keywords(path: Path, random: Random) -> Iterator[str]:
    """Everyday words: those of the emoji whose English keywords are all in lower case."""
    entry = re.compile(r'<annotation cp="([^"]*)"[^>]*(?<!"tts")>([^<↑]*)<')
    plain = {emoji for emoji, words in entry.findall(_read(path.with_name("en.xml"))) if words.islower()}
    entries = (html.unescape(words) for emoji, words in entry.findall(_read(path)) if emoji in plain)
    yield from _grouped([word for words in entries for word in words.split(" | ")], random, 8, [", ", "\n", "; "])


def glosses(path: Path, random: Random) -> Iterator[str]:
    """WordNet's words with their definitions and examples, where these have no capital and no digit."""
    for word, gloss in re.findall(r"^\d+ \d+ \w \w+ ([a-z_-]+) .*\| ([^A-Z\d\n]+)$", _read(path), re.MULTILINE):
        word = word.replace("_", " ")
        yield f"{random.choice([word, word.capitalize(), word.title()])}{random.choice([': ', ' - ', ' is '])}{gloss}"


def diagnoses(path: Path, random: Random) -> Iterator[str]:
    entries = re.findall(r"<name>([^<]*)</name>\s*<desc>([^<]*)</desc>|<note>([^<]*)</note>", _read(path))
    yield from _grouped([html.unescape(" ".join(entry).strip()) for entry in entries], random, 3, ["\n", "; "])


class _PlainData(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError("The file holds more than plain data.")


def drugs(path: Path, random: Random) -> Iterator[str]:
    """The generic and brand names of the drugs that MedlinePlus or the NHS describes."""
    with bz2.open(path) as file:
        data: dict[str, Any] = _PlainData(file).load()
    common = {
        name for name, facts in data["drug_canonical_to_data"].items() if {"medline_plus_id", "nhs_url"} & {*facts}
    }
    variants = data["drug_variant_to_canonical"].items()
    names = sorted(name for name, of in variants if name.isalpha() and len(name) > 4 and common.intersection(of))
    frames = [frame.strip() for frame in " ".join(_PRESCRIPTIONS.split()).split("|")]
    for _ in names:
        case = random.choices([str.capitalize, str.lower, str.upper], [8, 1, 1])[0]
        yield random.choice(frames).format(*map(case, random.sample(names, 3)))


READERS: dict[str, Callable[[Path, Random], Iterator[str]]] = {
    reader.__name__: reader for reader in (lines, code, paragraphs, messages, keywords, glosses, diagnoses, drugs)
}
