"""The engine as users call it."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from spacy_pii.engine.core import Engine
from spacy_pii.errors import SettingError
from spacy_pii.policy import ModeSetting
from spacy_pii.restoring.result import ChatResult, DataResult
from spacy_pii.settings import DETECTORS, Settings
from spacy_pii.settings.lists import Values, by_label
from spacy_pii.settings.policy import PolicySetting
from spacy_pii.settings.rule import Rule

if TYPE_CHECKING:
    from pandas import DataFrame


class Anonymizer(Engine):
    """Finds and replaces PII. Threads can share one, and it keeps no readable text that it has seen.

    `lang` is the default for every text. The other settings are described in docs/usage.md.

    >>> anonymizer = Anonymizer(detectors=["rules"], key="0123456789abcdef" * 2)
    >>> [(f.label, f.start_char, f.end_char) for f in anonymizer.detect("Write to jo@fernmail.org.")]
    [('EMAIL', 9, 24)]
    """

    def __init__(
        self,
        *,
        lang: str | None = None,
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
        keep_person: str | Iterable[str] | None = None,
        vault: str | os.PathLike[str] | None = None,
        scheme: int = 1,
        date_shift: Sequence[int] | None = None,
    ) -> None:
        super().__init__(
            Settings(
                lang=lang,
                key=key,
                detectors=detectors,
                model=model,
                threshold=threshold,
                threads=threads,
                rules=rules,
                labels=labels,
                allow=allow,
                deny=deny,
                locale=locale,
                mode=mode,
                policy=policy,
                keep_person=keep_person,
                vault=vault,
                scheme=scheme,
                date_shift=date_shift,
            )
        )

    def anonymize_data(
        self,
        value: Any,
        *,
        name: str = "",
        lang: str | None = None,
        subject: str | int | None = None,
        tenant: str | int | None = None,
        known: Values | None = None,
        earlier: Any = None,
    ) -> DataResult:
        """Replace the PII in nested dicts and lists, as the command line does in a JSON file. `value` stays as it is.

        >>> anonymizer = Anonymizer(detectors=["rules"], key="0123456789abcdef" * 2, mode="tag")
        >>> anonymizer.anonymize_data({"email": "jo@fernmail.org", "items": [{"count": 2}]}).data
        {'email': '<EMAIL_1>', 'items': [{'count': 2}]}
        """
        from spacy_pii.objects.nested import anonymize_data  # most programs never need the formats

        return anonymize_data(self, value, name, earlier, lang=lang, subject=subject, tenant=tenant, known=known)

    def anonymize_file(
        self,
        source: str | os.PathLike[str],
        target: str | os.PathLike[str],
        *,
        subject: str | None = None,
        tenant: str | None = None,
        known: Values | None = None,
        keep_pictures: bool = False,
        on_error: Literal["stop", "skip"] = "stop",
    ) -> dict[str, Any]:
        """Write a file or a folder anew in the same form, as the command line does, and return the run's report.

        With `on_error="skip"`, each broken record or unreadable file is left out, and a warning names it.
        """
        from spacy_pii.batch.job import Job
        from spacy_pii.batch.report import report
        from spacy_pii.batch.run import Run

        if on_error not in ("stop", "skip"):
            raise SettingError('`on_error` must be "stop" or "skip".')
        settings, values = self.settings.changed(key=self.key), by_label(known, "known")
        job = Job(
            settings,
            tenant=tenant,
            subject=subject,
            known=values,
            keep_pictures=keep_pictures,
            skips=on_error == "skip",
        )
        run = Run(job, [Path(source).absolute()], Path(target), engine=self)
        skipped: list[str] = []
        run.execute(lambda size: None, skipped.append)
        for message in skipped:
            warnings.warn(f"Skipped: {message}", stacklevel=2)
        return report(run.job, run.files, run.total)

    def anonymize_frame(
        self,
        frame: "DataFrame",
        *,
        name: str = "",
        lang: str | None = None,
        subject: str | int | None = None,
        tenant: str | int | None = None,
        known: Values | None = None,
    ) -> "DataFrame":
        """Return a new pandas DataFrame, with the same dtypes and nulls. `name` is the table's, as in a plan."""
        from spacy_pii.objects.frames import anonymize_frame

        return anonymize_frame(self, frame, name, lang=lang, subject=subject, tenant=tenant, known=known)

    def anonymize_chat(
        self,
        request: Mapping[str, Any],
        *,
        lang: str | None = None,
        subject: str | int | None = None,
        tenant: str | int | None = None,
        known: Values | None = None,
        keep_pictures: bool = False,
    ) -> ChatResult:
        """Replace the PII in a request in OpenAI's chat format. Give it the whole history, with its real values.

        >>> anonymizer = Anonymizer(detectors=["rules"], key="0123456789abcdef" * 2, mode="tag")
        >>> anonymizer.anonymize_chat({"messages": [{"role": "user", "content": "I am jo@fernmail.org."}]}).data
        {'messages': [{'role': 'user', 'content': 'I am <EMAIL_1>.'}]}
        """
        from spacy_pii.chat.exchange import anonymize_chat

        inputs = {"lang": lang, "subject": subject, "tenant": tenant, "known": known}
        return anonymize_chat(self, request, keep_pictures=keep_pictures, **inputs)
