"""Most rows of an export hold only keys and ISO dates, which need none of the work that a document's names do."""

import re
from datetime import date, timedelta
from functools import lru_cache

from spacy_pii.engine.core import Engine
from spacy_pii.findings import Finding
from spacy_pii.surrogates import Context, make_surrogates
from spacy_pii.surrogates.dates import offset
from spacy_pii.text.dates import ISO_DATE

_PLAIN_KEY = re.compile(r"[A-Za-z\d-]{1,80}")


class Shortcut:
    """Gives the surrogates that the engine would, where the settings make them depend on the value alone."""

    def __init__(self, engine: Engine, tenant: str | None) -> None:
        settings = engine.settings
        modes = {settings.modes.get(label, settings.modes["default"]) for label in ("ID", "DATE")}
        has_own = any(rule.faker for rule in settings.rules)
        self._is_open = modes == {"surrogate"} and not (has_own or engine.remembers or "dates" in settings.policy.keep)
        self._engine, self._context = engine, Context(engine.key, engine.languages.choose("", None), tenant)
        self._key = lru_cache(maxsize=20_000)(self._new_key)
        self._offset = lru_cache(maxsize=20_000)(self._new_offset)

    def replace(self, values: list[tuple[str, Finding]], subject: str | None) -> list[str] | None:
        """Return the surrogate of each value, or None if any of them needs the engine."""
        if not self._is_open or not all(_is_plain(*value) for value in values):
            return None
        try:
            return [
                self._key(value) if finding.label == "ID" else self._moved(value, subject) for value, finding in values
            ]
        except ValueError:  # no such day, or more than a day
            return None

    def _moved(self, value: str, subject: str | None) -> str:
        return str(date.fromisoformat(value) + self._offset(subject))

    def _new_key(self, value: str) -> str:
        return make_surrogates(value, [Finding(0, len(value), "ID")], self._context).replacements[0]

    def _new_offset(self, subject: str | None) -> timedelta:
        key = self._engine.key.for_tenant(self._context.tenant)
        return timedelta(offset(key, subject, self._engine.settings.shift_range))


def _is_plain(value: str, finding: Finding) -> bool:
    if finding.label == "ID":
        return finding.source == "column" and finding.kind in (None, "record") and bool(_PLAIN_KEY.fullmatch(value))
    return finding.label == "DATE" and finding.kind != "birth_date" and bool(ISO_DATE.fullmatch(value))
