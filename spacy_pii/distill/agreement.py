"""``agree``: real text, labelled by the agreement of exported models and the rules, with no language model.

Each stretch that any of them flags is kept as a span, left unmarked as a false hit, or ignored in training.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from spacy_pii.detect.detector import Detector
from spacy_pii.detect.ner.tagging import Model, tag
from spacy_pii.distill.split import lot
from spacy_pii.distill.store import Passage
from spacy_pii.findings import Finding
from spacy_pii.gold.labelled import IGNORE, Labelled, Mark
from spacy_pii.labels import DEFAULT_LABELS
from spacy_pii.lang import parse_lang
from spacy_pii.metrics.words import WORD
from spacy_pii.settings import Settings
from spacy_pii.text.folding import fold

#: A model flags what it gives this probability, so that a name which it only suspects is never taught as no name.
SUSPECTED = 0.2
SURE = 0.9
# Clean text still mentions firms, countries and months now and then.
_POSSIBLE_IN_CLEAN_TEXT = ("ORG", "LOCATION", "DATE", "URL", "MONEY")


@dataclass
class Usage:
    """How often each word occurs in the documents, and how often the first model flags it."""

    seen: Counter[str] = field(default_factory=Counter)
    flagged: Counter[str] = field(default_factory=Counter)

    def add(self, text: str, findings: Iterable[Finding]) -> None:
        self.seen.update(WORD.findall(text))
        self.flagged.update(word for f in findings for word in WORD.findall(text, f.start_char, f.end_char))

    def is_ordinary(self, stretch: str) -> bool:
        """Whether the model leaves each of these words alone in nearly all its other places."""
        words = WORD.findall(stretch)
        return all(not w.isdigit() and self.seen[w] >= 5 and self.flagged[w] <= 0.2 * self.seen[w] for w in words)


def agree(
    mixed: Iterable[Passage],
    clean: Iterable[Passage],
    models: Sequence[Model],
    counts: Counter[str],
    *,
    easy_share: float,
) -> Iterator[Labelled]:
    """The passages on which the first model makes a false hit, and `easy_share` of the others.

    `clean` passages are known to hold no PII beyond what the rules find. `counts` gains what became of the passages
    and of the flagged stretches.
    """
    usage, rules = Usage(), Detector(Settings(detectors=["rules"]))
    read = [(p, is_clean, _suspects(models[0], p)) for is_clean, part in ((False, mixed), (True, clean)) for p in part]
    for passage, _, first in read:
        usage.add(passage.text, first)
        counts["words read"] += len(WORD.findall(passage.text))
    for passage, is_clean, first in read:
        text, is_drawn = passage.text, lot(passage.text) < easy_share
        if not (is_drawn or any(is_clean or usage.is_ordinary(text[f.start_char : f.end_char]) for f in first)):
            continue
        votes = [first, *(_suspects(model, passage) for model in models[1:])]
        hits = rules.candidates(text, parse_lang(passage.lang), {})
        marks = list(judge(text, votes, hits, usage, is_clean=is_clean))
        false = [mark for mark in marks if not mark.label and any(_overlap(mark, f) for f in first)]
        if is_drawn or false:
            counts["passages with a false hit" if false else "other passages"] += 1
            counts.update({"": "false hits", IGNORE: "ignored"}.get(mark.label, "agreed spans") for mark in marks)
            yield Labelled(
                passage.document, text, tuple(mark for mark in marks if mark.label), passage.lang, DEFAULT_LABELS
            )


def judge(
    text: str, votes: Sequence[Sequence[Finding]], hits: Sequence[Finding], usage: Usage, *, is_clean: bool
) -> Iterator[Mark]:
    """Each flagged stretch with its label, IGNORE, or "" for a false hit. `votes` has each model's findings."""
    for stretch in _stretches([*hits, *(finding for vote in votes for finding in vote)]):
        ruled, *voted = ([f for f in findings if _overlap(stretch, f)] for findings in (hits, *votes))
        every = [*ruled, *(finding for vote in voted for finding in vote)]
        alike = all(voted) and len({(f.start_char, f.end_char, f.label) for f in every}) == 1
        sure = [any(finding.score >= SURE for finding in vote) for vote in voted]
        ordinary = usage.is_ordinary(text[stretch.start : stretch.end])
        if ruled:
            label = ruled[0].label if alike else IGNORE
        elif is_clean:
            possible = any(finding.label in _POSSIBLE_IN_CLEAN_TEXT for finding in voted[0])
            label = IGNORE if possible and all(sure) and not ordinary else ""
        elif ordinary:
            label = IGNORE if all(sure) else ""
        else:
            label = every[0].label if alike and all(sure) else IGNORE
        yield Mark(stretch.start, stretch.end, label)


def _suspects(model: Model, passage: Passage) -> list[Finding]:
    """The model's own predictions: a false hit that a filter would drop is still worth learning from."""
    plain = fold(passage.text)
    return [f for f in plain.to_original(tag(model, plain.text).predictions(SUSPECTED), 0) if f.label in DEFAULT_LABELS]


def _overlap(mark: Mark, finding: Finding) -> bool:
    return finding.start_char < mark.end and mark.start < finding.end_char


def _stretches(findings: Iterable[Finding]) -> list[Mark]:
    """The unions of overlapping findings."""
    stretches: list[Mark] = []
    for finding in sorted(findings, key=lambda finding: finding.start_char):
        start, end = finding.start_char, finding.end_char
        if stretches and start < stretches[-1].end:
            start, end = stretches[-1].start, max(end, stretches.pop().end)
        stretches.append(Mark(start, end, ""))
    return stretches
