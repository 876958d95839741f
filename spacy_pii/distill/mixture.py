"""The training file: every set, weighted, varied and shuffled together."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from spacy_pii.detect.ner.windows import Splitter
from spacy_pii.distill.conventions import conform, passages
from spacy_pii.distill.noise import add_noise, refill
from spacy_pii.distill.values import Values
from spacy_pii.errors import InputError
from spacy_pii.gold.labelled import Labelled

_MOST_COPIES = 100


@dataclass(frozen=True)
class Weight:
    """How often a set's passages enter the mixture, and the share of values that a repeat replaces.

    A small set gets more copies, until it has its `share` of the mixture's words.
    """

    copies: float = 1.0
    refill: float = 0.5
    share: float = 0.0


def read_weights(path: Path) -> dict[str, Weight]:
    try:
        weights = {name: Weight(**row) for name, row in tomllib.loads(path.read_text(encoding="utf-8-sig")).items()}
        in_range = all(w.copies >= 0 and 0 <= w.refill <= 1 and w.share >= 0 for w in weights.values())
    except (ValueError, TypeError) as error:
        raise InputError(f"{path}: each set needs a table of numbers: `copies`, `refill`, `share`. {error}") from None
    if not in_range or sum(weight.share for weight in weights.values()) >= 1:
        raise InputError(f"{path}: no number may be negative, `refill` is at most 1, and the shares sum to under 1.")
    return weights


def mix(
    sets: Mapping[str, Sequence[Labelled]], weights: Mapping[str, Weight], splitter: Splitter, values: Values
) -> list[Labelled]:
    """Passages in training order, each with its set's name as its id."""
    weights = _with_shares(sets, {name: weights.get(name, Weight()) for name in sets})
    mixture = [
        replace(copy, id=name)
        for name, documents in sets.items()
        for document in documents
        for passage in passages(conform(document), splitter)
        for copy in _copies(passage, weights[name], values)
    ]
    values.random.shuffle(mixture)
    return mixture


def _with_shares(sets: Mapping[str, Sequence[Labelled]], weights: dict[str, Weight]) -> dict[str, Weight]:
    words = {name: sum(len(document.text.split()) for document in documents) for name, documents in sets.items()}
    others = sum(words[name] * weight.copies for name, weight in weights.items() if not weight.share)
    total = others / (1 - sum(weight.share for weight in weights.values()))
    return {
        name: replace(weight, copies=max(weight.copies, min(_MOST_COPIES, weight.share * total / (words[name] or 1))))
        for name, weight in weights.items()
    }


def _copies(passage: Labelled, weight: Weight, values: Values) -> Iterator[Labelled]:
    count = int(weight.copies + values.random.random())
    if count:
        yield passage
    for _ in range(count - 1):
        yield add_noise(refill(passage, values, weight.refill), values.random)
