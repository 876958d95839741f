"""The rule record, and how users' rules are read and saved."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any

from spacy_pii.errors import SettingError
from spacy_pii.labels import check_name
from spacy_pii.text.numbers import stdnum_check
from spacy_pii.text.words import split


@dataclass(frozen=True, slots=True)
class Rule:
    r"""A regular expression for one label. If it has a group named ``value``, only that group is found.

    A match counts if one of the `cues` stands shortly before it, or if `validator` accepts it; without either,
    every match counts. `validator` is a function of the matched text, or the name of a python-stdnum module.
    `kind` and `score` are copied to each finding, and `faker` names the Faker method for a new label's surrogates.

    >>> Rule("BADGE", r"B-\d{5}", cues=["badge", "pass no"]).cues
    ('badge', 'pass no')
    """

    label: str
    pattern: str
    _: KW_ONLY
    cues: Sequence[str] = ()
    validator: str | Callable[[str], bool] | None = None
    kind: str | None = None
    name: str | None = None
    score: float = 1.0
    faker: str | None = None

    def __post_init__(self) -> None:
        check_name(self.label)
        if fault := _pattern_fault(self.pattern) or _option_fault(self):
            raise SettingError(f"The rule for {self.label}: {fault}.")
        object.__setattr__(self, "cues", (self.cues,) if isinstance(self.cues, str) else tuple(self.cues))


def _pattern_fault(pattern: object) -> str | None:
    if not isinstance(pattern, str):
        return "`pattern` must be a string; write flags inside it, as in (?i)"
    try:
        compiled = re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        # Only the cause is given: a pattern may spell out private names.
        return f"`pattern` is not a regular expression ({getattr(error, 'msg', 'it is too large')})"
    return "`pattern` matches the empty string" if compiled.fullmatch("") else None


def _option_fault(rule: Rule) -> str | None:
    cues = [rule.cues] if isinstance(rule.cues, str) else rule.cues
    if not isinstance(cues, list | tuple | set | frozenset) or not all(isinstance(c, str) and split(c) for c in cues):
        return "`cues` must be a list of words"
    if any(char.isdigit() for cue in cues for char in cue):
        return "a cue cannot hold a digit; put it in `pattern`, before a group named value"
    if isinstance(rule.score, bool) or not isinstance(rule.score, int | float) or not 0 <= rule.score <= 1:
        return "`score` must be a number from 0 to 1"
    for option in ("kind", "name", "faker"):
        if not isinstance(getattr(rule, option), str | None):
            return f"`{option}` must be a string"
    if rule.validator is not None and not callable(rule.validator):
        try:
            stdnum_check(rule.validator)
        except (ImportError, AttributeError, TypeError):
            return '`validator` must be a function or name a python-stdnum module, such as "luhn" or "nl.bsn"'
    return None


def parse_rules(items: Iterable[Rule | Mapping[str, Any]]) -> tuple[Rule, ...]:
    r"""Read the `rules` setting: `Rule` objects, or dictionaries of their fields.

    >>> parse_rules([{"label": "ID", "pattern": r"\d{9}", "validator": "nl.bsn"}])[0].validator
    'nl.bsn'
    """
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        raise SettingError("`rules` must be a list of rules, each with a label and a pattern.")
    return tuple(_parse(item, number) for number, item in enumerate(items, 1))


def _parse(item: object, number: int) -> Rule:
    if isinstance(item, Rule):
        return item
    if not isinstance(item, Mapping) or not {"label", "pattern"} <= item.keys():
        raise SettingError(f"Rule {number} in `rules` needs a `label` and a `pattern`.")
    valid = [field.name for field in fields(Rule)]
    if unknown := [str(key) for key in item if key not in valid]:
        raise SettingError(f"Rule {number} has the unknown field {unknown[0]}. Valid fields: {', '.join(valid)}.")
    return Rule(**item)


def rule_to_dict(rule: Rule) -> dict[str, Any]:
    """A rule as JSON data that `parse_rules` reads back.

    >>> rule_to_dict(Rule("BADGE", "B-[0-9]+", cues=["badge"]))
    {'label': 'BADGE', 'pattern': 'B-[0-9]+', 'cues': ['badge']}
    """
    if callable(rule.validator):
        raise SettingError(
            f"The rule for {rule.label} cannot be saved, since its validator is a function. "
            'Name a python-stdnum module instead, such as "luhn".'
        )
    data = {f.name: value for f in fields(rule) if (value := getattr(rule, f.name)) != f.default}
    return {**data, "cues": list(rule.cues)} if rule.cues else data
