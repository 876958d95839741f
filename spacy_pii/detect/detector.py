"""Runs the detectors, applies the user's lists, and merges the findings."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from spacy_pii.detect import rules as our_rules
from spacy_pii.detect.domains import Domains
from spacy_pii.detect.ner.detector import DEFAULT_THRESHOLD
from spacy_pii.detect.ner.exported import ExportedModel
from spacy_pii.detect.weekdays import with_weekdays
from spacy_pii.errors import InputError, SettingError
from spacy_pii.findings import Finding, in_parts, merge
from spacy_pii.labels import CLASSES, ON_REQUEST, check_labels, check_name
from spacy_pii.lang import Lang
from spacy_pii.settings.lists import by_label, strings
from spacy_pii.settings.rule import Rule, parse_rules
from spacy_pii.text.folding import Folded, fold
from spacy_pii.text.terms import Terms

DETECTORS = ("rules", "model")

Values = Mapping[str, Iterable[str]]

_NAME_WORD = re.compile(r"[^\W\d_]{2,}")
_NUMBERS = ("ID", "PHONE")


class Detection:
    """The settings that decide what is found. It holds nothing of any document, so threads can share it."""

    def __init__(
        self,
        *,
        detectors: Sequence[str] = DETECTORS,
        model: str | Path | None = None,
        threshold: float | None = None,
        threads: int = 1,
        rules: Iterable[Rule | Mapping[str, Any]] | None = None,
        labels: Iterable[str] | None = None,
        allow: Iterable[str] | None = None,
        deny: Values | Iterable[str] | None = None,
    ) -> None:
        self.detectors = strings(detectors, "detectors")
        self.threshold = DEFAULT_THRESHOLD if threshold is None else threshold
        self.rules = parse_rules(rules or ())
        self.chosen = None if labels is None else frozenset(strings(labels, "labels"))
        if not set(self.detectors) <= set(DETECTORS):
            raise SettingError(f"Unknown detector. Valid detectors: {', '.join(DETECTORS)}.")
        if not isinstance(self.threshold, int | float) or not 0 < self.threshold <= 1:
            raise SettingError("`threshold` must be a number above 0 and at most 1.")
        if not isinstance(threads, int) or threads < 1:
            raise SettingError("`threads` must be 1 or more.")
        if self.chosen is not None and not self.chosen:
            raise SettingError("`labels` is empty, so nothing would be found. Leave it out for the default labels.")
        for setting, given, detector in (("model", model, "model"), ("rules", self.rules, "rules")):
            if given and detector not in self.detectors:
                raise SettingError(f"`{setting}` would have no effect: `detectors` does not include {detector}.")
        self.model = ExportedModel(model, threads) if "model" in self.detectors else None
        denied = by_label(deny if isinstance(deny, Mapping) else {"MISC": deny}, "deny")
        self._denied_labels = {check_name(label) for label, values in denied.items() if values}
        self._deny = Terms(((value, label) for label, values in denied.items() for value in values), "deny")
        allowed = strings(allow, "allow")
        self._allow = Terms(((value, "") for value in allowed), "allow", forms=False)
        self._domains = Domains(allowed)

    @property
    def possible_labels(self) -> frozenset[str]:
        """What the detectors in use can produce."""
        by_rules = our_rules.LABELS.union(rule.label for rule in self.rules) if "rules" in self.detectors else ()
        return frozenset([*by_rules, *(self.model.labels if self.model else ()), *self._denied_labels])

    @property
    def labels(self) -> frozenset[str]:
        """What is looked for."""
        if self.chosen is not None:
            return self.chosen | self._denied_labels
        return self.possible_labels - (ON_REQUEST - self._denied_labels - {rule.label for rule in self.rules})

    def check(self, elsewhere: Collection[str] = ()) -> None:
        """Refuse to pass text on unexamined. `elsewhere` lists the labels that other detectors have looked for."""
        possible = self.possible_labels.union(elsewhere)
        if not self.detectors and not elsewhere:
            raise SettingError("`detectors` is empty and no other detector has run, so nothing would be examined.")
        check_labels(sorted(self.chosen or ()), possible.union(CLASSES), "labels")
        if missing := (self.chosen or frozenset()) - possible:
            raise SettingError(
                f"No detector in use finds {', '.join(sorted(missing))}. They find: {', '.join(sorted(possible))}."
            )

    def known(self, known: Values | None, elsewhere: Collection[str] = ()) -> dict[str, list[str]]:
        """A document's known values, checked."""
        values = by_label(known, "known")
        check_labels(values, self.possible_labels.union(CLASSES, elsewhere), "known")
        return values

    def candidates(
        self, text: str, lang: Lang, known: Mapping[str, Sequence[str]], others: Iterable[Finding] = ()
    ) -> list[Finding]:
        """What our detectors and `others` found and the settings let through, with the listed values; not merged."""
        if not isinstance(text, str):
            raise InputError(f"The text must be a string, not {type(text).__name__}.")
        found = [*in_parts(text, lambda part: self._detect(part, lang)), *others]
        if self.chosen is not None:
            found = [finding for finding in found if finding.label in self.chosen]
        if self._allow:
            listed = in_parts(text, lambda part: _listed(self._allow, fold(part), "allow"))
            allowed = _paint(len(text), [*listed, *self._domains.allowed(text, found)])
            found = [f for f in found if not (_lies_in(allowed, text, f) or self._domains.allows_url(text, f))]
        if self._deny or known:
            terms = Terms(_with_name_parts(known), "known")
            found += in_parts(text, lambda part: self._listed_values(part, terms))
        return with_weekdays(text, found, lang)

    def _detect(self, text: str, lang: Lang) -> list[Finding]:
        hits = our_rules.find(text, lang, self.rules) if "rules" in self.detectors else []
        if self.model is None:
            return hits
        guesses = self.model.find(text, self.threshold)
        if self.chosen is None:
            guesses = [guess for guess in guesses if guess.label not in ON_REQUEST]
        if guesses and "rules" in self.detectors:
            guesses = _outside_machine_names(text, guesses)
            # Where the rules have spoken, a guess could only join two hits, and the comma between them, into one.
            decided = [hit for hit in hits if self.chosen is None or hit.label in self.chosen]
            settled = _paint(len(text), [*decided, *(Finding(*span, "") for span in our_rules.look_alikes(text))])
            guesses = _yield_to(decided, [guess for guess in guesses if not _lies_in(settled, text, guess)], text)
        return hits + guesses

    def _listed_values(self, text: str, known: Terms) -> list[Finding]:
        def is_ordinary(finding: Finding) -> bool:
            """A patient called Will does not make every "will" a name."""
            word = text[finding.start_char : finding.end_char]
            lower_case_name = finding.label == "PERSON" and word.isalpha() and word.islower()
            return lower_case_name and self.model is not None and self.model.splitter.is_common(word)

        plain = fold(text)
        return [*_listed(self._deny, plain, "deny"), *(f for f in _listed(known, plain, "known") if not is_ordinary(f))]


