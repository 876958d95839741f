"""The main job, on plain strings."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from spacy_pii.detect.detector import DETECTORS, Detection, Values, resolve
from spacy_pii.engine.conversation import Conversation
from spacy_pii.engine.replacement import Replacement, warn_if_random
from spacy_pii.errors import InputError
from spacy_pii.findings import Finding, merge
from spacy_pii.keys import resolve_key
from spacy_pii.lang import Lang, parse_lang
from spacy_pii.policy import ModeSetting
from spacy_pii.restoring.result import Result
from spacy_pii.settings.lists import by_label, strings
from spacy_pii.settings.policy import PolicySetting, read_policy
from spacy_pii.settings.rule import Rule
from spacy_pii.vault.store import Vault, checked_id

__all__ = ["Anonymizer", "Result"]


class Anonymizer:
    """Finds and replaces PII. Threads can share one, and it keeps nothing of the texts that it has seen.

    `lang` is the default for every text. The other settings are described in docs/usage.md.

    >>> anonymizer = Anonymizer(detectors=["rules"], key="0123456789abcdef" * 2)
    >>> [(f.label, f.start_char, f.end_char) for f in anonymizer.detect("Write to jo@fernmail.org.")]
    [('EMAIL', 9, 24)]
    """

    def __init__(
        self,
        *,
        lang: str = "en",
        key: str | None = None,
        detectors: Sequence[str] = DETECTORS,
        model: str | Path | None = None,
        threshold: float | None = None,
        threads: int = 1,
        rules: Iterable[Rule | Mapping[str, Any]] | None = None,
        labels: Iterable[str] | None = None,
        allow: Iterable[str] | None = None,
        deny: Values | Iterable[str] | None = None,
        locale: str | None = None,
        mode: ModeSetting = None,
        policy: PolicySetting = None,
        vault: str | os.PathLike[str] | None = None,
        scheme: int = 1,
        date_shift: Sequence[int] | None = None,
    ) -> None:
        self.policy = read_policy(policy)
        self._lang = parse_lang(lang)
        self._detection = Detection(
            detectors=detectors,
            model=model,
            threshold=threshold,
            threads=threads,
            rules=rules,
            labels=labels,
            allow=[*strings(allow, "allow"), *self.policy.allow],
            deny=deny,
        )
        if self._detection.detectors:  # without any, `replace` still works
            self._detection.check()
        providers = {rule.label: rule.faker for rule in self._detection.rules if rule.faker}
        self._replacement = Replacement(
            resolve_key(key),
            policy=self.policy,
            locale=locale,
            providers=providers,
            own_labels=self._detection.possible_labels if self._detection.detectors else None,
            mode=mode,
            vault=vault,
            scheme=scheme,
            date_shift=date_shift,
        )
        self._has_replaced = False

    @property
    def vault(self) -> Vault | None:
        """The open vault, for `restore` and for erasing."""
        return self._replacement.vault

    def detect(self, text: str, *, lang: str | None = None, known: Values | None = None) -> list[Finding]:
        """The findings, sorted and not overlapping."""
        detection = self._detection
        detection.check()
        return resolve(text, detection.candidates(text, self._language(lang), detection.known(known)))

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
        findings = list(findings)
        if not all(isinstance(f, Finding) and 0 <= f.start_char < f.end_char <= len(text) for f in findings):
            raise InputError("Each finding must be a Finding that lies inside the text and is not empty.")
        if not self._has_replaced:  # detecting needs no key
            self._has_replaced = True
            warn_if_random(self._replacement.key)
        return self._replacement.apply(
            text,
            merge(findings),
            lang=self._language(lang),
            subject=subject,
            tenant=tenant,
            known=by_label(known, "known"),
            earlier=earlier,
        )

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
        known = by_label(known, "known")
        findings = self.detect(text, lang=lang, known=known)
        return self.replace(text, findings, lang=lang, subject=subject, tenant=tenant, known=known, earlier=earlier)

    def anonymize_parts(
        self,
        parts: Iterable[str],
        *,
        lang: str | None = None,
        subject: str | int | None = None,
        tenant: str | int | None = None,
        known: Values | None = None,
    ) -> Iterator[Result]:
        """`anonymize` for each part of one document, such as a large file's, with tags numbered throughout."""
        shared, known = Conversation((), checked_id(tenant, "tenant")), by_label(known, "known")
        for part in parts:
            yield self.anonymize(part, lang=lang, subject=subject, tenant=tenant, known=known, earlier=shared)

    def _language(self, lang: str | None) -> Lang:
        return self._lang if lang is None else parse_lang(lang)
