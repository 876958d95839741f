"""Anonymise a text line by line, without waiting for the next."""

from collections import deque
from collections.abc import Mapping
from typing import Any

from spacy_pii.detect import rules
from spacy_pii.detect.detector import resolve
from spacy_pii.engine.conversation import Conversation
from spacy_pii.engine.core import Engine
from spacy_pii.findings import Finding
from spacy_pii.restoring.result import Result

_LINES_KEPT = 5
_LONGEST_KEPT = 200


class Lines:
    """Remembers the last few lines, since a secret may start in one of them, and the tags that it gave."""

    def __init__(
        self, engine: Engine, *, subject: str | None, tenant: str | None, known: Mapping[str, list[str]]
    ) -> None:
        self._engine, self._subject, self._tenant, self._known = engine, subject, tenant, known
        self._past = Conversation((), tenant)
        self._recent: deque[str] = deque(maxlen=_LINES_KEPT)
        self._follows_secret = False

    def anonymize(self, line: str) -> Result:
        """Return the result for the next line."""
        found = resolve(line, [*self._engine.detect(line, known=self._known), *self._continued_secrets(line)])
        inputs: dict[str, Any] = {"subject": self._subject, "tenant": self._tenant, "earlier": self._past, "seen": None}
        languages = self._engine.languages.choose(line, None)
        return self._engine.replace_in(languages, line, found, known=self._known, **inputs)

    def _continued_secrets(self, line: str) -> list[Finding]:
        """Find the part of a private key, a YAML block or a list of codes that lies in this line."""
        detector, before = self._engine.detector, "".join(self._recent)
        if "rules" not in detector.settings.detectors or "SECRET" not in detector.labels:
            return []
        hits = rules.find(before + line, detector.settings.default_lang) if len(line) <= _LONGEST_KEPT else []
        found = [
            hit.at(max(0, hit.start_char - len(before)), hit.end_char - len(before))
            for hit in hits
            if hit.label == "SECRET" and hit.end_char > len(before)
        ]
        if found and self._follows_secret:  # the line that opened a long secret must not drop out
            self._recent.pop()
        self._follows_secret = bool(found)
        self._recent.append(line[-_LONGEST_KEPT:])
        return [finding for finding in found if detector.lets_through(line, finding)]
