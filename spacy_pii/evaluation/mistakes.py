"""The commonest misses and false hits."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from spacy_pii.gold.labelled import Labelled
from spacy_pii.metrics.words import GoldWords, Verdict

SHOWN = 15
_CONTEXT = 60
_LONGEST = 120


class Mistakes:
    """Counts runs of wrong words by their wording and label, and keeps the first place of each."""

    def __init__(self) -> None:
        self._times: Counter[tuple[str, str, str]] = Counter()
        self._first: dict[tuple[str, str, str], tuple[Labelled, int, int]] = {}

    def add(self, document: Labelled, words: GoldWords, verdicts: Mapping[int, Verdict]) -> None:
        wrong = {i: (v.outcome, ", ".join(v.gold or v.said)) for i, v in verdicts.items() if v.outcome in ("fn", "fp")}

        def continues(i: int) -> bool:
            if i not in wrong or wrong.get(i - 1) != wrong[i]:
                return False
            gap = words.text[words.ends[i - 1] : words.starts[i]]
            return len(gap) <= 2 and "\n" not in gap

        for first in sorted(i for i in wrong if not continues(i)):
            last = first
            while continues(last + 1):
                last += 1
            start, end = words.starts[first], words.ends[last]
            key = (*wrong[first], words.text[start:end].casefold())
            self._times[key] += 1
            self._first.setdefault(key, (document, start, end))

    def commonest(self, outcome: str) -> list[dict[str, Any]]:
        """The misses (``fn``) or the false hits (``fp``). Only `quote` has words of a document."""
        rows = []
        for key, times in Counter({k: n for k, n in self._times.items() if k[0] == outcome}).most_common(SHOWN):
            document, start, end = self._first[key]
            text = document.text
            quote = [
                "…" * (start > _CONTEXT) + text[max(0, start - _CONTEXT) : start],
                text[start : min(end, start + _LONGEST)] + "…" * (end - start > _LONGEST),
                text[end : end + _CONTEXT] + "…" * (end + _CONTEXT < len(text)),
            ]
            place = {"place": document.place, "start": start, "end": end}
            rows.append({"label": key[1], "times": times, **place, "quote": quote})
        return rows