def resolve(text: str, candidates: Iterable[Finding]) -> list[Finding]:
    """Merge overlapping findings, and join the adjacent parts of a name."""
    findings: list[Finding] = []
    for finding in merge(candidates):
        last = findings[-1] if findings else None
        if last and last.label == finding.label == "PERSON" and _is_name_gap(text, last.end_char, finding.start_char):
            findings[-1] = replace(last, end_char=finding.end_char, score=max(last.score, finding.score))
        else:
            findings.append(finding)
    return findings


def _is_name_gap(text: str, start: int, end: int) -> bool:
    return end - start == 1 and text[start] in " -\u00a0"


def _listed(terms: Terms, plain: Folded, source: str) -> list[Finding]:
    return [Finding(start, end, label, source=source) for start, end, label in terms.find(plain)]


def _with_name_parts(known: Mapping[str, Sequence[str]]) -> Iterator[tuple[str, str]]:
    for label, values in known.items():
        for value in values:
            if any(char.isalnum() for char in value):  # a table says "-" where it knows nothing
                yield value, label
            if label == "PERSON":
                words = _NAME_WORD.findall(fold(value).text)
                yield from ((word, label) for word in words if word[0].isupper() or value.islower())


def _paint(length: int, stretches: Iterable[Finding]) -> bytearray:
    painted = bytearray(length)
    for stretch in stretches:
        painted[stretch.start_char : stretch.end_char] = b"\1" * (stretch.end_char - stretch.start_char)
    return painted


def _lies_in(painted: bytearray, text: str, finding: Finding) -> bool:
    """Whether every letter and digit of a finding is painted, and so at least one character."""
    span = range(finding.start_char, finding.end_char)
    return painted.find(1, span.start, span.stop) >= 0 and all(painted[i] or not text[i].isalnum() for i in span)


def _outside_machine_names(text: str, guesses: list[Finding]) -> list[Finding]:
    """Drop the guesses that the name of a pod or a host is someone's number."""
    if not any(guess.label in _NUMBERS for guess in guesses):
        return guesses
    names = _paint(len(text), (Finding(*span, "") for span in our_rules.machine_names(text)))
    return [guess for guess in guesses if not (guess.label in _NUMBERS and _lies_in(names, text, guess))]


def _yield_to(hits: Sequence[Finding], guesses: Iterable[Finding], text: str) -> list[Finding]:
    """Undo a guess's growth to whole words where a rule knows the edge, as in 2023-11-06T22:41 or call312-555-0147."""
    if not hits:
        return list(guesses)
    starts, ends = {hit.start_char for hit in hits}, {hit.end_char for hit in hits}
    trimmed = []
    for guess in guesses:
        start, end = guess.start_char, guess.end_char
        if guess.label in ("DATE", "AGE", "PHONE", "MONEY", "IBAN", "CARD", "POSTCODE"):
            inner = range(start + 1, min(end, start + 100))
            start = next((i for i in inner if i in starts and text[guess.start_char : i].isalpha()), start)
            end = next((i for i in inner if i > start and i in ends and _is_suffix(text[i : guess.end_char])), end)
        trimmed.append(replace(guess, start_char=start, end_char=end))
    return trimmed


def _is_suffix(rest: str) -> bool:
    return rest.isalpha() or bool(re.fullmatch(r"T\d[\d:.+Z-]*", rest))
