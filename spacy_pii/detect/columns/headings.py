"""What a header says about a column that holds no personal value by itself: a key, a code, a category or a measure."""

import re
from functools import lru_cache
from typing import NamedTuple

from spacy_pii.detect.fields import headers
from spacy_pii.detect.fields.header_words import header_words
from spacy_pii.detect.rules.cues import cue_before
from spacy_pii.lang.vocabulary import ANY_LANG
from spacy_pii.text.words import split

_GLUED_KEY = re.compile(r"(.{2,}?)(id|nr|num|nummer|number)")


class Heading(NamedTuple):
    """`entity` is what a key would identify: "customer" for `customerID`, and for `id` in the table `customers`."""

    meaning: headers.Meaning | None
    entity: str
    #: Whether it has a word such as "id", and whether it is the key of its own table or object.
    is_key: bool
    is_own_key: bool
    #: 2 for those whom records are about, such as patients; 1 for other people; 0 for things.
    person_rank: int
    #: Whether it names who did something, as `created_by` does.
    is_reference: bool
    #: Whether it names a number that points to no one, such as a product's or a version.
    is_thing: bool
    is_time: bool
    is_code: bool
    is_category: bool
    is_measure: bool
    is_position: bool
    is_description: bool
    is_free_text: bool


@lru_cache(maxsize=4096)
def read_heading(table: str, keys: tuple[str, ...]) -> Heading:
    """Read the last of some keys.

    >>> [read_heading("hr/employees", (name,)).entity for name in ("Id", "employeeID", "fk_office", "shipvia")]
    ['employee', 'employee', 'office', 'shipvia']
    """
    known, meaning = header_words(), headers.meaning(keys)
    words = headers.words_of(keys[-1]) if keys else []
    owner = [_singular(word) for word in split(keys[-2][-80:] if len(keys) > 1 else table.rpartition("/")[2])]
    named = [word for word in words if word not in known.keys and word not in known.links]
    is_key = bool(words) and not known.keys.isdisjoint([words[0], words[-1]])
    if not is_key and named and (glued := _GLUED_KEY.fullmatch(named[-1])):  # "customerid", but not "paid" or "fluid"
        stem = _singular(glued[1])
        if glued[2] != "id" or stem in owner or _rank(stem) or _topic([stem]) in ("thing", "noun"):
            is_key, named = True, [*named[:-1], stem]
    entity = named or owner
    last = entity[-1] if entity else ""
    is_bare_name = bool(named) and named[-1] in known.name
    # "Product name" is read as "product", and "name" as the table's own name.
    about = (named[:-1] or owner) if is_bare_name else named

    def ends_in(listed: frozenset[str], among: list[str] = words) -> bool:
        return any("".join(among[first:]) in listed for first in range(len(among)))

    return Heading(
        meaning,
        "".join(entity),
        is_key,
        is_own_key=is_key and (not named or "".join(owner).endswith("".join(named))),
        person_rank=max(map(_rank, owner), default=0) if is_key and not named and len(owner) == 1 else _rank(last),
        is_reference=len(words) > 1 and ends_in(known.references, named),
        is_thing=_topic(entity if is_key else words) in ("thing", "version", "time"),
        is_time=not is_key and (_topic(words) == "time" or ends_in(known.times)),
        is_code=ends_in(known.codes, named) or "".join(words).endswith(tuple(known.code_endings)),
        is_category=ends_in(known.categories, about),
        is_measure=not known.measures.isdisjoint(words) or ends_in(known.categories),
        is_position=not known.positions.isdisjoint(words or owner),
        is_description="".join(words).endswith(tuple(known.descriptions)),
        is_free_text=ends_in(known.free_text),
    )


def _rank(word: str) -> int:
    known = header_words()
    return 2 if word in known.subjects else int(word in known.people)


def _topic(words: list[str]) -> str:
    text = " ".join(words) + ": "
    cue = cue_before(text, len(text), ANY_LANG)
    return "" if cue.gap else cue.topic


def _singular(word: str) -> str:
    """Only so that a table's name can match a column's. Both may be cut wrongly, as long as they are cut alike."""
    return re.sub(r"(?<=ss)es$|(?<![su])s$", "", re.sub(r"ies$", "y", word))
