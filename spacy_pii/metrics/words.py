"""What became of each word of a document.

A word is a run of letters and digits with their vowel signs, or one Chinese or Japanese character.
"""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from spacy_pii.labels import IGNORE
from spacy_pii.lang.vocabulary import MARKS

#: Start, end and label.
Stretch = tuple[int, int, str]

_UNSPACED = "\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff"  # kana and Han
WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]+|[{MARKS}])+")
# The public sets disagree on whether these words belong to a name or an age. MS and PR in capitals are states.
_HONORIFICS = frozenset("mr mrs ms miss dr dra prof sr sra herr herrn frau mme mlle pr".split())  # noqa: SIM905
_AGE_UNIT = re.compile(r"(?:year|month|año|día|semana|an)s?|old|mes|meses|de|edad|vida|mois|j[aä]hr\w*", re.IGNORECASE)


class Verdict(NamedTuple):
    """A word's labels in the gold and in the predictions.

    It is `hidden` if all its gold characters are covered, and `named` lists the gold labels that are covered by
    predictions of the same label. An `unscored` word is touched only by labels outside the scope.
    """

    gold: tuple[str, ...] = ()
    said: tuple[str, ...] = ()
    hidden: bool = False
    named: tuple[str, ...] = ()
    unscored: bool = False

    @property
    def outcome(self) -> str:
        return ("tp" if self.hidden else "fn") if self.gold else ("fp" if self.said else "tn")


class GoldWords:
    """A document's words and its gold, ready to judge any number of predictions.

    A gold word whose labels all lie outside `scope` is left out. With `exclusions`, so are honorifics and the
    unit words of an age.

    >>> words = GoldWords("Ask Annabel now", [(4, 11, "PERSON")])
    >>> {i: verdict.outcome for i, verdict in words.judge([(4, 7, "PERSON"), (12, 13, "DATE")]).items()}
    {1: 'fn', 2: 'fp'}
    """

    def __init__(
        self, text: str, gold: Iterable[Stretch], scope: Collection[str] | None = None, exclusions: bool = False
    ) -> None:
        self.text, self.spans, self._scope = text, list(gold), scope
        self.starts, self.ends = array("l"), array("l")
        self.left_out: set[int] = set()
        for word in WORD.finditer(text):
            if exclusions and word[0].lower() in _HONORIFICS and word[0] not in ("MS", "PR"):
                self.left_out.add(len(self.starts))
            self.starts.append(word.start())
            self.ends.append(word.end())

        parts: dict[int, list[Stretch]] = defaultdict(list)
        for start, end, label in _unions(self.spans):
            for i in self.touched(start, end):
                parts[i].append((max(start, self.starts[i]), min(end, self.ends[i]), label))
                if exclusions and label == "AGE" and _AGE_UNIT.fullmatch(text, self.starts[i], self.ends[i]):
                    self.left_out.add(i)
        #: The gold characters of each gold word that counts.
        self.gold: dict[int, list[Stretch]] = {}
        for i, stretches in parts.items():
            if i not in self.left_out and (counted := [part for part in stretches if self.in_scope(part[2])]):
                self.gold[i] = counted
            else:
                self.left_out.add(i)

    def __len__(self) -> int:
        """How many words count."""
        return len(self.starts) - len(self.left_out)

    def in_scope(self, label: str) -> bool:
        return label != IGNORE and (not self._scope or label in self._scope)

    def touched(self, start: int, end: int) -> range:
        """The numbers of the words that share a character with a stretch."""
        return range(bisect_right(self.ends, start), bisect_left(self.starts, end)) if start < end else range(0)

    def judge(self, found: Iterable[Stretch]) -> dict[int, Verdict]:
        """The verdict on each word that counts and is gold or marked. All other words are true negatives."""
        said: dict[int, list[Stretch]] = defaultdict(list)
        verdicts = {}
        for stretch in _unions(found):
            for i in self.touched(stretch[0], stretch[1]):
                if i in self.left_out:
                    continue
                if self.in_scope(stretch[2]):
                    said[i].append(stretch)
                else:
                    verdicts[i] = Verdict(unscored=True)
        for i in said.keys() | self.gold.keys():
            gold, over = self.gold.get(i, []), said.get(i, [])
            labels = _labels(gold)
            hidden = bool(gold) and _covers(over, gold)
            named = tuple(label for label in labels if _covers(_only(label, over), _only(label, gold)))
            verdicts[i] = Verdict(labels, _labels(over), hidden, named)
        return verdicts


def _unions(stretches: Iterable[Stretch]) -> Iterator[Stretch]:
    """Each label's stretches, joined where they touch, so that a heap of overlaps costs no more than one."""
    start, end, label = 0, 0, ""
    for new_start, new_end, new_label in sorted(stretches, key=lambda stretch: (stretch[2], stretch[0])):
        if new_label != label or new_start > end:
            if start < end:
                yield start, end, label
            start, end, label = new_start, new_end, new_label
        end = max(end, new_end)
    if start < end:
        yield start, end, label


def _labels(stretches: list[Stretch]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([label for _, _, label in stretches]))


def _only(label: str, stretches: list[Stretch]) -> list[Stretch]:
    return [stretch for stretch in stretches if stretch[2] == label]


def _covers(over: list[Stretch], gold: list[Stretch]) -> bool:
    over, used, reach = sorted(over), 0, 0
    for start, end, _ in sorted(gold):
        reach = max(reach, start)
        while used < len(over) and over[used][0] <= reach:
            reach = max(reach, over[used][1])
            used += 1
        if reach < end:
            return False
    return True
