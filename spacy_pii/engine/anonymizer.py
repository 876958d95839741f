"""The engine as users call it."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from spacy_pii.engine.core import Engine
from spacy_pii.policy import ModeSetting
from spacy_pii.settings import DETECTORS, Settings
from spacy_pii.settings.lists import Values
from spacy_pii.settings.policy import PolicySetting
from spacy_pii.settings.rule import Rule


class Anonymizer(Engine):
    """Finds and replaces PII. Threads can share one, and it keeps nothing of the texts that it has seen.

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
                vault=vault,
                scheme=scheme,
                date_shift=date_shift,
            )
        )
