"""The one engine behind `Anonymizer`, the components, the command line, the service and Spark."""

import warnings
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from spacy_pii.detect.detector import Detector
from spacy_pii.engine.languages import LanguageChooser
from spacy_pii.engine.replacer import Replacer
from spacy_pii.errors import InputError
from spacy_pii.findings import Finding, merge
from spacy_pii.keys import Key, resolve_key
from spacy_pii.lang import Languages
from spacy_pii.restoring.result import Result
from spacy_pii.settings import Settings
from spacy_pii.settings.lists import Values, by_label
from spacy_pii.settings.rule import Rule
from spacy_pii.vault import Vault


class Upstream(NamedTuple):
    """What the components before the engine in a pipeline add: their labels (None if not known yet) and rules."""

    labels: Collection[str] | None
    rules: Sequence[Rule]


class Engine:
    """A detector and a replacer under one `Settings`. With `warn`, the first replacement warns of a random key."""

    def __init__(self, settings: Settings, *, upstream: Upstream | None = None, warn: bool = True) -> None:
        self.settings, self.detector = settings, Detector(settings)
        self.key = settings.key or resolve_key()
        if upstream is None and settings.detectors:
            self.detector.check()
        # Without detectors, `replace` still works, on findings of any label.
        others, rules = upstream or Upstream(() if settings.detectors else None, ())
        labels = None if others is None else self.detector.possible_labels.union(others)
        self._replacer = Replacer(settings, self.key, rules=[*rules, *settings.rules], labels=labels)
        self.person = self._replacer.person
        self.languages = LanguageChooser(self.detector)
        self._must_warn = warn

    @property
    def vault(self) -> Vault | None:
        """The open vault, for `restore` and for erasing."""
        return self._replacer.vault

    @property
    def remembers(self) -> bool:
        """Whether replacements are kept for restoring, so that each must go through `replace_in`."""
        return bool(self.vault)

    def detect(self, text: str, *, lang: str | None = None, known: Values | None = None) -> list[Finding]:
        """The findings, sorted and not overlapping."""
        self.detector.check()
        return self.detector.detect(text, self.detector.language(text, lang), self.detector.known(known))

    def replace(
        self,
        text: str,
        findings: Iterable[Finding],
        *,
        lang: str | None = None,
        subject: str | int | None = None,
        tenant: str | int | None = None,
        known: Values | None = None,
        earlier: Any = None,
    ) -> Result:
        """Replace exactly these findings, which may come from anywhere, in any order, and overlap."""
        languages = self.languages.choose(text, lang)
        return self.replace_in(languages, text, findings, subject=subject, tenant=tenant, known=known, earlier=earlier)

    def replace_in(
        self,
        languages: Languages,
        text: str,
        findings: Iterable[Finding],
        *,
        known: Values | None,
        shows_language: bool = True,
        **inputs: Any,
    ) -> Result:
        """As `replace`, with the languages chosen already."""
        findings = list(findings)
        if not all(isinstance(f, Finding) and 0 <= f.start_char < f.end_char <= len(text) for f in findings):
            raise InputError("Each finding must be a Finding that lies inside the text and is not empty.")
        if self._must_warn:  # detecting needs no key
            self._must_warn = False
            warn_if_random(self.key)
        if findings and shows_language and self.settings.modes["default"] == "surrogate":
            self.languages.warn_of_other_language(text, findings, languages)
        return self._replacer.apply(text, merge(findings), languages, known=by_label(known, "known"), **inputs)

    def anonymize(
        self,
        text: str,
        *,
        lang: str | None = None,
        subject: str | int | None = None,
        tenant: str | int | None = None,
        known: Values | None = None,
        earlier: Any = None,
    ) -> Result:
        """`detect`, then `replace`. `earlier` holds the results of a conversation's earlier turns."""
        known, languages = by_label(known, "known"), self.languages.choose(text, lang)
        findings = self.detect(text, lang=str(languages.read), known=known)
        return self.replace_in(languages, text, findings, subject=subject, tenant=tenant, known=known, earlier=earlier)


def warn_if_random(key: Key) -> None:
    if key.is_random:
        warnings.warn(
            "No key is set, so surrogates come from a random key and differ in each run. "
            "Make one with `spacy-pii keygen`, and set SPACY_PII_KEY.",
            stacklevel=4,
        )
