"""``split``: training, dev and test sets that share no document and no template."""

import hashlib
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from spacy_pii.distill.passages import PARAGRAPH, plain
from spacy_pii.errors import InputError, SettingError
from spacy_pii.gold.labelled import Labelled

#: The sets that can supply dev and test data, and what a score on each one means.
HEADINGS = {
    "gold": "Scores on your gold",
    "teacher": "Agreement with the teacher",
    "corpus": "Agreement with the teacher (held-out passages of the model-labelled corpus)",
}


@dataclass
class Split:
    """`sources` names the set that the dev part came from, and the one for the test part."""

    train: dict[str, list[Labelled]]
    dev: list[Labelled]
    test: list[Labelled]
    sources: dict[str, str]
    dropped: Counter[str] = field(default_factory=Counter)


class Texts:
    """Recognises some documents' text, also where it is cut or spaced in another way."""

    def __init__(self, documents: Iterable[Labelled]) -> None:
        self._whole = {plain(document.text) for document in documents}
        self._long = [text for text in self._whole if len(text.split()) >= 8]
        self._joined = "|".join(self._long)

    def overlap(self, text: str) -> bool:
        words = plain(text)
        if words in self._whole or any(other in words for other in self._long):
            return True
        parts = [words, *map(plain, PARAGRAPH.findall(text))]
        return any(len(part.split()) >= 8 and part in self._joined for part in parts)


def split(
    *,
    corpus: Sequence[Labelled],
    teacher: Sequence[Labelled] = (),
    gold: Sequence[Labelled] = (),
    test: Sequence[Labelled] = (),
    examples: Sequence[Labelled] = (),
    documents: Collection[str] = (),
    held_out: float = 0.1,
) -> Split:
    """Hold out the teacher's passages if there are any, else `gold`, else the corpus; the other two only train.

    Passages of one document share an id. `documents` lists all that were collected, so that a document keeps its
    part when more of them are labelled. `test` takes the place of the test part. `examples` are the few-shot ones.
    """
    if not 0 < held_out < 0.5:
        raise SettingError("`held_out` must be above 0 and below 0.5.")
    refuse_test_examples(examples, test)
    dropped: Counter[str] = Counter()

    def without(passages: Sequence[Labelled], others: Sequence[Labelled], reason: str) -> list[Labelled]:
        texts = Texts(others)
        kept = [passage for passage in passages if not (others and texts.overlap(passage.text))]
        dropped[reason] += len(passages) - len(kept)
        return kept

    given = {"teacher": teacher, "gold": gold, "corpus": corpus}
    sets = {name: without(passages, test, "also in the test gold") for name, passages in given.items()}
    sets["teacher"] = without(sets["teacher"], [*gold, *examples], "also in the training gold or the guideline")
    source = next((name for name, passages in sets.items() if passages), None)
    if source is None:
        raise InputError("There is nothing to train on: no corpus, no labelled passage and no gold.")
    shares = {"test": 0.0 if test else held_out, "dev": held_out}
    if source == "corpus":
        parts = _by_text(sets[source], shares)
    else:
        parts = _by_template(_by_document(sets[source], documents if source == "teacher" else (), shares), dropped)
        sets["corpus"] = without(sets["corpus"], parts["dev"] + parts["test"], "also in the dev or test set")
    sets[source] = parts["train"]
    sources = {"dev": source, "test": "gold" if test else source}
    return Split(
        {name: p for name, p in sets.items() if p}, parts["dev"], list(test) or parts["test"], sources, +dropped
    )


def refuse_test_examples(examples: Sequence[Labelled], test: Sequence[Labelled]) -> None:
    texts = Texts(test)
    for number, example in enumerate(examples, 1):
        if texts.overlap(example.text):
            raise InputError(f"Example {number} of the guideline is in the test gold, which no teacher may be shown.")


def lot(text: str) -> float:
    """A number from 0 to 1 that depends on nothing but the text."""
    return int.from_bytes(hashlib.sha256(text.encode(errors="backslashreplace")).digest()[:4]) / 2**32


Parts = dict[str, list[Labelled]]


def _divide(passages: Sequence[Labelled], places: Iterable[float], shares: dict[str, float]) -> Parts:
    parts: Parts = {"train": [], "dev": [], "test": []}
    for passage, at in zip(passages, places, strict=True):
        parts["test" if at < shares["test"] else "dev" if at < sum(shares.values()) else "train"].append(passage)
    return parts


def _is_complete(parts: Parts, shares: dict[str, float]) -> bool:
    return all(passages or shares.get(name) == 0 for name, passages in parts.items())


def _by_text(passages: Sequence[Labelled], shares: dict[str, float]) -> Parts:
    """A passage's own text picks its part, so it stays there when the corpus grows."""
    parts = _divide(passages, (lot(passage.text) for passage in passages), shares)
    return parts if _is_complete(parts, shares) else _by_document(passages, (), shares)


def _by_document(passages: Sequence[Labelled], documents: Collection[str], shares: dict[str, float]) -> Parts:
    labelled = {passage.id for passage in passages}
    for names in (labelled.union(documents), labelled):  # a small sample can miss a part's documents
        rank = {name: number for number, name in enumerate(sorted(names, key=lambda name: (lot(name), name)))}
        sizes: dict[str, float] = {part: share and max(1, round(share * len(names))) for part, share in shares.items()}
        parts = _divide(passages, (rank[passage.id] for passage in passages), sizes)
        if _is_complete(parts, shares):
            return parts
    raise InputError(f"{len(labelled)} labelled document(s) cannot fill a training, a dev and a test set. Give more.")


def _by_template(parts: Parts, dropped: Counter[str]) -> Parts:
    """Keep passages that differ only in their values in the one part that has most of them."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for name, passages in parts.items():
        for passage in passages:
            counts[_template(passage)][name] += 1
    kept = {
        name: [passage for passage in passages if counts[_template(passage)].most_common(1)[0][0] == name]
        for name, passages in parts.items()
    }
    if any(parts[name] and not kept[name] for name in parts):
        warnings.warn(
            "The documents follow so few templates that the parts must share them. "
            "The scores say little about text of any other kind.",
            stacklevel=2,
        )
        return parts
    dropped["a template of another part"] += sum(len(parts[name]) - len(kept[name]) for name in parts)
    return kept


def _template(passage: Labelled) -> str:
    text = passage.text
    for span in sorted(passage.spans, key=lambda span: -span.start):
        text = f"{text[: span.start]} 0 {text[span.end :]}"
    return re.sub(r"\d[\d ]*", "0 ", plain(text))
