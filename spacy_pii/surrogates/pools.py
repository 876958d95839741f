"""Keyed choices from pools, by the clash rules."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

from spacy_pii.keys import Key
from spacy_pii.lang import Lang
from spacy_pii.lang.tables import tables
from spacy_pii.surrogates.context import Assignment, Standing
from spacy_pii.text.words import normalise

_TRIES = 16  # from the pool, before it counts as used up
_LEAST_AGREEING = 5


class Picker:
    """The choices for one document: none is a value of the document, and no two are the same."""

    def __init__(self, key: Key, locale: Lang, standing: Standing) -> None:
        self.key, self.locale, self._standing = key, locale, standing
        #: The document's names and places, normalised. They must all be here before the first pick.
        self.present: set[str] = set()
        self.assignments: dict[str, Assignment] = {}
        self._claims: set[str] = set()
        self._purpose = f"pick {locale}"
        self._umlauts = "spells_out_umlauts" in tables(locale.code)
        self._sounds: tuple[str, ...] = tuple(tables(locale.code).get("final_sounds", ()))

    def normalise(self, value: str) -> str:
        """A value as this locale compares it."""
        return normalise(value, umlauts=self._umlauts)

    def pick(
        self, space: str, normal: str, original: str, pool: Sequence[str], *, compose: bool = False, like: str = ""
    ) -> str:
        """The surrogate for a normalised value. It takes the same suffixes as that value, or as `like`, if it can.

        When the pool is used up, `compose` makes up new names. Without it an entry is used twice, and one that the
        document holds only if there is hardly another.
        """
        slot = f"{space}:{normal}"
        if made := self.assignments.get(slot):
            return made.surrogate
        # A firm named like a person could not be told from that person when a reply is restored.
        realm = "name" if space == "firm" else space
        new = self._standing.surrogates.get(slot)
        if new is None or self.normalise(new) in self.present or f"{realm}:{self.normalise(new)}" in self._claims:
            candidates = self._candidates(slot, pool, compose)
            if self._sounds and len(like or original) > 1:
                agreeing = _agreeing(tuple(pool), self._sounds, _ends_in(like or normal, self._sounds))
                candidates = chain(self._candidates(slot, agreeing, False), candidates)
            new = self._first_free(candidates, realm, normal, pool)
        claim = f"{realm}:{self.normalise(new)}"
        self._claims.add(claim)
        self.assignments[slot] = Assignment(slot, claim, original, new)
        return new

    def _first_free(self, candidates: Iterator[str], realm: str, normal: str, pool: Sequence[str]) -> str:
        spare: list[tuple[bool, int, str]] = []
        for candidate in candidates:
            its = self.normalise(candidate)
            # With the same first letter, an initial would stay as it was.
            if its == normal or (realm == "name" and its[0] == normal[:1]):
                continue
            claim = f"{realm}:{its}"
            if its not in self.present and claim not in self._claims and claim not in self._standing.claims:
                return candidate
            spare.append((its in self.present, len(spare), candidate))
        return min(spare)[2] if spare else next(entry for entry in pool if self.normalise(entry) != normal)

    def _candidates(self, slot: str, pool: Sequence[str], compose: bool) -> Iterator[str]:
        number = self.key.number(self._purpose, slot)
        for _ in range(_TRIES):
            number, index = divmod(number, len(pool))
            yield pool[index]
        attempt = 0
        while compose:
            # Each few failures add a syllable, so that a free name is soon found however many are taken.
            picks = []
            for piece in range(2 + attempt // 4):
                picks.append(pool[self.key.number(self._purpose, slot, f"{attempt} {piece}") % len(pool)])
            yield blend(picks)
            attempt += 1


def _ends_in(word: str, sounds: tuple[str, ...]) -> tuple[bool, ...]:
    return tuple(bool(re.search(rf"(?:{sound})\Z", normalise(word))) for sound in sounds)


@lru_cache(maxsize=256)
def _agreeing(pool: tuple[str, ...], sounds: tuple[str, ...], wanted: tuple[bool, ...]) -> tuple[str, ...]:
    """The entries that agree in as many final sounds as leave a choice. The sounds decide the form of a suffix."""
    for sound, has_it in zip(sounds, wanted, strict=True):
        narrowed = tuple(entry for entry in pool if _ends_in(entry, (sound,)) == (has_it,))
        pool = narrowed if len(narrowed) >= _LEAST_AGREEING else pool
    return pool


def blend(names: Sequence[str]) -> str:
    """One name from the beginnings of several and the end of the last.

    >>> blend(["Harrington", "Nelson"]), blend(["Morales", "Bennett", "Kirby"])
    ('Harrelson', 'Morbennirby')
    """
    *fronts, back = (name.lower() for name in names)
    vowels = [[i for i, letter in enumerate(name) if normalise(letter) in "aeiouy"] for name in (*fronts, back)]
    cuts = [
        next((i for i in at if i > 1 and i - 1 not in at), len(name)) for name, at in zip(fronts, vowels, strict=False)
    ]
    front = "".join(name[:cut] for name, cut in zip(fronts, cuts, strict=True))
    return (front + back[min(vowels[-1], default=0) :]).capitalize()
