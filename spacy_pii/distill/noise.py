"""Variants of a labelled passage: new values, another letter case, another layout, typing errors."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from random import Random

from spacy_pii.distill.conventions import excerpt
from spacy_pii.distill.values import Values
from spacy_pii.gold.labelled import Labelled, Mark


def rewrite(passage: Labelled, change: Callable[[str, str | None], str]) -> Labelled:
    """Pass each span (with its label) and each stretch between spans (with None) through `change`."""
    text, spans, position = "", [], 0
    for span in passage.spans:
        text += change(passage.text[position : span.start], None)
        value = change(passage.text[span.start : span.end], span.label)
        spans.append(Mark(len(text), len(text) + len(value), span.label))
        text += value
        position = span.end
    return replace(passage, text=text + change(passage.text[position:], None), spans=tuple(spans))


def refill(passage: Labelled, values: Values, share: float) -> Labelled:
    """Give about `share` of the passage's values a new one, the same at each mention."""
    drawn: dict[tuple[str, str], str] = {}

    def change(text: str, label: str | None) -> str:
        if label is None:
            return text
        if (text, label) not in drawn:
            keep = values.random.random() > share
            drawn[text, label] = text if keep else values.like(text, label, passage.lang or "en")
        return drawn[text, label]

    return rewrite(passage, change)


def add_noise(passage: Labelled, random: Random) -> Labelled:
    """Change the letter case, the layout or the spelling of some passages."""
    cases: list[Callable[[str], str]] = [str, str.lower, str.upper]
    case = random.choices(cases, weights=[89, 8, 3])[0]
    line_end = random.choices(["\n", " ", "  ", "\r\n"], weights=[85, 10, 3, 2])[0]
    wrap, typos, lower_names = random.random() < 0.05, random.random() < 0.08, random.random() < 0.03

    def change(text: str, label: str | None) -> str:
        text = case(text).replace("\n", line_end)
        if lower_names and label == "PERSON":
            text = text.lower()
        if wrap:
            text = re.sub(" ", lambda _: "\n" if random.random() < 0.08 else " ", text)
        if typos:
            text = re.sub(r"[^\W\d_]{5,}", lambda word: _mistype(word[0], random), text)
        return text

    return rewrite(passage, change)


def insert_lines(passages: Iterable[Labelled], marked: Iterable[Labelled], random: Random) -> Iterator[Labelled]:
    """Set a short line with PII, in the same language, before or after every fourth passage.

    Most real text has no PII, and a model would else learn that nothing beside such text is PII.
    """
    lines = defaultdict(list)
    for passage in marked:
        for line in re.finditer(r"^.{8,100}$", passage.text, re.MULTILINE):
            if any(line.start() <= span.start < line.end() for span in passage.spans):
                lines[passage.lang].append(excerpt(passage, *line.span()))
    for passage in passages:
        if lines[passage.lang] and random.random() < 0.25:
            first, second = random.sample([passage, random.choice(lines[passage.lang])], 2)
            shift = len(first.text) + 1
            spans = (*first.spans, *(Mark(s.start + shift, s.end + shift, s.label) for s in second.spans))
            passage = replace(passage, text=f"{first.text}\n{second.text}", spans=spans)
        yield passage


def _mistype(word: str, random: Random) -> str:
    if random.random() > 0.1:
        return word
    at = random.randrange(1, len(word) - 1)
    return (
        word[:at] + random.choice([word[at + 1], word[at + 1] + word[at], word[at] * 2 + word[at + 1]]) + word[at + 2 :]
    )
