"""Apply the rules that a user adds."""

import re
from collections.abc import Iterator

from spacy_pii.detect.rules.hit import Hit
from spacy_pii.settings.rule import Rule
from spacy_pii.text.numbers import stdnum_check
from spacy_pii.text.words import split, words_before

_CUE_REACH = 5  # words between a cue and its value
_INSIDE_WORD = re.compile(r"(?<=[^\W\d_])[^\W\d_]|(?<=\d)\d")


def apply_rule(rule: Rule, text: str) -> Iterator[Hit]:
    """The hits of a user's rule. None starts or ends in the middle of a run of letters or of digits."""
    pattern = re.compile(rule.pattern)
    group = "value" if "value" in pattern.groupindex else 0
    check = stdnum_check(rule.validator) if isinstance(rule.validator, str) else rule.validator
    for match in pattern.finditer(text):
        start, end = match.span(group)
        if start == end or _INSIDE_WORD.match(text, start) or _INSIDE_WORD.match(text, end):
            continue
        if not (rule.cues or check) or (check and check(match[group])) or _is_cued(rule, text, start):
            yield Hit(start, end, rule.label, rule.name or rule.label.lower(), rule.kind, rule.score)


def _is_cued(rule: Rule, text: str, start: int) -> bool:
    words = words_before(text, start) if rule.cues else []
    # Spaces are left out of the comparison, so that the cue "badge no" also fits "badgeno" and "BadgeNo".
    ends = range(max(1, len(words) - _CUE_REACH), len(words) + 1)
    phrases = {"".join(words[first:end]) for end in ends for first in range(end)}
    return any("".join(split(cue)) in phrases for cue in rule.cues)
